// Searches two meshes for the features that meet.
#include "SimTKcommon/utilities/detail/IndexSets.h"
#include "Simmath/collision/detail/FeaturePairs.h"

#include <tuple>

namespace carom::detail {

namespace {

using Witness = std::optional<Vec3>; ///< A point in both solids.

/// What a search remembers.
struct MeshPairScratch {
    /// A candidate, as each pair of faces that has its features finds it.
    struct Sighting {
        auto key() const { return std::tuple(candidate.id, face); }

        Candidate candidate;
        int face; ///< Which a peak meets, since the id tells only its slope.
        Witness witness;
    };

    std::vector<Sighting> sightings;
    std::array<std::vector<int>, 2> suspects; ///< Vertices of each side that may be in the other.
    std::vector<bool> isQueued;               ///< All false between searches.
};

/// A face of a leaf. Its ridges are placed when they are first needed.
class LeafFace : public PlacedFace {
public:
    using PlacedFace::PlacedFace;

    bool isRidge(int k) const { return owner.mesh.edges[face.edges[k]].bend > 0; }
    const Ridge& ridge(int k) {
        std::optional<Ridge>& own = ridges_[k];
        return own ? *own : own.emplace(owner.mesh, face.edges[k], owner.X);
    }

private:
    std::array<std::optional<Ridge>, 3> ridges_;
};

class MeshAndMesh {
public:
    MeshAndMesh(const MeshShape& first, const MeshShape& second, const Transform& X_12,
                Candidates& found, MeshPairScratch& scratch)
        : sides_{PlacedMesh{first, Transform(), 0}, PlacedMesh{second, X_12, 1}}, found_(found),
          scratch_(scratch), tolerance_(found.tolerance) {}

    void run();

private:
    void searchTrees();
    void visitLeaves(const MeshShape::Node& first, const MeshShape::Node& second);
    void visitFaces(LeafFace& first, LeafFace& second);
    Witness notePiercingEdges(const PlacedFace& own, const PlacedFace& other, const Vec3& heights);
    void visitPeaks(const PlacedFace& own, LeafFace& other, const Witness& witness);
    void searchBuried(const PlacedMesh& own, const PlacedMesh& other);
    void addOverlapsAndGaps();

    void note(const std::optional<Candidate>& candidate, int face, const Witness& witness) {
        if (candidate) scratch_.sightings.push_back({*candidate, face, witness});
    }

