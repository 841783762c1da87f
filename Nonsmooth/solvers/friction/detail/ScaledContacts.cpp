#include "Nonsmooth/solvers/friction/detail/ScaledContacts.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"

namespace carom::detail {
namespace {

// Friction this small is lost in the rounding of the normal reaction.
bool isFrictionless(Real mu) { return mu < std::numeric_limits<Real>::epsilon(); }

} // namespace

template <int D>
ScaledContacts<D>::ScaledContacts(const FrictionProblem& problem, Monitor& monitor)
    : problem_(problem), monitor_(monitor), diagonal_(count()),
      values_(pattern().blockCount() * D * D + 3), toReaction_(size()), toVelocity_(size()),
      qNorm_(safeNorm(problem.q())) {
    const BlockSparseMatrix& W = problem.W();
    DenseVector& scale = toReaction_;
    for (int c = 0; c < count(); ++c) {
        diagonal_[c] = W.find(c, c);
        const LocalMatrix<D> own(W.values() + diagonal_[c] * D * D);
        const Real largest = own.cwiseAbs().maxCoeff(), mu = problem.mu()[c];
        const Real stiffness = own(0, 0) > 1e-12 * largest ? own(0, 0) : largest;
        const Real normal = stiffness > 0 ? 1 / std::sqrt(stiffness) : 1;
        at<D>(scale, c) =
            withNormal<D>(normal, Local<D>::Ones(), isFrictionless(mu) ? 0 : mu * normal);
    }

    values_.template tail<3>().setZero();
    for (int c = 0; c < count(); ++c) {
        const Local<D> rowScale = at<D>(scale, c);
        for (int b = W.rowStarts()[c]; b < W.rowStarts()[c + 1]; ++b) {
            CAROM_FOR_UNROLLED(j, D) {
                const Real columnScale = scale[W.columns()[b] * D + j];
                CAROM_FOR_UNROLLED(i, D) {
                    const int k = (b * D + j) * D + i;
                    values_[k] = rowScale[i] * W.values()[k] * columnScale;
                }
            }
        }
        if (rowScale[1] == 0)
            for (int i = 1; i < D; ++i) values_[(diagonal_[c] * D + i) * D + i] = 1;
    }

    q_ = scale.cwiseProduct(problem.q());
    const Real length = safeNorm(q_), unit = length > 0 ? length / std::sqrt(Real(count())) : 1;
    q_ /= unit;
    for (int i = 0; i < size(); ++i) toVelocity_[i] = scale[i] > 0 ? unit / scale[i] : 0;
    toReaction_ *= unit;
}

template <int D> Local<D> ScaledContacts<D>::nominalDiagonal(int c) const {
    const Real mu = problem_.mu()[c];
    return withNormal<D>(1, Local<D>::Ones(), isFrictionless(mu) ? 1 : mu * mu);
}

template <int D> void ScaledContacts<D>::velocities(const DenseVector& x, DenseVector& y) const {
    multiplyAdd<D>(pattern(), values(), x, q_, y);
}

template <int D> DenseVector ScaledContacts<D>::best() const {
    DenseVector x = monitor_.best();
    for (int i = 0; i < size(); ++i) x[i] = toReaction_[i] > 0 ? x[i] / toReaction_[i] : 0;
    return x;
}

template <int D> Real ScaledContacts<D>::offer(const DenseVector& x, const DenseVector& y) {
    r_ = toReaction_.cwiseProduct(x);
    u_ = toVelocity_.cwiseProduct(y);
    const Real error = coulombError(problem_.mu(), r_, u_, qNorm_);
    monitor_.offer(r_, error);
    return error;
}

template <int D> Real ScaledContacts<D>::offer(const DenseVector& x) {
    velocities(x, y_);
    return offer(x, y_);
}

template <int D> Real ScaledContacts<D>::submit(const DenseVector& x) {
    r_ = toReaction_.cwiseProduct(x);
    return monitor_.offer(r_);
}

template class ScaledContacts<2>;
template class ScaledContacts<3>;

} // namespace carom::detail
