// The linear solvers by name, and the default that joins them.
#include "Nonsmooth/solvers/complementarity/ComplementaritySolvers.h"

#include "Nonsmooth/solvers/complementarity/detail/BoxMethods.h"
#include "Nonsmooth/solvers/core/detail/BoxAlgebra.h"
#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/core/detail/RestartPoints.h"

namespace carom {
namespace detail {
namespace {

constexpr int unlimitedSteps = std::numeric_limits<int>::max();

Yardstick boxYardstick(const BoxProblem& problem) {
    const Bounds& bounds = problem.bounds();
    Yardstick yardstick{[&](const DenseVector& z) { return complementarityError(problem, z); },
                        [&](DenseVector& z) { z = projectOnBox(bounds, z); }};
    const DenseVector diagonal = DenseVector(problem.M().diagonal()).cwiseAbs();
    if ((diagonal.array() > balanceAllowance).any())
        yardstick.balancedError = [&, weights =
                                          DenseVector(diagonal.cwiseMax(1))](const DenseVector& z) {
            const Bounds room{weights.cwiseProduct(bounds.lower - z),
                              weights.cwiseProduct(bounds.upper - z)};
            const DenseVector product = problem.M() * z;
            return relativeError(boxResidual(room, 0 * z, product + problem.q()),
                                 std::max(safeNorm(problem.q()), safeNorm(product)));
        };
    return yardstick;
}

template <class Method>
SolveReport solveMonitored(const BoxProblem& problem, const SolveOptions& options,
                           const Method& method) {
    Monitor monitor(options, problem.size(), boxYardstick(problem));
    if (monitor.running()) method(monitor);
    return monitor.finish();
}

/// Pivoting is exact and needs little of M, but is dense. Sweeps, Newton steps and interior points
/// scale to large problems. Where all fail the problem is not monotone, and another start may
/// succeed.
class DefaultLcp {
public:
    DefaultLcp(const BoxProblem& problem, Monitor& monitor)
        : problem_(problem), monitor_(monitor) {}

    void run() {
        const bool isLarge = problem_.size() > 250;
        if (problem_.size() > 30) sweep(isLarge ? 300 : 30);
        if (!isLarge) pivot();
        runNewton(problem_, monitor_, monitor_.best(), 10);
        runInteriorPoint(problem_, monitor_);
        newton(monitor_.best());
        if (isLarge) pivot();
        enumerateIfAtMost(10);
        sweep(1000);
        for (int round = 0; round < 50 && monitor_.running(); ++round) restart();
        enumerateIfAtMost(18);
    }

private:
    /// Null if the solve is over, or the problem is too large.
    const StandardLcp* standard() {
        if (!monitor_.running() || StandardLcp::orderBound(problem_) > maxDenseOrder)
            return nullptr;
        if (!standard_) standard_ = std::make_unique<StandardLcp>(problem_, monitor_);
        return standard_.get();
    }
    int pivotLimit() const { return 1000 + 50 * standard_->size(); }

    void sweep(int sweeps) {
        if ((problem_.M().diagonal().array() > 0).all())
            runPgs(problem_, monitor_, {.sweeps = sweeps, .mixing = true});
    }
    void pivot() {
        if (standard()) runLemke(*standard_, monitor_, pivotLimit());
    }
    void newton(const DenseVector& start) { runNewton(problem_, monitor_, start, 500); }
    void enumerateIfAtMost(int size) {
        if (standard() && standard_->size() <= size) enumerate(*standard_, monitor_);
    }

    void restart() {
        if (const StandardLcp* lcp = standard()) {
            const DenseVector covering = (3 * random_.vector(lcp->size())).array().exp();
            const DenseVector basis =
                random_.vector(lcp->size()) - DenseVector::Constant(lcp->size(), random_.next());
            followLemkePath(*lcp, monitor_, basis, covering, pivotLimit());
        }
        const Real size = std::max(monitor_.best().lpNorm<Eigen::Infinity>(),
                                   problem_.q().lpNorm<Eigen::Infinity>());
        newton(size * std::exp(3 * random_.next()) * random_.vector(problem_.size()));
    }

    const BoxProblem& problem_;
    Monitor& monitor_;
    std::unique_ptr<StandardLcp> standard_;
    RestartPoints random_;
};

constexpr NamedSolver<BoxProblem> namedLcpSolvers[] = {
    {"default", "Sweeps, pivots, Newton steps and interior points, with restarts", solveLcp},
    {"lemke", "Lemke's method with lexicographic pivoting", solveLemke},
    {"pgs", "Projected Gauss-Seidel",
     [](const BoxProblem& problem, const SolveOptions& options) {
         return solvePgs(problem, options);
     }},
    {"psor", "Projected over-relaxation by 1.3",
     [](const BoxProblem& problem, const SolveOptions& options) {
         return solvePgs(problem, options, 1.3);
     }},
    {"newton", "Semismooth Newton on the Fischer-Burmeister function", solveNewton},
    {"interior-point", "Predictor-corrector interior-point method", solveInteriorPoint},
    {"enumeration", "Every choice of active bounds, for small problems", solveByEnumeration},
};

} // namespace
} // namespace detail

using namespace detail;

SolveReport solveLcp(const BoxProblem& problem, const SolveOptions& options) {
    return solveMonitored(problem, options,
                          [&](Monitor& monitor) { DefaultLcp(problem, monitor).run(); });
}

SolveReport solveLemke(const BoxProblem& problem, const SolveOptions& options) {
    requireOrderAtMost("Lemke's method", StandardLcp::orderBound(problem), maxDenseOrder);
    return solveMonitored(problem, options, [&](Monitor& monitor) {
        runLemke(StandardLcp(problem, monitor), monitor, unlimitedSteps);
    });
}

SolveReport solvePgs(const BoxProblem& problem, const SolveOptions& options, Real relaxation) {
    requireRelaxation(relaxation);
    return solveMonitored(problem, options, [&](Monitor& monitor) {
        runPgs(problem, monitor, {.sweeps = unlimitedSteps, .relaxation = relaxation});
    });
}

SolveReport solveNewton(const BoxProblem& problem, const SolveOptions& options) {
    return solveMonitored(problem, options, [&](Monitor& monitor) {
        runNewton(problem, monitor, monitor.best(), unlimitedSteps);
    });
}

SolveReport solveInteriorPoint(const BoxProblem& problem, const SolveOptions& options) {
    return solveMonitored(problem, options,
                          [&](Monitor& monitor) { runInteriorPoint(problem, monitor); });
}

SolveReport solveByEnumeration(const BoxProblem& problem, const SolveOptions& options) {
    const auto& [lower, upper] = problem.bounds();
    const auto bounds = lower.array().isFinite().count() + upper.array().isFinite().count();
    if (bounds > 30)
        failArgument(
            "The problem has {} bounds, past the size limit of 30 for enumeration. Use the "
            "default solver.",
            bounds);
    requireOrderAtMost("enumeration", StandardLcp::orderBound(problem), maxDenseOrder);
    return solveMonitored(problem, options, [&](Monitor& monitor) {
        enumerate(StandardLcp(problem, monitor), monitor);
    });
}

std::span<const NamedSolver<BoxProblem>> lcpSolvers() { return namedLcpSolvers; }

const NamedSolver<BoxProblem>& findLcpSolver(std::string_view name) {
    return findByName(lcpSolvers(), name);
}

} // namespace carom
