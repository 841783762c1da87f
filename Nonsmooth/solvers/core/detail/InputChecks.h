// Checks of problems and options. Each throws an error that names the element and its value.
#pragma once

#include "Nonsmooth/solvers/core/SolveOptions.h"
#include "SimTKcommon/errors/detail/Fail.h"

#include <span>
#include <string>

namespace carom::detail {

/// Methods that hold a dense square matrix refuse a larger order.
inline constexpr int maxDenseOrder = 5000;

void requireValid(const SolveOptions& options);
void requireLength(const char* name, Eigen::Index length, Eigen::Index expected);
/// It has that size, and is finite.
void requireVector(const char* name, const DenseVector& vector, Eigen::Index size);
/// It has that shape, and is finite.
void requireMatrix(const char* name, const CsrMatrix& matrix, Eigen::Index rows,
                   Eigen::Index columns);
/// The shape and the number of stored entries are within the stated limits.
void requireMatrixSize(std::string_view name, long long rows, long long columns, long long entries);
void requireOrderAtMost(const char* method, Eigen::Index order, int limit);
/// It lies between 0 and 2.
void requireRelaxation(Real relaxation);

/// An error relative to a scale, or absolute if that is zero. NaN counts as infinite.
inline Real relativeError(Real residual, Real scale) {
    if (std::isnan(residual)) return Unbounded;
    return scale > 0 ? residual / scale : residual;
}

/// The Euclidean norm, even where the squares would overflow or underflow.
Real safeNorm(const DenseVector& vector);

template <class Problem>
const NamedSolver<Problem>& findByName(std::span<const NamedSolver<Problem>> solvers,
                                       std::string_view name) {
    std::string names;
    for (const NamedSolver<Problem>& solver : solvers) {
        if (solver.name == name) return solver;
        names.append(names.empty() ? "" : ", ").append(solver.name);
    }
    failArgument("There is no solver \"{}\". Choose from: {}.", name, names);
}

} // namespace carom::detail
