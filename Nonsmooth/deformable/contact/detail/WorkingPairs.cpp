#include "Nonsmooth/deformable/contact/detail/WorkingPairs.h"

namespace carom::detail {

namespace {

/// A feature keeps its pair this far past its border, as a share of the size.
bool isStillWithin(const Touch& touch) { return touch.inset() >= -ShallowOverlap * touch.size; }

} // namespace

void WorkingPairs::restart() {
    std::erase_if(pairs, [](const WorkingPair& own) { return own.force <= 0; });
    dropped_.clear();
    pinned_.clear();
    isFresh_ = true;
}

bool WorkingPairs::stays(const WorkingPair& own, const Gauge& now, Verdict& verdict) {
    constexpr Real MostLean = 0.8;
    if (own.now.exists()) {
        if (isStillWithin(own.now) && now.findLean(own.pair, own.now) <= MostLean) return true;
        if (pinned_.contains(own.pair)) {
            verdict.hasGhosts = verdict.hasGhosts || own.force > 0;
            return true;
        }
    }
    if (own.force > 0) {
        verdict.error = Infinity;
        if (!isFresh_) dropped_.insert(own.pair);
    }
    return false;
}

WorkingPairs::Verdict WorkingPairs::update(const Gauge& start, const Gauge& now,
                                           const SearchRange& range, bool toleratesStart) {
    const auto overlaps = [&](WorkingPair& own) {
        if (toleratesStart && isStillWithin(own.start))
            own.leastGap = std::clamp(own.start.gap, -ShallowOverlap * own.now.size, 0.0);
        return own.shortfall() > range.tolerance * own.now.size;
    };
    Verdict verdict;
    std::vector<WorkingPair> next;
    for (const WorkingPair& last : pairs) {
        WorkingPair own{
            {last.pair, start.measure(last.pair), now.measure(last.pair)}, 0, last.force};
        overlaps(own);
        if (stays(own, now, verdict)) next.push_back(own);
    }
    std::ranges::sort(next, {}, &WorkingPair::pair);

    const auto keptCount = std::ssize(next);
    for (const FoundPair& found : search_.find(start, now, range)) {
        const auto rivals = std::ranges::equal_range(next.begin(), next.begin() + keptCount,
                                                     found.key(), {}, &FoundPair::key);
        WorkingPair own{found};
        const bool isNeeded = overlaps(own);
        if (std::ranges::any_of(rivals, [&](const WorkingPair& kept) {
                return kept.pair == found.pair || (!isNeeded && kept.isLike(found));
            }))
            continue;
        if (isNeeded && dropped_.contains(found.pair)) pinned_.insert(found.pair);
        next.push_back(own);
    }
    std::ranges::sort(next, {}, &WorkingPair::pair);
    pairs = std::move(next);
    isFresh_ = false;

    Real worst = -Infinity;
    for (int i = 0; i < std::ssize(pairs); ++i) {
        const WorkingPair& own = pairs[i];
        const Real error =
            (own.force > 0 ? std::abs(own.shortfall()) : own.shortfall()) / own.now.size;
        if (error > worst) verdict.worst = i;
        worst = std::max(worst, error);
        verdict.overlap = std::max(verdict.overlap, -own.now.gap / own.now.size);
    }
    verdict.error = std::max(verdict.error, worst);
    return verdict;
}

} // namespace carom::detail
