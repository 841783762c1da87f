// The threads of RigidContactIntegrator.
#include "SimTKcommon/utilities/detail/WorkerPool.h"
#include "tests/support/RigidScene.h"

namespace carom::test {

// The dense pile is one island of several slabs, and the other has a great many.
TEST(RigidThreads, TheResultsDoNotDependOnTheirNumber) {
    for (const bool isDense : {true, false}) {
        std::vector<Vector> results;
        for (const int threads : {1, 3}) {
            RigidScene scene({.friction = 0.5, .restitution = 0.3});
            if (isDense) scene.addPile(15, 14, 0.1002, 0.0001);
            else scene.addPile(20, 2, 0.104, 0.0005);
            scene.start(0.004, {.threads = threads});
            results.push_back(scene.runTo(isDense ? 0.016 : 0.06).getY());
            EXPECT_GT(scene.contact.findContacts(scene.state()).size(), 500U);
        }
        EXPECT_EQ((results[0] - results[1]).normInf(), 0);
    }
}

TEST(RigidThreads, APoolRunsEachTaskOnceAndThrowsTheFirstError) {
    detail::WorkerPool pool(4);
    std::vector<int> counts(100, 0);
    for (int round = 0; round < 50; ++round) pool.forEach(100, [&](int i, int) { ++counts[i]; });
    EXPECT_THAT(counts, testing::Each(50));
    const auto failFromSeven = [](int i, int) {
        if (i >= 7) throw std::runtime_error("task " + std::to_string(i) + ".");
    };
    EXPECT_ERROR(pool.forEach(100, failFromSeven), "task 7.");
}

} // namespace carom::test
