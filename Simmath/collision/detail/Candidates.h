// A mesh offers points feature by feature. These are sifted into one manifold.
#pragma once

#include "Simmath/collision/detail/Pairs.h"

#include <array>

namespace carom::detail {

/// In the first shape's frame.
struct Candidate {
    /// The corners of a face, an edge or a vertex, repeated to make three.
    using Piece = std::array<Vec3, 3>;
    /// Of two candidates that are alike, the one of the earlier origin stays.
    enum class Origin { Face, Edge, Vertex };

    Vec3 onSecond() const { return onFirst + gap * normal; }

    Vec3 onFirst, normal;
    Real gap;
    /// The second shape is nowhere lower than this along the normal, measured from onFirst. It is
    /// -Infinity if that is not known.
    Real floor;
    std::uint32_t id;
    Origin origin;
    /// It is at the border of its feature, where a neighbour may have the truer normal.
    bool isTentative;
    Piece first, second; ///< The features that meet.
    Vec3 witness;        ///< In an overlap, a point near those that is in both shapes.
    bool isDetour = false;
};

/// It borrows its thread's memory, so a thread has one at a time.
class Candidates {
public:
    /// The reach is that of the smaller shape.
    Candidates(Real reach, Real margin);

    void add(const Candidate& candidate) { all_.push_back(candidate); }
    /// Drops the ways out of an overlap that a shorter way makes needless, such as through the side
    /// of a table on which a box has sunk a little.
    void dropDetours();
    Real leastGap() const;
    void appendTo(const Transform& X_G1, std::vector<ManifoldPoint>& points);

    const Real tolerance;
    /// A little above the margin, so that what is just beyond it can still rule out a detour.
    const Real limit;

private:
    bool isRuledOut(Candidate& candidate, const Candidate& better) const;
    bool runsAlongSliver(const Candidate& candidate) const;
    void mergeTwins();

    Real reach_, margin_;
    std::vector<Candidate>& all_;
};

/// Keeps, of the points from the start on, the deepest and those that best keep the shapes from
/// turning: eight, or up to sixteen if they push in more than two directions.
void keepSupportingPoints(std::vector<ManifoldPoint>& points, std::size_t start, Real reach);

} // namespace carom::detail
