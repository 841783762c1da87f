// A friction problem in the units in which the methods work.
#pragma once

#include "Nonsmooth/solvers/friction/detail/ContactAlgebra.h"
#include "Nonsmooth/solvers/friction/detail/CoulombError.h"

namespace carom::detail {

/// y = W x + q, where every cone has coefficient 1, every normal diagonal entry is 1, and q is of
/// order 1. So r is a multiple of (xN, mu xT), and y one of (uN, mu uT). The tangent of a
/// frictionless contact is a dummy, with yT = xT, whose solution is zero.
template <int D> class ScaledContacts {
public:
    ScaledContacts(const FrictionProblem& problem, Monitor& monitor);

    Monitor& monitor() const { return monitor_; }
    int count() const { return problem_.contacts(); }
    int size() const { return problem_.size(); }
    const BlockSparseMatrix& pattern() const { return problem_.W(); }
    const Real* values() const { return values_.data(); }
    int diagonalNumber(int c) const { return diagonal_[c]; }
    LocalMatrix<D> block(int number) const { return LocalMatrix<D>(values() + number * D * D); }
    /// What W's diagonal would be if the contact were isotropic.
    Local<D> nominalDiagonal(int c) const;
    const DenseVector& q() const { return q_; }

    CAROM_INLINE Local<D> velocity(int c, const DenseVector& x) const {
        return rowTimes<D>(pattern(), values(), c, x.data()) + at<D>(q_, c);
    }
    void velocities(const DenseVector& x, DenseVector& y) const;

    /// The monitor's best iterate.
    DenseVector best() const;
    /// Offers an iterate, with its velocities, to the monitor. Returns its error.
    Real offer(const DenseVector& x, const DenseVector& y);
    Real offer(const DenseVector& x);
    /// Has the monitor measure it at once, as it would have to for one that has converged.
    Real submit(const DenseVector& x);

private:
    const FrictionProblem& problem_;
    Monitor& monitor_;
    std::vector<int> diagonal_;
    DenseVector values_, q_;
    DenseVector toReaction_, toVelocity_;
    Real qNorm_;
    DenseVector y_, r_, u_; // Scratch.
};

/// Monitors `method(contacts)`, which takes ScaledContacts of either dimension.
template <class Method>
SolveReport solveScaled(const FrictionProblem& problem, const SolveOptions& options,
                        const Method& method) {
    Monitor monitor(options, problem.size(), yardstickOf(problem));
    if (monitor.running())
        withDimension(problem.dimension(), [&]<int D>() {
            ScaledContacts<D> contacts(problem, monitor);
            method(contacts);
        });
    return monitor.finish();
}

} // namespace carom::detail
