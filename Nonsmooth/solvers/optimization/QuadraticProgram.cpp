#include "Nonsmooth/solvers/optimization/QuadraticProgram.h"

#include "Nonsmooth/solvers/core/detail/BoxAlgebra.h"
#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/optimization/detail/ProgramMonitor.h"

namespace carom {
namespace {

// A unit is at least this part of the numbers that it measures, which leaves room for their
// rounding.
constexpr Real leastUnit = 1e-6;

Real largestOf(const DenseVector& x) { return x.size() > 0 ? x.lpNorm<Eigen::Infinity>() : 0; }

void requireSymmetric(const CsrMatrix& Q) {
    const Real slack = Q.nonZeros() > 0 ? 1e-10 * Q.coeffs().abs().maxCoeff() : 0;
    for (int i = 0; i < Q.rows(); ++i)
        for (CsrMatrix::InnerIterator entry(Q, i); entry; ++entry)
            if (const Real mirrored = Q.coeff(entry.index(), i);
                std::abs(entry.value() - mirrored) > slack)
                detail::failArgument(
                    "Q({0}, {1}) is {2}, but Q({1}, {0}) is {3}. Give a symmetric Q, "
                    "in full, or pose a BoxProblem.",
                    i, entry.index(), entry.value(), mirrored);
}

} // namespace

QuadraticProgram::QuadraticProgram(const AnyMatrix& Q, DenseVector c, Bounds bounds)
    : QuadraticProgram(Q, std::move(c), std::move(bounds), TripletMatrix{0, Q.rows()}, {}) {}

QuadraticProgram::QuadraticProgram(const AnyMatrix& Q, DenseVector c, Bounds bounds,
                                   const AnyMatrix& A, Bounds rowBounds)
    : Q_(Q.csr()), A_(A.csr()), c_(std::move(c)) {
    detail::requireMatrix("Q", Q_, Q.rows(), Q.rows());
    requireSymmetric(Q_);
    detail::requireVector("c", c_, Q.rows());
    detail::requireMatrix("A", A_, A.rows(), size());
    bounds_ = detail::completeBounds("x", std::move(bounds), size());
    rowBounds_ = detail::completeBounds("(A x)", std::move(rowBounds), A.rows());
}

Real QuadraticProgram::objective(const DenseVector& x) const {
    detail::requireLength("x", x.size(), size());
    return x.dot(0.5 * (Q_ * x) + c_);
}

LinearProgram::LinearProgram(const DenseVector& c, Bounds bounds, const AnyMatrix& A,
                             Bounds rowBounds)
    : QuadraticProgram(TripletMatrix{int(c.size()), int(c.size())}, c, std::move(bounds), A,
                       std::move(rowBounds)) {}

detail::ProgramUnits::ProgramUnits(const QuadraticProgram& program) {
    Real bound = 0;
    for (const Bounds* bounds : {&program.bounds(), &program.rowBounds()})
        for (const DenseVector* side : {&bounds->lower, &bounds->upper})
            for (const Real value : *side)
                if (std::isfinite(value)) bound = std::max(bound, std::abs(value));
    const Real cost = largestOf(program.c());
    primal = bound > 0 ? std::min(bound, 1.0) : 1;
    dual = cost > 0 ? std::clamp(1.0, leastUnit * cost, cost) : 1;
}

Real optimalityError(const QuadraticProgram& program, const DenseVector& x, const DenseVector& y) {
    using namespace detail;
    requireLength("x", x.size(), program.size());
    requireLength("The vector of multipliers", y.size(), program.constraints());
    const DenseVector curvature = program.Q() * x, rows = program.A() * x;
    const DenseVector gradient = (curvature - program.A().transpose() * y) + program.c();
    const ProgramUnits least(program);
    const Real primal = std::max(least.primal, leastUnit * std::max(largestOf(x), largestOf(rows)));
    const Real ratio = primal / std::max(least.dual, leastUnit * largestOf(curvature));
    return relativeError(std::hypot(boxResidual(program.bounds(), x, ratio * gradient),
                                    boxResidual(program.rowBounds(), rows, ratio * y)),
                         primal);
}

detail::Monitor detail::monitorOf(const QuadraticProgram& program, const SolveOptions& options) {
    const auto measure = [&program](const DenseVector& both) {
        return optimalityError(program, both.head(program.size()),
                               both.tail(program.constraints()));
    };
    return {options, program.size(), {measure}, program.constraints()};
}

} // namespace carom
