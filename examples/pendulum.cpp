// A pendulum, a reporter that prints where its bob is, and a Visualizer, which leaves a page that
// plays the run. This is a plain Simbody program.
#include "Simbody.h"

#include <cstdio>

using namespace SimTK;

class PositionReporter : public PeriodicEventReporter {
public:
    PositionReporter(const MultibodySystem& system, const MobilizedBody& bob, Real interval)
        : PeriodicEventReporter(interval), system_(system), bob_(bob) {}

    void handleEvent(const State& state) const override {
        system_.realize(state, Stage::Position);
        const Vec3& position = bob_.getBodyOriginLocation(state);
        std::printf("%5.1f %10.6f %10.6f\n", state.getTime(), position[0], position[1]);
    }

private:
    const MultibodySystem& system_;
    const MobilizedBody& bob_;
};

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, -YAxis, 9.81);

    // A point mass of 1 kg, 1 m below a pin.
    const Body::Rigid pointMass(MassProperties(1, Vec3(0), Inertia(0)));
    MobilizedBody::Pin bob(matter.Ground(), Transform(), pointMass, Transform(Vec3(0, 1, 0)));
    bob.addBodyDecoration(Transform(), DecorativeSphere(0.1));
    system.addEventReporter(new PositionReporter(system, bob, 1));
    system.addEventReporter(new Visualizer::Reporter(system, 1.0 / 30));

    State state = system.realizeTopology();
    bob.setAngle(state, Pi / 5);

    RungeKuttaMersonIntegrator integrator(system);
    integrator.setAccuracy(1e-8);
    TimeStepper stepper(system, integrator);
    stepper.initialize(state);
    std::printf("%5s %10s %10s\n", "time", "x", "y");
    stepper.stepTo(10);
}
