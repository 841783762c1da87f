// The passes over the tree. Each sizes what it writes, and then allocates nothing more.
#pragma once

#include "SimTKcommon/values/Matrix.h"
#include "Simbody/tree/detail/Tree.h"

namespace carom::detail {

// Kinematics.cpp
void propagatePositions(const Tree& tree, Coordinates q, PositionCache& pos);
void propagateVelocities(const Tree& tree, const PositionCache& pos, const Real* u,
                         VelocityCache& vel);

// ForwardDynamics.cpp. Body forces act at the body origins. Throws if the mass matrix is singular.
void solveAccelerations(const Tree& tree, const PositionCache& pos, const VelocityCache& vel,
                        const SpatialVec* bodyForces, const Real* mobilityForces,
                        AccelerationCache& acc, Real* udot);

// InverseDynamics.cpp. An empty vector stands for zeros.
/// Leaves in scratch.forces what each joint exerts on its body, at M, to bring about udot.
void calcJointForces(const Tree& tree, const PositionCache& pos, const VelocityCache& vel,
                     const Vector_<SpatialVec>& bodyForces, const Vector& udot,
                     OperatorScratch& scratch);
/// The parts of those forces along the mobilities, less the mobility forces given.
void calcResidualForces(const Tree& tree, const PositionCache& pos, const OperatorScratch& scratch,
                        const Vector& mobilityForces, Vector& residual);
void calcMassMatrix(const Tree& tree, const PositionCache& pos, OperatorScratch& scratch,
                    Matrix& M);

// CoordinateRates.cpp
void calcQDot(const Tree& tree, Coordinates q, const Real* u, Real* qdot);
void calcQDotDot(const Tree& tree, Coordinates q, const Real* u, const Real* udot, Real* qdotdot);
enum class RateMap { N, NTranspose, NInv, NInvTranspose };
void multiplyByRateMap(const Tree& tree, Coordinates q, RateMap map, const Vector& in, Vector& out);

} // namespace carom::detail
