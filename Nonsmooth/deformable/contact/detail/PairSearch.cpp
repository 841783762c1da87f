#include "Nonsmooth/deformable/contact/detail/PairSearch.h"

#include "Nonsmooth/deformable/contact/detail/Intrusion.h"

namespace carom::detail {

namespace {

/// Sorts the pairs, and visits those of each key, the deepest first.
template <class Visit> void forEachKey(std::vector<FoundPair>& pairs, Visit visit) {
    std::ranges::sort(pairs, {}, [](const FoundPair& found) {
        return std::tuple(found.key(), found.now.gap, found.pair.b);
    });
    for (auto from = pairs.begin(), to = from; from != pairs.end(); from = to) {
        to = std::find_if(from, pairs.end(),
                          [&](const FoundPair& found) { return found.key() != from->key(); });
        visit({from, to});
    }
}

} // namespace

class PairSearch::Pass {
    using enum FeaturePair::Kind;

public:
    Pass(PairSearch& search, const Gauge& start, const Gauge& now, const SearchRange& range)
        : search_(search), all_(now.surfaces), start_(start), now_(now), range_(range) {}

    void meetMeshes(const Surfaces::Meeting& meeting) {
        const auto [first, second, isFull] = meeting;
        all_.surfaces[first].tree.searchPairs(
            search_.boxes_[first], all_.surfaces[second].tree, search_.boxes_[second],
            [&](int one, int other) { meetFaces(meeting, one, other); });
    }

    void meetShape(const Surfaces::Meeting& meeting) {
        const Surfaces::Surface& smooth = all_.surfaces[meeting.second];
        const Shape& shape = *smooth.shape;
        const Transform &X_GS = now_.at.obstacles[smooth.obstacle()],
                        &before = start_.at.obstacles[smooth.obstacle()];
        const Real travel =
            shape.reach == Infinity
                ? 0
                : (X_GS.p() - before.p()).norm() +
                      shape.reach * (X_GS.R().asMat33() - before.R().asMat33()).norm();
        const auto isNear = [&](const AlignedBox& box) {
            const SurfacePoint nearest = shape.nearest(~X_GS * box.center());
            return nearest.distance <= travel + dot((X_GS.R() * nearest.normal).abs(), box.half());
        };
        const int anchors = meeting.isFull ? countAnchors(shape) : 0;
        const bool meetsEdges = meeting.isFull && shape.type != ShapeType::HalfSpace;
        all_.surfaces[meeting.first].tree.search(search_.boxes_[meeting.first], isNear, [&](int f) {
            const Surfaces::Face& face = all_.faces[f];
            for (int k = 0; k < 3; ++k) {
                consider({meeting.first, meeting.second, PointShape, face.ownPoints[k]});
                if (meetsEdges)
                    consider({meeting.first, meeting.second, EdgeShape, face.ownEdges[k]});
            }
            for (int anchor = 0; anchor < anchors; ++anchor)
                consider({meeting.first, meeting.second, AnchorFace, anchor, f});
        });
    }

    /// Of the faces that one point has found, keeps one for each way in which they lie.
    void choose(std::span<const FoundPair> rivals) {
        const std::size_t first = search_.found_.size();
        for (const FoundPair& own : rivals)
            if (std::ranges::none_of(rivals,
                                     [&](const auto& other) { return excuses(other, own); }) &&
                std::ranges::none_of(std::span(search_.found_).subspan(first),
                                     [&](const FoundPair& kept) { return kept.isLike(own); }))
                search_.found_.push_back(own);
    }

    /// A point may be inside and under no face, as below a pit. It gets the nearest that it is
    /// behind.
    void adopt(std::span<const FoundPair> strays) {
        const FoundPair& nearest =
            *std::ranges::min_element(strays, {}, [](const FoundPair& stray) {
                return std::hypot(stray.now.gap, std::min(stray.now.inset(), 0.0));
            });
        const int host = nearest.pair.second;
        if (!std::ranges::binary_search(search_.candidates_, nearest.key(), {}, &FoundPair::key) &&
            encloses(all_, now_.at, host, search_.boxes_[host], nearest.now.position))
            search_.found_.push_back(nearest);
    }

private:
    void meetFaces(const Surfaces::Meeting& meeting, int one, int other) {
        const Surfaces::Face &a = all_.faces[one], &b = all_.faces[other];
        for (int k = 0; k < 3; ++k) {
            if (!all_.surfaces[meeting.second].isLining())
                consider({meeting.first, meeting.second, PointFace, a.ownPoints[k], other});
            if (!meeting.isFull) continue;
            consider({meeting.second, meeting.first, PointFace, b.ownPoints[k], one});
            for (const int edge : b.ownEdges)
                consider({meeting.first, meeting.second, EdgeEdge, a.ownEdges[k], edge});
        }
    }

