#include "Nonsmooth/solvers/storage/BlockSparseMatrix.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "SimTKcommon/errors/Checks.h"

#include <algorithm>

namespace carom {

using detail::failArgument;

BlockSparseMatrix::BlockSparseMatrix(int blockSize, int blockColumns, std::vector<int> rowStarts,
                                     std::vector<int> columns)
    : blockSize_(blockSize), blockColumns_(blockColumns), rowStarts_(std::move(rowStarts)),
      columns_(std::move(columns)) {
    if (blockSize < 1 || blockSize > detail::maxDenseOrder)
        failArgument("BlockSparseMatrix: the block size is {}. Give a size from 1 to {}.",
                     blockSize, detail::maxDenseOrder);
    if (rowStarts_.empty() || rowStarts_[0] != 0 || rowStarts_.back() != std::ssize(columns_) ||
        !std::ranges::is_sorted(rowStarts_))
        failArgument(
            "BlockSparseMatrix: the row starts do not fit the columns. Make them rise from "
            "0 to {}, the number of blocks.",
            columns_.size());
    const long long size = blockSize, entries = size * size * blockCount();
    detail::requireMatrixSize("BlockSparseMatrix", size * blockRows(), size * blockColumns,
                              entries);
    for (int row = 0; row < blockRows(); ++row)
        for (int b = rowStarts_[row], least = 0; b < rowStarts_[row + 1]; least = columns_[b++] + 1)
            if (columns_[b] < least || columns_[b] >= blockColumns)
                failArgument("BlockSparseMatrix: block row {} has the column index {}. Give "
                             "ascending indices from 0 to {}.",
                             row, columns_[b], blockColumns - 1);
    values_.resize(entries + 3);
}

int BlockSparseMatrix::find(int blockRow, int blockColumn) const {
    detail::requireIndex("BlockSparseMatrix::find", blockRow, blockRows());
    const auto end = columns_.begin() + rowStarts_[blockRow + 1];
    const auto place = std::lower_bound(columns_.begin() + rowStarts_[blockRow], end, blockColumn);
    return place != end && *place == blockColumn ? static_cast<int>(place - columns_.begin()) : -1;
}

Eigen::Map<DenseMatrix> BlockSparseMatrix::block(int number) {
    detail::requireIndex("BlockSparseMatrix::block", number, blockCount());
    return {values() + number * blockSize_ * blockSize_, blockSize_, blockSize_};
}

Eigen::Map<const DenseMatrix> BlockSparseMatrix::block(int number) const {
    detail::requireIndex("BlockSparseMatrix::block", number, blockCount());
    return {values() + number * blockSize_ * blockSize_, blockSize_, blockSize_};
}

DenseVector BlockSparseMatrix::operator*(const DenseVector& x) const {
    detail::requireLength("The vector that a BlockSparseMatrix multiplies", x.size(), cols());
    DenseVector product = DenseVector::Zero(rows());
    const Real* value = values();
    for (int row = 0; row < blockRows(); ++row)
        for (int b = rowStarts_[row]; b < rowStarts_[row + 1]; ++b)
            for (int j = 0; j < blockSize_; ++j)
                for (int i = 0; i < blockSize_; ++i)
                    product[row * blockSize_ + i] += *value++ * x[columns_[b] * blockSize_ + j];
    return product;
}

} // namespace carom
