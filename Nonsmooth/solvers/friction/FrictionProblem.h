// Frictional contact with Coulomb's law, in local and in global form, and its error measure.
#pragma once

#include "Nonsmooth/solvers/storage/AnyMatrix.h"

namespace carom {

namespace detail {
class FactoredMass;
}

inline constexpr Real MaxFrictionCoefficient = 1e12;

/// Find reactions r, with velocities u = W r + q, such that each contact is
///
///     open        r = 0 and uN >= 0,
///     sticking    u = 0 and |rT| <= mu rN, or
///     sliding     uN = 0, rN >= 0 and rT = -mu rN uT / |uT|.
///
/// A contact has `dimension` (2 or 3) consecutive rows, the normal first, and one mu. W may be
/// singular or unsymmetric.
class FrictionProblem {
public:
    FrictionProblem(int dimension, const AnyMatrix& W, DenseVector q, DenseVector mu);

    int dimension() const { return W_.blockSize(); }
    int contacts() const { return static_cast<int>(mu_.size()); }
    int size() const { return static_cast<int>(q_.size()); }
    const BlockSparseMatrix& W() const { return W_; }
    const DenseVector& q() const { return q_; }
    const DenseVector& mu() const { return mu_; }

private:
    friend class detail::FactoredMass;
    FrictionProblem(BlockSparseMatrix W, DenseVector q, DenseVector mu);

    BlockSparseMatrix W_;
    DenseVector q_, mu_;
};

/// The same law, where M v = H r + f and u = H' v + w. M is positive definite, and is given in
/// full.
class GlobalFrictionProblem {
public:
    GlobalFrictionProblem(int dimension, const AnyMatrix& M, const AnyMatrix& H, DenseVector f,
                          DenseVector w, DenseVector mu);

    int dimension() const { return dimension_; }
    int contacts() const { return static_cast<int>(mu_.size()); }
    int size() const { return static_cast<int>(w_.size()); }
    const CsrMatrix& M() const { return M_; }
    const CscMatrix& H() const { return H_; }
    const DenseVector& f() const { return f_; }
    const DenseVector& w() const { return w_; }
    const DenseVector& mu() const { return mu_; }

    /// The local form: W = H' inv(M) H and q = H' inv(M) f + w.
    FrictionProblem reduce() const;
    /// v, given the reactions.
    DenseVector velocities(const DenseVector& r) const;

private:
    int dimension_;
    CsrMatrix M_;
    CscMatrix H_;
    DenseVector f_, w_, mu_;
};

/// |r - P(r - u - (mu |uT|, 0))| / |q|, where P projects on the friction cones. It is zero only at
/// a solution. The numerator is at least the spacing of r, 2^-52 |r|, so that a diverged r cannot
/// pass by cancellation. If q is zero there is no division.
Real frictionError(const FrictionProblem& problem, const DenseVector& r);
/// With the q of the local form.
Real frictionError(const GlobalFrictionProblem& problem, const DenseVector& r);

} // namespace carom
