#include "Nonsmooth/solvers/optimization/detail/WorkingSet.h"

#include <Eigen/Jacobi>

namespace carom::detail {

bool WorkingSet::factor(const DenseMatrix& H, Real leastPivot,
                        const std::function<bool()>& interrupted) {
    // Each column of J is a unit vector, made conjugate to those before it.
    J_.setZero(H.rows(), H.rows());
    R_.setZero(H.rows(), H.rows());
    for (int k = 0; k < H.rows(); ++k) {
        const DenseVector overlaps = J_.topLeftCorner(k, k).transpose() * H.col(k).head(k);
        const Real pivot = H(k, k) - overlaps.squaredNorm();
        if (!(pivot > leastPivot) || interrupted()) return false;
        J_(k, k) = 1 / std::sqrt(pivot);
        J_.col(k).head(k) = J_.topLeftCorner(k, k) * (-J_(k, k) * overlaps);
    }
    return true;
}

WorkingSet::Response WorkingSet::respond(const DenseVector& force,
                                         const DenseVector& shortfall) const {
    DenseVector d = J_.transpose() * force, held = shortfall;
    const bool moves = d.tail(d.size() - count_).norm() > 1e-11 * d.norm();
    for (int k = 0; k < count_; ++k)
        held[k] = (held[k] - R_.col(k).head(k).dot(held.head(k))) / R_(k, k);
    DenseVector dy = held - d.head(count_);
    for (int k = count_ - 1; k >= 0; --k) dy.head(k) -= (dy[k] /= R_(k, k)) * R_.col(k).head(k);
    d.head(count_) = held;
    return {J_ * d, dy, moves};
}

void WorkingSet::add(const DenseVector& normal) {
    DenseVector d = J_.transpose() * normal;
    for (Eigen::Index k = d.size() - 1; k > count_; --k) {
        Eigen::JacobiRotation<Real> rotation;
        rotation.makeGivens(Real(d[k - 1]), d[k], &d[k - 1]);
        J_.applyOnTheRight(k - 1, k, rotation);
        d[k] = 0;
    }
    R_.col(count_++) = d;
}

void WorkingSet::remove(int index) {
    --count_;
    for (int k = index; k < count_; ++k) R_.col(k) = R_.col(k + 1);
    for (int k = index; k < count_; ++k) {
        Eigen::JacobiRotation<Real> rotation;
        rotation.makeGivens(R_(k, k), R_(k + 1, k));
        R_.middleCols(k, count_ - k).applyOnTheLeft(k, k + 1, rotation.adjoint());
        J_.applyOnTheRight(k, k + 1, rotation);
    }
}

} // namespace carom::detail
