// Inverse kinematics: finds an arm's angles from three noisy markers, one of which is hidden for a
// while, and then their rates from a smoothing spline. The true elbow angle is 1 + 0.5 sin(2 t).
#include "Carom.h"

#include <cstdio>

using namespace carom;

/// What the cameras see: the elbow, the middle of the forearm, and the wrist.
Array_<Vec3> observe(Real t, const Random::Gaussian& noise) {
    const Rotation upper(0.4 * t, ZAxis), lower(0.4 * t + 1 + 0.5 * sin(2 * t), ZAxis);
    const Vec3 elbow = upper * Vec3(0, -0.3, 0);
    Array_<Vec3> seen{elbow, elbow + lower * Vec3(0.03, -0.12, 0),
                      elbow + lower * Vec3(0, -0.25, 0)};
    for (Vec3& point : seen) point += Vec3{noise.getValue(), noise.getValue(), noise.getValue()};
    if (t > 1 && t < 1.5) seen[1].setToNaN();
    return seen;
}

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    const Body::Rigid limb(MassProperties(1, Vec3(0), Inertia(0.01)));
    MobilizedBody::Pin upperArm(matter.Ground(), limb);
    const MobilizedBody::Pin forearm(upperArm, Vec3(0, -0.3, 0), limb, Transform());
    const Visualizer view(system);
    State state = system.realizeTopology();

    Assembler assembler(system);
    auto* const markers = new Markers;
    markers->addMarker("elbow", upperArm, Vec3(0, -0.3, 0));
    markers->addMarker("forearm", forearm, Vec3(0.03, -0.12, 0));
    markers->addMarker("wrist", forearm, Vec3(0, -0.25, 0));
    assembler.adoptAssemblyGoal(markers);
    assembler.restrictQ(forearm, MobilizerQIndex(0), 0, 2.6); // An elbow bends one way.
    assembler.setAccuracy(1e-6).initialize(state);

    Random::Gaussian noise(0, 0.0005);
    noise.setSeed(1);
    Vector times(301), angles(301);
    for (int frame = 0; frame < times.size(); ++frame) {
        times[frame] = frame / 100.0;
        markers->moveAllObservations(observe(times[frame], noise));
        assembler.track(times[frame]);
        angles[frame] = forearm.getAngle(assembler.getInternalState());
        view.report(assembler.getInternalState());
    }

    const Spline elbow = SplineFitter<Real>::fitFromGCV(5, times, angles).getSpline();
    std::printf("%5s %9s %9s\n", "time", "elbow", "rate");
    for (int i = 1; i <= 5; ++i)
        std::printf("%5.1f %9.4f %9.4f\n", i / 2.0, elbow.calcValue(i / 2.0),
                    elbow.calcDerivative(1, i / 2.0));
}
