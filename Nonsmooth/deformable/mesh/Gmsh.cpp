// The layouts are those of the Gmsh reference manual, "MSH file format" and "Legacy formats".
#include "Nonsmooth/deformable/mesh/Gmsh.h"

#include "Nonsmooth/deformable/mesh/detail/MeshParts.h"
#include "Nonsmooth/deformable/mesh/detail/MshInput.h"

#include <unordered_map>

namespace carom {

namespace detail {
namespace {

class MshReader {
public:
    explicit MshReader(const std::string& path) : in_(path) {}

    TetrahedralMesh read() {
        for (std::string section; !(section = in_.openSection()).empty();) {
            if (readSection(section)) in_.closeSection();
            else in_.skipSection();
            if (section == "Elements" && in_.isBinary()) break; // Only results follow.
        }
        if (tetrahedra_.empty())
            in_.fail("the file has no tetrahedra. Mesh with gmsh -3, put the volumes in a physical "
                     "group if anything is in one, and check that the file is not cut off.");
        mergeRepeats();
        return makeMeshOfUsedNodes(nodes_, std::move(tetrahedra_), nameGroups());
    }

private:
    static constexpr long long MostNodes = 10'000'000, MostElements = 50'000'000, MostGroups = 1000;
    /// The dimension and the tag of an entity or a physical group.
    using Label = std::pair<long long, long long>;
    using Tags = std::vector<long long>;

    /// False for one that is of no use.
    bool readSection(const std::string& section) {
        if (section == "MeshFormat") readFormat();
        else if (version_ == 0 && section != "Comments")
            in_.fail("${} comes before $MeshFormat. Save the mesh with -format msh41.", section);
        else if (section == "PhysicalNames") readNames();
        else if (section == "Entities") readEntities(false);
        else if (section == "PartitionedEntities") readEntities(true);
        else if (section == "Nodes") version_ == 2 ? readNodeList(false) : readNodeBlocks();
        else if (section == "ParametricNodes") readNodeList(true);
        else if (section == "Elements") version_ == 2 ? readElementList() : readElementBlocks();
        else return false;
        return true;
    }

    void readFormat() {
        const Real version = in_.realWord();
        if (version != 4.1 && !(version >= 2 && version <= 2.2))
            in_.fail(
                "the format has the version {:.1f}. Save the mesh with -format msh41 or msh22.",
                version);
        version_ = static_cast<int>(version);
        const long long isBinary = in_.integerWord(), bytes = in_.integerWord();
        if (isBinary == 0) return;
        if (bytes != 8 && !(bytes == 4 && version_ == 4))
            in_.fail("the binary numbers have {} bytes. Save the mesh as text.", bytes);
        in_.startBinary(static_cast<int>(bytes));
    }

    long long limited(long long count, long long most, const char* what) const {
        if (count < 0 || count > most)
            in_.fail("the file announces {} {}. Give from 0 to {}.", count, what, most);
        return count;
    }
    int checkedDimension(long long dimension) const {
        return static_cast<int>(limited(dimension, 3, "dimensions"));
    }
    void skipReals(int count) {
        while (count-- > 0) in_.real();
    }
    Tags readTags(long long count, long long most) {
        Tags tags;
        for (limited(count, most, "tags"); count > 0; --count) tags.push_back(in_.integer());
        return tags;
    }

    void readNames() {
        for (long long left = limited(in_.integerWord(), MostNodes, "names"); left > 0; --left) {
            const long long dimension = in_.integerWord(), tag = in_.integerWord();
            names_[{dimension, std::abs(tag)}] = in_.name();
        }
    }

    void readEntities(bool arePartitioned) {
        if (arePartitioned) {
            in_.size();
            readTags(2 * limited(in_.size(), MostNodes, "ghost entities"), MostElements);
        }
        std::array<long long, 4> counts{};
        for (long long& count : counts) count = limited(in_.size(), MostNodes, "entities");
        for (int dimension = 0; dimension < 4; ++dimension)
            for (long long left = counts[dimension]; left > 0; --left) {
                const long long tag = in_.integer();
                // The border between two partitions bears the groups of what it cuts.
                const bool isBorder = arePartitioned && readTags(2, 2)[0] != dimension;
                if (arePartitioned) readTags(in_.size(), MostNodes);
                skipReals(dimension == 0 ? 3 : 6);
                const Tags groups = readTags(in_.size(), MostGroups);
                if (!isBorder) groupsOfEntity_[{dimension, tag}] = groups;
                if (dimension > 0) readTags(in_.size(), MostNodes);
            }
    }

    void readNode(long long tag) {
        if (!nodeWith_.try_emplace(tag, int(nodes_.size())).second)
            in_.fail("node {} is given twice. Give each a tag of its own.", tag);
        Vec3& position = nodes_.emplace_back();
        for (int i = 0; i < 3; ++i) position[i] = in_.real();
        if (!position.isFinite()) in_.fail("node {} is not finite. Give three numbers.", tag);
    }
    long long countOfNodes(long long count) const {
        return limited(count, MostNodes - std::ssize(nodes_), "nodes");
    }

    void readNodeList(bool isParametric) {
        for (long long left = countOfNodes(in_.integerWord()); left > 0; --left) {
            readNode(in_.integer());
            if (isParametric) skipReals(checkedDimension(readTags(2, 2)[0]) % 3);
        }
    }

    /// Returns the number of blocks.
    long long readBlockHeader(long long most, const char* what) {
        const long long blocks = limited(in_.size(), MostNodes, "blocks");
        limited(in_.size(), most, what);
        in_.size(); // The least tag,
        in_.size(); // and the greatest.
        return blocks;
    }

