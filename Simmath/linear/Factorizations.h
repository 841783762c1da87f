// Dense factorizations. Eigen does the work, out of sight of this header.
#pragma once

#include "SimTKcommon/values/Matrix.h"

#include <memory>

namespace SimTK::inline carom_abi {

/// LU with row pivoting, for a square matrix.
class FactorLU {
public:
    FactorLU();
    FactorLU(const Matrix& A) : FactorLU() { factor(A); }
    FactorLU(const FactorLU& other);
    FactorLU& operator=(const FactorLU& other);
    ~FactorLU();

    /// Reuses its memory when the size is unchanged.
    void factor(const Matrix& A);
    /// These three throw if the matrix is singular.
    void solve(const Vector& b, Vector& x) const;
    void solve(const Matrix& B, Matrix& X) const;
    void inverse(Matrix& inverse) const;
    bool isSingular() const { return getSingularIndex() > 0; }
    /// The first zero pivot, counted from 1, or 0 if there is none.
    int getSingularIndex() const;

private:
    struct Factors;
    std::unique_ptr<Factors> factors_;
};

/// A complete orthogonal decomposition: least-squares solutions of least norm, for any shape and
/// rank.
class FactorQTZ {
public:
    FactorQTZ() = default;
    FactorQTZ(const Matrix& A) { factor(A); }
    FactorQTZ(const Matrix& A, Real rcond) { factor(A, rcond); }

    /// Pivots below rcond times the largest count as zero.
    void factor(const Matrix& A, Real rcond);
    void factor(const Matrix& A) { factor(A, std::fmax(A.nrow(), A.ncol()) * SignificantReal); }
    void solve(const Vector& b, Vector& x) const;
    void solve(const Matrix& B, Matrix& X) const;
    void inverse(Matrix& pseudoInverse) const;
    int getRank() const;

private:
    struct Factors;
    const Factors& factors() const;
    std::shared_ptr<const Factors> factors_;
};

} // namespace SimTK::inline carom_abi
