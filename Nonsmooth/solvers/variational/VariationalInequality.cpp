#include "Nonsmooth/solvers/variational/VariationalInequality.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/factorization/detail/ChosenFactorization.h"
#include "Nonsmooth/solvers/variational/detail/ProjectionIteration.h"
#include "SimTKcommon/errors/Checks.h"

namespace carom {
namespace {

using detail::ProjectionRule;

void requireValid(const VariationalProblem& problem) {
    detail::requireMatrixSize("The variational problem", problem.size, problem.size, 0);
    detail::requirePositive("VariationalProblem::scale", problem.scale);
    if (!problem.function || !problem.project)
        detail::failArgument("VariationalProblem::{} is empty. Give a function.",
                             problem.function ? "project" : "function");
}

DenseVector valueAt(const VariationalProblem& problem, const DenseVector& x) {
    DenseVector value = problem.function(x);
    detail::requireLength("The value of VariationalProblem::function", value.size(), x.size());
    return value;
}

void projectChecked(const Projection& project, DenseVector& x) {
    const Eigen::Index size = x.size();
    project(x);
    detail::requireLength("The projected point", x.size(), size);
}

Real naturalResidual(const Projection& project, const DenseVector& x, const DenseVector& value) {
    if (!x.allFinite() || !value.allFinite()) return Unbounded;
    DenseVector trial = x - value;
    projectChecked(project, trial);
    return std::max(detail::safeNorm(x - trial),
                    std::numeric_limits<Real>::epsilon() * detail::safeNorm(x));
}

SolveReport solveByProjections(const VariationalProblem& problem, const SolveOptions& options,
                               ProjectionRule rule) {
    requireValid(problem);
    detail::Monitor monitor(options, problem.size,
                            {[&](const DenseVector& x) { return variationalError(problem, x); }});
    iterateProjections({.function = [&](const DenseVector& x) { return valueAt(problem, x); },
                        .project = [&](DenseVector& x) { projectChecked(problem.project, x); },
                        .offer =
                            [&](const DenseVector& x, const DenseVector& value) {
                                monitor.offer(x, naturalResidual(problem.project, x, value) /
                                                     problem.scale);
                            },
                        .weights = DenseVector::Ones(problem.size)},
                       rule, monitor.best(), monitor);
    return monitor.finish();
}

} // namespace

Real variationalError(const VariationalProblem& problem, const DenseVector& x) {
    requireValid(problem);
    detail::requireLength("x", x.size(), problem.size);
    return detail::relativeError(naturalResidual(problem.project, x, valueAt(problem, x)),
                                 problem.scale);
}

SolveReport solveFixedPoint(const VariationalProblem& problem, const SolveOptions& options) {
    return solveByProjections(problem, options, ProjectionRule::FixedPoint);
}

SolveReport solveExtragradient(const VariationalProblem& problem, const SolveOptions& options) {
    return solveByProjections(problem, options, ProjectionRule::Extragradient);
}

SaddlePointProblem::SaddlePointProblem(const AnyMatrix& A, const AnyMatrix& B, DenseVector f,
                                       DenseVector g, Projection project)
    : A_(A.csc()), B_(B.csr()), f_(std::move(f)), g_(std::move(g)), project_(std::move(project)) {
    detail::requireMatrix("A", A.csr(), A.rows(), A.rows());
    detail::requireMatrix("B", B_, B.rows(), A.rows());
    detail::requireVector("f", f_, A.rows());
    detail::requireVector("g", g_, B.rows());
    if (!project_)
        detail::failArgument("The projection of the multipliers is empty. Give a function.");
}

Real saddlePointError(const SaddlePointProblem& problem, const DenseVector& x,
                      const DenseVector& p) {
    using detail::safeNorm;
    detail::requireLength("x", x.size(), problem.f().size());
    detail::requireLength("p", p.size(), problem.g().size());
    const Real balance = safeNorm(problem.A() * x - problem.B().transpose() * p - problem.f());
    const Real law = naturalResidual(problem.project(), p, problem.B() * x + problem.g());
    return detail::relativeError(std::hypot(balance, law),
                                 std::hypot(safeNorm(problem.f()), safeNorm(problem.g())));
}

SolveReport solveUzawa(const SaddlePointProblem& problem, const SolveOptions& options) {
    const int unknowns = int(problem.f().size()), multipliers = int(problem.g().size());
    const auto measure = [&](const DenseVector& both) {
        return saddlePointError(problem, both.head(unknowns), both.tail(multipliers));
    };
    detail::Monitor monitor(options, unknowns, {measure}, multipliers);
    if (!monitor.running()) return monitor.finish();
    const auto factors = detail::chosenFactorization(options);
    factors->analyze(problem.A());
    if (!factors->factor(problem.A()))
        detail::failArgument("A is singular. Give Uzawa's method a positive definite A.");

    DenseVector x, both(unknowns + multipliers);
    iterateProjections({.function = [&](const DenseVector& p) -> DenseVector {
                            x = problem.B().transpose() * p + problem.f();
                            factors->solve(x);
                            return problem.B() * x + problem.g();
                        },
                        .project = [&](DenseVector& p) { projectChecked(problem.project(), p); },
                        .offer =
                            [&](const DenseVector& p, const DenseVector&) {
                                both << x, p;
                                monitor.offer(both);
                            },
                        .weights = DenseVector::Ones(multipliers)},
                       ProjectionRule::FixedPoint, monitor.best().tail(multipliers), monitor);
    return monitor.finish();
}

} // namespace carom
