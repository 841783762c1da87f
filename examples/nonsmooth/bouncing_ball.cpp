// A ball bounces infinitely often, and is at rest after 8.579 s. One model runs by both approaches:
// steps of a fixed size that take impacts as they come, and an integrator that locates each of
// them.
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, -YAxis, 9.81);
    MobilizedBody::Translation ball(matter.Ground(), MassProperties(1, Vec3(0), Inertia(0)));
    auto* const floor =
        new PointPlaneFrictionlessContact(matter.Ground(), YAxis, 0, ball, Vec3(0), 0.9);
    matter.adoptUnilateralContact(floor);
    useEventDrivenContact(system);

    State state = system.realizeTopology();
    ball.setQ(state, Vec3(0, 1, 0));

    MoreauJeanIntegrator scheme(system, 1e-4);
    DormandPrinceIntegrator smooth(system);
    smooth.setAccuracy(1e-8);
    TimeStepper stepping(system, scheme), eventDriven(system, smooth);
    stepping.initialize(state);
    eventDriven.initialize(state);

    std::printf("%4s %14s %14s %9s %s\n", "t", "time-stepping", "event-driven", "force", "status");
    for (int time = 1; time <= 10; ++time) {
        stepping.stepTo(time);
        eventDriven.stepTo(time);
        const State& exact = eventDriven.getState();
        std::printf("%4d %14.6f %14.6f %9.6f %s\n", time, floor->getGap(stepping.getState()),
                    floor->getGap(exact), floor->getForce(exact)[0],
                    toString(floor->getStatus(exact)));
    }
}
