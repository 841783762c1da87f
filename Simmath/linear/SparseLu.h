// Sparse LU in three phases. KLU does the work, out of sight of this header.
#pragma once

#include "SimTKcommon/checkpoints/Archive.h"
#include "SimTKcommon/utilities/detail/Owned.h"
#include "SimTKcommon/values/Vector.h"

#include <memory>
#include <span>

namespace carom {

struct SparseEntry {
    int row;
    int column;
    Real value;
};

/// How often each phase has run.
struct SparseLuStatistics {
    long long analyses = 0;         ///< Orderings, from the pattern alone.
    long long factorizations = 0;   ///< With a search for pivots.
    long long refactorizations = 0; ///< With the pivots of the last search.
    long long solutions = 0;

    void transfer(Archive& archive) {
        archive(analyses, factorizations, refactorizations, solutions);
    }
};

/// For a series of square matrices, whose values change more often than their pattern.
class SparseLu {
public:
    /// It counts in statistics of its own, unless it is lent others.
    explicit SparseLu(SparseLuStatistics* lent = nullptr);
    SparseLu(const SparseLu&) = delete;
    SparseLu& operator=(const SparseLu&) = delete;
    ~SparseLu();

    /// Entries in the same place add up. While they come in the places and the order of the last
    /// call, the analysis is kept, and so are the pivots until they have degraded. Returns false if
    /// the matrix is singular or not finite.
    bool factor(int order, std::span<const SparseEntry> entries);
    /// Replaces b by the x for which A x = b. The first few solutions with a factor round otherwise
    /// than the later ones, which take a faster way.
    void solve(Vector& b);
    const SparseLuStatistics& getStatistics() const { return *statistics_; }

private:
    class Phases;
    carom::detail::Owned<Phases> phases_;
    SparseLuStatistics ownStatistics_;
    SparseLuStatistics* statistics_;
};

} // namespace carom
