#include "Simmath/linear/Factorizations.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/values/EigenMaps.h"
#include "Simmath/linear/detail/DenseOperands.h"

#include <Eigen/QR>

namespace SimTK::inline carom_abi {

struct FactorQTZ::Factors {
    Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> decomposition;
    int rows = 0;
    int columns = 0;
    int rank = 0;
};

const FactorQTZ::Factors& FactorQTZ::factors() const {
    if (!factors_) carom::detail::fail("FactorQTZ has no matrix. Call factor() first.");
    return *factors_;
}

void FactorQTZ::factor(const Matrix& A, Real rcond) {
    carom::detail::requireFiniteMatrix("FactorQTZ", A);
    auto made = std::make_shared<Factors>();
    made->rows = A.nrow();
    made->columns = A.ncol();
    made->decomposition.setThreshold(carom::detail::requireNonNegative("FactorQTZ's rcond", rcond));
    if (A.nelt() > 0)
        made->rank = static_cast<int>(made->decomposition.compute(carom::asEigen(A)).rank());
    factors_ = std::move(made);
}

void FactorQTZ::solve(const Matrix& B, Matrix& X) const {
    const Factors& f = factors();
    carom::detail::requireSize("The right side given to FactorQTZ", B.nrow(), f.rows);
    Eigen::MatrixXd solution = Eigen::MatrixXd::Zero(f.columns, B.ncol());
    if (f.rank > 0 && B.ncol() > 0)
        solution = f.decomposition.solve(Eigen::MatrixXd(carom::asEigen(B)));
    X = carom::asSimTK(solution);
}

void FactorQTZ::solve(const Vector& b, Vector& x) const {
    carom::detail::solveAsMatrix(*this, b, x);
}

void FactorQTZ::inverse(Matrix& pseudoInverse) const {
    solve(carom::detail::identityMatrix(factors().rows), pseudoInverse);
}

int FactorQTZ::getRank() const { return factors().rank; }

Real FactorQTZ::getRCondEstimate() const {
    if (getRank() == 0) return 0;
    const Eigen::VectorXd pivots =
        factors().decomposition.matrixT().diagonal().head(getRank()).cwiseAbs();
    return pivots.minCoeff() / pivots.maxCoeff();
}

} // namespace SimTK::inline carom_abi
