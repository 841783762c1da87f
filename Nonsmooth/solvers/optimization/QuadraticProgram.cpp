#include "Nonsmooth/solvers/optimization/QuadraticProgram.h"

#include "Nonsmooth/solvers/core/detail/BoxAlgebra.h"
#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/optimization/detail/ProgramMonitor.h"

namespace carom {
namespace {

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

Real detail::errorScale(const QuadraticProgram& program) {
    const Real scale = std::hypot(safeNorm(program.c()), distanceFromZero(program.bounds()),
                                  distanceFromZero(program.rowBounds()));
    return scale > 0 ? scale : 1;
}

Real optimalityError(const QuadraticProgram& program, const DenseVector& x, const DenseVector& y) {
    using namespace detail;
    requireLength("x", x.size(), program.size());
    requireLength("The vector of multipliers", y.size(), program.constraints());
    const DenseVector gradient = (program.Q() * x - program.A().transpose() * y) + program.c();
    return relativeError(std::hypot(boxResidual(program.bounds(), x, gradient),
                                    boxResidual(program.rowBounds(), program.A() * x, y)),
                         errorScale(program));
}

detail::Monitor detail::monitorOf(const QuadraticProgram& program, const SolveOptions& options) {
    const auto measure = [&program](const DenseVector& both) {
        return optimalityError(program, both.head(program.size()),
                               both.tail(program.constraints()));
    };
    return {options, program.size(), measure, program.constraints()};
}

} // namespace carom
