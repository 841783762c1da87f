// Users' differential equations.
#include "tests/Simbody/analyses/Support.h"

namespace carom::test {

class UsersEquations : public MethodTest {};
CAROM_TEST_WITH(UsersEquations, withDaeMethods({method<RungeKuttaMersonIntegrator>("Merson", 4),
                                                method<CPodesIntegrator>("BDF", 5)}));

// A motor's current drives a cart, whose speed opposes it: i' = 1 - 2 i - u and u' = i.
TEST_P(UsersEquations, AreCoupledToTheBodiesBothWays) {
    for (const bool isImplicit : {false, true}) {
        Slide cart(0);
        const auto rate = [](const State& s, Real i) { return 1 - 2 * i - u0(s); };
        const DifferentialEquation current =
            isImplicit ? addImplicitEquation(cart.system, {},
                                             [&](const State& s, Real i, Real iDot) {
                                                 return sinh(iDot) - sinh(rate(s, i));
                                             })
                       : addExplicitEquation(cart.system, {}, rate);
        cart.push([&](const State& s) { return current.getValue(s); });
        start(cart.system, cart.stateAt(0, 0));
        const State& last = runTo(2);
        cart.system.realize(last);
        EXPECT_NEAR(u0(last), 1 - 3 * exp(-2), 1e-6);
        EXPECT_NEAR(current.getValue(last), 2 * exp(-2), 1e-6);
        EXPECT_NEAR(current.getRate(last), -exp(-2), 1e-6);
    }
}

TEST_P(UsersEquations, MayReadReactions) {
    Bob bob(2);
    const auto impulse = addExplicitEquation(
        bob.system, {}, [&](const State& s, Real) { return bob.rod.getMultiplier(s); });
    State state = bob.stateAt(Vec3(0.6, -0.8, 0));
    bob.body.setU(state, Vec3(0, 0, sqrt(G * 0.36 / 0.8))); // A conical pendulum.
    start(bob.system, state);
    EXPECT_NEAR(impulse.getValue(runTo(1)), 2 * G / 0.8, 1e-4);
}

TEST(ImplicitEquations, AreSolvedTogetherOnTheRootThatIsNearest) {
    World world;
    DifferentialEquation a, b;
    const auto one = addExplicitEquation(world.system, {}, [](const State&, Real) { return 1; });
    a = addImplicitEquation(world.system, {}, [&](const State& s, Real, Real rate) {
        return rate + b.getRate(s) - one.getRate(s);
    });
    b = addImplicitEquation(world.system, {.initialRate = -3},
                            [](const State&, Real, Real rate) { return square(rate) - 4; });
    const State last = simulate(world.system, world.system.realizeTopology(), 2);
    EXPECT_NEAR(a.getValue(last), 6, 1e-9);
    EXPECT_NEAR(b.getValue(last), -4, 1e-9);
}

TEST(ImplicitEquations, MayHaveRatesOfAnySize) {
    World world;
    const auto pressure = addImplicitEquation(
        world.system, {}, [](const State&, Real, Real rate) { return 1e-14 * rate - 0.01; });
    EXPECT_CLOSE(pressure.getValue(simulate(world.system, world.system.realizeTopology(), 1)), 1e12,
                 1e-7);
}

TEST(ImplicitEquations, FailuresNameTheEquation) {
    const auto errorWith = [](const std::function<Real(const State&, Real, Real)>& residual) {
        World world;
        addImplicitEquation(world.system, {.name = "valve", .initialRate = 1}, residual);
        return errorOf([&] { simulate(world.system, world.system.realizeTopology(), 2); });
    };
    EXPECT_TRUE(mentions(errorWith([](const State&, Real y, Real) { return y - 1; }),
                         {"valve", "t = 0", "depend on a rate"}));
    EXPECT_TRUE(
        mentions(errorWith([](const State&, Real, Real) { return NaN; }), {"valve", "NaN"}));
    EXPECT_TRUE(mentions(
        errorWith([](const State& s, Real, Real rate) { return square(rate) + s.getTime() - 1; }),
        {"valve", "t = 1", "residual"}));
}

TEST(ExplicitEquations, RefuseBadInput) {
    World world;
    EXPECT_ERROR(addExplicitEquation(world.system, {}, nullptr), "empty");
    DifferentialEquation later;
    EXPECT_ERROR(later.getValue(State()), "DifferentialEquation");
    addExplicitEquation(world.system, {.name = "early"},
                        [&](const State& s, Real) { return later.getRate(s); });
    later = addExplicitEquation(world.system, {}, [](const State&, Real) { return 1; });
    EXPECT_ERROR(simulate(world.system, world.system.realizeTopology(), 1), "early", "later");
}

} // namespace carom::test