    bool overlaps(const Touch& touch) const { return touch.gap < -range_.tolerance * touch.size; }

    void consider(const FeaturePair& pair) {
        if (pair.a < 0 || pair.b < 0) return;
        const Touch now = now_.measure(pair);
        if (!now.exists() || now.gap > std::max(range_.share * now.size, range_.distance)) return;
        // Near its end an edge would only repeat the point there.
        const Real border = (pair.isOnEdge() ? 1e-3 : -1e-6) * now.size;
        const bool isWithin = now.inset() >= border;
        // The points hold flat edges apart, all but a few. Those are taken when they cross.
        if (!overlaps(now) && (!isWithin || (pair.isOnEdge() && !now_.isSharp(pair)))) return;

        const Touch start = start_.measure(pair);
        const FoundPair found{pair, start, now};
        if ((isWithin || hasPassedThrough(start, now, border)) && isFacing(found) &&
            (pair.kind == PointShape || pair.kind == EdgeShape || !isBehind(start, now)))
            search_.candidates_.push_back(found);
        else if (pair.kind == PointFace && overlaps(now) && now.inset() > 2 * now.gap)
            search_.strays_.push_back(found);
    }

    bool isFacing(const FoundPair& found) const {
        const auto& [pair, start, now] = found;
        const Real mostLean = pair.isOnEdge() ? 0.05 : 0.6;
        return now_.findLean(pair, now) <= mostLean ||
               (overlaps(now) && start.exists() && start.gap > 0 &&
                start_.findLean(pair, start) <= mostLean);
    }

    bool hasPassedThrough(const Touch& start, const Touch& now, Real border) const {
        if (!start.exists() || start.gap <= range_.tolerance * now.size) return false;
        const Real share = start.gap / (start.gap - now.gap);
        return min(start.margins + share * (now.margins - start.margins)) >= border;
    }

    /// Is a negative gap that to a feature which was never met? One that has slid in from another
    /// feature may have started a little behind this one's plane.
    bool isBehind(const Touch& start, const Touch& now) const {
        const Real allowed = ShallowOverlap * now.size + 2 * range_.startOverlap;
        if (now.gap >= -allowed) return false;
        if (!start.exists()) return true;
        const Real slide = std::min((now.margins - start.margins).abs().sum(), now.size);
        return start.gap < -allowed - (start.inset() < 0 ? slide / 4 : 0);
    }

    /// At a ridge a point is behind both faces or outside. It came in by the one that it was
    /// further from.
    bool excuses(const FoundPair& other, const FoundPair& own) const {
        if (!overlaps(own.now) || !own.hasSpotOf(other)) return false;
        const bool isShallower =
            !overlaps(other.now) ||
            (own.isLike(other) ? other.now.gap > own.now.gap : other.start.gap > own.start.gap);
        const auto corners = cornersOf(all_.faces[other.pair.b].corners, now_.at.points.data());
        Real height = 0;
        for (const int corner : all_.faces[own.pair.b].corners)
            height += dot(calcAreaVector(corners), now_.at.points[corner] - corners[0]);
        return isShallower && height < 0;
    }

    PairSearch& search_;
    const Surfaces& all_;
    const Gauge &start_, &now_;
    const SearchRange& range_;
};

const std::vector<FoundPair>& PairSearch::find(const Gauge& start, const Gauge& now,
                                               const SearchRange& range) {
    const Surfaces& all = now.surfaces;
    candidates_.clear();
    strays_.clear();
    found_.clear();
    if (all.meetings.empty()) return found_;
    all.fitBoxes(start.at, now.at, range.share, std::max(range.distance, 2 * range.startOverlap),
                 boxes_);
    Pass pass(*this, start, now, range);
    for (const Surfaces::Meeting& meeting : all.meetings)
        all.surfaces[meeting.second].isSmooth() ? pass.meetShape(meeting)
                                                : pass.meetMeshes(meeting);

    forEachKey(candidates_, [&](std::span<const FoundPair> rivals) { pass.choose(rivals); });
    forEachKey(strays_, [&](std::span<const FoundPair> strays) { pass.adopt(strays); });
    return found_;
}

} // namespace carom::detail
