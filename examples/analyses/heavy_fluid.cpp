// A light ball on a spring, in a fluid that adds ten times its mass. The fluid is solved by a
// second process, which is this program with the argument --fluid.
#include "Carom.h"

#include <cstdio>

using namespace carom;

namespace {

/// An ideal fluid keeps nothing from one step to the next. A real solver would keep the flow field
/// of its last accepted step, and start each try from that.
class IdealFluid final : public Partner {
    std::vector<SpatialVec> tryStep(Real, Real, const std::vector<BodyMotion>& motions) override {
        return {SpatialVec(Vec3(0), -10 * motions[0].acceleration[1])};
    }
    void acceptStep() override {}
};

} // namespace

int main(int argc, char** argv) {
    if (argc > 1) {
        IdealFluid fluid;
        servePartner(fluid);
        return 0;
    }

    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    const MobilizedBody::Slider ball(matter.Ground(),
                                     MassProperties(1, Vec3(0), UnitInertia::sphere(0.1)));
    Force::MobilityLinearSpring(forces, ball, 0, 11, 0);

    const std::unique_ptr<Partner> fluid = launchPartner({argv[0], "--fluid"});
    CoSimulation coupling(forces, {ball}, *fluid, {.step = 0.005, .tolerance = 1e-7});
    reportEvery(system, 1, [&](const State& state) {
        std::printf("%4.0f %10.6f %10.6f %10.6f\n", state.getTime(), ball.getQ(state),
                    std::cos(state.getTime()), coupling.getLoad(state, 0)[1][0]);
    });

    State state = system.realizeTopology();
    ball.setQ(state, 1);
    DormandPrinceIntegrator integrator(system);
    integrator.setAccuracy(1e-8);
    TimeStepper stepper(system, integrator);
    stepper.initialize(state);
    std::printf("%4s %10s %10s %10s\n", "time", "x", "exact", "load");
    coupling.stepTo(stepper, 6);
}
