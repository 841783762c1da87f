#include "Simmath/collision/detail/FeaturePairs.h"

namespace carom::detail {

namespace {

/// A feature that trails by less than 6 degrees may come to lead within a step.
constexpr Real TrailingRise = 0.1;

/// Is one of the directions in which the first ridge may push nearly across the second?
bool canPushAcross(const Ridge& ridge, const Ridge& other) {
    const Real a = dot(ridge.normals[0], other.along), b = dot(ridge.normals[1], other.along);
    return std::min(a, b) <= TrailingRise && std::max(a, b) >= -TrailingRise;
}

// It solves s first.along + gap normal - t second.along = offset.
std::optional<Candidate> crossRidges(const Ridge& first, const Ridge& second, const Vec3& normal,
                                     bool leads, const Candidates& found) {
    const Vec3 offset = second.ends[0] - first.ends[0];
    const Real volume = dot(normal, first.along % second.along), slack = 2 * found.tolerance,
               s = dot(normal, offset % second.along) / volume,
               t = dot(normal, offset % first.along) / volume;
    if (s < -slack || s > first.length + slack || t < -slack || t > second.length + slack)
        return std::nullopt;
    const Vec3 onFirst = first.ends[0] + s * first.along;
    const Real gap = dot(normal, second.ends[0] + t * second.along - onFirst);
    if (gap > found.limit) return std::nullopt;
    return Candidate{onFirst,
                     normal,
                     gap,
                     leads ? gap : -Infinity,
                     idOfFeatures(edgeFeature(first.index), edgeFeature(second.index)),
                     Candidate::Origin::Edge,
                     !leads,
                     first.piece(),
                     second.piece(),
                     onFirst};
}

} // namespace

Candidate seenFrom(const PlacedMesh& own, Candidate candidate, Feature ownFeature, Feature other) {
    candidate.id =
        own.side == 0 ? idOfFeatures(ownFeature, other) : idOfFeatures(other, ownFeature);
    if (own.side == 0) return candidate;
    candidate.onFirst = candidate.onSecond();
    candidate.normal = -candidate.normal;
    std::swap(candidate.first, candidate.second);
    return candidate;
}

std::optional<Candidate> meetPeakAndFace(const PlacedMesh& own, int vertex, const Vec3& peak,
                                         const PlacedFace& face, const Candidates& found) {
    const Real gap = face.heightOf(peak);
    if (gap > found.limit) return std::nullopt;
    // A face reaches a little beyond a valley, into the solid, or a corner that has sunk into a
    // wall would lose the floor.
    for (int k = 0; k < 3; ++k) {
        const bool isValley = face.owner.mesh.edges[face.face.edges[k]].bend < -TrailingRise;
        if (face.isBeyond(k, peak, (isValley ? 1e4 : 2) * found.tolerance)) return std::nullopt;
    }
    const Vec3 normal = -face.normal, local = own.toOwnAxes(normal);
    if (!isLeadingPeak(own.mesh, vertex, local, TrailingRise)) return std::nullopt;
    const bool leads = own.mesh.steepestRise(vertex, local) <= LeadingRise;
    return seenFrom(own,
                    {peak,
                     normal,
                     gap,
                     leads ? gap : -Infinity,
                     0,
                     Candidate::Origin::Face,
                     !leads,
                     {peak, peak, peak},
                     face.corners,
                     peak},
                    vertexFeature(vertex), featureOfSlope(face.face.normal));
}

// Ridges that trail push along the normal of one of their faces, as the corners of the overlap of
// two faces do.
std::optional<Candidate> meetRidges(const Ridge& first, const Ridge& second,
                                    const Candidates& found) {
    if (!canPushAcross(first, second) || !canPushAcross(second, first)) return std::nullopt;
    const Vec3 cross = first.along % second.along;
    if (cross.norm() < 1e-7) return std::nullopt;
    const Vec3 across = cross.normalize();
    const auto risesAtMost = [&](const Vec3& n, Real rise) {
        return std::abs(dot(n, first.along)) <= rise && std::abs(dot(n, second.along)) <= rise &&
               first.riseAlong(n) <= rise && second.riseAlong(-n) <= rise;
    };
    for (const Vec3& normal : {across, -across})
        if (risesAtMost(normal, LeadingRise))
            return crossRidges(first, second, normal, true, found);
    Vec3 best(0);
    for (const Vec3& normal :
         {first.normals[0], first.normals[1], -second.normals[0], -second.normals[1]})
        if (std::abs(dot(normal, across)) > std::abs(dot(best, across)) &&
            risesAtMost(normal, TrailingRise))
            best = normal;
    if (std::abs(dot(best, across)) <= TrailingRise) return std::nullopt;
    return crossRidges(first, second, best, false, found);
}

std::optional<Candidate> meetPeakAndRidge(const PlacedMesh& own, int vertex, const Vec3& peak,
                                          const PlacedMesh& other, const Ridge& ridge,
                                          const Candidates& found) {
    const Real place = std::clamp(dot(peak - ridge.ends[0], ridge.along), 0.0, ridge.length);
    const Vec3 met = ridge.ends[0] + place * ridge.along;
    const Real gap = (met - peak).norm();
    if (gap > found.limit || gap < found.tolerance / 10) return std::nullopt;
    const Vec3 normal = (met - peak) / gap;
    const bool isAtEnd = place == 0 || place == ridge.length;
    const int end = other.mesh.edges[ridge.index].vertices[place == 0 ? 0 : 1];
    const bool isMetLeading =
        isAtEnd && other.mesh.vertices[end].isPeak
            ? isLeadingPeak(other.mesh, end, other.toOwnAxes(-normal), LeadingRise)
            : std::max(ridge.riseAlong(-normal), std::abs(dot(normal, ridge.along))) <= LeadingRise;
    if (!isMetLeading || !isLeadingPeak(own.mesh, vertex, own.toOwnAxes(normal), LeadingRise))
        return std::nullopt;
    return seenFrom(own,
                    {peak,
                     normal,
                     gap,
                     gap,
                     0,
                     Candidate::Origin::Vertex,
                     false,
                     {peak, peak, peak},
                     {met, met, met},
                     peak},
                    vertexFeature(vertex), isAtEnd ? vertexFeature(end) : edgeFeature(ridge.index));
}

} // namespace carom::detail
