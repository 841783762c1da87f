// Views of Carom's values as Eigen types and back, without copying. Simbody.h does not include
// this header; a program that does needs Eigen on its include path.
#pragma once

#include "SimTKcommon/values/Matrix.h"

#include <Eigen/Core>

namespace carom {

using EigenStride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
using EigenMatrixMap = Eigen::Map<Eigen::MatrixXd, Eigen::Unaligned, EigenStride>;
using ConstEigenMatrixMap = Eigen::Map<const Eigen::MatrixXd, Eigen::Unaligned, EigenStride>;

inline ConstEigenMatrixMap asEigen(const detail::Window<Real>& w) {
    return {w.data, w.nrow, w.ncol, EigenStride(w.columnStep, w.rowStep)};
}
inline ConstEigenMatrixMap asEigen(const MatrixBase<Real>& m) { return asEigen(m.window()); }
inline EigenMatrixMap asEigen(MatrixBase<Real>& m) {
    return {m.data(), m.nrow(), m.ncol(), EigenStride(m.window().columnStep, m.window().rowStep)};
}

template <int N> auto asEigen(const Vec<N>& v) {
    return Eigen::Map<const Eigen::Matrix<Real, N, 1>>(&v[0]);
}
template <int N> auto asEigen(Vec<N>& v) { return Eigen::Map<Eigen::Matrix<Real, N, 1>>(&v[0]); }
template <int M, int N> auto asEigen(const Mat<M, N>& m) {
    return Eigen::Map<const Eigen::Matrix<Real, M, N>>(&m(0, 0));
}
template <int M, int N> auto asEigen(Mat<M, N>& m) {
    return Eigen::Map<Eigen::Matrix<Real, M, N>>(&m(0, 0));
}

inline VectorView asSimTK(Eigen::VectorXd& v) {
    return VectorView({v.data(), static_cast<int>(v.size()), 1, 1, v.size()});
}
inline MatrixView asSimTK(Eigen::MatrixXd& m) {
    return MatrixView(
        {m.data(), static_cast<int>(m.rows()), static_cast<int>(m.cols()), 1, m.rows()});
}

} // namespace carom
