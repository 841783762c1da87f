#include "Simmath/linear/Factorizations.h"

#include "SimTKcommon/values/EigenMaps.h"
#include "Simmath/linear/detail/DenseOperands.h"

#include <Eigen/Cholesky>

namespace SimTK::inline carom_abi {

struct FactorLLT::Factors {
    Eigen::LLT<Eigen::MatrixXd> cholesky;
};

const FactorLLT::Factors& FactorLLT::factors() const {
    if (!factors_) carom::detail::fail("FactorLLT has no matrix. Call factor() first.");
    return *factors_;
}

void FactorLLT::factor(const Matrix& A) {
    carom::detail::requireSize("The columns of the matrix given to FactorLLT", A.ncol(), A.nrow());
    carom::detail::requireFiniteMatrix("FactorLLT", A);
    auto made = std::make_shared<Factors>();
    if (made->cholesky.compute(Eigen::MatrixXd(carom::asEigen(A))).info() != Eigen::Success)
        carom::detail::failArgument(
            "FactorLLT: the {0} x {0} matrix is not positive definite. Use FactorLU or FactorQTZ.",
            A.nrow());
    factors_ = std::move(made);
}

void FactorLLT::solve(const Matrix& B, Matrix& X) const {
    carom::detail::requireSize("The right side given to FactorLLT", B.nrow(),
                               factors().cholesky.rows());
    Eigen::MatrixXd solution = carom::asEigen(B);
    if (B.nelt() > 0) factors().cholesky.solveInPlace(solution);
    X = carom::asSimTK(solution);
}

void FactorLLT::solve(const Vector& b, Vector& x) const {
    carom::detail::solveAsMatrix(*this, b, x);
}

void FactorLLT::inverse(Matrix& inverse) const {
    solve(carom::detail::identityMatrix(static_cast<int>(factors().cholesky.rows())), inverse);
}

void FactorLLT::getL(Matrix& L) const {
    Eigen::MatrixXd lower = factors().cholesky.matrixL();
    L = carom::asSimTK(lower);
}

} // namespace SimTK::inline carom_abi
