// How a MultibodyGraphMaker chooses its tree.
#include "Simmath/graphs/detail/GraphData.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>

namespace SimTK::inline carom_abi {

using carom::detail::fail;

class MultibodyGraphMaker::Grower {
public:
    explicit Grower(MultibodyGraphMaker& graph) : graph_(&graph), data_(*graph.data_) {}

    void grow() {
        const int given = data_.bodies.size();
        for (int b = 1; b < given; ++b) {
            const Body& body = data_.bodies[b];
            requireMassOrSupport(body);
            if (body.getNumJoints() == 0 || (body.mustBeBaseBody && !isJoinedToGround(body)))
                joinToGround(b);
        }
        offerJointsOf(0);
        growByLevels();
        for (const int base : rankBaseBodies()) {
            if (data_.bodies[base].isInTree()) continue;
            joinToGround(base);
            frontier_.emplace(1, data_.joints.size() - 1);
            growByLevels();
        }
        closeLoops();
    }

private:
    int mobilitiesOf(int joint) {
        return data_.types[data_.joints[joint].jointTypeNum].numMobilities;
    }
    int otherBody(int joint, int body) {
        return data_.joints[joint].parentBodyNum + data_.joints[joint].childBodyNum - body;
    }

    void requireMassOrSupport(const Body& body) {
        if (body.mass > 0 || body.getNumJoints() > 1) return;
        if (body.getNumJoints() == 0 ||
            mobilitiesOf(
                (body.jointsAsChild.empty() ? body.jointsAsParent : body.jointsAsChild)[0]) > 0)
            failMassless(body);
    }
    [[noreturn]] static void failMassless(const Body& body) {
        fail("The body \"{}\" is massless, and would move at the end of a branch. Give it mass, "
             "weld it to another body, or join one with mass beyond it.",
             body.name);
    }

    bool isJoinedToGround(const Body& body) {
        return std::ranges::any_of(body.jointsAsChild,
                                   [&](int j) { return data_.joints[j].parentBodyNum == 0; }) ||
               std::ranges::any_of(body.jointsAsParent,
                                   [&](int j) { return data_.joints[j].childBodyNum == 0; });
    }
    void joinToGround(int body) {
        data_.addJoint(
            {.name = fmt::format("#{}_{}", data_.bodies[0].name, data_.bodies[body].name),
             .mustBeLoopJoint = false,
             .userRef = nullptr,
             .parentBodyNum = 0,
             .childBodyNum = body,
             .jointTypeNum = 1,
             .isAddedBaseJoint = true});
    }

    /// Best first: those that are no joint's child, and then those with the most children.
    std::vector<int> rankBaseBodies() {
        std::vector<int> ranked(data_.bodies.size() - 1);
        std::iota(ranked.begin(), ranked.end(), 1);
        std::ranges::sort(ranked, std::greater(), [this](int b) {
            return std::tuple(data_.bodies[b].jointsAsChild.empty(),
                              data_.bodies[b].jointsAsParent.size(), -b);
        });
        return ranked;
    }

    void offerJointsOf(int b) {
        const Body& body = data_.bodies[b];
        for (const std::vector<int>* joints : {&body.jointsAsParent, &body.jointsAsChild})
            for (const int joint : *joints)
                if (!data_.joints[joint].mustBeLoopJoint) frontier_.emplace(body.level + 1, joint);
    }

    void growByLevels() {
        while (!frontier_.empty()) {
            const int joint = frontier_.extract(frontier_.begin()).value().second;
            const int parent = data_.joints[joint].parentBodyNum,
                      child = data_.joints[joint].childBodyNum;
            if (data_.bodies[parent].isInTree() && data_.bodies[child].isInTree()) continue;
            int body = data_.bodies[parent].isInTree() ? child : parent;
            mobilize(joint, otherBody(joint, body), body);
            if (mobilitiesOf(joint) == 0) continue;
            // Otherwise another branch might take all its neighbours, and leave it at an end.
            while (data_.bodies[body].mass == 0) {
                const std::optional<int> next = findHeaviestNeighbour(body);
                if (!next) failMassless(data_.bodies[body]);
                const int inboard = std::exchange(body, otherBody(*next, body));
                mobilize(*next, inboard, body);
            }
        }
    }

    /// The joint to it, among the bodies outside the tree. A child with mass comes before any
    /// parent.
    std::optional<int> findHeaviestNeighbour(int b) {
        std::optional<int> best;
        std::tuple<bool, bool, double> bestRank;
        for (const bool isForward : {true, false})
            for (const int joint :
                 isForward ? data_.bodies[b].jointsAsParent : data_.bodies[b].jointsAsChild) {
                const Body& other = data_.bodies[otherBody(joint, b)];
                const std::tuple rank(other.mass > 0, isForward, other.mass);
                if (data_.joints[joint].mustBeLoopJoint || other.isInTree() ||
                    (best && rank <= bestRank))
                    continue;
                best = joint;
                bestRank = rank;
            }
        return best;
    }

    void mobilize(int joint, int inboard, int outboard) {
        Body& body = data_.bodies[outboard];
        body.level = data_.bodies[inboard].level + 1;
        body.mobilizer = data_.joints[joint].mobilizer = static_cast<int>(data_.mobilizers.size());
        Mobilizer& added = data_.mobilizers.emplace_back();
        added.graph_ = graph_;
        added.joint_ = joint;
        added.inboard_ = inboard;
        added.outboard_ = outboard;
        added.isReversed_ = inboard != data_.joints[joint].parentBodyNum;
        offerJointsOf(outboard);
    }

    void closeLoops() {
        for (int j = 0; j < data_.joints.size(); ++j) {
            Joint& joint = data_.joints[j];
            if (joint.hasMobilizer()) continue;
            if (data_.types[joint.jointTypeNum].haveGoodLoopJointAvailable) {
                joint.loopConstraint = static_cast<int>(data_.loops.size());
                LoopConstraint& added = data_.loops.emplace_back();
                added.graph_ = graph_;
                added.joint_ = j;
                continue;
            }
            // Ground has no mass to share, so a joint whose child it is splits its parent.
            const int master = joint.childBodyNum == 0 ? joint.parentBodyNum : joint.childBodyNum;
            const std::string name = fmt::format("#{}_slave_{}", data_.bodies[master].name,
                                                 data_.bodies[master].getNumSlaves() + 1);
            const int slave = data_.bodies.add("body", {.name = name,
                                                        .mass = NAN,
                                                        .mustBeBaseBody = false,
                                                        .userRef = nullptr,
                                                        .master = master});
            data_.bodies[master].slaves.push_back(slave);
            mobilize(j, otherBody(j, master), slave);
        }
    }

    const MultibodyGraphMaker* graph_;
    Data& data_;
    std::set<std::pair<int, int>> frontier_; // The level that a joint would have, and its number.
};

void MultibodyGraphMaker::generateGraph() {
    if (getNumBodies() == 0) fail("The graph has no bodies. Add Ground first, with addBody.");
    clearGraph();
    data_->hasGraph = true;
    try {
        Grower(*this).grow();
    } catch (...) {
        clearGraph();
        throw;
    }
}

} // namespace SimTK::inline carom_abi
