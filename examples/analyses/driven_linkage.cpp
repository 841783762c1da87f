// An engine's slider-crank, turned at 3,000 rpm. It has no free motion, so it needs no dynamics:
// the constraints give the piston's motion, and that gives the torque.
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);

    const Real throwLength = 0.05, rodLength = 0.15;
    MobilizedBody::Pin crank(matter.Ground(), MassProperties(2, Vec3(0), UnitInertia(1e-3)));
    MobilizedBody::Slider piston(matter.Ground(), MassProperties(0.4, Vec3(0), UnitInertia(1e-3)));
    Constraint::Rod(crank, Vec3(throwLength, 0, 0), piston, Vec3(0), rodLength);
    Motion::Steady(crank, 100 * Pi);

    State state = system.realizeTopology();
    piston.setQ(state, throwLength + rodLength);
    std::printf("%8s %10s %14s %10s\n", "degrees", "travel", "acceleration", "torque");
    analyzeKinematics(system, state, divideTime(0, 0.02, 12), [&](const State& now) {
        std::printf("%8.1f %10.6f %14.4f %10.4f\n", crank.getAngle(now) * 180 / Pi,
                    piston.getQ(now), piston.getUDot(now),
                    -crank.getOneTau(now, MobilizerUIndex(0)));
    });
}
