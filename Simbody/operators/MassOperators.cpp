// The mass matrix, and dynamics for forces other than the State's.
#include "Simbody/constraints/detail/Equations.h"
#include "Simbody/operators/detail/Operands.h"

namespace SimTK::inline carom_abi {

using carom::detail::Instant;
using carom::detail::requireSize;

namespace {

void calcForwardDynamics(const Instant& at, const Vector& mobilityForces,
                         const Vector_<SpatialVec>& bodyForces, bool obeysConstraints, Vector& udot,
                         Vector_<SpatialVec>& A_GB) {
    requireSize("The body forces for forward dynamics", bodyForces.size(), at.tree.size());
    carom::detail::OperatorScratch& scratch = at.cache.outerScratch;
    scratch.forces.assign(bodyForces.begin(), bodyForces.end());
    const int equationCount = at.plan.counts.total();
    scratch.coordinates.resize(at.tree.nu + 2 * equationCount);
    Real *const solution = scratch.coordinates.data(), *const multipliers = solution + at.tree.nu;
    solveAccelerations(at, scratch.forces.data(),
                       carom::detail::readOperand(mobilityForces, at.tree.nu,
                                                  "The mobility forces for forward dynamics",
                                                  scratch.speeds),
                       {solution, scratch.accelerations, obeysConstraints ? multipliers : nullptr,
                        multipliers + equationCount});
    carom::detail::writeResult({solution, multipliers}, udot);
    A_GB.resize(at.tree.size());
    for (int b = 0; b < at.tree.size(); ++b)
        A_GB[b] = calcBodyAcceleration(at.cache, b, scratch.accelerations[b]);
}

void requireSizeOrNone(const char* what, int size, int expected) {
    if (size > 0) requireSize(what, size, expected);
}

} // namespace

void SimbodyMatterSubsystem::multiplyByM(const State& state, const Vector& a, Vector& Ma) const {
    const auto at =
        Instant::of(*this, state, Stage::Position, "SimbodyMatterSubsystem::multiplyByM");
    Real* const speeds = readSpeeds(at, a, "The vector given to multiplyByM");
    std::vector<SpatialVec>& forces = at.cache.scratch.forces;
    propagateRates(at.tree, at.cache.pos, speeds, forces);
    for (int b = 1; b < at.tree.size(); ++b) forces[b] = at.cache.pos.bodies[b].inertia * forces[b];
    gatherForces(at.tree, at.cache.pos, forces.data(), speeds);
    carom::detail::writeResult(at.cache.scratch.speeds, Ma);
}

void SimbodyMatterSubsystem::multiplyByMInv(const State& state, const Vector& f,
                                            Vector& MInvf) const {
    const auto at =
        Instant::of(*this, state, Stage::Position, "SimbodyMatterSubsystem::multiplyByMInv");
    const carom::detail::MassFactor& mass = at.massFactor();
    Real* const speeds = readSpeeds(at, f, "The vector given to multiplyByMInv");
    std::vector<SpatialVec>& spatials = at.cache.scratch.forces;
    spatials.assign(at.tree.size(), SpatialVec(Vec3(0)));
    applyInverseMass(at.tree, at.cache.pos, mass, spatials.data(), speeds, [] {});
    carom::detail::writeResult(at.cache.scratch.speeds, MInvf);
}

void SimbodyMatterSubsystem::calcM(const State& state, Matrix& M) const {
    const auto at = Instant::of(*this, state, Stage::Position, "SimbodyMatterSubsystem::calcM");
    M.resize(at.tree.nu, at.tree.nu);
    calcMassMatrix(at.tree, at.cache.pos, at.cache.scratch, M);
}

void SimbodyMatterSubsystem::calcMInv(const State& state, Matrix& MInv) const {
    const int nu = getNU(state);
    carom::detail::formByColumns(
        nu, nu, MInv, [&](const Vector& in, Vector& out) { multiplyByMInv(state, in, out); });
}

void SimbodyMatterSubsystem::calcAcceleration(const State& state, const Vector& mobilityForces,
                                              const Vector_<SpatialVec>& bodyForces, Vector& udot,
                                              Vector_<SpatialVec>& A_GB) const {
    calcForwardDynamics(
        Instant::staged(*this, state, Stage::Velocity, "SimbodyMatterSubsystem::calcAcceleration"),
        mobilityForces, bodyForces, true, udot, A_GB);
}

void SimbodyMatterSubsystem::calcAccelerationIgnoringConstraints(
    const State& state, const Vector& mobilityForces, const Vector_<SpatialVec>& bodyForces,
    Vector& udot, Vector_<SpatialVec>& A_GB) const {
    calcForwardDynamics(Instant::of(*this, state, Stage::Velocity,
                                    "SimbodyMatterSubsystem::calcAccelerationIgnoringConstraints"),
                        mobilityForces, bodyForces, false, udot, A_GB);
}

void SimbodyMatterSubsystem::calcResidualForceIgnoringConstraints(
    const State& state, const Vector& mobilityForces, const Vector_<SpatialVec>& bodyForces,
    const Vector& udot, Vector& residual) const {
    const auto at = Instant::of(*this, state, Stage::Velocity,
                                "SimbodyMatterSubsystem::calcResidualForceIgnoringConstraints");
    requireSizeOrNone("The mobility forces for inverse dynamics", mobilityForces.size(),
                      at.tree.nu);
    requireSizeOrNone("The body forces for inverse dynamics", bodyForces.size(), at.tree.size());
    requireSizeOrNone("The udot for inverse dynamics", udot.size(), at.tree.nu);
    calcJointForces(at.tree, at.cache.pos, at.cache.vel, bodyForces, udot, at.cache.scratch);
    const bool isAliased = &residual == &mobilityForces && residual.size() == 0;
    residual.resize(at.tree.nu);
    if (isAliased) residual.setToZero();
    calcResidualForces(at.tree, at.cache.pos, at.cache.scratch, mobilityForces, residual);
}

void SimbodyMatterSubsystem::calcResidualForce(const State& state, const Vector& mobilityForces,
                                               const Vector_<SpatialVec>& bodyForces,
                                               const Vector& udot, const Vector& lambda,
                                               Vector& residual) const {
    Vector constraintForces;
    if (lambda.size() > 0) multiplyByGTranspose(state, lambda, constraintForces);
    calcResidualForceIgnoringConstraints(state, mobilityForces, bodyForces, udot, residual);
    if (lambda.size() > 0) residual += constraintForces;
}

void SimbodyMatterSubsystem::calcTreeEquivalentMobilityForces(const State& state,
                                                              const Vector_<SpatialVec>& bodyForces,
                                                              Vector& mobilityForces) const {
    calcResidualForceIgnoringConstraints(state, Vector(), bodyForces, Vector(), mobilityForces);
    mobilityForces *= -1;
}

} // namespace SimTK::inline carom_abi
