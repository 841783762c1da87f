// One System, shared without locks. ThreadSanitizer runs this program alone.
#include "examples/nonsmooth/SliderCrank.h"
#include "tests/support/Models.h"

#include <thread>

namespace carom::test {

class Threads : public MethodTest {};
CAROM_TEST_WITH(Threads, withDaeMethods(errorControlledMethods()));

TEST_P(Threads, GiveTheBitsOfSerialRuns) {
    Slide ball(G);
    Draw draw(4);
    MobilizedBody::Universal arm(ball.matter.Ground(), draw.transform(), draw.massProperties(),
                                 draw.transform());
    MobilizedBody::Free load(arm, draw.massProperties());
    const Constraint::Ball latch(arm, load), twin(arm, load);
    Force::LinearBushing(ball.forces, arm, load, Vec6(500), Vec6(5));
    Force::TwoPointLinearSpring(ball.forces, ball.matter.Ground(), Vec3(1), load, Vec3(0), 10, 1);
    const Measure::Delay delayed(ball.forces, Measure::Sinusoid(ball.forces, 1, 3), 0.01);
    handleWhen(ball.system, falling(q0), [](State& s) { s.updU()[0] *= -0.9; });
    handleEvery(ball.system, 0.1, [&](State& s) {
        ball.gravity.setMagnitude(s, G + delayed.getValue(s));
        ball.gravity.enable(s);
        ball.matter.setConstraintIsDisabled(s, twin, !twin.isDisabled(s));
    });
    const State& shared = ball.system.realizeTopology();

    const auto run = [&](Real height) {
        State state = shared;
        ball.body.setQ(state, height);
        const std::unique_ptr<Integrator> own = GetParam().make(ball.system);
        own->setAccuracy(1e-4);
        TimeStepper ownStepper(ball.system, *own);
        ownStepper.initialize(state);
        ownStepper.stepTo(0.25);
        const Vector& y = ownStepper.getState().getY();
        return std::vector<Real>(y.begin(), y.end());
    };
    std::vector<Real> first, second;
    {
        const std::jthread one([&] { first = run(0.05); }), other([&] { second = run(0.1); });
    }
    EXPECT_EQ(first, run(0.05));
    EXPECT_EQ(second, run(0.1));
    EXPECT_NE(first, second);
}

TEST(ThreadsWithContact, GiveTheBitsOfSerialRuns) {
    Slide ball(G);
    ball.matter.adoptUnilateralContact(
        new HardStopLower(ball.body, MobilizerQIndex(0), -1e-4, 0.5));
    useEventDrivenContact(ball.system);
    SliderCrank crank;
    useEventDrivenContact(crank.system);
    for (const System* system : std::array<const System*, 2>{&ball.system, &crank.system}) {
        const State& shared = system->realizeTopology();
        const auto run = [&] {
            MoreauJeanIntegrator scheme(*system, 1e-4);
            scheme.initialize(shared);
            while (scheme.getTime() < 0.01) scheme.stepTo(0.01);
            const State last = simulate(*system, scheme.getState(), 0.02);
            return std::vector<Real>(last.getY().begin(), last.getY().end());
        };
        std::vector<Real> first, second;
        {
            const std::jthread one([&] { first = run(); }), other([&] { second = run(); });
        }
        EXPECT_EQ(first, run());
        EXPECT_EQ(second, first);
    }
}

} // namespace carom::test