    void readNodeBlocks() {
        for (long long blocks = readBlockHeader(MostNodes, "nodes"); blocks > 0; --blocks) {
            const Tags header = readTags(3, 3); // Dimension, entity, and whether it is parametric.
            Tags tags;
            for (long long left = countOfNodes(in_.size()); left > 0; --left)
                tags.push_back(in_.size());
            for (const long long tag : tags) {
                readNode(tag);
                if (header[2] != 0) skipReals(checkedDimension(header[0]));
            }
        }
    }

    int dimensionOfType(long long type) const {
        constexpr std::array Simplices{15, 1, 2, 4};
        const auto* const found = std::ranges::find(Simplices, type);
        if (found == Simplices.end())
            in_.fail("an element has the type {}. Carom takes tetrahedra of 4 nodes: mesh with "
                     "-order 1, and without recombination.",
                     type);
        return static_cast<int>(found - Simplices.begin());
    }

    void readElement(long long tag, int dimension, std::span<const long long> groups) {
        limited(++elementCount_, MostElements, "elements");
        Tetrahedron own{};
        for (int k = 0; k <= dimension; ++k) {
            const long long node = version_ == 2 ? in_.integer() : in_.size();
            const auto found = nodeWith_.find(node);
            if (found == nodeWith_.end())
                in_.fail("element {} has node {}, which $Nodes lacks. Save the file again.", tag,
                         node);
            own[k] = found->second;
        }
        for (const long long group : groups) {
            if (group == 0) continue;
            RegionDraft& draft = groups_[{dimension, std::abs(group)}];
            draft.nodes.insert(draft.nodes.end(), own.begin(), own.begin() + dimension + 1);
            if (dimension == 2) draft.triangles.push_back({own[0], own[1], own[2]});
            if (dimension == 3) draft.tetrahedra.push_back(int(tetrahedra_.size()));
            limited(++membershipCount_, MostElements, "members of groups");
        }
        if (dimension < 3) return;
        if (const std::string fault = findFaultOfTetrahedron(cornersOf(own, nodes_.data()));
            !fault.empty())
            in_.fail("element {} {}", tag, fault);
        tetrahedra_.push_back(own);
    }

    // A binary file gives the type and the number of tags once for each run of elements.
    void readElementList() {
        for (long long left = limited(in_.integerWord(), MostElements, "elements"); left > 0;) {
            const Tags header = readTags(3, 3);
            const bool isRun = in_.isBinary();
            const int dimension = dimensionOfType(header[isRun ? 0 : 1]);
            for (long long count = limited(isRun ? header[1] : 1, left, "elements in a run");
                 count > 0; --count, --left) {
                const long long tag = isRun ? in_.integer() : header[0];
                const Tags tags = readTags(header[2], MostGroups); // The group comes first.
                readElement(tag, dimension, std::span(tags).first(tags.empty() ? 0 : 1));
            }
        }
    }

    void readElementBlocks() {
        for (long long blocks = readBlockHeader(MostElements, "elements"); blocks > 0; --blocks) {
            const Tags header = readTags(3, 3); // Dimension, entity and type.
            const Tags& groups = groupsOfEntity_[{header[0], header[1]}];
            for (long long left = limited(in_.size(), MostElements, "elements"); left > 0; --left)
                readElement(in_.size(), dimensionOfType(header[2]), groups);
        }
    }

    /// Version 2 writes an element once for each of its groups.
    void mergeRepeats() {
        std::vector<std::pair<Tetrahedron, int>> sorted;
        sorted.reserve(tetrahedra_.size());
        for (const Tetrahedron& own : tetrahedra_)
            sorted.emplace_back(sortedNodes(own), sorted.size());
        std::ranges::sort(sorted);
        std::vector<int> numbers(sorted.size()); // At first, of the first that is like it.
        for (std::size_t k = 0; k < sorted.size(); ++k)
            numbers[sorted[k].second] = k > 0 && sorted[k].first == sorted[k - 1].first
                                            ? numbers[sorted[k - 1].second]
                                            : sorted[k].second;
        int count = 0;
        for (int t = 0; t < std::ssize(numbers); ++t) {
            if (numbers[t] == t) tetrahedra_[count] = tetrahedra_[t];
            numbers[t] = numbers[t] == t ? count++ : numbers[numbers[t]];
        }
        tetrahedra_.resize(count);
        for (auto& [label, draft] : groups_)
            for (int& t : draft.tetrahedra) t = numbers[t];
    }

    std::map<std::string, RegionDraft> nameGroups() {
        constexpr std::array Kinds{"point", "curve", "surface", "volume"};
        const auto append = [](auto& all, const auto& more) {
            all.insert(all.end(), more.begin(), more.end());
        };
        std::map<std::string, RegionDraft> regions;
        for (const auto& [label, draft] : groups_) {
            const std::string& name = names_[label];
            RegionDraft& region =
                regions[name.empty() ? fmt::format("{} {}", Kinds[label.first], label.second)
                                     : name];
            append(region.nodes, draft.nodes);
            append(region.triangles, draft.triangles);
            append(region.tetrahedra, draft.tetrahedra);
        }
        return regions;
    }

    MshInput in_;
    int version_ = 0;
    long long elementCount_ = 0, membershipCount_ = 0;
    std::vector<Vec3> nodes_;
    std::unordered_map<long long, int> nodeWith_;
    std::vector<Tetrahedron> tetrahedra_;
    std::map<Label, std::string> names_;
    std::map<Label, Tags> groupsOfEntity_;
    std::map<Label, RegionDraft> groups_;
};

} // namespace
} // namespace detail

TetrahedralMesh readGmsh(const std::string& path) { return detail::MshReader(path).read(); }

} // namespace carom
