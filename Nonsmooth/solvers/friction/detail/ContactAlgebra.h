// The vectors, cones and matrix rows of single contacts. D is their dimension.
#pragma once

#include "Nonsmooth/solvers/storage/BlockSparseMatrix.h"
#include "SimTKcommon/utilities/detail/Vectorized.h"

namespace carom::detail {

template <int D> using Local = Eigen::Matrix<Real, D, 1, Eigen::DontAlign>;
template <int D> using LocalMatrix = Eigen::Matrix<Real, D, D, Eigen::DontAlign>;

/// Calls `action.operator()<D>()`.
template <class Action> auto withDimension(int dimension, const Action& action) {
    return dimension == 2 ? action.template operator()<2>() : action.template operator()<3>();
}

template <int D> CAROM_INLINE Eigen::Map<Local<D>> at(DenseVector& x, int contact) {
    return Eigen::Map<Local<D>>(x.data() + D * contact);
}
template <int D> CAROM_INLINE Local<D> at(const DenseVector& x, int contact) {
    return Local<D>(x.data() + D * contact);
}

template <int D> CAROM_INLINE Real squaredTangent(const Local<D>& x) {
    return x.template tail<D - 1>().squaredNorm();
}
template <int D> CAROM_INLINE Real tangentNorm(const Local<D>& x) {
    return D == 2 ? std::abs(x[1]) : std::sqrt(squaredTangent(x));
}

/// The tangent of x times a factor, under the normal given.
template <int D> CAROM_INLINE Local<D> withNormal(Real normal, const Local<D>& x, Real factor = 1) {
    Local<D> result = factor * x;
    result[0] = normal;
    return result;
}

/// De Saxcé's velocity, (uN + mu |uT|, uT). Coulomb's law says that it is in the dual cone, and
/// orthogonal to the reaction.
template <int D> CAROM_INLINE Local<D> withSlipTerm(const Local<D>& u, Real mu = 1) {
    return withNormal(u[0] + mu * tangentNorm(u), u);
}

/// On the cone |xT| <= mu xN, xN >= 0.
template <int D> CAROM_INLINE Local<D> projectOnCone(const Local<D>& x, Real mu = 1) {
    const Real radius = tangentNorm(x);
    if (x[0] >= 0 && radius <= mu * x[0]) return x;
    const Real along = x[0] + mu * radius;
    if (along <= 0) return Local<D>::Zero();
    const Real height = along * (1 / (1 + mu * mu)); // The divisions wait for nothing.
    return withNormal(height, x, height * (mu / radius));
}

/// The tangent of x, shortened to the radius if it is longer, under the normal given.
template <int D> CAROM_INLINE Local<D> projectOnDisc(Real normal, const Local<D>& x, Real radius) {
    const Real length = tangentNorm(x);
    return withNormal(normal, x, length > radius ? radius / length : 1);
}

/// One block row of a matrix, which has the pattern and the values given, times x.
template <int D>
CAROM_INLINE Local<D> rowTimes(const BlockSparseMatrix& pattern, const Real* values, int row,
                               const Real* x) {
    const int *columns = pattern.columns().data(), end = pattern.rowStarts().data()[row + 1];
    Quad sums[D] = {}, column;
    for (int b = pattern.rowStarts().data()[row]; b < end; ++b) {
        CAROM_FOR_UNROLLED(j, D) {
            load(column, values + (b * D + j) * D);
            sums[j] += column * x[columns[b] * D + j];
        }
    }
    CAROM_FOR_UNROLLED(j, D - 1) sums[0] += sums[j + 1];
    Local<D> result;
    CAROM_FOR_UNROLLED(i, D) result[i] = sums[0][i];
    return result;
}

/// y = A x + b.
template <int D>
void multiplyAdd(const BlockSparseMatrix& pattern, const Real* values, const DenseVector& x,
                 const DenseVector& b, DenseVector& y) {
    y.resize(x.size());
    vectorized([&] {
        for (int c = 0, count = pattern.blockRows(); c < count; ++c)
            at<D>(y, c) = rowTimes<D>(pattern, values, c, x.data()) + at<D>(b, c);
    });
}

} // namespace carom::detail
