#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/optimization/detail/ProgramMonitor.h"

#ifdef CAROM_HAS_CLP

#include <ClpEventHandler.hpp>
#include <ClpSimplex.hpp>

#include <exception>

namespace carom {
namespace {

/// Lets the monitor count Clp's pivots, and stop them.
class PivotWatcher final : public ClpEventHandler {
public:
    PivotWatcher(detail::Monitor& monitor, std::exception_ptr& thrown)
        : monitor_(monitor), thrown_(thrown) {}
    ClpEventHandler* clone() const override { return new PivotWatcher(*this); }

    int event(Event kind) override {
        constexpr int goOn = -1, stop = 0;
        try {
            return kind != endOfIteration || monitor_.next() ? goOn : stop;
        } catch (...) { // Clp would leak if the user's exception passed through it.
            thrown_ = std::current_exception();
            return stop;
        }
    }

private:
    detail::Monitor& monitor_;
    std::exception_ptr& thrown_;
};

// Clp takes larger numbers as infinite, or aborts.
constexpr Real largestForClp = 1e15;

DenseVector forClp(const DenseVector& bounds) {
    for (const Real bound : bounds)
        if (std::isfinite(bound) && std::abs(bound) > largestForClp)
            detail::failArgument(
                "A bound is {}, past the limit of {:g} for solveSimplex. Write an absent "
                "bound as `Unbounded`, or change the units.",
                bound, largestForClp);
    return bounds.cwiseMax(-COIN_DBL_MAX).cwiseMin(COIN_DBL_MAX);
}

/// Clp's own verdict confuses the two, above all where a row or a column is empty.
SolveStatus infeasibleOrUnbounded(const LinearProgram& program, const CscMatrix& A,
                                  const DenseVector& costs, ClpSimplex& simplex) {
    for (int i = 0; i < program.constraints(); ++i)
        if (program.A().row(i).norm() == 0 &&
            (program.rowBounds().lower[i] > 0 || program.rowBounds().upper[i] < 0))
            return SolveStatus::Infeasible;
    simplex.chgObjCoefficients(DenseVector::Zero(costs.size()).eval().data());
    simplex.allSlackBasis(true);
    simplex.primal();
    if (!simplex.isProvenOptimal())
        return simplex.isProvenPrimalInfeasible() ? SolveStatus::Infeasible : SolveStatus::Stalled;

    for (int j = 0; j < program.size(); ++j)
        if (costs[j] != 0 && A.col(j).norm() == 0 &&
            std::isinf((costs[j] > 0 ? program.bounds().lower : program.bounds().upper)[j]))
            return SolveStatus::Unbounded;
    simplex.chgObjCoefficients(costs.data());
    simplex.primal();
    return simplex.isProvenDualInfeasible() ? SolveStatus::Unbounded : SolveStatus::Stalled;
}

} // namespace

bool hasSimplex() { return true; }

SolveReport solveSimplex(const LinearProgram& program, const SolveOptions& options) {
    detail::Monitor monitor = detail::monitorOf(program, options);
    if (!monitor.next()) return monitor.finish();

    // Clp's tolerances are absolute, and it asserts that costs are below 1e25.
    const int n = program.size(), m = program.constraints();
    const Real costScale = detail::ProgramUnits(program).dual;
    const DenseVector costs = program.c() / costScale;
    const CscMatrix A = program.A();
    if (A.nonZeros() > 0 && A.coeffs().abs().maxCoeff() > largestForClp)
        detail::failArgument(
            "A has an entry of size {}, past the limit of {:g} for solveSimplex. Change the units.",
            A.coeffs().abs().maxCoeff(), largestForClp);
    ClpSimplex simplex;
    simplex.setLogLevel(0);
    simplex.loadProblem(
        n, m, A.outerIndexPtr(), A.innerIndexPtr(), A.valuePtr(),
        forClp(program.bounds().lower).data(), forClp(program.bounds().upper).data(), costs.data(),
        forClp(program.rowBounds().lower).data(), forClp(program.rowBounds().upper).data());
    const Real tolerance = std::clamp(0.01 * options.tolerance, 1e-11, 1e-7);
    simplex.setPrimalTolerance(tolerance);
    simplex.setDualTolerance(tolerance);
    std::exception_ptr thrown;
    const PivotWatcher watcher(monitor, thrown);
    simplex.passInEventHandler(&watcher);

    const bool warm = options.start.size() > 0;
    if (warm) simplex.setColSolution(options.start.data());
    simplex.primal(warm ? 1 : 0);
    const auto offer = [&] {
        if (thrown) std::rethrow_exception(thrown);
        DenseVector both(n + m);
        both << Eigen::Map<const DenseVector>(simplex.getColSolution(), n),
            costScale * Eigen::Map<const DenseVector>(simplex.getRowPrice(), m);
        monitor.offer(both);
    };
    offer();
    if (!monitor.running()) return monitor.finish();
    const SolveStatus status = infeasibleOrUnbounded(program, A, costs, simplex);
    offer();
    return monitor.finish(status);
}

} // namespace carom

#else

bool carom::hasSimplex() { return false; }

carom::SolveReport carom::solveSimplex(const LinearProgram&, const SolveOptions&) {
    detail::fail(
        "This Carom was built without Clp. Install coinor-libclp-dev and build it again, or "
        "use solveActiveSet.");
}

#endif
