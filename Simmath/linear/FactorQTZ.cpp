#include "Simmath/linear/Factorizations.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/values/EigenMaps.h"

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
    if (!A.isFinite())
        carom::detail::failArgument(
            "FactorQTZ: the matrix holds NaN or infinity. Give finite numbers.");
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
    Matrix solution;
    solve(Matrix(b), solution);
    x = solution(0);
}

void FactorQTZ::inverse(Matrix& pseudoInverse) const {
    Matrix identity(factors().rows, factors().rows);
    identity = 1;
    solve(identity, pseudoInverse);
}

int FactorQTZ::getRank() const { return factors().rank; }

} // namespace SimTK::inline carom_abi
