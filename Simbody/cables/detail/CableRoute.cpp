#include "Simbody/cables/detail/CableRoute.h"

namespace carom::detail {

namespace {

/// Newton's method goes on to this kink, so that the forces are smooth enough for any integrator.
constexpr Real NegligibleKink = 1e-11;

int countSweepSteps(const Shape& shape, Real distance) {
    return distance > 0 ? 1 + static_cast<int>(std::min(2 * distance / finestSizeOf(shape), 1e3))
                        : 1;
}

/// Where the line that is sweeping from its last place to this one first cuts the obstacle.
std::optional<Vec3> findFirstCut(const RouteStop& stop, const Vec3& from, const Vec3& to) {
    const Real moved = std::max((from - stop.lineFrom).norm(), (to - stop.lineTo).norm());
    const int steps = countSweepSteps(*stop.shape, moved);
    for (int k = 1; k < steps; ++k) {
        const Real part = Real(k) / steps;
        const Vec3 start = stop.lineFrom + part * (from - stop.lineFrom),
                   end = stop.lineTo + part * (to - stop.lineTo);
        // The ends cannot really have passed through it. They have gone round.
        if (stop.shape->implicit(start).value > 0 || stop.shape->implicit(end).value > 0) break;
        if (const auto cut = findDeepestPoint(*stop.shape, start, end)) return cut;
    }
    return findDeepestPoint(*stop.shape, from, to);
}

/// The same for a cable that leaves a point of the obstacle and straightens. One that is threaded
/// through a ring is caught by its other side.
std::optional<Vec3> findCutOnLeaving(const Shape& shape, const Vec3& from, const Vec3& left,
                                     const Vec3& to) {
    const Vec3 span = to - from,
               drop = from + std::clamp(dot(left - from, span) / span.normSqr(), 0.0, 1.0) * span -
                      left;
    const int steps = isConvexShape(shape) ? 0 : countSweepSteps(shape, drop.norm());
    // Where the bend itself meets the ring, the cable will press hardest.
    for (int k = 1; k < steps; ++k)
        if (Vec3 bend = left + Real(k) / steps * drop;
            shape.covers(bend) && shape.implicit(bend).value > 0)
            return bend;
    for (int k = 1; k < steps; ++k)
        for (const Vec3& end : {from, to})
            if (const auto cut = findDeepestPoint(shape, end, left + Real(k) / steps * drop))
                return cut;
    return std::nullopt;
}

} // namespace

const Vec3& CableRoute::exitBefore(int stop) const {
    while (!stops[stop - 1].touches) --stop;
    return stops[stop - 1].arc.end.point;
}
const Vec3& CableRoute::entryAfter(int stop) const {
    while (!stops[stop + 1].touches) ++stop;
    return stops[stop + 1].arc.start.point;
}

void CableRoute::shoot(int index, Real accuracy) {
    RouteStop& stop = stops[index];
    const SurfaceFrame start = findSurfaceFrame(*stop.shape, stop.point, stop.tangent);
    stop.point = start.point;
    stop.tangent = start.tangent;
    stop.arc = shootGeodesic(*stop.shape, start, stop.length, accuracy);
    stop.arc.start = stop.arc.start.movedBy(stop.X_GS);
    stop.arc.end = stop.arc.end.movedBy(stop.X_GS);
}

void CableRoute::startArc(int index, const Vec3& near, Real accuracy) {
    RouteStop& stop = stops[index];
    stop.touches = true;
    stop.point = near;
    stop.tangent = stop.lineTo - stop.lineFrom;
    stop.length = TinyReal; // So that it is not given up at once.
    shoot(index, accuracy);
}

// A cable may be anchored on the very surface. Its last line then needs some length to have a
// direction, which this gives it at a cost in length of 1e-7 of the obstacle's size at most.
void CableRoute::clearPoints(int obstacle) {
    const RouteStop& stop = stops[obstacle];
    const Real clearance = 1e-7 * finestSizeOf(*stop.shape);
    for (const int sense : {-1, 1}) {
        int i = obstacle;
        while (stops[i].shape) i += sense;
        const ImplicitValue at = stop.shape->implicit(~stop.X_GS * stops[i].X_GS.p());
        if (const Real depth = at.value / at.gradient.norm(); std::abs(depth) < clearance)
            stops[i].arc.start.point = stops[i].arc.end.point =
                stops[i].X_GS.p() - (depth + clearance) * (stop.X_GS.R() * at.gradient.normalize());
    }
}

// An obstacle that has turned may have taken the cable along, or have spun beneath it like a
// pulley. The path resumes from whichever fits better.
void CableRoute::resume(Real accuracy) {
    for (RouteStop& stop : stops) {
        if (stop.isNew && stop.shape) {
            stop.touches = stop.point.isFinite();
            if (stop.touches)
                stop.point = findSurfaceFrame(*stop.shape, stop.point, Vec3(1, 0, 0)).point;
        }
        stop.arc.start.point = stop.arc.end.point = stop.X_GS * stop.point;
    }
    for (int i = 0; i < std::ssize(stops); ++i) {
        RouteStop& stop = stops[i];
        if (!stop.shape) continue;
        clearPoints(i);
        const Vec3 from = ~stop.X_GS * exitBefore(i), to = ~stop.X_GS * entryAfter(i);
        const Rotation back = ~stop.X_GS.R() * stop.R_GS;
        const auto misfit = [&](const Rotation& R) {
            return (R * stop.lineFrom - from).norm() + (R * stop.lineTo - to).norm();
        };
        if (std::exchange(stop.isNew, false)) stop.tangent = to - from;
        else if (misfit(back) < misfit(Rotation()) / 2)
            for (Vec3* kept : {&stop.point, &stop.tangent, &stop.lineFrom, &stop.lineTo})
                *kept = back * *kept;
        stop.R_GS = stop.X_GS.R();
        if (stop.touches) shoot(i, accuracy);
    }
}

// An arc may pass through negative lengths while it is being found. It is given up once it ends
// with one, or both its neighbours are above it.
bool CableRoute::liftOff(bool isSmooth, Real accuracy) {
    for (int i = 0; i < std::ssize(stops); ++i) {
        RouteStop& stop = stops[i];
        if (!stop.shape || !stop.touches || stop.length > 0) continue;
        const Vec3 middle = (stop.arc.start.point + stop.arc.end.point) / 2,
                   up = stop.arc.start.normal + stop.arc.end.normal;
        const auto isAbove = [&](const Vec3& point) {
            return dot(point - middle, up) > 0 &&
                   dot(point - stop.arc.start.point, stop.arc.start.normal) >
                       -std::abs(stop.length);
        };
        if (!isSmooth && !(isAbove(exitBefore(i)) && isAbove(entryAfter(i)))) continue;
        stop.lineFrom = ~stop.X_GS * exitBefore(i);
        stop.lineTo = ~stop.X_GS * entryAfter(i);
        stop.touches = false;
        stop.length = 0;
        if (const auto cut = findCutOnLeaving(*stop.shape, stop.lineFrom, stop.point, stop.lineTo))
            startArc(i, *cut, accuracy);
        return true;
    }
    return false;
}

bool CableRoute::touchDown(Real accuracy) {
    for (int i = 0; i < std::ssize(stops); ++i) {
        RouteStop& stop = stops[i];
        if (stop.touches) continue;
        const Vec3 from = ~stop.X_GS * exitBefore(i), to = ~stop.X_GS * entryAfter(i);
        const std::optional<Vec3> cut = findFirstCut(stop, from, to);
        stop.lineFrom = from;
        stop.lineTo = to;
        if (!cut) continue;
        startArc(i, *cut, accuracy);
        return true;
    }
    return false;
}

bool CableRoute::smooth(const RouteSettings& settings) {
    Real reach = 0.4, before = Infinity;
    for (int count = 0, slides = 0;; ++count, ++iterations) {
        while (liftOff(false, settings.accuracy)) before = Infinity;
        touching_.clear();
        for (RouteStop& stop : stops)
            if (stop.touches) touching_.push_back(&stop);
        kink = corrector_.linearize(touching_);
        if (isNaN(kink)) return false;

        if (corrector_.largestRise() > 0.5 && slides < settings.mostIterations / 4) {
            ++slides;
            corrector_.solveForSliding();
        } else {
            // Going downhill makes kinks on purpose, so only a step of Newton's can have gone too
            // far.
            const bool overshot = corrector_.wasNewtons() && kink >= before;
            const bool isStable = corrector_.solve(settings.seeksMinimum);
            if (isStable && (kink <= std::min(NegligibleKink, settings.smoothness) ||
                             (kink <= std::min(1e-6, settings.smoothness) && kink > before / 2)))
                return true;
            reach = isStable && overshot ? std::max(reach / 2, 0.02) : std::min(reach * 1.5, 0.4);
        }
        if (count == settings.mostIterations) return kink <= settings.smoothness;
        before = kink;
        corrector_.apply(reach);
        for (int i = 0; i < std::ssize(stops); ++i)
            if (stops[i].shape && stops[i].touches) shoot(i, settings.accuracy);
    }
}

std::optional<std::pair<int, const char*>> CableRoute::follow(const RouteSettings& settings) {
    iterations = 0;
    resume(settings.accuracy);
    bool isSmooth = false, isSettled = false;
    for (int changes = 0; !isSettled && changes < 8 * std::ssize(stops); ++changes) {
        isSmooth = smooth(settings);
        if (!isSmooth) break;
        isSettled = !liftOff(true, settings.accuracy) && !touchDown(settings.accuracy);
    }

    length = 0;
    forEachLine([&](int i, int j) {
        length += stops[i].length + (stops[j].arc.start.point - stops[i].arc.end.point).norm();
    });
    for (int i = 0; i < std::ssize(stops); ++i) {
        RouteStop& stop = stops[i];
        if (!stop.shape) continue;
        stop.lineFrom = ~stop.X_GS * exitBefore(i);
        stop.lineTo = ~stop.X_GS * entryAfter(i);
        for (const Vec3& point : {stop.lineFrom, stop.lineTo})
            if (stop.shape->covers(point) && stop.shape->implicit(point).value > 0)
                return std::pair(i, "has the point before or after it inside. Move that point, or "
                                    "shrink the obstacle");
        if (stop.touches && !(stop.shape->covers(stop.point) &&
                              stop.shape->covers(~stop.X_GS * stop.arc.end.point)))
            return std::pair(i, "lets the cable run off its grid. Widen the grid");
    }
    if (isSettled) return std::nullopt;
    return std::pair(0, isSmooth ? "keeps touching and leaving its obstacles. Add them in the "
                                   "order in which it meets them"
                                 : "finds no smooth path. Give hints nearer to it, move the bodies "
                                   "in smaller steps, or raise setSolverMaxIterations");
}

} // namespace carom::detail
