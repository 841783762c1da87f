// Dense factorizations. Eigen does the work, out of sight of this header.
#pragma once

#include "SimTKcommon/utilities/detail/Owned.h"
#include "SimTKcommon/values/Matrix.h"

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
    /// With the rows in the order of the pivots, A = L U.
    void getL(Matrix& L) const;
    void getU(Matrix& U) const;
    bool isSingular() const { return getSingularIndex() > 0; }
    /// The first zero pivot, counted from 1, or 0 if there is none.
    int getSingularIndex() const;

private:
    struct Factors;
    carom::detail::Owned<Factors> factors_;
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
    /// The least pivot that counts, over the largest.
    Real getRCondEstimate() const;

private:
    struct Factors;
    const Factors& factors() const;
    std::shared_ptr<const Factors> factors_;
};

/// A = U diag(values) ~V, and with it least-squares solutions of least norm.
class FactorSVD {
public:
    FactorSVD() = default;
    FactorSVD(const Matrix& A) { factor(A); }
    FactorSVD(const Matrix& A, Real rcond) { factor(A, rcond); }

    /// Values below rcond times the largest count as zero.
    void factor(const Matrix& A, Real rcond);
    void factor(const Matrix& A) { factor(A, std::fmax(A.nrow(), A.ncol()) * SignificantReal); }
    /// In descending order.
    void getSingularValues(Vector& values) const;
    /// Both matrices are square. As in Simbody, the right vectors are the rows of theirs.
    void getSingularValuesAndVectors(Vector& values, Matrix& U, Matrix& Vt) const;
    void solve(const Vector& b, Vector& x) const;
    void solve(const Matrix& B, Matrix& X) const;
    void inverse(Matrix& pseudoInverse) const;
    int getRank() const;

private:
    struct Factors;
    const Factors& factors() const;
    std::shared_ptr<const Factors> factors_;
};

/// Cholesky's A = L ~L. It reads the lower triangle, and throws unless A is positive definite.
class FactorLLT {
public:
    FactorLLT() = default;
    FactorLLT(const Matrix& A) { factor(A); }

    void factor(const Matrix& A);
    void solve(const Vector& b, Vector& x) const;
    void solve(const Matrix& B, Matrix& X) const;
    void inverse(Matrix& inverse) const;
    void getL(Matrix& L) const;

private:
    struct Factors;
    const Factors& factors() const;
    std::shared_ptr<const Factors> factors_;
};

} // namespace SimTK::inline carom_abi
