// A sparse LU for matrices whose diagonal blocks make good pivots.
#pragma once

#include "Nonsmooth/solvers/core/EigenTypes.h"
#include "Nonsmooth/solvers/factorization/detail/SupernodalPattern.h"

#include <functional>

namespace carom::detail {

/// It pivots only within supernodes, so the pattern is analyzed once and the work is dense.
class SupernodalLu {
public:
    /// The arrays of the pattern must outlive it.
    SupernodalLu(std::span<const int> rowStarts, std::span<const int> columns, int blockSize);
    explicit SupernodalLu(const CsrMatrix& pattern)
        : SupernodalLu({pattern.outerIndexPtr(), std::size_t(pattern.rows() + 1)},
                       {pattern.innerIndexPtr(), std::size_t(pattern.nonZeros())}, 1) {}

    const SupernodalPattern& pattern() const { return pattern_; }

    /// `blocks` follow the pattern, and each is stored by columns. False if a pivot is zero, or if
    /// `interrupted` said so, which only the calling thread asks. Each sum is taken in the same
    /// order by any number of threads.
    bool factor(const Real* blocks, int threads, const std::function<bool()>& interrupted);
    void solve(DenseVector& x) const;

    /// The step of supernode s in solving with L, or with U', for blocks of size 1. `x` has four
    /// right sides side by side, in the order of the pivots.
    void eliminateFour(int s, bool transposed, Real* x) const;

private:
    struct Scratch;
    /// Where a block of the matrix goes in the panels.
    struct Destination {
        int offset, rowStep, columnStep;
    };

    void locateBlocks();
    /// For each pivot that the supernode has, its row in the pivot block or in L.
    void placeRows(int s, std::vector<int>& place) const;
    void loadPanels(const Real* blocks);
    void subtractUpdate(int s, const SupernodalPattern::Update& update, Scratch& scratch);
    bool factorPanel(int s);
    void eliminate(int s, Real* x) const;
    void substituteBack(int s, Real* x, Real* gathered) const;

    std::span<const int> rowStarts_, columns_;
    SupernodalPattern pattern_;
    std::vector<Destination> destinations_;
    std::vector<Real> panels_;
    std::vector<int> swaps_;
};

} // namespace carom::detail
