// Finds the features that touch, nearly do, or have crossed since an earlier placement.
//
// A negative gap alone shows nothing: it is also that to the far side of a body. So a deep one
// counts only if it was not there at the start, where nothing overlapped.
#pragma once

#include "Nonsmooth/deformable/contact/detail/FeaturePair.h"

namespace carom::detail {

/// The deepest overlap that can be taken for a touch, as a share of the size of the elements.
inline constexpr Real ShallowOverlap = 0.01;

struct SearchRange {
    Real tolerance;        ///< Of overlap, as a share of the size.
    Real share;            ///< A gap of more than this share of the size,
    Real distance = 0;     ///< and more than this, is of no interest.
    Real startOverlap = 0; ///< The deepest that the start may have.
};

struct FoundPair {
    /// Does the other put the same point on a face that lies the same way?
    bool isLike(const FoundPair& other) const {
        return hasSpotOf(other) && dot(now.normal, other.now.normal) > 0.9;
    }
    bool hasSpotOf(const FoundPair& other) const {
        return pair.isOnFace() && key() == other.key() &&
               (now.position - other.now.position).norm() < ShallowOverlap * now.size;
    }
    std::array<int, 4> key() const { return {pair.first, pair.second, int(pair.kind), pair.a}; }

    FeaturePair pair;
    Touch start, now;
};

class PairSearch {
public:
    const std::vector<FoundPair>& find(const Gauge& start, const Gauge& now,
                                       const SearchRange& range);

private:
    class Pass;

    std::vector<BoxTree::Boxes> boxes_;
    std::vector<FoundPair> candidates_, found_;
    std::vector<FoundPair> strays_; // Points behind faces that were not taken.
};

} // namespace carom::detail
