// A ball bounces on a floor. A witness function finds each impact, and a handler turns the ball
// back.
#include "Simbody.h"

#include <cstdio>

using namespace SimTK;

class BounceHandler : public TriggeredEventHandler {
public:
    BounceHandler(const MobilizedBody::Slider& ball, Real restitution)
        : TriggeredEventHandler(Stage::Position), ball_(ball), restitution_(restitution) {
        getTriggerInfo().setTriggerOnRisingSignTransition(false);
    }

    Real getValue(const State& state) const override { return ball_.getLength(state); }

    void handleEvent(State& state, Real, bool&) const override {
        ball_.setOneU(state, 0, -restitution_ * ball_.getRate(state));
        std::printf("%9.6f %9.6f\n", state.getTime(), ball_.getRate(state));
    }

private:
    const MobilizedBody::Slider& ball_;
    Real restitution_;
};

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, -XAxis, 9.81); // A slider moves along x, so x is up.

    const Body::Rigid sphere(MassProperties(1, Vec3(0), UnitInertia::sphere(0.1)));
    MobilizedBody::Slider ball(matter.Ground(), sphere);
    system.addEventHandler(new BounceHandler(ball, 0.8));

    ball.addBodyDecoration(Vec3(0.1, 0, 0), DecorativeSphere(0.1));
    system.setUpDirection(XAxis);
    system.addEventReporter(new Visualizer::Reporter(system, 1.0 / 60));

    State state = system.realizeTopology();
    ball.setOneQ(state, 0, 1);

    RungeKuttaMersonIntegrator integrator(system);
    TimeStepper stepper(system, integrator);
    stepper.initialize(state);
    std::printf("%9s %9s\n", "impact", "rebound");
    stepper.stepTo(3.5);
}
