#include "Simmath/integrators/RungeKutta.h"

#include <numeric>

namespace carom {

namespace {

class RungeKuttaMethod final : public IntegrationMethod {
public:
    explicit RungeKuttaMethod(RungeKuttaTable table)
        : IntegrationMethod(table.traits), table_(std::move(table)),
          slopes_(table_.rows.size() + 1) {
        detail::requirePositive("The number of rows of a Runge-Kutta table",
                                Real(table_.rows.size()));
        for (const std::vector<Real>& row : table_.rows) {
            detail::requireSize("A row of a Runge-Kutta table", std::ssize(row),
                                std::ssize(nodes_) + 1);
            nodes_.push_back(std::accumulate(row.begin(), row.end(), 0.0));
        }
        for (const auto* weights : {&table_.error, &table_.quartic})
            detail::requireIndex("The number of weights in a Runge-Kutta table",
                                 std::ssize(*weights), std::ssize(slopes_) + 1);
    }

    bool attempt(Ode& ode, Step& step) override {
        const Real h = step.size();
        const std::size_t stages = table_.rows.size();
        slopes_[0] = step.yDot0;
        for (std::size_t i = 0; i < stages; ++i) {
            combine(step.y1, h, table_.rows[i]);
            step.y1 += step.y0;
            const Real t = nodes_[i] > 1 - SignificantReal ? step.t1 : step.t0 + nodes_[i] * h;
            if (i + 1 < stages || table_.error.size() > stages)
                slopes_[i + 1] = ode.evaluate(t, step.y1);
        }
        combine(step.error, h, table_.error);
        return true;
    }

    void interpolate(const Step& step, Real t, Vector& y) const override {
        IntegrationMethod::interpolate(step, t, y);
        const Real s = (t - step.t0) / step.size(), bump = square(s * (1 - s)) * step.size();
        for (std::size_t k = 0; k < table_.quartic.size(); ++k)
            addScaled(y, y, bump * table_.quartic[k],
                      k < table_.rows.size() ? slopes_[k] : step.yDot1);
    }

    void transfer(Archive& archive) override {
        if (table_.quartic.empty()) return;
        for (Vector& slope : slopes_) archive(slope);
    }

private:
    void combine(Vector& sum, Real h, const std::vector<Real>& weights) const {
        sum.setToZero();
        for (std::size_t k = 0; k < weights.size(); ++k)
            if (weights[k] != 0) addScaled(sum, sum, h * weights[k], slopes_[k]);
    }

    RungeKuttaTable table_;
    std::vector<Real> nodes_;
    std::vector<Vector> slopes_;
};

} // namespace

std::unique_ptr<IntegrationMethod> makeRungeKuttaMethod(RungeKuttaTable table) {
    return std::make_unique<RungeKuttaMethod>(std::move(table));
}

// The tables are from Hairer, Norsett and Wanner, Solving ODEs I, sections II.1 and II.4 to II.6.

// Against Euler's method.
std::unique_ptr<IntegrationMethod> makeHeunMethod() {
    return makeRungeKuttaMethod(
        {.traits = {"RungeKutta2", 2}, .rows = {{1}, {0.5, 0.5}}, .error = {0.5, -0.5}});
}

std::unique_ptr<IntegrationMethod> makeDormandPrinceMethod() {
    return makeRungeKuttaMethod({
        .traits = {"DormandPrince", 5},
        .rows = {{1.0 / 5},
                 {3.0 / 40, 9.0 / 40},
                 {44.0 / 45, -56.0 / 15, 32.0 / 9},
                 {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
                 {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
                 {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84}},
        .error = {71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525,
                  -1.0 / 40},
        .quartic = {-12715105075.0 / 11282082432, 0, 87487479700.0 / 32700410799,
                    -10690763975.0 / 1880347072, 701980252875.0 / 199316789632,
                    -1453857185.0 / 822651844, 69997945.0 / 29380423},
    });
}

DormandPrinceIntegrator::DormandPrinceIntegrator(const System& system)
    : Integrator(system, makeDormandPrinceMethod()) {}

} // namespace carom

namespace SimTK::inline carom_abi {

using carom::makeRungeKuttaMethod;

RungeKuttaMersonIntegrator::RungeKuttaMersonIntegrator(const System& system)
    : Integrator(system, makeRungeKuttaMethod({
                             .traits = {"RungeKuttaMerson", 4},
                             .rows = {{1.0 / 3},
                                      {1.0 / 6, 1.0 / 6},
                                      {1.0 / 8, 0, 3.0 / 8},
                                      {0.5, 0, -1.5, 2},
                                      {1.0 / 6, 0, 0, 2.0 / 3, 1.0 / 6}},
                             .error = {2.0 / 30, 0, -9.0 / 30, 8.0 / 30, -1.0 / 30},
                         })) {}

// The quartic weights solve the conditions for an interpolant of order 4 without the sixth stage.
RungeKuttaFeldbergIntegrator::RungeKuttaFeldbergIntegrator(const System& system)
    : Integrator(
          system,
          makeRungeKuttaMethod({
              .traits = {"RungeKuttaFeldberg", 5},
              .rows = {{1.0 / 4},
                       {3.0 / 32, 9.0 / 32},
                       {1932.0 / 2197, -7200.0 / 2197, 7296.0 / 2197},
                       {439.0 / 216, -8, 3680.0 / 513, -845.0 / 4104},
                       {-8.0 / 27, 2, -3544.0 / 2565, 1859.0 / 4104, -11.0 / 40},
                       {16.0 / 135, 0, 6656.0 / 12825, 28561.0 / 56430, -9.0 / 50, 2.0 / 55}},
              .error = {1.0 / 360, 0, -128.0 / 4275, -2197.0 / 75240, 1.0 / 50, 2.0 / 55},
              .quartic = {-13.0 / 18, 0, 1664.0 / 855, -2197.0 / 342, 27.0 / 10, 0, 5.0 / 2},
          })) {}

// Kutta's method, against the midpoint rule.
RungeKutta3Integrator::RungeKutta3Integrator(const System& system)
    : Integrator(system, makeRungeKuttaMethod({
                             .traits = {"RungeKutta3", 3},
                             .rows = {{0.5}, {-1, 2}, {1.0 / 6, 2.0 / 3, 1.0 / 6}},
                             .error = {1.0 / 6, -1.0 / 3, 1.0 / 6},
                         })) {}

RungeKutta2Integrator::RungeKutta2Integrator(const System& system)
    : Integrator(system, carom::makeHeunMethod()) {}

// Against the trapezoidal rule.
ExplicitEulerIntegrator::ExplicitEulerIntegrator(const System& system)
    : Integrator(system, makeRungeKuttaMethod(
                             {.traits = {.name = "ExplicitEuler", .order = 1, .errorOrder = 2},
                              .rows = {{1}},
                              .error = {0.5, -0.5}})) {}

} // namespace SimTK::inline carom_abi
