// A ball is thrown with backspin. It bounces, slides, and in the end rolls, at a speed that does
// not depend on the friction. The replay shows the force of the contact.
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main() {
    constexpr Real radius = 0.15, restitution = 0.6, friction = 0.1;
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, -YAxis, 9.81);

    MobilizedBody::Free ball(matter.Ground(),
                             MassProperties(1, Vec3(0), UnitInertia::sphere(radius)));
    ball.setName("ball");
    ball.addBodyDecoration(DecorativeSphere(radius));
    ball.addBodyDecoration(Rotation(Pi / 2, XAxis),
                           DecorativeTorus(0.96 * radius, 0.06 * radius).setColor(White));
    auto* const floor = new SpherePlaneContact(matter.Ground(), YAxis, 0, ball, Vec3(0), radius,
                                               restitution, friction, friction, 0);
    matter.adoptUnilateralContact(floor);

    const auto slip = [&](const State& s) { return floor->getVelocity(s).getSubVec<2>(1).norm(); };
    recordReplay(system, 0.01)
        .addPlot("Gap, m", [&](const State& s) { return floor->getGap(s); })
        .addPlot("Slip, m/s", slip);
    reportEvery(system, 0.5, [&](const State& s) {
        std::printf("%4.1f %9.6f %9.6f\n", s.getTime(), ball.getBodyOriginVelocity(s)[0], slip(s));
    });

    State state = system.realizeTopology();
    ball.setQToFitTranslation(state, Vec3(-1, 0.6 + radius, 0));
    ball.setUToFitVelocity(state, SpatialVec(Vec3(0, 0, 15), Vec3(1.4, 0, 0)));

    MoreauJeanIntegrator integrator(system, 1e-4);
    TimeStepper stepper(system, integrator);
    stepper.initialize(state);
    std::printf("%4s %9s %9s\n", "time", "speed", "slip");
    stepper.stepTo(2.5);
}
