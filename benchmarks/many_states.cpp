// Batched forward dynamics against realize() on one core, and an ensemble on two threads against
// one. The exit status says whether they gain 2 and 1.8 times.
#include "Carom.h"
#include "Measuring.h"
#include "multibody/world.h"

#include <cstdio>

namespace {

double findGainOfBatch(const bench::Tree& tree) {
    using namespace carom;
    constexpr int Count = 256;
    bench::World world;
    addTree(world, tree);
    State state = world.finish();
    Random::Uniform random(-1, 1);
    Matrix q(state.getNQ(), Count), u(state.getNU(), Count), batched, single(state.getNU(), Count);
    const Matrix tau(state.getNU(), Count, 0.0);
    for (int k = 0; k < Count; ++k)
        for (Matrix* const matrix : {&q, &u})
            for (int i = 0; i < matrix->nrow(); ++i) (*matrix)(i, k) = random.getValue();

    const BatchDynamics batch(world.matter, Vec3(0, 0, -bench::kGravity));
    const auto realizeEach = [&] {
        for (int k = 0; k < Count; ++k) {
            std::copy_n(&q(0, k), q.nrow(), state.updQ().data());
            std::copy_n(&u(0, k), u.nrow(), state.updU().data());
            world.system.realize(state, Stage::Acceleration);
            std::copy_n(state.getUDot().data(), u.nrow(), &single(0, k));
        }
    };
    double ofBatch = Infinity, ofSingle = Infinity;
    for (int round = 0; round < 20;
         ++round) { // By turns, so that both see the machine's changes of speed.
        ofBatch =
            std::min(ofBatch, bestSeconds(2, [&] { batch.calcAccelerations(q, u, tau, batched); }));
        ofSingle = std::min(ofSingle, bestSeconds(2, realizeEach));
    }
    const double error = (batched - single).norm() / single.norm();
    std::printf("%-9s %6.3f us batched, %6.3f us alone, %4.2fx, apart by %.0e\n", tree.name.c_str(),
                1e6 * ofBatch / Count, 1e6 * ofSingle / Count, ofSingle / ofBatch, error);
    return error < 1e-10 ? ofSingle / ofBatch : 0;
}

double findGainOfTwoThreads() {
    using namespace carom;
    bench::World world;
    addDampedChain(world);
    const State start = world.finish();
    const auto run = [&](int index) {
        State state = start;
        state.updU()[0] = 0.01 * index;
        return std::vector{simulate(world.system, state, 1, {.showsProgress = false}).getQ()[0]};
    };
    std::array<double, 2> seconds{Infinity, Infinity};
    std::array<std::vector<RunOutcome>, 2> outcomes;
    for (int round = 0; round < 10; ++round) {
        const int extra = round % 2;
        const double before = realTime();
        outcomes[extra] = runEnsemble(100, run, {.threads = 1 + extra, .showsProgress = false});
        seconds[extra] = std::min(seconds[extra], realTime() - before);
    }
    std::printf("100 runs take %.3f s on one thread and %.3f s on two, %.2fx\n", seconds[0],
                seconds[1], seconds[0] / seconds[1]);
    const bool isSound =
        outcomes[0] == outcomes[1] && outcomes[0].back().status == RunOutcome::Status::Succeeded;
    return isSound ? seconds[0] / seconds[1] : 0;
}

} // namespace

int main() {
    double least = SimTK::Infinity;
    for (const bench::Tree& tree : {bench::chain(bench::Joint::Pin, 7),
                                    bench::chain(bench::Joint::Pin, 30), bench::humanoid()})
        least = std::min(least, findGainOfBatch(tree));
    return findGainOfTwoThreads() >= 1.8 && least >= 2 ? 0 : 1;
}