    std::array<PlacedMesh, 2> sides_;
    Candidates& found_;
    MeshPairScratch& scratch_;
    Real tolerance_;
    /// From the most deeply buried vertex to the surface.
    std::optional<Candidate> wayOut_;
};

void MeshAndMesh::run() {
    scratch_.sightings.clear();
    for (const PlacedMesh& own : sides_) // One that is wholly inside the other is near no face.
        scratch_.suspects[own.side].assign(1, own.mesh.faces[0].vertices[0]);
    searchTrees();
    searchBuried(sides_[0], sides_[1]);
    searchBuried(sides_[1], sides_[0]);
    addOverlapsAndGaps();
    found_.dropDetours();
    if (wayOut_ && found_.leastGap() > wayOut_->gap / 2) found_.add(*wayOut_);
}

void MeshAndMesh::searchTrees() {
    std::array<std::pair<int, int>, 128> pending; // Both trees are balanced.
    pending[0] = {0, 0};
    for (int count = 1; count > 0;) {
        const auto [i, j] = pending[--count];
        const MeshShape::Node &a = sides_[0].mesh.nodes[i], &b = sides_[1].mesh.nodes[j];
        const PlacedBox boxA(a.bounds), boxB(sides_[1].X * b.bounds);
        if (!(boxA.clearanceOf(boxB) <= found_.limit && boxB.clearanceOf(boxA) <= found_.limit))
            continue;
        if (a.firstChild != 0 && (b.firstChild == 0 || max(boxA.half) > max(boxB.half)))
            for (const int k : {0, 1}) pending[count++] = {a.firstChild + k, j};
        else if (b.firstChild != 0)
            for (const int k : {0, 1}) pending[count++] = {i, b.firstChild + k};
        else visitLeaves(a, b);
    }
}

void MeshAndMesh::visitLeaves(const MeshShape::Node& first, const MeshShape::Node& second) {
    std::array<std::optional<LeafFace>, MeshShape::MostFacesInLeaf> placed;
    for (const int index : second.faces) {
        LeafFace other(sides_[1], index);
        const Vec3 centroid = sides_[1].X * other.face.centroid;
        for (unsigned i = 0; i < first.faces.size(); ++i) {
            const MeshShape::Face& face = sides_[0].mesh.faces[first.faces[i]];
            if ((face.centroid - centroid).normSqr() >
                square(face.reach + other.face.reach + found_.limit))
                continue;
            std::optional<LeafFace>& own = placed[i];
            visitFaces(own ? *own : own.emplace(sides_[0], first.faces[i]), other);
        }
    }
}

void MeshAndMesh::visitFaces(LeafFace& first, LeafFace& second) {
    const Vec3 overFirst = first.heightsOf(second), overSecond = second.heightsOf(first);
    if (min(overFirst) > found_.limit || min(overSecond) > found_.limit) return;
    Witness witness = notePiercingEdges(first, second, overSecond);
    if (const Witness other = notePiercingEdges(second, first, overFirst)) witness = other;
    visitPeaks(first, second, witness);
    visitPeaks(second, first, witness);
    for (int i = 0; i < 3; ++i)
        for (int j = 0; j < 3 && first.isRidge(i); ++j)
            if (second.isRidge(j))
                note(meetRidges(first.ridge(i), second.ridge(j), found_), -1, witness);
}

Witness MeshAndMesh::notePiercingEdges(const PlacedFace& own, const PlacedFace& other,
                                       const Vec3& heights) {
    Witness witness;
    for (int k = 0; k < 3; ++k)
        for (const int end : {(k + 1) % 3, (k + 2) % 3}) {
            if (heights[k] >= -tolerance_ || heights[end] < -tolerance_) continue;
            const Real share = std::min(heights[k] / (heights[k] - heights[end]), 1.0);
            const Vec3 point = own.corners[k] + share * (own.corners[end] - own.corners[k]);
            const auto isBeyond = [&](int edge) { return other.isBeyond(edge, point, tolerance_); };
            if (isBeyond(0) || isBeyond(1) || isBeyond(2)) continue;
            scratch_.suspects[own.owner.side].push_back(own.face.vertices[k]);
            if (heights[end] > tolerance_) witness = point;
        }
    return witness;
}

void MeshAndMesh::visitPeaks(const PlacedFace& own, LeafFace& other, const Witness& witness) {
    for (int k = 0; k < 3; ++k) {
        const int vertex = own.face.vertices[k];
        if (!own.owner.mesh.vertices[vertex].isPeak) continue;
        note(meetPeakAndFace(own.owner, vertex, own.corners[k], other, found_), other.index,
             witness);
        if (!own.owner.mesh.ownsVertex(own.index, k)) continue;
        for (int j = 0; j < 3; ++j)
            if (other.isRidge(j) && other.owner.mesh.ownsEdge(other.index, j))
                note(meetPeakAndRidge(own.owner, vertex, own.corners[k], other.owner,
                                      other.ridge(j), found_),
                     -1, std::nullopt);
    }
}

// The deepest part of a fine mesh may be far from where the surfaces cross, so the search spreads
// from there along the edges.
void MeshAndMesh::searchBuried(const PlacedMesh& own, const PlacedMesh& other) {
    std::vector<int>& queue = scratch_.suspects[own.side];
    sortWithoutRepeats(queue);
    std::vector<bool>& isQueued = scratch_.isQueued;
    isQueued.resize(std::max(isQueued.size(), own.mesh.vertices.size()));
    for (const int vertex : queue) isQueued[vertex] = true;
    for (std::size_t i = 0; i < queue.size(); ++i) {
        const int vertex = queue[i];
        const Vec3 point = own.position(vertex), local = other.X.shiftBaseStationToFrame(point);
        if (!other.mesh.nodes[0].bounds.containsPoint(local)) continue;
        const MeshPoint exit = other.mesh.findNearest(local);
        if (exit.distance >= -tolerance_) continue;
        note(meetPeakAndFace(own, vertex, point, {other, exit.face}, found_), exit.face, point);
        if (!wayOut_ || exit.distance < wayOut_->gap) {
            const Vec3 inward = local - other.mesh.positionAt(exit.face, exit.weights);
            wayOut_ = seenFrom(own,
                               {point,
                                other.X.R() * inward.normalize(),
                                exit.distance,
                                -Infinity,
                                0,
                                Candidate::Origin::Vertex,
                                false,
                                {},
                                {},
                                point},
                               vertexFeature(vertex), faceFeature(0));
        }
        for (const int edge : own.mesh.edgesAt(vertex))
            if (const int next = own.mesh.otherEnd(edge, vertex); !isQueued[next]) {
                isQueued[next] = true;
                queue.push_back(next);
            }
    }
    for (const int vertex : queue) isQueued[vertex] = false;
}

// What is behind a face need not overlap it: it may be on the far side of a wall. So a negative gap
// counts only if faces at its features cross, or its middle is in both solids.
void MeshAndMesh::addOverlapsAndGaps() {
    using Sighting = MeshPairScratch::Sighting;
    std::vector<Sighting>& all = scratch_.sightings;
    std::ranges::sort(all, {}, [](const Sighting& s) { return std::pair(s.key(), !s.witness); });
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (i > 0 && all[i].key() == all[i - 1].key()) continue;
        auto& [candidate, face, witness] = all[i];
        const Vec3 middle = candidate.onFirst + candidate.gap / 2 * candidate.normal;
        const auto holdsMiddle = [&](const PlacedMesh& own) {
            return own.mesh.findNearest(own.X.shiftBaseStationToFrame(middle)).distance <=
                   3 * tolerance_;
        };
        candidate.witness = witness.value_or(middle);
        if (candidate.gap >= -tolerance_ || witness || std::ranges::all_of(sides_, holdsMiddle))
            found_.add(candidate);
    }
}

} // namespace

void collideMeshes(const Shape& first, const Transform& X_G1, const Shape& second,
                   const Transform& X_G2, Real margin, std::vector<ManifoldPoint>& points) {
    thread_local MeshPairScratch scratch;
    Candidates found(std::min(first.reach, second.reach), margin);
    MeshAndMesh(static_cast<const MeshShape&>(first), static_cast<const MeshShape&>(second),
                ~X_G1 * X_G2, found, scratch)
        .run();
    found.appendTo(X_G1, points);
}

} // namespace carom::detail
