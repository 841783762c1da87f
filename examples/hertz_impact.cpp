// A rubber ball strikes a floor with compliant contact. Without gravity or dissipation, the depth
// and duration of the impact follow Hertz's closed forms.
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    const ContactTrackerSubsystem tracker(system);
    const CompliantContactSubsystem contact(system, tracker);

    // A half-space fills x > 0 of its own frame.
    const ContactMaterial rubber(ContactMaterial::calcPlaneStrainStiffness(3e6, 0.5), 0, 0.9, 0.8);
    matter.updGround().updBody().addContactSurface(
        Rotation(-Pi / 2, ZAxis), ContactSurface(ContactGeometry::HalfSpace(), rubber));
    const ContactGeometry::Sphere sphere(0.2);
    Body::Rigid body(sphere.calcMassProperties(1100));
    body.addContactSurface(ContactSurface(sphere, rubber));
    const MobilizedBody::Free ball(matter.Ground(), body);

    const auto depth = [&](const State& s) {
        return sphere.getRadius() - ball.getBodyOriginLocation(s)[1];
    };
    const auto print = [&](const State& s) {
        std::printf("%9.6f %9.6f\n", s.getTime(), std::abs(depth(s)));
    };
    reportWhen(system, crossing(depth), print);
    reportWhen(system, rising([&](const State& s) { return ball.getBodyOriginVelocity(s)[1]; }),
               print);
    recordReplay(system, 1e-3).addPlot("Depth, m", depth);

    State state = system.realizeTopology();
    ball.setQToFitTranslation(state, Vec3(0, 0.3, 0));
    ball.setUToFitLinearVelocity(state, Vec3(0, -2, 0));
    std::printf("%9s %9s\n", "time", "depth");
    simulate(system, state, 0.15, {.accuracy = 1e-9, .maximumStep = 0.01});
}
