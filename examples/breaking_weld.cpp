// A motor spins an arm faster and faster, until the weld that holds a weight on its end breaks.
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);

    const Vec3 end(0.5, 0, 0);
    MobilizedBody::Pin arm(matter.Ground(), MassProperties(1, Vec3(0), Inertia(0.4)));
    MobilizedBody::Free weight(matter.Ground(), MassProperties(2, Vec3(0), Inertia(0.1)));
    const Constraint::Weld weld(arm, end, weight, Transform());
    Force::MobilityConstantForce(forces, arm, 3);

    const auto print = [&](const State& state) {
        std::printf("%9.6f %10.6f %13.6f\n", state.getTime(), arm.getRate(state),
                    weight.getBodyOriginVelocity(state).norm());
    };
    // Multipliers belong to stage Acceleration. Those of a disabled constraint are zero.
    constexpr Real Strength = 50;
    const auto overload = [&](const State& state) {
        return weld.getWeldReactionOnBody2(state)[1].norm() - Strength;
    };
    handleWhen(system, rising(overload, Stage::Acceleration), [&](State& state) {
        print(state);
        weld.disable(state);
    });

    State state = system.realizeTopology();
    weight.setQToFitTranslation(state, end);
    std::printf("%9s %10s %13s\n", "time", "arm rate", "weight speed");
    print(simulate(system, state, 4, {.accuracy = 1e-9}));
}
