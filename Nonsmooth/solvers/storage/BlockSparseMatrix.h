// A sparse matrix of small square blocks.
#pragma once

#include "Nonsmooth/solvers/core/EigenTypes.h"

#include <span>
#include <vector>

namespace carom {

/// The blocks are numbered row by row, and each is stored by columns.
class BlockSparseMatrix {
public:
    BlockSparseMatrix() = default;
    /// Zero blocks in a pattern of compressed rows: block row i has the block columns
    /// `columns[rowStarts[i]]` up to `columns[rowStarts[i + 1] - 1]`, in ascending order.
    BlockSparseMatrix(int blockSize, int blockColumns, std::vector<int> rowStarts,
                      std::vector<int> columns);

    int blockSize() const { return blockSize_; }
    int blockRows() const { return static_cast<int>(rowStarts_.size()) - 1; }
    int blockColumns() const { return blockColumns_; }
    int blockCount() const { return rowStarts_.back(); }
    int rows() const { return blockSize_ * blockRows(); }
    int cols() const { return blockSize_ * blockColumns_; }

    std::span<const int> rowStarts() const { return rowStarts_; }
    std::span<const int> columns() const { return columns_; }
    /// The number of a block, or -1 if it is not stored.
    int find(int blockRow, int blockColumn) const;

    Eigen::Map<DenseMatrix> block(int number);
    Eigen::Map<const DenseMatrix> block(int number) const;
    /// All the blocks, followed by zeros so that a kernel may read four numbers at any entry.
    Real* values() { return values_.data(); }
    const Real* values() const { return values_.data(); }

    DenseVector operator*(const DenseVector& x) const;

private:
    int blockSize_ = 1;
    int blockColumns_ = 0;
    std::vector<int> rowStarts_ = {0};
    std::vector<int> columns_;
    std::vector<Real> values_;
};

} // namespace carom
