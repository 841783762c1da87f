#include "Simmath/linear/Factorizations.h"

#include "SimTKcommon/values/EigenMaps.h"
#include "Simmath/linear/detail/DenseOperands.h"

#include <Eigen/QR>
#include <Eigen/SVD>

namespace SimTK::inline carom_abi {

namespace {

/// A square orthogonal matrix that starts with these orthonormal columns.
Matrix completeBasis(const Matrix& columns) {
    if (columns.ncol() == columns.nrow()) return columns;
    if (columns.ncol() == 0) return carom::detail::identityMatrix(columns.nrow());
    Eigen::MatrixXd basis =
        Eigen::ColPivHouseholderQR<Eigen::MatrixXd>(carom::asEigen(columns)).householderQ();
    basis.leftCols(columns.ncol()) = carom::asEigen(columns);
    return carom::asSimTK(basis);
}

} // namespace

struct FactorSVD::Factors {
    Matrix U, V; // With a column for each value.
    Vector values;
    int rank = 0;
};

const FactorSVD::Factors& FactorSVD::factors() const {
    if (!factors_) carom::detail::fail("FactorSVD has no matrix. Call factor() first.");
    return *factors_;
}

void FactorSVD::factor(const Matrix& A, Real rcond) {
    carom::detail::requireFiniteMatrix("FactorSVD", A);
    carom::detail::requireNonNegative("FactorSVD's rcond", rcond);
    const int count = std::min(A.nrow(), A.ncol());
    Factors made{Matrix(A.nrow(), count), Matrix(A.ncol(), count), Vector(count)};
    if (count > 0) {
        const Eigen::JacobiSVD<Eigen::MatrixXd> svd(carom::asEigen(A),
                                                    Eigen::ComputeThinU | Eigen::ComputeThinV);
        carom::asEigen(made.U) = svd.matrixU();
        carom::asEigen(made.V) = svd.matrixV();
        carom::asEigen(made.values) = svd.singularValues();
    }
    while (made.rank < count && made.values[made.rank] > rcond * made.values[0]) ++made.rank;
    factors_ = std::make_shared<Factors>(std::move(made));
}

void FactorSVD::getSingularValues(Vector& values) const { values = factors().values; }

void FactorSVD::getSingularValuesAndVectors(Vector& values, Matrix& U, Matrix& Vt) const {
    getSingularValues(values);
    U = completeBasis(factors().U);
    Vt = ~completeBasis(factors().V);
}

void FactorSVD::solve(const Matrix& B, Matrix& X) const {
    const auto& [U, V, values, rank] = factors();
    carom::detail::requireSize("The right side given to FactorSVD", B.nrow(), U.nrow());
    X = V(0, 0, V.nrow(), rank) *
        (~U(0, 0, U.nrow(), rank) * B).rowScale(values(0, rank).elementwiseInvert());
}

void FactorSVD::solve(const Vector& b, Vector& x) const {
    carom::detail::solveAsMatrix(*this, b, x);
}

void FactorSVD::inverse(Matrix& pseudoInverse) const {
    const auto& [U, V, values, rank] = factors();
    pseudoInverse = V(0, 0, V.nrow(), rank).colScale(values(0, rank).elementwiseInvert()) *
                    ~U(0, 0, U.nrow(), rank);
}

int FactorSVD::getRank() const { return factors().rank; }

} // namespace SimTK::inline carom_abi
