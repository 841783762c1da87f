// The path of one cable at one instant: straight lines, and a geodesic on each obstacle that it
// touches.
#pragma once

#include "Simmath/geometry/detail/Geodesic.h"

namespace carom::detail {

/// An end, a via point or an obstacle.
struct RouteStop {
    // Given for each instant.
    const Shape* shape = nullptr; ///< Null for a point.
    Transform X_GS;

    // Kept from the last instant, in the frame S as it then was.
    bool isNew = true; ///< Then the point is the hint, if there is one, and the rest is unknown.
    bool touches = true;
    Rotation R_GS;
    Vec3 point{0}, tangent{0}; ///< Where the arc starts.
    Real length = 0;
    Vec3 lineFrom{NaN}, lineTo{NaN}; ///< The points before and after an obstacle.

    /// In Ground. Of a point, it has only the two points.
    GeodesicArc arc{};

    void transfer(Archive& archive) {
        archive(isNew, touches, R_GS, point, tangent, length, lineFrom, lineTo);
    }
};

struct RouteSettings {
    Real accuracy = 1e-9, smoothness = 1e-6;
    int mostIterations = 200;
    bool seeksMinimum = true;
};

/// Finds the change to the arcs that makes the lines meet them without a kink. See Scholz, Sherman,
/// Stavness, Delp and Kecskemethy, Multibody System Dynamics 36, 2016.
class ArcCorrector {
public:
    /// The stops are those that touch, with both ends. Returns the largest kink, in radians.
    Real linearize(const std::vector<RouteStop*>& stops);
    /// Returns false if the path is not a stable one. The correction then leads downhill.
    bool solve(bool seeksMinimum);
    /// Only slides the ends along the arcs, which is safe however large the kinks are.
    void solveForSliding();
    /// Applies as much as moves nothing by more than `reach` times the scale of its surface.
    void apply(Real reach);
    /// Was the last correction a whole step of Newton's, with no doubt about the curvature?
    bool wasNewtons() const { return wasNewtons_; }
    Real largestRise() const { return rise_; }

private:
    /// An arc's unknowns: its start moves along, across and turns; its end moves along.
    enum Move { Slide, Shift, Turn, Extend };
    struct Unknowns {
        RouteStop* stop;
        std::array<int, 4> index;       // Of each Move, and of the equation that it mainly serves.
        bool turnIsFree;                // On a short arc, the turn hardly changes the length.
        std::array<Vec3, 2> neighbours; // The far ends of its two lines.
    };

    void number(const std::vector<RouteStop*>& stops);
    void addLine(const RouteStop& from, const Unknowns* before, const RouteStop& to,
                 const Unknowns* after);
    bool eliminate(int first, int last, bool pivots);
    bool goDownhill();
    Real leastCurvature() const;

    std::vector<Unknowns> arcs_;
    int size_ = 0, boundCount_ = 0; // The unknowns that tangency binds come first.
    Matrix equations_, saved_;      // The last column is minus the errors.
    Vector step_;
    Real kink_ = 0, rise_ = 0;
    bool isSliding_ = false, wasNewtons_ = false;
};

class CableRoute {
public:
    std::vector<RouteStop> stops;
    Real length = NaN, kink = NaN;
    int iterations = 0;
    long long serial = 0; ///< How many steps it has been carried through.

    /// Goes from the path that the stops keep to the one for their present poses. Returns the stop
    /// at which that fails, and why, or nothing.
    std::optional<std::pair<int, const char*>> follow(const RouteSettings& settings);

    /// Calls visit(i, j) for each straight line, which runs from stop i to stop j.
    template <class Visit> void forEachLine(Visit visit) const {
        for (int i = 0, j = 1; j < std::ssize(stops); ++j)
            if (stops[j].touches) visit(std::exchange(i, j), j);
    }
    void transfer(Archive& archive) { archive(stops, serial); }

private:
    const Vec3& exitBefore(int stop) const;
    const Vec3& entryAfter(int stop) const;
    void clearPoints(int obstacle);
    void resume(Real accuracy);
    void shoot(int stop, Real accuracy);
    bool smooth(const RouteSettings& settings);
    void startArc(int stop, const Vec3& near, Real accuracy);
    bool liftOff(bool isSmooth, Real accuracy);
    bool touchDown(Real accuracy);

    // Scratch, which keeps its memory.
    std::vector<RouteStop*> touching_;
    ArcCorrector corrector_;
};

} // namespace carom::detail
