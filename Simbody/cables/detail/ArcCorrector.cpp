#include "Simbody/cables/detail/CableRoute.h"
#include "Simmath/linear/Eigensystem.h"

namespace carom::detail {

namespace {

/// How an end of an arc moves: along, across, and its turn about the normal.
struct EndMove {
    Real along, across, turn;

    Vec3 displacement(const SurfaceFrame& f) const {
        return along * f.tangent + across * f.binormal;
    }
    Vec3 rotation(const SurfaceFrame& f) const {
        return (f.kAlong * along + f.twist * across) * -f.binormal +
               (f.twist * along + f.kAcross * across) * f.tangent - turn * f.normal;
    }
};

/// For a unit of each Move. The turn is taken times the scale, so that all four are lengths.
std::array<EndMove, 4> movesOfEnd(const GeodesicArc& arc, bool isStart) {
    const Real turn = 1 / arc.start.scale;
    if (isStart) return {{{1, 0, 0}, {0, 1, 0}, {0, 0, turn}, {0, 0, 0}}};
    return {{{0, 0, 0},
             {0, arc.byShift[0], arc.byShift[1]},
             {0, turn * arc.byTurn[0], turn * arc.byTurn[1]},
             {1, 0, 0}}};
}

/// The two parts of a kink: how far a line rises from the tangent, and how far it veers.
Vec2 kinkAt(const SurfaceFrame& f, const Vec3& line) {
    return {std::atan2(dot(line, f.normal), dot(line, f.tangent)), dot(line, f.binormal)};
}
Vec2 changeOfKink(const SurfaceFrame& f, const Vec3& line, const Vec3& change) {
    const Real c = dot(line, f.tangent), s = dot(line, f.normal);
    return {(c * dot(change, f.normal) - s * dot(change, f.tangent)) / std::max(c * c + s * s, Eps),
            dot(change, f.binormal)};
}

/// How far an end must go on, in the sense given, before its tangent meets a point. The surface is
/// taken for its circle of curvature, and the shorter way round is chosen.
Real distanceToTangency(const SurfaceFrame& f, Real sense, const Vec3& point) {
    const Real radius = 1 / std::max(f.kAlong, 0.1 / f.scale),
               ahead = sense * dot(point - f.point, f.tangent),
               above = dot(point - f.point, f.normal) + radius;
    return radius *
           (std::atan2(ahead, above) - std::acos(std::min(1.0, radius / std::hypot(ahead, above))));
}

} // namespace

void ArcCorrector::number(const std::vector<RouteStop*>& stops) {
    arcs_.clear();
    size_ = 0;
    for (RouteStop* stop : stops) {
        if (!stop->shape) continue;
        Unknowns& arc =
            arcs_.emplace_back(Unknowns{stop, {}, stop->length > 0.3 * stop->arc.start.scale, {}});
        arc.index[Slide] = size_++;
        arc.index[Extend] = size_++;
        if (!arc.turnIsFree) arc.index[Turn] = size_++;
    }
    boundCount_ = size_;
    for (Unknowns& arc : arcs_) {
        arc.index[Shift] = size_++;
        if (arc.turnIsFree) arc.index[Turn] = size_++;
    }
    equations_.resize(size_, size_ + 1);
    equations_.setToZero();
    step_.resize(size_);
}

Real ArcCorrector::linearize(const std::vector<RouteStop*>& stops) {
    number(stops);
    kink_ = rise_ = 0;
    Unknowns *before = nullptr, *next = arcs_.data();
    for (std::size_t i = 1; i < stops.size(); ++i) {
        Unknowns* const after = stops[i]->shape ? next++ : nullptr;
        if (before) before->neighbours[1] = stops[i]->arc.start.point;
        if (after) after->neighbours[0] = stops[i - 1]->arc.end.point;
        addLine(*stops[i - 1], before, *stops[i], after);
        before = after;
    }
    return equations_.isFinite() ? kink_ : NaN;
}

// The equations of the free unknowns are combined into the gradient of the cable's length, so that
// what elimination leaves of them is its Hessian.
void ArcCorrector::addLine(const RouteStop& from, const Unknowns* before, const RouteStop& to,
                           const Unknowns* after) {
    const Vec3 span = to.arc.start.point - from.arc.end.point, line = span.normalize();
    for (const bool isStart : {false, true}) {
        const Unknowns* const own = isStart ? after : before;
        if (!own) continue;
        const GeodesicArc& arc = own->stop->arc;
        const SurfaceFrame& frame = isStart ? arc.start : arc.end;
        const auto add = [&](int column, const Vec2& kink) {
            equations_(own->index[isStart ? Slide : Extend], column) += kink[0];
            equations_(own->index[Shift], column) += (isStart ? 1 : -arc.byShift[0]) * kink[1];
            if (!isStart)
                equations_(own->index[Turn], column) -=
                    (own->turnIsFree ? arc.byTurn[0] / arc.start.scale : 1) * kink[1];
        };
        const Vec2 kink = kinkAt(frame, line);
        add(size_, -kink);
        rise_ = std::max(rise_, std::abs(kink[0]));
        kink_ = std::max(kink_, kink.norm());

        for (const bool movesStart : {false, true}) {
            const Unknowns* const mover = movesStart ? after : before;
            if (!mover) continue;
            const SurfaceFrame& moved = movesStart ? mover->stop->arc.start : mover->stop->arc.end;
            for (int k = 0; const EndMove& move : movesOfEnd(mover->stop->arc, movesStart)) {
                const Vec3 stretch = (movesStart ? 1 : -1) * move.displacement(moved);
                Vec3 change = (stretch - dot(stretch, line) * line) / span.norm();
                if (mover == own) change -= move.rotation(frame) % line;
                add(mover->index[k++], changeOfKink(frame, line, change));
            }
        }
    }
}

/// Kinks blur the Hessian by about their size. Less curvature than this says nothing, as on a
/// sphere whose centre is in line with the ends.
Real ArcCorrector::leastCurvature() const {
    return std::clamp(3 * kink_, 1e-7, 0.1) / arcs_[0].stop->arc.start.scale;
}

/// Gauss's elimination of these columns, by these rows. With no pivoting, it stops at a pivot that
/// is not positive.
bool ArcCorrector::eliminate(int first, int last, bool pivots) {
    Matrix& A = equations_;
    for (int k = first; k < last; ++k) {
        for (int i = k + 1; pivots && i < last; ++i)
            if (std::abs(A(i, k)) > std::abs(A(k, k)))
                for (int j = k; j <= size_; ++j) std::swap(A(i, j), A(k, j));
        if (!pivots && !(A(k, k) > leastCurvature())) return false;
        if (A(k, k) == 0) A(k, k) = TinyReal;
        for (int i = k + 1; i < size_; ++i) {
            const Real factor = A(i, k) / A(k, k);
            for (int j = k; j <= size_; ++j) A(i, j) -= factor * A(k, j);
        }
    }
    return true;
}

bool ArcCorrector::solve(bool seeksMinimum) {
    isSliding_ = false;
    eliminate(0, boundCount_, true);
    saved_ = equations_;
    const bool isPositive = eliminate(boundCount_, size_, !seeksMinimum),
               isStable = isPositive || goDownhill();
    wasNewtons_ = isPositive;
    for (int i = (isPositive ? size_ : boundCount_) - 1; i >= 0; --i) {
        step_[i] = equations_(i, size_);
        for (int j = i + 1; j < size_; ++j) step_[i] -= equations_(i, j) * step_[j];
        step_[i] /= equations_(i, i);
    }
    return isStable;
}

/// Newton's step with each curvature taken as positive, and a push off a ridge that it has come
/// near to.
bool ArcCorrector::goDownhill() {
    const int count = size_ - boundCount_;
    const Matrix hessian = saved_(boundCount_, boundCount_, count, count);
    step_.setToZero();
    if (!saved_.isFinite()) return false;
    Vector curvatures;
    Matrix directions;
    Eigensystem((hessian + ~hessian) / 2).getAllEigenValuesAndVectors(curvatures, directions);
    const Real scale = arcs_[0].stop->arc.start.scale, flat = leastCurvature();
    for (int k = 0; k < count; ++k) {
        const Real slope = ~directions(k) * saved_(size_)(boundCount_, count);
        if (std::abs(curvatures[k]) <= flat && std::abs(slope) < 3e-7)
            continue; // Every such path is as good.
        Real distance = slope / std::max(std::abs(curvatures[k]), flat);
        if (curvatures[k] < -flat && kink_ < 0.05)
            distance = std::copysign(std::max(std::abs(distance), scale), distance);
        step_(boundCount_, count) += distance * directions(k);
    }
    return curvatures[0] >= -flat;
}

void ArcCorrector::solveForSliding() {
    step_.setToZero();
    for (Unknowns& arc : arcs_) {
        const GeodesicArc& ends = arc.stop->arc;
        step_[arc.index[Slide]] = -distanceToTangency(ends.start, -1, arc.neighbours[0]);
        step_[arc.index[Extend]] = distanceToTangency(ends.end, 1, arc.neighbours[1]);
    }
    isSliding_ = true;
}

void ArcCorrector::apply(Real reach) {
    Real part = 1;
    for (const auto& [stop, index, turnIsFree, neighbours] : arcs_) {
        const GeodesicArc& arc = stop->arc;
        // The equations hold for moves that are short beside the lines.
        const Real room = isSliding_ ? Infinity
                                     : std::min((neighbours[0] - arc.start.point).norm(),
                                                (neighbours[1] - arc.end.point).norm());
        const Real endShift = arc.byShift[0] * step_[index[Shift]] +
                              arc.byTurn[0] * step_[index[Turn]] / arc.start.scale,
                   largest = max(Vec4(step_[index[Slide]], step_[index[Shift]],
                                      step_[index[Extend]], endShift)
                                     .abs()),
                   allowed = std::min({reach * arc.start.scale, reach * arc.end.scale, room / 2});
        part = std::min(
            {part, allowed / largest, reach * arc.start.scale / std::abs(step_[index[Turn]])});
    }
    for (const auto& [stop, index, turnIsFree, neighbours] : arcs_) {
        const SurfaceFrame& start = stop->arc.start;
        const EndMove move{part * step_[index[Slide]], part * step_[index[Shift]],
                           part * step_[index[Turn]] / start.scale};
        stop->point += ~stop->X_GS.R() * move.displacement(start);
        stop->tangent += ~stop->X_GS.R() * (move.rotation(start) % start.tangent);
        stop->length += part * step_[index[Extend]] - move.along;
    }
}

} // namespace carom::detail
