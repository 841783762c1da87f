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

DenseVector withClpInfinity(const DenseVector& bounds) {
    return bounds.cwiseMax(-COIN_DBL_MAX).cwiseMin(COIN_DBL_MAX);
}

} // namespace

bool hasSimplex() { return true; }

SolveReport solveSimplex(const LinearProgram& program, const SolveOptions& options) {
    detail::Monitor monitor = detail::monitorOf(program, options);
    if (!monitor.next()) return monitor.finish();

    // Clp's tolerances are absolute, and it asserts that costs are below 1e25.
    const int n = program.size(), m = program.constraints();
    const Real costScale = program.c().isZero(0) ? 1 : program.c().lpNorm<Eigen::Infinity>();
    const DenseVector costs = program.c() / costScale;
    const CscMatrix A = program.A();
    ClpSimplex simplex;
    simplex.setLogLevel(0);
    simplex.loadProblem(n, m, A.outerIndexPtr(), A.innerIndexPtr(), A.valuePtr(),
                        withClpInfinity(program.bounds().lower).data(),
                        withClpInfinity(program.bounds().upper).data(), costs.data(),
                        withClpInfinity(program.rowBounds().lower).data(),
                        withClpInfinity(program.rowBounds().upper).data());
    const Real tolerance = std::clamp(0.01 * options.tolerance, 1e-11, 1e-7);
    simplex.setPrimalTolerance(tolerance);
    simplex.setDualTolerance(tolerance);
    std::exception_ptr thrown;
    const PivotWatcher watcher(monitor, thrown);
    simplex.passInEventHandler(&watcher);

    const bool warm = options.start.size() > 0;
    if (warm) simplex.setColSolution(options.start.data());
    simplex.primal(warm ? 1 : 0);
    if (thrown) std::rethrow_exception(thrown);

    DenseVector both(n + m);
    both << Eigen::Map<const DenseVector>(simplex.getColSolution(), n),
        costScale * Eigen::Map<const DenseVector>(simplex.getRowPrice(), m);
    monitor.offer(both);
    return monitor.finish(simplex.isProvenPrimalInfeasible() ? SolveStatus::Infeasible
                          : simplex.isProvenDualInfeasible() ? SolveStatus::Unbounded
                                                             : SolveStatus::Stalled);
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
