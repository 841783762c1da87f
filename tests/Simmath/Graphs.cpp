#include "tests/support/Expectations.h"

namespace carom::test {

namespace {

MultibodyGraphMaker makeGraph(std::initializer_list<std::pair<const char*, Real>> bodies) {
    MultibodyGraphMaker graph;
    graph.addJointType("pin", 1);
    graph.addJointType("ball", 3, true);
    graph.addBody("world", 0, false);
    for (const auto& [name, mass] : bodies) graph.addBody(name, mass, false);
    return graph;
}

std::string dumped(MultibodyGraphMaker& graph) {
    graph.generateGraph();
    std::ostringstream text;
    graph.dumpGraph(text);
    return text.str();
}

} // namespace

TEST(Graph, ALoopIsClosedByASlaveOrByAConstraint) {
    MultibodyGraphMaker graph = makeGraph({{"crank", 1}, {"coupler", 1}, {"rocker", 1}});
    graph.addJoint("A", "pin", "world", "crank", false);
    graph.addJoint("B", "pin", "crank", "coupler", false);
    graph.addJoint("C", "pin", "rocker", "coupler", false);
    graph.addJoint("D", "pin", "rocker", "world", false);
    EXPECT_TRUE(
        mentions(dumped(graph),
                 {"level 1: world -> rocker by D (pin, reversed)",
                  "level 2: rocker -> #coupler_slave_1 by C (pin, to be welded to coupler)"}));
    EXPECT_EQ(graph.getMobilizer(2).getNumFragments(), 2);

    EXPECT_TRUE(graph.deleteJoint("C"));
    graph.addJoint("C", "ball", "rocker", "coupler", false);
    EXPECT_TRUE(mentions(dumped(graph),
                         {"3 mobilizers", "loop constraint 0: rocker -> coupler by C (ball)"}));
    EXPECT_TRUE(graph.deleteBody("crank"));
    EXPECT_FALSE(graph.deleteJoint("B"));
    EXPECT_TRUE(mentions(dumped(graph), {"2 mobilizers, 0 loop", "rocker -> coupler by C"}));
}

TEST(Graph, AMasslessBodyNeverEndsABranch) {
    MultibodyGraphMaker graph = makeGraph({{"yoke", 0}, {"wheel", 1}});
    graph.addJoint("A", "pin", "world", "yoke", false);
    EXPECT_ERROR(graph.generateGraph(), "yoke", "massless");
    graph.addJoint("B", "ball", "world", "wheel", false);
    graph.addJoint("C", "pin", "yoke", "wheel", false);
    EXPECT_TRUE(
        mentions(dumped(graph), {"yoke -> wheel by C", "loop constraint 0: world -> wheel"}));
}

TEST(Graph, BadInputIsNamed) {
    MultibodyGraphMaker graph = makeGraph({{"a", 1}});
    EXPECT_ERROR(graph.addBody("a", 1, false), "\"a\"", "already");
    EXPECT_ERROR(graph.addBody("b", -1, false), "mass", "-1");
    EXPECT_ERROR(graph.addJoint("J", "hinge", "world", "a", false), "hinge", "addJointType");
    EXPECT_ERROR(graph.addJoint("J", "pin", "world", "c", false), "\"c\"", "addBody");
    EXPECT_ERROR(graph.addJoint("J", "pin", "a", "a", false), "itself");
    EXPECT_ERROR(graph.getMobilizer(0), "index");
    EXPECT_ERROR(MultibodyGraphMaker().generateGraph(), "Ground");
}

TEST(Graph, EveryRandomGraphBecomesATreeThatUsesEachJointOnce) {
    for (int seed = 0; seed < 200; ++seed) {
        Draw draw(seed);
        const int bodyCount = 2 + draw.below(12), jointCount = draw.below(2 * bodyCount);
        std::vector<int> timesMoved(bodyCount), timesUsed(jointCount);
        MultibodyGraphMaker graph = makeGraph({});
        for (int b = 1; b < bodyCount; ++b)
            graph.addBody(std::to_string(b), 1, draw.below(8) == 0, &timesMoved[b]);
        for (int j = 0; j < jointCount; ++j) {
            const int parent = draw.below(bodyCount),
                      child = (parent + 1 + draw.below(bodyCount - 1)) % bodyCount;
            graph.addJoint(std::to_string(j), j % 3 == 0 ? "ball" : "pin",
                           graph.getBody(parent).name, graph.getBody(child).name,
                           draw.below(8) == 0, &timesUsed[j]);
        }
        graph.generateGraph();

        for (int m = 0; m < graph.getNumMobilizers(); ++m) {
            const MultibodyGraphMaker::Mobilizer& mobilizer = graph.getMobilizer(m);
            const int* const inboard = static_cast<int*>(mobilizer.getInboardBodyRef());
            EXPECT_TRUE(inboard == nullptr || *inboard == 1) << seed;
            if (!mobilizer.isSlaveMobilizer()) ++*static_cast<int*>(mobilizer.getOutboardBodyRef());
            if (!mobilizer.isAddedBaseMobilizer()) ++*static_cast<int*>(mobilizer.getJointRef());
        }
        for (int l = 0; l < graph.getNumLoopConstraints(); ++l)
            ++*static_cast<int*>(graph.getLoopConstraint(l).getJointRef());
        EXPECT_EQ(std::ranges::count(timesMoved, 1), bodyCount - 1) << seed;
        EXPECT_THAT(timesUsed, testing::Each(1)) << seed;
    }
}

} // namespace carom::test
