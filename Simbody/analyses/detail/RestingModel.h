// A model at rest, at a pose that a static method moves about on the constraints.
#pragma once

#include "Simbody/analyses/Statics.h"
#include "Simmath/dae/detail/DifferenceJacobian.h"
#include "Simmath/dae/detail/SaddleSystem.h"

namespace carom::detail {

/// A "move" is laid out as the speeds, then the constraint rows, then the z that are unknown.
class RestingModel {
public:
    /// It works on a copy of the State, in which the driven joints are locked.
    RestingModel(const MultibodySystem& system, const State& start);

    const State& state() const { return state_; }
    /// Realized through Acceleration with the static multipliers, even if a constraint accelerates.
    const State& realizeAtRest();
    int speedCount() const { return state_.getNU(); }
    int moveSize() const { return saddle_.order() + static_cast<int>(unknownZ_.size()); }
    bool hasUnknownZ() const { return !unknownZ_.empty(); }

    /// Returns false, and stays, if the constraints or the forces do not allow it.
    bool tryMove(const Vector& move);
    /// The same, in place of the last move.
    bool retryMove(const Vector& move);
    /// The largest angle of a move, and its largest length over the System's length scale.
    Vec2 measure(const Vector& move) const;

    /// The accelerations that the bodies would have, then the multipliers.
    const Vector& response() const { return response_; }
    /// The forces that the constraints leave, then zeros, then the rates of the unknown z.
    const Vector& imbalance() const { return imbalance_; }
    Real largestForce() const { return partOf(imbalance_, 0, speedCount()).normInf(); }
    Real largestRate() const;
    Real largestAcceleration() const { return partOf(response_, 0, speedCount()).normInf(); }
    /// Of the last calcStiffness.
    Real largestStiffness() const;
    /// The force that round-off may leave.
    Real forceNoise() const;
    /// Leaves of a velocity what the constraints allow, and returns twice its kinetic energy.
    Real constrain(Vector& velocity);

    /// Differentiates the imbalance, for findNewtonMove, over a small part of the distance given. A
    /// stiff contact may be only that deep.
    void calcStiffness(Real lastMove);
    /// With this multiple of the mass matrix added to the stiffness. Returns false if singular.
    bool findNewtonMove(Real massShare, Vector& move);

    [[noreturn]] void fail(const std::string& what, const char* remedy) const;
    Equilibrium summarize(int iterations) const;

private:
    static State lockedCopy(const MultibodySystem& system, const State& start);
    std::vector<std::vector<int>> findPattern() const;
    void shift(State& state, const Vector& move, Real factor) const;
    /// With the multipliers of response().
    void calcImbalance(const State& state, Vector& result) const;
    void evaluate();
    Real findExtent() const;

    const MultibodySystem* system_;
    State state_;
    State probe_;
    DaeEquations equations_;
    std::vector<SystemZIndex> unknownZ_;
    SaddleSystem saddle_; // With the mass matrix alone.
    SaddleSystem stiffSaddle_;
    DifferenceJacobian stiffness_;
    Vector yBeforeMove_;
    Vector response_;
    Vector imbalance_;
    Real forceScale_ = 0;
};

} // namespace carom::detail
