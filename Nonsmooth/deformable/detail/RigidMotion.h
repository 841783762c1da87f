// All of y but the meshes, over one step of the implicit midpoint rule.
#pragma once

#include "Nonsmooth/deformable/detail/MoveProblem.h"
#include "Nonsmooth/path/detail/SparseRows.h"
#include "Nonsmooth/rigid/detail/SpeedResponse.h"
#include "Simmath/integrators/Ode.h"

namespace carom::detail {

class RigidMotion {
public:
    /// Adds the impulses of the listed contacts to the speeds at the end. The State is at the
    /// middle.
    using LawSolver = std::function<void(const Real* before, Real* speeds)>;

    RigidMotion(const Deformables& owner, Ode& ode, LawSolver solveLaws)
        : owner_(owner), ode_(ode), solveLaws_(std::move(solveLaws)) {}

    /// From the Ode's State, which is at stage Velocity.
    void begin(Real duration);
    const Vector& start() const { return start_; }
    /// Completes y, which comes with the meshes at the end, and leaves the State there.
    void finish(Real tolerance, Vector& y);

    /// Those that move the rows' obstacles, with the masses weighted by 2 / duration^2.
    void findModes(const std::vector<MoveRow>& rows, ObstacleModes& modes);
    /// How far the speeds at the start would take an obstacle.
    const SpatialVec& driftOf(int obstacle) const { return drifts_[obstacle]; }
    /// How far the last push takes one of those rows' obstacles.
    const SpatialVec& pushOn(int obstacle) const { return pushes_[obstacle]; }

    // Each takes amounts of the last modes, which are displacements at the end of the step.
    /// By an impulse at the start.
    void kick(std::span<const Real> amounts);
    /// By forces over the step, which replace a share of the last.
    void push(std::span<const Real> amounts, Real share);
    /// By moving alone.
    void nudge(std::span<const Real> amounts);

private:
    Vector combineModes(std::span<const Real> amounts) const;
    Real iterate(Vector& y);
    void addPort(const Instant& at, const Vector& force);

    const Deformables& owner_;
    Ode& ode_;
    LawSolver solveLaws_;
    Real startTime_ = 0, duration_ = 0;
    int firstOfMeshes_ = 0, endOfMeshes_ = 0; // In y.
    Vector start_, middle_, qDot_, next_;
    Vector kick_, push_, nudge_; // By u, as displacements.
    std::vector<SpatialVec> drifts_, pushes_;
    SparseRows ports_;          // Six for each obstacle: the forces on u of unit loads on it.
    std::vector<Vector> basis_; // The modes, by u.
    SpeedResponse response_;
};

} // namespace carom::detail
