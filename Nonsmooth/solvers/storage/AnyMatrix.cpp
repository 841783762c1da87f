#include "Nonsmooth/solvers/storage/AnyMatrix.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"

#include <algorithm>

namespace carom {
namespace {

TripletMatrix nonzerosOf(const BlockSparseMatrix& matrix) {
    TripletMatrix result{matrix.rows(), matrix.cols()};
    const int size = matrix.blockSize();
    const Real* value = matrix.values();
    for (int row = 0; row < matrix.blockRows(); ++row)
        for (int b = matrix.rowStarts()[row]; b < matrix.rowStarts()[row + 1]; ++b)
            for (int j = 0; j < size; ++j)
                for (int i = 0; i < size; ++i, ++value)
                    if (*value != 0)
                        result.entries.emplace_back(row * size + i, matrix.columns()[b] * size + j,
                                                    *value);
    return result;
}

} // namespace

AnyMatrix::AnyMatrix(const DenseMatrix& matrix) : csr_(matrix.rows(), matrix.cols()) {
    // Eigen's sparseView() is free to drop a NaN, which the problems must see to refuse it.
    for (int row = 0; row < matrix.rows(); ++row) {
        csr_.startVec(row);
        for (int column = 0; column < matrix.cols(); ++column)
            if (matrix(row, column) != 0) csr_.insertBack(row, column) = matrix(row, column);
    }
    csr_.finalize();
}

AnyMatrix::AnyMatrix(const TripletMatrix& matrix) {
    detail::requireMatrixSize("TripletMatrix", matrix.rows, matrix.columns,
                              std::ssize(matrix.entries));
    for (const Eigen::Triplet<Real>& entry : matrix.entries)
        if (entry.row() < 0 || entry.row() >= matrix.rows || entry.col() < 0 ||
            entry.col() >= matrix.columns)
            detail::failArgument(
                "Triplet {} has the index ({}, {}), which is out of range for a {} "
                "by {} matrix. Count rows and columns from 0.",
                &entry - matrix.entries.data(), entry.row(), entry.col(), matrix.rows,
                matrix.columns);
    csr_.resize(matrix.rows, matrix.columns);
    if (!matrix.entries.empty()) csr_.setFromTriplets(matrix.entries.begin(), matrix.entries.end());
}

AnyMatrix::AnyMatrix(const BlockSparseMatrix& matrix) : AnyMatrix(nonzerosOf(matrix)) {}

CscMatrix AnyMatrix::csc() const { return csr_; }

DenseMatrix AnyMatrix::dense() const {
    detail::requireMatrixSize("The dense matrix", rows(), cols(), csr_.rows() * csr_.cols());
    return csr_;
}

TripletMatrix AnyMatrix::triplets() const {
    TripletMatrix result{rows(), cols()};
    result.entries.reserve(csr_.nonZeros());
    for (int row = 0; row < rows(); ++row)
        for (CsrMatrix::InnerIterator entry(csr_, row); entry; ++entry)
            result.entries.emplace_back(row, entry.index(), entry.value());
    return result;
}

BlockSparseMatrix AnyMatrix::blocks(int blockSize) const {
    if (blockSize < 1 || rows() % blockSize != 0 || cols() % blockSize != 0)
        detail::failArgument("A {} by {} matrix has no blocks of size {}. Give a size that divides "
                             "both.",
                             rows(), cols(), blockSize);
    const int blockColumns = cols() / blockSize;
    std::vector<int> rowStarts = {0}, columns, lastRowOf(blockColumns, -1);
    for (int blockRow = 0; blockRow < rows() / blockSize; ++blockRow) {
        const auto add = [&](int column) {
            if (std::exchange(lastRowOf[column], blockRow) != blockRow) columns.push_back(column);
        };
        if (blockRow < blockColumns) add(blockRow);
        for (int i = 0; i < blockSize; ++i)
            for (CsrMatrix::InnerIterator entry(csr_, blockRow * blockSize + i); entry; ++entry)
                if (entry.value() != 0) add(entry.index() / blockSize);
        std::sort(columns.begin() + rowStarts.back(), columns.end());
        rowStarts.push_back(static_cast<int>(columns.size()));
    }

    BlockSparseMatrix result(blockSize, blockColumns, std::move(rowStarts), std::move(columns));
    for (int row = 0; row < rows(); ++row)
        for (CsrMatrix::InnerIterator entry(csr_, row); entry; ++entry)
            if (entry.value() != 0)
                result.block(result.find(row / blockSize, entry.index() / blockSize))(
                    row % blockSize, entry.index() % blockSize) = entry.value();
    return result;
}

} // namespace carom
