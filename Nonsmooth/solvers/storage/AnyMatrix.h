// Conversions between the five ways to store a matrix.
#pragma once

#include "Nonsmooth/solvers/storage/BlockSparseMatrix.h"

#include <vector>

namespace carom {

/// Entries in any order, with indices from 0. Those in the same place are added.
struct TripletMatrix {
    int rows = 0;
    int columns = 0;
    std::vector<Eigen::Triplet<Real>> entries = {};
};

/// Is made from a matrix in any storage, and gives it in any other. Problems take their matrices
/// as this type.
class AnyMatrix {
public:
    template <class Dense>
    AnyMatrix(const Eigen::MatrixBase<Dense>& matrix) : AnyMatrix(DenseMatrix(matrix)) {}
    template <class Sparse>
    AnyMatrix(const Eigen::SparseMatrixBase<Sparse>& matrix) : csr_(matrix) {
        csr_.makeCompressed();
    }
    AnyMatrix(const DenseMatrix& matrix);
    AnyMatrix(const TripletMatrix& matrix);
    AnyMatrix(const BlockSparseMatrix& matrix);

    int rows() const { return static_cast<int>(csr_.rows()); }
    int cols() const { return static_cast<int>(csr_.cols()); }

    const CsrMatrix& csr() const& { return csr_; }
    CsrMatrix csr() && { return csr_; }
    CscMatrix csc() const;
    DenseMatrix dense() const;
    TripletMatrix triplets() const;
    /// The diagonal blocks are stored even if they are zero.
    BlockSparseMatrix blocks(int blockSize) const;

private:
    CsrMatrix csr_;
};

} // namespace carom
