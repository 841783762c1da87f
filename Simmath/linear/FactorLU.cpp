#include "Simmath/linear/Factorizations.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/values/EigenMaps.h"
#include "Simmath/linear/detail/DenseOperands.h"

#include <Eigen/LU>

namespace SimTK::inline carom_abi {

using carom::asEigen;

struct FactorLU::Factors {
    void requireSolvable(int rows) const {
        if (size < 0) carom::detail::fail("FactorLU has no matrix. Call factor() first.");
        carom::detail::requireSize("The right side given to FactorLU", rows, size);
        if (zeroPivot > 0)
            carom::detail::fail("FactorLU: the matrix is singular; pivot {} of {} is zero. "
                                "FactorQTZ gives a least-squares solution.",
                                zeroPivot, size);
    }

    Eigen::PartialPivLU<Eigen::MatrixXd> lu;
    int size = -1;
    int zeroPivot = 0;
};

FactorLU::FactorLU() : factors_(std::make_unique<Factors>()) {}
FactorLU::FactorLU(const FactorLU& other) : factors_(std::make_unique<Factors>(*other.factors_)) {}
FactorLU::~FactorLU() = default;

FactorLU& FactorLU::operator=(const FactorLU& other) {
    if (this != &other) *factors_ = *other.factors_;
    return *this;
}

void FactorLU::factor(const Matrix& A) {
    carom::detail::requireSize("The columns of the matrix given to FactorLU", A.ncol(), A.nrow());
    carom::detail::requireFiniteMatrix("FactorLU", A);
    Factors& f = *factors_;
    f.size = A.nrow();
    f.zeroPivot = 0;
    if (f.size > 0) f.lu.compute(asEigen(A));
    for (int i = f.size; i > 0; --i)
        if (f.lu.matrixLU()(i - 1, i - 1) == 0) f.zeroPivot = i;
}

void FactorLU::solve(const Vector& b, Vector& x) const {
    factors_->requireSolvable(b.size());
    // A view may be strided, or overlap b.
    Vector separate;
    Vector& result = x.isResizeable() && b.data() != x.data() ? x : separate;
    result.resize(b.size());
    if (b.size() > 0) { // Eigen 5's own solve would allocate for the permutation.
        const auto& lu = factors_->lu;
        for (int i = 0; i < b.size(); ++i) result[lu.permutationP().indices()[i]] = b[i];
        Eigen::Map<Eigen::VectorXd> solution(result.data(), b.size());
        lu.matrixLU().triangularView<Eigen::UnitLower>().solveInPlace(solution);
        lu.matrixLU().triangularView<Eigen::Upper>().solveInPlace(solution);
    }
    if (&result != &x) x = separate;
}

void FactorLU::solve(const Matrix& B, Matrix& X) const {
    factors_->requireSolvable(B.nrow());
    Eigen::MatrixXd solution = asEigen(B);
    if (B.nelt() > 0) solution = factors_->lu.solve(solution).eval();
    X = carom::asSimTK(solution);
}

void FactorLU::inverse(Matrix& inverse) const {
    solve(carom::detail::identityMatrix(std::max(0, factors_->size)), inverse);
}

int FactorLU::getSingularIndex() const { return factors_->zeroPivot; }

void FactorLU::getL(Matrix& L) const {
    Eigen::MatrixXd lower;
    if (factors_->size > 0) lower = factors_->lu.matrixLU().triangularView<Eigen::UnitLower>();
    L = carom::asSimTK(lower);
}

void FactorLU::getU(Matrix& U) const {
    Eigen::MatrixXd upper;
    if (factors_->size > 0) upper = factors_->lu.matrixLU().triangularView<Eigen::Upper>();
    U = carom::asSimTK(upper);
}

} // namespace SimTK::inline carom_abi
