// The Eigen types in which the solvers take and give their data.
#pragma once

#include "SimTKcommon/Namespaces.h"

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include <limits>

namespace carom {

using DenseVector = Eigen::VectorXd;
using DenseMatrix = Eigen::MatrixXd;
using CscMatrix = Eigen::SparseMatrix<Real, Eigen::ColMajor>;
using CsrMatrix = Eigen::SparseMatrix<Real, Eigen::RowMajor>;

/// For a bound or a limit that is absent.
inline constexpr Real Unbounded = std::numeric_limits<Real>::infinity();

/// The most rows or columns of a matrix, and the most entries that it or its factors may store.
inline constexpr int MaxMatrixOrder = 10'000'000;
inline constexpr int MaxMatrixEntries = 200'000'000;

namespace detail {

// Eigen allocates in another way under -mavx or -march=native, so that a vector made by the library
// would crash the program that frees it. Only the library's own alignment is instantiated, which
// turns that crash into a link error with the remedy in its name.
template <int alignment> void buildCaromAndThisProgramWithTheSameMarchFlags();
[[gnu::used]] static constexpr auto alignmentCheck =
    &buildCaromAndThisProgramWithTheSameMarchFlags<EIGEN_DEFAULT_ALIGN_BYTES>;

} // namespace detail
} // namespace carom
