// A block is glued to a wall, and pulled ever harder. The glue does not stretch at all until the
// pull reaches its strength of 5 N, and has broken once it has opened by 1 mm.
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    MobilizedBody::Slider block(matter.Ground(), MassProperties(1, Vec3(0), Inertia(1)));
    addForce(forces, [&](const State& state, AppliedForces& applied) {
        applied.addAtMobility(block, 0, 10 * state.getTime());
    });
    const NonsmoothConstraint glue(Constraint::ConstantCoordinate(block, 0),
                                   std::make_shared<CohesiveNSL>(5, 1e-3));

    MoreauJeanIntegrator integrator(system, 1e-4);
    TimeStepper stepper(system, integrator);
    stepper.initialize(system.realizeTopology());

    std::printf("%5s %10s %9s %9s\n", "t", "opening_mm", "pull", "damage");
    for (const Real time : {0.2, 0.4, 0.5, 0.52, 0.54, 0.56, 0.58, 0.6}) {
        stepper.stepTo(time);
        const State& state = stepper.getState();
        std::printf("%5.2f %10.5f %9.4f %9.4f\n", time, 1e3 * glue.getGap(state)[0],
                    -glue.getForce(state)[0], glue.getLawMemory(state)[CohesiveNSL::Damage]);
    }
}
