// How the steps read the vectors and matrices of a graph.
#pragma once

#include "Nonsmooth/graph/Algebra.h"
#include "Nonsmooth/path/detail/SparseRows.h"
#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

/// The variables of the whole System, at which a graph is evaluated.
struct GraphPoint {
    Real time = NaN;
    const Real* q = nullptr; ///< It is the start of y.
    const Real* v = nullptr;
    Real weight = 0;          ///< A = M + weight C + weight^2 K.
    std::uint64_t serial = 0; ///< No two points have the same.
};

// An owner has describe().

template <class Owner>
void requireShape(const SimpleMatrix* matrix, int rows, int columns, const char* what,
                  const Owner& owner) {
    if (!matrix)
        failArgument("The {} of {} is null. Give a matrix of size {} by {}.", what,
                     owner.describe(), rows, columns);
    if (matrix->nrow() != rows || matrix->ncol() != columns)
        failArgument("The {} of {} has the size {} by {}. Give {} by {}.", what, owner.describe(),
                     matrix->nrow(), matrix->ncol(), rows, columns);
}

template <class Owner>
void requireLength(const Vector& vector, int size, const char* what, const Owner& owner) {
    if (vector.size() != size) [[unlikely]]
        failArgument("The {} of {} has the size {}. Give {} numbers.", what, owner.describe(),
                     vector.size(), size);
}

/// A matrix that is null gives empty rows.
template <class Owner>
void copyRows(const SP::SimpleMatrix& matrix, int rows, int columns, const char* what,
              const Owner& owner, SparseRows& copy) {
    copy.clear();
    if (matrix) {
        requireShape(matrix.get(), rows, columns, what, owner);
        matrix->forEachEntry([&](int i, int j, Real value) {
            if (!isFinite(value))
                failArgument("Entry ({}, {}) of the {} of {} is {}. Give finite numbers.", i, j,
                             what, owner.describe(), Shown{value});
            copy.padTo(i);
            copy.add(j, value);
        });
    }
    copy.padTo(rows);
}

/// The matrices that copies were made from, as they were then.
class MatrixStamps {
public:
    void add(const SP::SimpleMatrix& matrix) {
        stamps_.emplace_back(matrix, matrix ? matrix->watch() : 0);
    }
    bool operator==(const MatrixStamps&) const = default;

private:
    std::vector<std::pair<SP::SimpleMatrix, std::uint64_t>> stamps_;
};

} // namespace carom::detail
