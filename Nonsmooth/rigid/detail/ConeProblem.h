// Frictional contact in global form, in speeds w that are scaled so that the mass matrix is the
// identity:
//
//     w = ~Y r,    y = Y w + free,    Signorini's and Coulomb's laws on each contact's y and r.
//
// The speeds come in nodes, each for bodies that move together, and a contact joins at most two.
// Its three rows are along the normal and two tangents. W = Y ~Y is never formed.
#pragma once

#include "SimTKcommon/utilities/detail/Vectorized.h"
#include "SimTKcommon/values/Vec.h"

#include <array>
#include <span>
#include <vector>

namespace carom::detail {

/// A range of w. Zeros pad it to whole Quads.
struct SpeedNode {
    int start = 0;
    int size = 0;
};

/// A contact's three rows on the first speeds of one node.
struct ContactSide {
    int node = -1;
    int start = 0;  ///< The node's.
    int length = 0; ///< Of each row, in whole Quads. It is zero for no node.
};

struct ContactRows {
    std::array<ContactSide, 2> sides; ///< The first always has a node.
    Real* Y = nullptr;                ///< The rows of one side, and then of the other.

    // From its own block of W, by calcMobilities(). A step is an inverse, or zero.
    Real normalMobility = 0, normalStep = 0;
    Real tangentMobility = 0, tangentStep = 0; ///< The greater eigenvalue.
    Vec2 coupling{0};

    int entryCount() const { return 3 * (sides[0].length + sides[1].length); }
    Real* rowsOf(int side) const { return side == 0 ? Y : Y + 3 * sides[0].length; }
};

struct ConeLaw {
    Vec3 free;
    Vec3 impulse; ///< A guess, and then the solution.
    Real friction;
    Real blur = 0; ///< An error of this size in y is lost in that of `free`.

    /// A contact that parts so fast takes no part.
    static constexpr Real Absent = 1e18;
};

struct ConeProblem {
    std::vector<SpeedNode> nodes;
    int width = 0; ///< Of w.
    std::vector<ContactRows> contacts;
};

/// Nodes that are joined by contacts.
struct ContactIsland {
    std::span<const int> nodes;    ///< By their distance in contacts from the first.
    std::span<const int> contacts; ///< In the order of their earlier nodes.
    int width;                     ///< The most nodes at one distance.
};

CAROM_INLINE Real sumOf(const Quad& quad) { return (quad[0] + quad[2]) + (quad[1] + quad[3]); }

/// Y w.
CAROM_INLINE Vec3 ratesOf(const ContactRows& contact, const Real* w) {
    Quad sums[3] = {}, speeds, row;
    const Real* Y = contact.Y;
    for (const auto& [node, start, length] : contact.sides) {
        for (int j = 0; j < length; j += 4) {
            load(speeds, w + start + j);
            CAROM_FOR_UNROLLED(k, 3) {
                load(row, Y + k * length + j);
                sums[k] += row * speeds;
            }
        }
        Y += 3 * length;
    }
    return {sumOf(sums[0]), sumOf(sums[1]), sumOf(sums[2])};
}

/// w += ~Y r.
CAROM_INLINE void addImpulse(const ContactRows& contact, const Vec3& r, Real* w) {
    const Real normal = r[0], along = r[1], across = r[2];
    Quad speeds, rows[3];
    const Real* Y = contact.Y;
    for (const auto [node, start, length] : contact.sides) {
        for (int j = 0; j < length; j += 4) {
            load(speeds, w + start + j);
            CAROM_FOR_UNROLLED(k, 3) load(rows[k], Y + k * length + j);
            store(w + start + j, speeds + (normal * rows[0] + along * rows[1] + across * rows[2]));
        }
        Y += 3 * length;
    }
}

/// One step on a contact's own law (Alart and Curnier 1991). It changes nothing if that holds.
CAROM_INLINE Vec3 relax(const ContactRows& contact, const ConeLaw& law, const Vec3& y) {
    const Vec3& r = law.impulse;
    const Real normal = std::max(r[0] - y[0] * contact.normalStep, 0.0),
               limit = law.friction * normal;
    Vec2 tangent = Vec2(r[1], r[2]) -
                   contact.tangentStep * (Vec2(y[1], y[2]) + (normal - r[0]) * contact.coupling);
    if (const Real size = tangent.normSqr(); size > square(limit))
        tangent *= limit / std::sqrt(size);
    return {normal, tangent[0], tangent[1]};
}

/// The change that relax() asks for, as the square of a speed. All the solvers measure by it.
CAROM_INLINE Real squaredErrorOf(const ContactRows& contact, const Vec3& change) {
    return square(contact.normalMobility * change[0]) +
           square(contact.tangentMobility) * (square(change[1]) + square(change[2]));
}

/// Directions in which nothing can move get no step, and so no impulse.
inline void calcMobilities(ContactRows& contact) {
    constexpr Real Immovable = 1e-14;
    Quad nn = {}, na = {}, nb = {}, aa = {}, ab = {}, bb = {}, n, a, b;
    const Real* Y = contact.Y;
    for (const auto& [node, start, length] : contact.sides) {
        for (int j = 0; j < length; j += 4) {
            load(n, Y + j);
            load(a, Y + length + j);
            load(b, Y + 2 * length + j);
            nn += n * n, na += n * a, nb += n * b, aa += a * a, ab += a * b, bb += b * b;
        }
        Y += 3 * length;
    }
    const Real normal = sumOf(nn),
               tangent =
                   sumOf(aa + bb) / 2 + std::sqrt(square(sumOf(aa - bb) / 2) + square(sumOf(ab)));
    contact.normalMobility = normal;
    contact.tangentMobility = tangent;
    contact.normalStep = normal > Immovable * tangent ? 1 / normal : 0;
    contact.tangentStep = tangent > Immovable * normal ? 1 / tangent : 0;
    contact.coupling = {sumOf(na), sumOf(nb)};
}

/// One island's share of a solve.
struct IslandTask {
    const ConeProblem& problem;
    ContactIsland island;
    ConeLaw* laws;
    Real* w;

