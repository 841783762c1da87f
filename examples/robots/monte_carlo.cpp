// How far does a ball fly, if the angle of the throw is anywhere from 0 to 90 degrees? Ten thousand
// runs share one System. The mean is 2 / pi of the longest throw.
#include "Carom.h"

#include <cstdio>
#include <random>

using namespace carom;

int main() {
    constexpr int Runs = 10'000;
    constexpr Real Speed = 10;
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, -YAxis, 9.81);
    const MobilizedBody::Translation ball(matter.Ground(),
                                          Body::Rigid(MassProperties(1, Vec3(0), Inertia(1))));
    stopWhen(system, falling([&](const State& state) { return ball.getOneQ(state, 1) + 1e-9; }));
    const State start = system.realizeTopology();

    const auto throwBall = [&](int run) {
        std::mt19937_64 random(run);
        const Real angle = std::uniform_real_distribution<Real>(0, Pi / 2)(random);
        State state = start;
        ball.setU(state, Speed * Vec3(cos(angle), sin(angle), 0));
        return std::vector{ball.getOneQ(simulate(system, state, 3, {.showsProgress = false}), 0)};
    };
    int count = 0;
    Real sum = 0, squares = 0;
    for (const RunOutcome& outcome : runEnsemble(Runs, throwBall, {.threads = 2})) {
        if (outcome.status != RunOutcome::Status::Succeeded) {
            std::fprintf(stderr, "A run failed: %s\n", outcome.error.c_str());
            continue;
        }
        ++count;
        sum += outcome.values[0];
        squares += square(outcome.values[0]);
    }
    const Real mean = sum / count;
    std::printf("%6s %9s %9s\n%6d %9.4f %9.4f\n", "runs", "mean", "error", count, mean,
                std::sqrt((squares / count - mean * mean) / count));
}
