// A force on a cart swings its pole upright. The trajectory is optimized by iterative LQR (Li and
// Todorov 2004) on exact derivatives, and then followed by the engine under the gains that it
// finds.
#include "Carom.h"

#include <cstdio>
#include <ranges>

using namespace carom;

namespace {

constexpr int PlanSteps = 500;
constexpr Real PlanStep = 0.005, EffortWeight = 0.02 * PlanStep, EndWeight = 1000;
const Vec4 Upright(0, Pi, 0, 0); // The position, the angle, and their speeds.
const Vec3 Downward(0, -9.81, 0);

struct Knot {
    Real forceAt(const Vec4& actual) const { return force + dot(gain, actual - y); }

    Vec4 y{0};
    Real force = 1;
    Mat44 byY{0}; // How the next knot depends on this one.
    Vec4 byForce{0};
    Vec4 gain{0};
    Real change = 0; // Of the force, for the next iteration.
};
using Plan = std::vector<Knot>;

class Planner {
public:
    explicit Planner(const MultibodySystem& system)
        : system_(system), state_(system.getDefaultState()),
          derivatives_(system.getMatterSubsystem(), Downward) {}

    Plan optimize() {
        Plan best(PlanSteps);
        Real cost = rollOut(best, 0);
        for (Real last = Infinity; cost < last * (1 - 1e-7);) {
            last = cost;
            findChanges(best);
            for (int halving = 0; halving < 12 && cost == last; ++halving) {
                Plan trial = best;
                if (const Real found = rollOut(trial, std::ldexp(1, -halving)); found < cost) {
                    cost = found;
                    best = trial;
                }
            }
        }
        findChanges(best);
        return best;
    }

private:
    /// By semi-implicit Euler, with a share of the changes. Returns the cost.
    Real rollOut(Plan& plan, Real share) {
        Vec4 y(0);
        Real cost = 0;
        for (Knot& knot : plan) {
            knot.force = knot.forceAt(y) + share * knot.change;
            knot.y = y;
            if (!(y.norm() < 1e3)) return Infinity;
            state_.setY(Vector(y));
            system_.realize(state_, Stage::Position);
            const DynamicsSlopes& udot =
                derivatives_.ofForwardDynamics(state_, Vector(Vec2(knot.force, 0)));
            knot.byY = 1;
            for (int q = 0, u = 2; q < 2; ++q, ++u) {
                y[u] += PlanStep * udot.value[q];
                y[q] += PlanStep * y[u];
                knot.byY[u] +=
                    PlanStep * Row4(udot.byQ(q, 0), udot.byQ(q, 1), udot.byU(q, 0), udot.byU(q, 1));
                knot.byY[q] += PlanStep * knot.byY[u];
                knot.byForce[u] = PlanStep * udot.byInput(q, 0);
                knot.byForce[q] = PlanStep * knot.byForce[u];
            }
            cost += EffortWeight * square(knot.force) / 2;
        }
        miss_ = y - Upright;
        return cost + EndWeight * miss_.normSqr() / 2;
    }

    /// Riccati's recursion, on the slope and the curvature of the cost to go.
    void findChanges(Plan& plan) {
        rollOut(plan, 0);
        Vec4 slope = EndWeight * miss_;
        Mat44 curvature(EndWeight);
        for (Knot& knot : std::views::reverse(plan)) {
            const Vec4 mixed = ~knot.byY * (curvature * knot.byForce);
            const Real own = EffortWeight + dot(knot.byForce, curvature * knot.byForce);
            knot.gain = -mixed / own;
            knot.change = -(EffortWeight * knot.force + dot(knot.byForce, slope)) / own;
            slope = ~knot.byY * slope + knot.change * mixed;
            curvature = ~knot.byY * curvature * knot.byY + knot.gain * ~mixed;
            curvature = (curvature + ~curvature) / 2;
        }
    }

    const MultibodySystem& system_;
    State state_;
    DynamicsDerivatives derivatives_;
    Vec4 miss_{0};
};

} // namespace

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, Downward);
    MobilizedBody::Slider cart(matter.Ground(),
                               Body::Rigid(MassProperties(1, Vec3(0), Inertia(0.01))));
    MobilizedBody::Pin pole(cart, Transform(),
                            Body::Rigid(MassProperties(0.3, Vec3(0), Inertia(0))), Vec3(0, 0.5, 0));
    const Force::MobilityDiscreteForce motor(forces, cart);
    recordReplay(system);

    Plan plan;
    handleEvery(system, PlanStep, [&](State& state) {
        const Knot& knot =
            plan[std::min<long>(std::lround(state.getTime() / PlanStep), PlanSteps - 1)];
        motor.setMobilityForce(state, knot.forceAt(Vec4::getAs(&state.getY()[0])));
    });
    reportEvery(system, 0.25, [&](const State& state) {
        std::printf("%5.2f %9.4f %9.4f %9.4f\n", state.getTime(), cart.getLength(state),
                    pole.getAngle(state), pole.getRate(state));
    });

    const State start = system.realizeTopology();
    plan = Planner(system).optimize();
    std::printf("%5s %9s %9s %9s\n", "time", "cart", "angle", "rate");
    simulate(system, start, PlanSteps * PlanStep);
}
