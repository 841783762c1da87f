// The equations of the enabled constraints: their errors, their Jacobian G, and systems made from
// it.
//
// A `stage` argument selects the equations that have an error at that stage. The rows of the others
// count as zero. Every array by equation has room for all of them, unless it holds errors.
#pragma once

#include "Simbody/system/detail/Instant.h"

namespace carom::detail {

// Errors.cpp. Each pass needs those before it.
void calcConstrainedPoses(const Instant& at);
void calcPositionErrors(const Instant& at, Real* errors);
void calcConstrainedVelocities(const Instant& at);
void calcVelocityErrors(const Instant& at, Real* errors);
/// `added` is what udot adds to the acceleration of each body at M. Both are null for a udot of
/// zero.
void calcAccelerationErrors(const Instant& at, const Real* udot, const SpatialVec* added,
                            Real* errors);
/// The same, but only for the constraints whose rows are late.
void recalcLateAccelerationErrors(const Instant& at, const Real* udot, const SpatialVec* added,
                                  Real* errors);
void calcLateRows(const Instant& at, Stage stage);
/// Names the constraints whose weighted errors at the stage are largest, with their residuals. An
/// empty `weights` stands for ones.
std::string describeErrors(const Instant& at, Stage stage, const Vector& errors,
                           const Vector& weights, Real tolerance);

// ConstraintJacobian.cpp
/// G, laid out by the plan's pattern. It is kept until the State changes.
const Real* realizeJacobian(const Instant& at, Stage stage);
/// Factors G * inverse(M) * ~G, unless that has been done, and leaves Y in the cache.
GramFactor& factorWithMass(const Instant& at, Stage stage);
/// Factors G * diagonal * ~G, with the cache's plainWeights on the diagonal.
GramFactor& factorWithWeights(const Instant& at, Stage stage, const GramFactor::Options& options);

// Dynamics.cpp
/// Changes w, which is between the inward and the outward pass, to satisfy the constraints. On
/// entry the errors are those for a w of zero.
void constrain(const Instant& at, const MassFactor& mass, Real* w, Real* multipliers, Real* errors);
struct AccelerationResults {
    Real* udot;
    std::vector<SpatialVec>& added; ///< What udot adds to the acceleration of each body at M.
    Real* multipliers = nullptr;    ///< Null leaves the constraints out, but not the drives.
    Real* errors = nullptr;
};
/// Body forces act at the body origins.
void solveAccelerations(const Instant& at, const SpatialVec* bodyForces, const Real* mobilityForces,
                        const AccelerationResults& results);
/// The force that multipliers give on one of a constraint's bodies, at its origin, in A.
SpatialVec calcBodyForce(const Instant& at, const ConstraintPlan::Active& constraint, int body,
                         const Real* multipliers);
/// The same for one of its mobilizers.
Vec6 calcMobilizerForce(const Instant& at, const ConstraintPlan::Active& constraint, int mobilizer,
                        const Real* multipliers);
/// Adds factor * ~G * multipliers, as forces at the body origins and on the mobilities.
void addConstraintForces(const Instant& at, const Real* multipliers, Real factor,
                         Vector_<SpatialVec>& bodyForces, Vector& mobilityForces);
void calcReactions(const Instant& at, Reactions& reactions);
void requireConsistentAccelerations(const Instant& at, Real tolerance);

// Projection.cpp. A failure leaves the variables as they were.
/// Speeds marked in `isFrozen`, which may be empty, do not move their coordinates.
void projectPositions(const Matter& matter, State& state, Vector& errorEstimate,
                      const ProjectOptions& options, ProjectResults& results,
                      std::span<const char> isFrozen = {});
void projectVelocities(const Matter& matter, State& state, Vector& errorEstimate,
                       const ProjectOptions& options, ProjectResults& results);
void normalizeQuaternions(const Instant& at, Real* q);

} // namespace carom::detail
