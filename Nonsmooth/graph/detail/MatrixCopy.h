// A user's matrix in the form that the steps use.
#pragma once

#include "Nonsmooth/graph/Algebra.h"
#include "Nonsmooth/path/detail/SparseRows.h"
#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

/// `owner` has describe().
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

class MatrixCopy {
public:
    bool isCurrent(const SP::SimpleMatrix& matrix) const {
        return matrix == source_ && (!matrix || matrix->revision() == revision_);
    }
    /// It has no rows if the matrix is null.
    const SparseRows& rows() const { return rows_; }

    template <class Owner>
    void copy(const SP::SimpleMatrix& matrix, int rows, int columns, const char* what,
              const Owner& owner) {
        SparseRows copied;
        if (matrix) {
            requireShape(matrix.get(), rows, columns, what, owner);
            matrix->forEachEntry([&](int i, int j, Real value) {
                if (!isFinite(value))
                    failArgument("Entry ({}, {}) of the {} of {} is {}. Give finite numbers.", i, j,
                                 what, owner.describe(), Shown{value});
                while (copied.size() < i) copied.endRow();
                copied.add(j, value);
            });
            while (copied.size() < rows) copied.endRow();
            revision_ = matrix->revision();
        }
        rows_ = std::move(copied);
        source_ = matrix;
    }

private:
    SP::SimpleMatrix source_;
    std::uint64_t revision_ = 0;
    SparseRows rows_;
};

} // namespace carom::detail
