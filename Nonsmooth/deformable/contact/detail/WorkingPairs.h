// The pairs that an iteration keeps apart. It goes round: update() measures them at its iterate and
// brings in others, and a solve gives them forces.
#pragma once

#include "Nonsmooth/deformable/contact/detail/PairSearch.h"

#include <set>

namespace carom::detail {

struct WorkingPair : FoundPair {
    /// What the gap lacks. It is negative for one that is wider than it must be.
    Real shortfall() const { return leastGap - now.gap; }

    Real leastGap = 0;
    Real force = 0;
};

class WorkingPairs {
public:
    struct Verdict {
        /// The worst overlap, or gap under load, as a share of the size. It is infinite if a loaded
        /// pair has been dropped.
        Real error = 0;
        Real overlap = 0;       ///< The deepest, likewise, whatever the least gaps are.
        int worst = -1;         ///< Among the pairs.
        bool hasGhosts = false; ///< Is a force carried past the border of a feature?
    };

    /// Starts an iteration from the loaded pairs of the last.
    void restart();
    /// With `toleratesStart`, a pair may keep the overlap that it had at the start.
    Verdict update(const Gauge& start, const Gauge& now, const SearchRange& range,
                   bool toleratesStart);

    std::vector<WorkingPair> pairs; ///< In the order of their features.

private:
    bool stays(const WorkingPair& pair, const Gauge& now, Verdict& verdict);

    PairSearch search_;
    /// A pair that is needed again after it was dropped is pinned, or the iteration would cycle.
    std::set<FeaturePair> dropped_, pinned_;
    bool isFresh_ = true;
};

} // namespace carom::detail
