#include "Simmath/collision/detail/Candidates.h"

#include <algorithm>
#include <span>
#include <tuple>

namespace carom::detail {

namespace {

constexpr Real SameNormalCosine = 1 - 5e-7, // Of a milliradian.
    LikeNormalCosine = 0.9986,              // Of 3 degrees.
    OtherPatchCosine = 0.7;

std::vector<Candidate>& candidatesOfThread() {
    thread_local std::vector<Candidate> candidates;
    return candidates;
}

/// The next point is the one that the least turn about those chosen would bring into touch. A near
/// tie goes to the earlier point, so that noise does not change the choice.
std::size_t findNextSupport(std::span<const ManifoldPoint> points, std::size_t chosen, Real reach) {
    const Real touching = std::max(points[0].gap, 0.0);
    std::size_t best = chosen;
    Real toBeat = 0;
    for (std::size_t i = chosen; i < points.size(); ++i) {
        Real clearance = Infinity;
        for (const ManifoldPoint& other : points.first(chosen))
            clearance = std::min(clearance,
                                 (points[i].position - other.position).normSqr() +
                                     square(reach) * (points[i].normal - other.normal).normSqr());
        const Real worth =
            clearance / square(std::max(points[i].gap - touching, 0.0) + 1e-3 * reach);
        if (worth <= toBeat) continue;
        toBeat = 1.01 * worth;
        best = i;
    }
    return best;
}

} // namespace

Candidates::Candidates(Real reach, Real margin)
    : tolerance(ManifoldResolution * reach), limit(margin + 10 * tolerance), reach_(reach),
      margin_(margin), all_(candidatesOfThread()) {
    all_.clear();
}

// Moving the second shape until it clears the better candidate's plane parts all the features that
// lie on their own sides of that plane. The floor at the foot of a wall is not among those.
bool Candidates::isRuledOut(Candidate& candidate, const Candidate& better) const {
    const auto heightOf = [&](const Vec3& p) { return dot(better.normal, p - better.onFirst); };
    const auto isBelow = [&](const Vec3& p) { return heightOf(p) <= 4 * tolerance; };
    const auto isAbove = [&](const Vec3& p) { return heightOf(p) >= better.floor - 4 * tolerance; };
    if (better.floor == -Infinity || !std::ranges::all_of(candidate.first, isBelow) ||
        !std::ranges::all_of(candidate.second, isAbove))
        return false;
    if (dot(candidate.normal, better.normal) < LikeNormalCosine) return true;
    candidate.gap = std::max(candidate.gap, better.floor);
    return false;
}

// Large features may reach over that plane, and yet overlap only in a sliver along it. One that
// stands on the plane, as a wall does, is a real obstacle.
bool Candidates::runsAlongSliver(const Candidate& candidate) const {
    const Real deep = -0.02 * reach_, slack = -0.01 * candidate.gap;
    const auto makesSliver = [&](const Candidate& shallow) {
        const auto heightOf = [&](const Vec3& p) {
            return dot(shallow.normal, p - shallow.onFirst);
        };
        const auto standsOn = [&](const Candidate::Piece& piece, Real sense, Real level) {
            const Vec3 heights =
                sense * (Vec3(heightOf(piece[0]), heightOf(piece[1]), heightOf(piece[2])) - level);
            return max(heights) > slack && min(heights) > -slack;
        };
        const Real height = heightOf(candidate.witness);
        return candidate.gap < 10 * std::min(shallow.floor, 0.0) + deep && height <= slack &&
               height >= shallow.floor - slack &&
               dot(candidate.normal, shallow.normal) < OtherPatchCosine &&
               !standsOn(candidate.first, 1, 0) && !standsOn(candidate.second, -1, shallow.floor);
    };
    return candidate.gap < deep && std::ranges::any_of(all_, makesSliver);
}

void Candidates::dropDetours() {
    std::ranges::sort(all_, std::greater(), &Candidate::floor);
    for (auto candidate = all_.begin(); candidate != all_.end(); ++candidate) {
        if (!candidate->isTentative && candidate->gap >= -tolerance) continue;
        candidate->isDetour = runsAlongSliver(*candidate);
        for (auto better = all_.begin(); better != candidate && !candidate->isDetour; ++better)
            candidate->isDetour = !better->isDetour && isRuledOut(*candidate, *better);
    }
    std::erase_if(all_, [](const Candidate& candidate) { return candidate.isDetour; });
}

Real Candidates::leastGap() const {
    Real least = Infinity;
    for (const Candidate& candidate : all_) least = std::min(least, candidate.gap);
    return least;
}

void Candidates::mergeTwins() {
    std::ranges::sort(all_, {}, [](const Candidate& c) {
        return std::tuple(c.origin, c.id, c.normal[0], c.normal[1]);
    });
    auto kept = all_.begin();
    for (const Candidate& candidate : all_) {
        const auto twin = std::find_if(all_.begin(), kept, [&](const Candidate& other) {
            if (other.id != candidate.id &&
                (other.onFirst - candidate.onFirst).normSqr() > square(100 * tolerance))
                return false;
            return dot(other.normal, candidate.normal) > (other.isTentative || candidate.isTentative
                                                              ? LikeNormalCosine
                                                              : SameNormalCosine);
        });
        if (twin == kept) *kept++ = candidate;
        else if (candidate.gap < twin->gap - tolerance / 2 ||
                 (twin->isTentative && candidate.floor > twin->floor &&
                  dot(twin->normal, candidate.normal) <= SameNormalCosine))
            *twin = candidate;
    }
    all_.erase(kept, all_.end());
}

void Candidates::appendTo(const Transform& X_G1, std::vector<ManifoldPoint>& points) {
    std::erase_if(all_, [&](const Candidate& candidate) { return !(candidate.gap <= margin_); });
    mergeTwins();
    const std::size_t start = points.size();
    for (const Candidate& c : all_)
        appendPoint(X_G1 * c.onFirst, X_G1.R() * c.normal, c.gap, c.id, points);
    keepSupportingPoints(points, start, reach_);

    // One corner may touch two faces that are so nearly parallel that they have one name.
    const auto own = std::span(points).subspan(start);
    for (auto point = own.begin(); point != own.end(); ++point)
        while (std::ranges::find(own.begin(), point, point->id, &ManifoldPoint::id) != point)
            point->id += 0x10000;
}

void keepSupportingPoints(std::vector<ManifoldPoint>& points, std::size_t start, Real reach) {
    const auto own = std::span(points).subspan(start);
    if (own.size() <= 8) return;
    const auto choose = [&](std::size_t place, std::size_t index) {
        std::ranges::rotate(own.subspan(place, index + 1 - place),
                            own.begin() + std::ptrdiff_t(index));
    };
    const Real deepEnough =
        std::ranges::min(own, {}, &ManifoldPoint::gap).gap + ManifoldResolution * reach;
    std::size_t deepest = 0;
    while (own[deepest].gap > deepEnough) ++deepest;
    choose(0, deepest);

    std::size_t count = 1, patches = 1;
    for (; count < std::min(own.size(), std::clamp<std::size_t>(4 * patches, 8, 16)); ++count) {
        choose(count, findNextSupport(own, count, reach));
        const ManifoldPoint& added = own[count];
        const bool touches = added.gap <= std::max(deepEnough, 0.0) + 0.01 * reach;
        if (touches && std::ranges::none_of(own.first(count), [&](const ManifoldPoint& other) {
                return dot(other.normal, added.normal) > OtherPatchCosine;
            }))
            ++patches;
    }
    points.resize(start + count);
}

} // namespace carom::detail
