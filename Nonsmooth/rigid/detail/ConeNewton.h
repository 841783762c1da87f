// Solves an island by proximal points, each found by Newton's method (Acary, Bremond and Huber
// 2018). Unlike a sweep, it carries an impulse through a tall stack, or from a heavy body through
// light ones, at once.
//
// For anchors a, a softness s and a contact's own mobilities d, the equations are those of Alart
// and Curnier (1991) with a spring to the anchor:
//
//     F = r - projection(r - (y / d + s (r - a)) / (1 + s)) = 0.
//
// They are regular however redundant the contacts are, and hold for a = r only under Coulomb's law
// itself. The softness falls while Newton's method succeeds, and rises when it fails. Its steps are
// always whole: a line search stops at the corners of F. Each is solved for the speeds, whose
// matrix I + ~Y G Y is smaller and narrower than that of the impulses.
#pragma once

#include "Nonsmooth/rigid/detail/BandLu.h"
#include "Nonsmooth/rigid/detail/ContactIslands.h"
#include "SimTKcommon/values/Mat.h"

namespace carom::detail {

class ConeNewton {
public:
    /// Starts from the task's impulses and w, and leaves the best that it finds. Returns their
    /// error. Below a `good` one, it stops as soon as progress is slow.
    Real solve(const IslandTask& task, const ContactIslands& islands, Real goal, Real good);
    /// Would a step take no more than some tens of milliseconds, for nodes of six speeds?
    static bool canAfford(const ContactIsland& island) {
        return Real(island.nodes.size()) * square(Real(island.width)) <= 5e5;
    }

private:
    /// To first order, a contact's impulse is to change by push - G times the change in y.
    struct Term {
        Vec3 anchor, best, push;
        Mat33 G;
        bool acts;
    };

    void layOut(const IslandTask& task, const ContactIslands& islands);
    Real iterate(const IslandTask& task, Real goal, Real good);
    /// Returns the number of steps that it took, or zero if it failed.
    int findProximalPoint(const IslandTask& task, Real softness, Real noise);
    Real linearize(const IslandTask& task, Real softness, Real noise);
    void step(const IslandTask& task);
    void addToMatrix(const IslandTask& task, const ContactRows& contact, const Mat33& G);
    void restore(const IslandTask& task, Vec3 Term::* impulse) const;

    std::vector<Term> terms_;
    std::vector<int> firstRows_, ends_; // By node.
    std::vector<Real> change_;          // Laid out as w.
    std::vector<Real> packed_, weighted_;
    BandLu matrix_;
};

} // namespace carom::detail
