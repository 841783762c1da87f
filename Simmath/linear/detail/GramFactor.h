// The pseudo-inverse of A = C W ~C, for a sparse C whose rows may depend on each other.
//
// The packaged sparse factorizations either need full rank, or choose a new pattern, with new
// memory, for each matrix. This one keeps its pattern whatever the rank, and allocates only when it
// is given a larger one.
#pragma once

#include "Simmath/linear/detail/GramPattern.h"

namespace carom::detail {

class GramFactor {
public:
    /// A row depends on others if eliminating them leaves less than this fraction of its diagonal
    /// entry: it then lies within 3e-6 radians of their span.
    static constexpr Real DefaultTolerance = 1e-11;

    struct Options {
        Real tolerance = DefaultTolerance;
        Real damping = 0; ///< Added to the diagonal of A.
    };

    /// Takes the memory that any factorization with this pattern needs, whatever its rank.
    void reserve(const GramPattern& pattern);
    /// The weights go by column. A row's size is the square of how large it is beside the terms
    /// that it was summed from, at most 1. It scales the tolerance, so that a row of round-off
    /// counts as zero. The pattern must outlive the use of the factor.
    void factor(const GramPattern& pattern, const Real* C, const Real* weights,
                const Real* rowSizes, const Options& options);

    /// Replaces b by the shortest x that brings A x nearest to b.
    void solve(Real* b);

    int rank() const { return rank_; }
    /// The least fraction that any independent row had left, of those that the tolerance bounds.
    Real margin() const { return margin_; }
    /// The independent rows are a basis of all.
    bool isIndependent(int row) const { return inversePivots_[row] != 0; }

private:
    using Panel = GramPattern::Panel;

    void eliminate(const Panel& supernode, int& rank);
    void orthogonalizeNullSpace(const Panel& supernode, int rank);
    /// x = inverse(~L) * diagonal * inverse(L) * x.
    void substitute(const std::vector<Real>& diagonal, Real* x) const;
    void removeNullPart(Real* x);

    const GramPattern* pattern_ = nullptr;
    int rank_ = 0;
    Real margin_ = 1;
    bool hasSharedNullSpace_ = false; // It has more directions than the negligible rows give it.
    Real tolerance_ = DefaultTolerance;
    std::vector<Real> L_;
    std::vector<int> rows_;  // The supernodes' part of GramPattern::rows(), after pivoting.
    std::vector<int> swaps_; // Laid out likewise: with which place each pivot was exchanged.
    std::vector<int> ranks_; // By supernode. Its independent columns come first.
    std::vector<Real> inversePivots_;    // By row, and zero for a dependent one.
    std::vector<Real> inverseNullNorms_; // By row, and zero for an independent one.
    std::vector<Real> floors_;           // By row: a pivot must be larger than this.
    std::vector<Real> metric_;           // Laid out as L.
    std::vector<Real> weights_;
    std::vector<Real> work_;
};

} // namespace carom::detail
