#include "Nonsmooth/solvers/elastic/detail/Multigrid.h"

#include "Nonsmooth/solvers/elastic/detail/Aggregation.h"

#include <Eigen/Cholesky>

#include <random>

namespace carom::detail {

namespace {

/// It keeps every level positive definite against round-off, also for a body without supports.
constexpr Real DiagonalShift = 1e-6;

FloatBlocks<3, 3> narrowStiffness(const BlockSparseMatrix& K, Real factor, WorkerPool& pool) {
    FloatBlocks<3, 3> A(K.blockRows(), K.blockRows());
    std::adjacent_difference(K.rowStarts().begin(), K.rowStarts().end(), A.starts.begin());
    A.allocateRows();
    forEachRow(pool, A.height(), [&](int i, int) {
        for (int k = A.starts[i]; k < A.starts[i + 1]; ++k) {
            A.columns[k] = K.columns()[k];
            for (int e = 0; e < 9; ++e)
                A.block(k)[e] = static_cast<float>(factor * K.values()[9 * std::ptrdiff_t(k) + e]);
            if (A.columns[k] == i)
                for (const int e : {0, 4, 8}) A.block(k)[e] *= float(1 + DiagonalShift);
        }
    });
    return A;
}

/// Gauss and Jordan's method, in place, for a positive semidefinite block. A motion that an
/// aggregate lacks gets zeros.
template <int N>
void invertBlock(const float* block, const std::array<Real, N>& added, float* inverse) {
    std::array<Real, std::size_t(N) * N> m;
    std::copy_n(block, N * N, m.begin());
    for (int i = 0; i < N; ++i) m[i * N + i] += added[i];
    for (int p = 0; p < N; ++p) {
        const Real pivot = std::exchange(m[p * N + p], 1);
        const Real factor = pivot > 1e-7 * block[p * N + p] && pivot > 0 ? 1 / pivot : 0;
        for (int c = 0; c < N; ++c) m[p * N + c] *= factor;
        for (int r = 0; r < N; ++r) {
            if (r == p) continue;
            const Real share = std::exchange(m[r * N + p], 0);
            for (int c = 0; c < N; ++c) m[r * N + c] -= share * m[p * N + c];
        }
    }
    std::ranges::transform(m, inverse, [](Real value) { return static_cast<float>(value); });
}

} // namespace

/// The matrix is A + S, for the elastic part A and the contact term S. Nodes have N unknowns.
template <int N> class Multigrid::Level {
public:
    Level(FloatBlocks<N, N> matrix, Backend& backend, WorkerPool& pool)
        : backend_(&backend), pool_(&pool), count_(matrix.height()),
          inverses_(std::size_t(count_) * N * N + kernels::Padding) {
        A_.assign(std::move(matrix), backend);
        for (DeviceArray<float>* vector : {&b, &x, &other_})
            *vector = backend.zeros<float>(std::size_t(size()));
        forEachRow(pool, count_, [this](int i, int) { invertDiagonal(i); });
        deviceInverses_ = backend.mirror(inverses_.data(), inverses_.size());
        if (!isDirect()) estimateSpectrum();
    }

    int size() const { return N * count_; }
    bool isDirect() const { return N == 6 && count_ <= 32; }

    /// Makes the transfers, and returns the next matrix. It is empty if no two nodes are joined.
    FloatBlocks<6, 6> coarsen(RigidModes& modes) {
        const FloatBlocks<N, 6> tentative = aggregate(A_, modes, *pool_);
        FloatBlocks<N, 6> smoothed = multiplyBlocks(A_, tentative, *pool_);
        const float weight = -4 / (3 * largest_);
        forEachRow(*pool_, count_, [&](int i, int) { // (I - weight inverse(D) A) tentative
            const int own = tentative.starts[i];
            for (int k = smoothed.starts[i]; k < smoothed.starts[i + 1]; ++k) {
                const bool isOwn =
                    own < tentative.starts[i + 1] && tentative.columns[own] == smoothed.columns[k];
                for (int first = 0; first < 6 * N; first += N) {
                    kernels::Lanes<float, N> column;
                    column.template addProduct<N>(inverseAt(i), smoothed.block(k) + first);
                    for (int r = 0; r < N; ++r)
                        smoothed.block(k)[first + r] =
                            weight * column[r] + (isOwn ? tentative.block(own)[first + r] : 0);
                }
            }
        });
        R_.assign(transposeBlocks(smoothed, *pool_), *backend_);
        P_.assign(std::move(smoothed), *backend_);
        return project(A_);
    }

    void setContactTerm(FloatBlocks<N, N> term) {
        const std::vector<int> before = std::move(S_.starts);
        S_.assign(std::move(term), *backend_);
        if (isDirect()) return invertWhole();
        forEachRow(*pool_, count_, [&](int i, int) {
            if (S_.starts[i] < S_.starts[i + 1] || (before.size() > 1 && before[i] < before[i + 1]))
                invertDiagonal(i);
        });
        deviceInverses_ = backend_->mirror(inverses_.data(), inverses_.size());
    }
    FloatBlocks<6, 6> coarsenContactTerm() const { return project(S_); }

    void solveByDiagonal() { relax(b.get(), nullptr, x.get(), 0, 1); }
    /// Smooths from zero, and gives the defect to the next level, if there is one.
    void descend(Level<6>* next) {
        if constexpr (N == 6)
            if (isDirect())
                return backend_->run(
                    count_, kernels::Transfer<6, 6>{whole_.onDevice(), b.get(), x.get(), false});
        smooth(nullptr);
        if (!next) return;
        backend_->run(count_, kernels::Relax<N>{A_.onDevice(), S_.onDevice(), nullptr, b.get(),
                                                x.get(), other_.get(), 0, 1});
        backend_->run(R_.height(),
                      kernels::Transfer<6, N>{R_.onDevice(), other_.get(), next->b.get(), false});
    }
    void ascend(const Level<6>& next) {
        backend_->run(count_, kernels::Transfer<N, 6>{P_.onDevice(), next.x.get(), x.get(), true});
        smooth(x.get());
    }

    DeviceArray<float> b, x;

private:
    float* inverseAt(int i) { return inverses_.data() + std::ptrdiff_t(i) * N * N; }
    FloatBlocks<6, 6> project(const FloatBlocks<N, N>& matrix) const {
        return multiplyBlocks(R_, multiplyBlocks(matrix, P_, *pool_), *pool_);
    }

    /// S adds the sums of its rows, which bound it. So the spectrum stays within its estimate.
    void invertDiagonal(int i) {
        std::array<Real, N> added{};
        if (S_.height() > 0)
            for (int k = S_.starts[i]; k < S_.starts[i + 1]; ++k)
                for (int e = 0; e < N * N; ++e) added[e % N] += std::abs(S_.block(k)[e]) / largest_;
        for (int k = A_.starts[i]; k < A_.starts[i + 1]; ++k)
            if (A_.columns[k] == i) invertBlock<N>(A_.block(k), added, inverseAt(i));
    }

    void invertWhole() {
        DenseMatrix dense = DenseMatrix::Zero(size(), size());
        for (const FloatBlocks<N, N>* part : {&A_, &S_})
            for (int i = 0; i < count_; ++i)
                for (int k = part->starts[i]; k < part->starts[i + 1]; ++k)
                    for (int e = 0; e < N * N; ++e)
                        dense(N * i + e % N, N * part->columns[k] + e / N) += part->block(k)[e];
        for (int i = 0; i < size(); ++i)
            dense(i, i) = dense(i, i) > 0 ? (1 + DiagonalShift) * dense(i, i) : 1;
        const DenseMatrix inverse = dense.ldlt().solve(DenseMatrix::Identity(size(), size()));

        FloatBlocks<N, N> blocks(count_, count_);
        std::fill(blocks.starts.begin() + 1, blocks.starts.end(), count_);
        blocks.allocateRows();
        for (int k = 0; k < count_ * count_; ++k) {
            blocks.columns[k] = k % count_;
            for (int e = 0; e < N * N; ++e)
                blocks.block(k)[e] =
                    static_cast<float>(inverse(k / count_ * N + e % N, k % count_ * N + e / N));
        }
        whole_.assign(std::move(blocks), *backend_);
    }

    /// The power method, which approaches from below.
    void estimateSpectrum() {
        constexpr int Iterations = 8;
        constexpr float Margin = 1.2F;
        std::vector<float> start(size());
        std::minstd_rand random(1);
        for (float& entry : start) entry = static_cast<float>(random() % 2001) / 1000 - 1;
        backend_->copy(x.get(), start.data(), start.size() * sizeof(float));
        double before = 1, squares = 1;
        for (int k = 0; k < Iterations; ++k, std::swap(x, other_))
            before = std::exchange(
                squares, backend_->sum(count_, makeRelax(nullptr, x.get(), other_.get(), 0, 1)));
        largest_ = std::max(1.0F, Margin * static_cast<float>(std::sqrt(squares / before)));
    }

    kernels::Relax<N> makeRelax(const float* load, const float* from, float* to, float keep,
                                float weight) const {
        return {A_.onDevice(), S_.onDevice(), deviceInverses_.get(), load, from, to, keep, weight};
    }
    void relax(const float* load, const float* from, float* to, float keep, float weight) {
        backend_->run(count_, makeRelax(load, from, to, keep, weight));
    }
    /// Chebyshev's polynomial of degree two, as two steps of Jacobi's method at its roots. It damps
    /// the spectrum from a tenth of the largest eigenvalue on.
    void smooth(const float* start) {
        relax(b.get(), start, other_.get(), 1, 1 / (0.868F * largest_));
        relax(b.get(), other_.get(), x.get(), 1, 1 / (0.232F * largest_));
    }

    Backend* backend_;
    WorkerPool* pool_;
    int count_;
    float largest_ = 1; // A bound on the eigenvalues of inverse(D) A.
    SharedBlocks<N, N> A_, S_;
    SharedBlocks<N, N> whole_; // The inverse, on the level that is solved directly.
    SharedBlocks<N, 6> P_;
    SharedBlocks<6, N> R_;
    std::vector<float> inverses_;
    DeviceArray<const float> deviceInverses_;
    DeviceArray<float> other_;
};

Multigrid::Multigrid(const ElasticContactProblem& problem, Real stiffness, bool hasLevels,
                     Backend& backend, WorkerPool& pool)
    : backend_(&backend), hasLevels_(hasLevels),
      finest_(std::make_unique<Level<3>>(narrowStiffness(problem.K(), 1 / stiffness, pool), backend,
                                         pool)) {
    if (!hasLevels) return;
    RigidModes modes = listRigidModes(problem.nodes(), problem.K().blockRows());
    for (FloatBlocks<6, 6> next = finest_->coarsen(modes); next.height() > 0;) {
        Level<6>& level =
            *coarse_.emplace_back(std::make_unique<Level<6>>(std::move(next), backend, pool));
        next = level.isDirect() ? FloatBlocks<6, 6>() : level.coarsen(modes);
    }
}

Multigrid::~Multigrid() = default;

void Multigrid::setContactTerm(FloatBlocks<3, 3> term) {
    finest_->setContactTerm(std::move(term));
    for (std::size_t l = 0; l < coarse_.size(); ++l)
        coarse_[l]->setContactTerm(l == 0 ? finest_->coarsenContactTerm()
                                          : coarse_[l - 1]->coarsenContactTerm());
}

void Multigrid::apply(const Real* r, Real norm, Real* z) {
    const int size = finest_->size(), depth = static_cast<int>(coarse_.size());
    const auto levelAt = [&](int l) { return l < depth ? coarse_[l].get() : nullptr; };
    backend_->run(size, kernels::Convert<Real, float>{r, 1 / norm, finest_->b.get()});
    if (hasLevels_) finest_->descend(levelAt(0));
    else finest_->solveByDiagonal();
    for (int l = 0; l < depth; ++l) coarse_[l]->descend(levelAt(l + 1));
    for (int l = depth - 2; l >= 0; --l) coarse_[l]->ascend(*coarse_[l + 1]);
    if (depth > 0) finest_->ascend(*coarse_[0]);
    backend_->run(size, kernels::Convert<float, Real>{finest_->x.get(), 1, z});
}

} // namespace carom::detail
