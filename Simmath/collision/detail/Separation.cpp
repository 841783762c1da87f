// The distance algorithm of Gilbert, Johnson and Keerthi (1988).
#include "Simmath/collision/detail/Simplex.h"

namespace carom::detail {

namespace {

/// A place in a simplex, by the weights of its points.
struct SimplexPlace {
    Vec3 offset{Infinity};
    Vec4 weights{0};

    void takeIfNearer(const SimplexPlace& other) {
        if (other.offset.normSqr() < offset.normSqr()) *this = other;
    }
};

SimplexPlace nearestOnEdge(const Simplex& simplex, int i, int j) {
    const Vec3 &from = simplex.points[i].offset, along = simplex.points[j].offset - from;
    const Real reach = -dot(from, along), squared = along.normSqr(),
               share = reach <= 0         ? 0
                       : reach >= squared ? 1
                                          : reach / squared;
    SimplexPlace place{from + share * along};
    place.weights[i] = 1 - share;
    place.weights[j] = share;
    return place;
}

SimplexPlace nearestOnTriangle(const Simplex& simplex, int i, int j, int k) {
    const Vec3 &a = simplex.points[i].offset, &b = simplex.points[j].offset,
               &c = simplex.points[k].offset, normal = (b - a) % (c - a);
    const Vec3 areas(dot(normal, b % (c - b)), dot(normal, c % (a - c)), dot(normal, a % (b - a)));
    SimplexPlace place;
    if (min(areas) > 0) {
        // Unlike the weighted sum, this keeps its direction however near the origin is.
        place.offset = dot(normal, a) / normal.normSqr() * normal;
        const Vec3 weights = areas * (1 / areas.sum());
        place.weights[i] = weights[0];
        place.weights[j] = weights[1];
        place.weights[k] = weights[2];
        return place;
    }
    if (areas[0] <= 0) place.takeIfNearer(nearestOnEdge(simplex, j, k));
    if (areas[1] <= 0) place.takeIfNearer(nearestOnEdge(simplex, k, i));
    if (areas[2] <= 0) place.takeIfNearer(nearestOnEdge(simplex, i, j));
    return place;
}

SimplexPlace nearestInTetrahedron(const Simplex& simplex) {
    const auto volumeUnder = [&](int i, int j, int k) {
        const Vec3& a = simplex.points[i].offset;
        return dot(a, (simplex.points[j].offset - a) % (simplex.points[k].offset - a));
    };
    Vec4 volumes(volumeUnder(1, 2, 3), volumeUnder(0, 3, 2), volumeUnder(0, 1, 3),
                 volumeUnder(0, 2, 1));
    if (volumes.sum() < 0) volumes = -volumes;
    if (min(volumes) > 0) return {Vec3(0), volumes / volumes.sum()};
    // Rounding decides which way a flat tetrahedron's faces look, so all of them are tried.
    const bool isFlat = volumes.sum() < 1e-9 * max(volumes.abs());
    SimplexPlace place;
    for (int i = 0; i < 4; ++i)
        if (volumes[i] <= 0 || isFlat)
            place.takeIfNearer(nearestOnTriangle(simplex, (i + 1) % 4, (i + 2) % 4, (i + 3) % 4));
    return place;
}

std::optional<Separation> searchDifference(const Core& first, const Core& second, Real limit) {
    constexpr int MostIterations = 100;
    const Real accuracy = SeparationAccuracy * (first.reach + second.reach);
    const Vec3 between = second.center - first.center;
    Vec3 normal = between.norm() > accuracy ? between.normalize() : Vec3(1, 0, 0);

    Simplex simplex;
    Separation best{normal, -Infinity, first.center};
    Real upperBound = Infinity;
    for (int iteration = 0; iteration < MostIterations; ++iteration) {
        const DifferencePoint least = findLeastAlong(first, second, normal);
        const Real lowerBound = dot(normal, least.offset);
        if (!(lowerBound <= limit)) return std::nullopt;
        // Once rounding stops the descent, the latest normal is the best, though a straight edge
        // makes its bound the lower.
        if (lowerBound > best.gap - 1e4 * accuracy) best.normal = normal;
        best.gap = std::max(best.gap, lowerBound);
        if (upperBound - lowerBound <= accuracy)
            return Separation{normal, lowerBound, best.onFirst};

        simplex.points[simplex.count++] = least;
        const DifferencePoint nearest = simplex.reduce();
        const Real distance = nearest.offset.norm();
        if (distance <= accuracy) return findPenetration(first, second, simplex);
        if (distance >= upperBound) break;
        upperBound = distance;
        best.onFirst = nearest.onFirst;
        normal = nearest.offset * (1 / distance);
    }
    return best.gap > 0 ? best : findPenetration(first, second, simplex);
}

/// On a curved shape the search only nears the normal. A flat face or a straight side that takes
/// part gives it exactly.
void alignWithFacets(const Core& first, const Core& second, Separation& separation) {
    const Real accuracy = SeparationAccuracy * (first.reach + second.reach);
    for (const Real sense : {1, -1}) {
        Facet facet;
        (sense > 0 ? first : second).findFacet(sense * separation.normal, facet);
        if (facet.count == 1) continue;
        const Vec3 normal = sense * facet.normal;
        if (const Real gap = separationAlong(first, second, normal);
            gap > separation.gap - accuracy)
            separation = {normal, gap, separation.onFirst};
    }
}

} // namespace

DifferencePoint Simplex::reduce() {
    if (count == 1) return points[0];
    const SimplexPlace place = count == 2   ? nearestOnEdge(*this, 0, 1)
                               : count == 3 ? nearestOnTriangle(*this, 0, 1, 2)
                                            : nearestInTetrahedron(*this);
    Vec3 onFirst(0);
    int kept = 0;
    for (int i = 0; i < count; ++i)
        if (place.weights[i] > 0) {
            onFirst += place.weights[i] * points[i].onFirst;
            points[kept++] = points[i];
        }
    count = kept;
    return {place.offset, onFirst};
}

std::optional<Separation> findSeparation(const Core& first, const Core& second, Real limit) {
    std::optional<Separation> separation = searchDifference(first, second, limit);
    if (separation && (first.isCurved() || second.isCurved()))
        alignWithFacets(first, second, *separation);
    return separation;
}

} // namespace carom::detail
