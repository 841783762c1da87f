// One step of the meshes and the rigid bodies, after Deuflhard, Krause and Ertel (IJNME 73, 2008):
//
//     an impulse stops the nodes that would overshoot:   M (v* - v0) = ~H P
//     the midpoint rule goes on from there:              M (v1 - v*) = h (F + ~H lambda)
//                                                        x1 = x0 + h (v* + v1) / 2,  gap(x1) >= 0
//
// Neither part can add energy. Without the first, the nodes of a contact would chatter.
#pragma once

#include "Nonsmooth/deformable/detail/RigidMotion.h"

namespace carom::detail {

class ElasticStep {
public:
    ElasticStep(const Deformables& owner, Ode& ode, const ElasticOptions& options,
                RigidMotion::LawSolver solveLaws);

    /// From the Ode's State, at stage Velocity, and the contacts that led there. It leaves the
    /// State at the end, and returns the contacts with their mean forces. Throws Unconverged if it
    /// fails.
    std::vector<KeptTouch> advance(Real duration, const TouchMemory& last);
    /// Throws if the State has an overlap that steps cannot take for a touch.
    void requireApart();

private:
    void begin(Real duration);
    void arrive();
    void requireGentleTurns() const;
    void stopOvershoot(TouchMemory& found);
    void calmGuess();
    void converge();
    void findLoads();
    void takeMeanOverStep(MoveRow& row) const;
    void solveRound(Real allowed);
    void requireNoWork() const;
    void removeOverlap();
    [[noreturn]] void failUnconverged() const;
    NodeView startU() const { return owner_.nodesAt(rigid_.start().data() + first_, 0); }

    const Deformables& owner_;
    const ElasticModel& model_;
    const Surfaces& surfaces_;
    Ode& ode_;
    const ElasticOptions& options_;
    RigidMotion rigid_;
    ElasticForces elements_;
    MoveProblem problem_;
    MoveStiffness stiffness_{nullptr};
    WorkingPairs working_;
    WorkingPairs::Verdict verdict_;
    Placement start_, now_;

    int first_ = 0; // Of the meshes in y.
    Real duration_ = 0, middleTime_ = 0;
    Vec3 gravity_{0};
    Vector y_;
    NodeField drift_; // h v*.
    NodeField move_;  // x1 - x0.
    NodeField nudge_; // What x1 gains beyond that, to be rid of an overlap.
    NodeField u_, middleU_, resisting_;
};

} // namespace carom::detail