    /// Calls visit(i) for each place that the island has in w.
    template <class Visit> void forEachSpeed(Visit visit) const {
        for (const int node : island.nodes) {
            const auto [start, size] = problem.nodes[node];
            for (int i = start; i < start + size; ++i) visit(i);
        }
    }
    /// Sets w = ~Y r.
    void applyImpulses() const {
        clear(w);
        for (const int c : island.contacts)
            if (laws[c].impulse != Vec3(0)) addImpulse(problem.contacts[c], laws[c].impulse, w);
    }
    /// Zeroes the island's part of an array that is laid out as w.
    void clear(Real* speeds) const {
        for (const int node : island.nodes)
            std::fill_n(speeds + problem.nodes[node].start,
                        roundUpToQuads(problem.nodes[node].size), 0);
    }
    /// One of Gauss-Seidel. Returns the largest error that it meets on the way.
    Real sweep() const {
        Real worst = 0;
        for (const int c : island.contacts) {
            const ContactRows& contact = problem.contacts[c];
            ConeLaw& law = laws[c];
            const Vec3 relaxed = relax(contact, law, law.free + ratesOf(contact, w));
            if (relaxed == law.impulse) continue;
            const Vec3 change = relaxed - std::exchange(law.impulse, relaxed);
            addImpulse(contact, change, w);
            worst = std::max(worst, squaredErrorOf(contact, change));
        }
        return std::sqrt(worst);
    }
    Real calcSquaredError(int c) const {
        const ContactRows& contact = problem.contacts[c];
        const Vec3 y = laws[c].free + ratesOf(contact, w);
        return squaredErrorOf(contact, relax(contact, laws[c], y) - laws[c].impulse);
    }
    /// That of the worst contact, or infinity for a NaN.
    Real calcError() const {
        Real worst = 0;
        for (const int c : island.contacts) {
            const Real error = calcSquaredError(c);
            worst = isNaN(error) ? Infinity : std::max(worst, error);
        }
        return std::sqrt(worst);
    }
    /// The root mean square, for the number of contacts that push.
    Real calcMeanError() const {
        Real sum = 0;
        int activeCount = 0;
        for (const int c : island.contacts) {
            sum += calcSquaredError(c);
            activeCount += laws[c].impulse[0] > 0 ? 1 : 0;
        }
        return isNaN(sum) ? Infinity : std::sqrt(sum / std::max(activeCount, 1));
    }
};

} // namespace carom::detail
