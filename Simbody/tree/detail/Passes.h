// The passes over the tree. Each sizes what it writes, and then allocates nothing more.
#pragma once

#include "SimTKcommon/utilities/detail/WorkerPool.h"
#include "SimTKcommon/values/Matrix.h"
#include "Simbody/tree/detail/Tree.h"

#include <span>

namespace carom::detail {

/// Calls pass(begin, end), vectorized, for all the bodies, or with a pool for each grove.
template <class Pass> void forEachGrove(const Tree& tree, WorkerPool* pool, const Pass& pass) {
    const auto run = [&](int begin, int end) { vectorized([=, &pass] { pass(begin, end); }); };
    if (!pool) return run(1, tree.size());
    pool->forEach(static_cast<int>(tree.groveStarts.size()) - 1, [&](int grove, int) {
        run(tree.groveStarts[grove], tree.groveStarts[grove + 1]);
    });
}

// Kinematics.cpp
void propagatePositions(const Tree& tree, const Coordinates& q, PositionCache& pos,
                        WorkerPool* pool = nullptr);
void propagateVelocities(const Tree& tree, const PositionCache& pos, const Coordinates& q,
                         const Real* u, VelocityCache& vel, WorkerPool* pool = nullptr);

// ForwardDynamics.cpp. Body forces act at the body origins. Throws if the mass matrix is singular.
void solveAccelerations(const Tree& tree, const PositionCache& pos, const VelocityCache& vel,
                        const SpatialVec* bodyForces, const Real* mobilityForces,
                        AccelerationCache& acc, Real* udot, WorkerPool* pool = nullptr);

// MassFactor.cpp
/// Throws if the mass matrix is singular.
void factorMassMatrix(const Tree& tree, const PositionCache& pos, const Freedom* freedoms,
                      MassFactor& factor);
/// Applies the inverse of L. `unbalanced` holds the mobility forces on entry. The body forces act
/// at M, and are used up.
void reduceForces(const Tree& tree, const PositionCache& pos, const MassFactor& factor,
                  SpatialVec* forces, Real* unbalanced);
/// Applies the inverse of ~L to udot, and gives the accelerations that it causes at each M.
void expandAccelerations(const Tree& tree, const PositionCache& pos, const MassFactor& factor,
                         Real* udot, SpatialVec* accelerations);
// The same for some whole branches from Ground, whose bodies are listed in ascending order.
void reduceForces(const Tree& tree, const PositionCache& pos, const MassFactor& factor,
                  std::span<const int> bodies, SpatialVec* forces, Real* unbalanced);
void expandAccelerations(const Tree& tree, const PositionCache& pos, const MassFactor& factor,
                         std::span<const int> bodies, Real* udot, SpatialVec* accelerations);

/// The step of the inverse of L for one speed. Returns the force along it, with that applied to it,
/// and leaves in F what the joint passes on once the speed has yielded.
CAROM_INLINE Real yieldAlong(const Joint& joint, const SpatialVec& H, const SpatialVec& gain,
                             Real applied, SpatialVec& F) {
    const Real unbalanced = applied + alongSpeed(joint, H, F);
    F -= unbalanced * gain;
    return unbalanced;
}

/// Turns forces at each M and on each speed into the accelerations that they cause there. Between
/// the inward pass and the outward one, amend() may change bySpeed.
template <class Amend>
void applyInverseMass(const Tree& tree, const PositionCache& pos, const MassFactor& factor,
                      SpatialVec* byBody, Real* bySpeed, Amend amend) {
    reduceForces(tree, pos, factor, byBody, bySpeed);
    for (int i = 0; i < tree.nu; ++i) bySpeed[i] *= factor.inversePivots[i];
    amend();
    expandAccelerations(tree, pos, factor, bySpeed, byBody);
}

// Jacobian.cpp
/// The velocity of each body at M for the speeds given, or what a udot adds to its acceleration.
void propagateRates(const Tree& tree, const PositionCache& pos, const Real* rates,
                    std::vector<SpatialVec>& motions, WorkerPool* pool = nullptr);
/// The mobility forces that do the same work as forces at each M, which are used up.
void gatherForces(const Tree& tree, const PositionCache& pos, SpatialVec* forces,
                  Real* mobilityForces);

// InverseDynamics.cpp. An empty vector stands for zeros.
/// What is left of the body forces at each M when the bodies have the accelerations of `vel`, plus
/// any that are added.
void calcUnbalancedForces(const Tree& tree, const PositionCache& pos, const VelocityCache& vel,
                          const SpatialVec* bodyForces, const SpatialVec* added,
                          SpatialVec* forces);
/// Leaves in scratch.forces what each joint exerts on its body, at M, to bring about udot.
void calcJointForces(const Tree& tree, const PositionCache& pos, const VelocityCache& vel,
                     const Vector_<SpatialVec>& bodyForces, const Vector& udot,
                     OperatorScratch& scratch);
/// The parts of those forces along the mobilities, less the mobility forces given.
void calcResidualForces(const Tree& tree, const PositionCache& pos, const OperatorScratch& scratch,
                        const Vector& mobilityForces, Vector& residual);
/// The inertia about M of each body, with all that lie beyond it held rigid.
void calcCompositeInertias(const Tree& tree, const PositionCache& pos,
                           std::vector<RigidInertia>& composites);
void calcMassMatrix(const Tree& tree, const PositionCache& pos, OperatorScratch& scratch,
                    Matrix& M);

// CoordinateRates.cpp
void calcQDot(const Tree& tree, const Coordinates& q, const Real* u, Real* qdot,
              WorkerPool* pool = nullptr);
void calcQDotDot(const Tree& tree, const Coordinates& q, const Real* u, const Real* udot,
                 Real* qdotdot, WorkerPool* pool = nullptr);
/// Only NDot reads u. `in` and `out` must not overlap.
void multiplyByRateMap(const Tree& tree, const Coordinates& q, const Real* u, RateMap map,
                       const Real* in, Real* out);
// The same for one joint, with every array starting at its own part. A null udot stands for zeros.
void multiplyByRateMap(const Joint& joint, Coordinates q, const Real* u, RateMap map,
                       const Real* in, Real* out);
Vec7 calcQDotDot(const Joint& joint, Coordinates q, const Real* u, const Real* udot);

} // namespace carom::detail
