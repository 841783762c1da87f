#include "Nonsmooth/graph/detail/BlockFactor.h"

#include "Nonsmooth/path/detail/EnvelopeLu.h"
#include "Nonsmooth/solvers/factorization/SparseFactorization.h"

namespace carom::detail {

struct BlockFactor::Work {
    CscMatrix matrix;
    std::unique_ptr<SparseFactorization> lu;
    DenseVector x;
    EnvelopeLu dense;
    std::vector<int> firsts;
};

BlockFactor::BlockFactor() = default;
BlockFactor::BlockFactor(BlockFactor&&) noexcept = default;
BlockFactor& BlockFactor::operator=(BlockFactor&&) noexcept = default;
BlockFactor::~BlockFactor() = default;

bool BlockFactor::factor(const SparseRows& A) {
    constexpr int LargestInverse = 16;
    const int n = A.size();
    inverse_.clear();
    inverseColumns_.clear();
    bool isDiagonal = true;
    for (int i = 0; i < n; ++i) isDiagonal = isDiagonal && A[i].size() == 1 && A[i][0].index == i;
    if (isDiagonal) {
        for (int i = 0; i < n; ++i) {
            inverse_.add(i, 1 / A[i][0].value);
            inverse_.endRow();
        }
        inverseColumns_ = inverse_;
        return true;
    }

    SparseRows columns;
    columns.transpose(A, n);
    work_ = std::make_unique<Work>(CscMatrix(n, n), makeKlu(), DenseVector(n));
    for (int j = 0; j < n; ++j) {
        work_->matrix.startVec(j);
        for (const SparseEntry& entry : columns[j])
            work_->matrix.insertBack(entry.index, j) = entry.value;
    }
    work_->matrix.finalize();
    if (A.entries().empty()) return false;
    work_->lu->analyze(work_->matrix);
    if (!work_->lu->factor(work_->matrix)) return false;
    if (n > LargestInverse) return true;

    for (int j = 0; j < n; ++j) {
        work_->x.setUnit(j);
        work_->lu->solve(work_->x);
        for (int i = 0; i < n; ++i) inverseColumns_.add(i, work_->x[i]);
        inverseColumns_.endRow();
    }
    inverse_.transpose(inverseColumns_, n);
    work_.reset();
    return true;
}

bool BlockFactor::factorDefinite(const Matrix& M) {
    const int n = M.nrow();
    if (!work_) work_ = std::make_unique<Work>();
    work_->firsts.assign(n, 0);
    work_->dense.reset(work_->firsts);
    for (int j = 0; j < n; ++j)
        for (int i = 0; i < n; ++i) work_->dense(i, j) = M(i, j);
    if (!(work_->dense.factor() > 0)) return false;

    inverseColumns_.clear();
    for (int j = 0; j < n; ++j) {
        work_->x.setUnit(n, j);
        work_->dense.solve(work_->x.data());
        for (int i = 0; i < n; ++i) inverseColumns_.add(i, work_->x[i]);
        inverseColumns_.endRow();
    }
    inverse_.transpose(inverseColumns_, n);
    return true;
}

void BlockFactor::solveSparse(const Real* b, Real* x) const {
    std::copy_n(b, work_->x.size(), work_->x.data());
    work_->lu->solve(work_->x);
    std::copy_n(work_->x.data(), work_->x.size(), x);
}

void BlockFactor::addResponse(SparseRow b, int start, int size, RowSum& sum) const {
    const auto isOwn = [&](const SparseEntry& entry) {
        return entry.index >= start && entry.index < start + size;
    };
    if (!inverse_.isEmpty()) {
        for (const SparseEntry& given : b)
            if (isOwn(given))
                for (const SparseEntry& entry : inverseColumns_[given.index - start])
                    sum.add(start + entry.index, given.value * entry.value);
        return;
    }
    DenseVector& x = work_->x;
    x.setZero();
    for (const SparseEntry& given : b)
        if (isOwn(given)) x[given.index - start] += given.value;
    work_->lu->solve(x);
    // The response dies away along a mesh, and would end in numbers too small to be handled
    // quickly.
    const Real negligible = 1e-20 * x.lpNorm<Eigen::Infinity>();
    for (int i = 0; i < size; ++i)
        if (std::abs(x[i]) > negligible) sum.add(start + i, x[i]);
}

} // namespace carom::detail
