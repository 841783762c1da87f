// The bodies and constraints of a model, and what can be computed from them as a whole.
#pragma once

#include "SimTKcommon/system/System.h"
#include "SimTKcommon/values/Matrix.h"
#include "Simbody/mobilizers/Mobilizers.h"

namespace SimTK::inline carom_abi {

class Constraint;
class MultibodySystem;
class UnilateralContact;

/// Ground is body 0, and is counted. q and u follow the order in which the bodies were made.
///
/// The equations of motion are M udot + ~G lambda + tau = f, less the inertial forces, where tau is
/// zero unless a lock or Motion drives the speed. The functions named multiplyBy… take time linear
/// in the size of the model. Forces on bodies act at their origins, and are expressed in Ground.
class SimbodyMatterSubsystem : public Subsystem {
public:
    /// Not yet part of a System; see MultibodySystem::setMatterSubsystem.
    SimbodyMatterSubsystem();
    explicit SimbodyMatterSubsystem(MultibodySystem& system);
    CAROM_DOWNCASTS(SimbodyMatterSubsystem, Subsystem)

    const MobilizedBody& getMobilizedBody(MobilizedBodyIndex index) const;
    MobilizedBody& updMobilizedBody(MobilizedBodyIndex index) {
        return const_cast<MobilizedBody&>(getMobilizedBody(index));
    }
    const MobilizedBody::Ground& getGround() const {
        return MobilizedBody::Ground::downcast(getMobilizedBody(GroundIndex));
    }
    MobilizedBody::Ground& updGround() { return const_cast<MobilizedBody::Ground&>(getGround()); }
    MobilizedBody::Ground& Ground() { return updGround(); }
    int getNumBodies() const;
    const Constraint& getConstraint(ConstraintIndex index) const;
    Constraint& updConstraint(ConstraintIndex index) {
        return const_cast<Constraint&>(getConstraint(index));
    }
    int getNumConstraints() const;
    void setConstraintIsDisabled(State& state, ConstraintIndex index, bool disabled) const;
    bool isConstraintDisabled(const State& state, ConstraintIndex index) const;
    // These are defined with the contacts, in libcarom_nonsmooth.
    UnilateralContactIndex adoptUnilateralContact(UnilateralContact* contact);
    UnilateralContactIndex adoptUnilateralContact(std::unique_ptr<UnilateralContact> contact);
    int getNumUnilateralContacts() const;
    const UnilateralContact& getUnilateralContact(UnilateralContactIndex index) const;
    UnilateralContact& updUnilateralContact(UnilateralContactIndex index) {
        return const_cast<UnilateralContact&>(getUnilateralContact(index));
    }
    int getNumMobilities() const;
    int getTotalQAlloc() const;
    int getNumParticles() const { return 0; }
    void setShowDefaultGeometry(bool show);
    bool getShowDefaultGeometry() const;
    /// The bodies whose inertia no real body could have. They run as given.
    Array_<MobilizedBodyIndex> findImplausibleBodies() const;

    /// Puts body-fixed x-y-z angles in place of quaternions. Call realizeModel() afterwards, which
    /// resets q and u. convertToEulerAngles keeps them.
    void setUseEulerAngles(State& state, bool use) const;
    bool getUseEulerAngles(const State& state) const;
    bool isUsingQuaternion(const State& state, MobilizedBodyIndex body) const;
    int getNumQuaternionsInUse(const State& state) const;
    void convertToEulerAngles(const State& input, State& output) const {
        convert(input, output, true);
    }
    void convertToQuaternions(const State& input, State& output) const {
        convert(input, output, false);
    }
    void normalizeQuaternions(State& state) const;

    // Sums over all bodies but Ground, expressed in Ground.
    Real calcSystemMass(const State& state) const;
    Vec3 calcSystemMassCenterLocationInGround(const State& state) const;
    Vec3 calcSystemMassCenterVelocityInGround(const State& state) const;
    Vec3 calcSystemMassCenterAccelerationInGround(const State& state) const;
    MassProperties calcSystemMassPropertiesInGround(const State& state) const;
    Inertia calcSystemCentralInertiaInGround(const State& state) const {
        return calcSystemMassPropertiesInGround(state).calcCentralInertia();
    }
    SpatialVec calcSystemMomentumAboutGroundOrigin(const State& state) const;
    SpatialVec calcSystemCentralMomentum(const State& state) const;
    Real calcKineticEnergy(const State& state) const;

    // Jacobians. The velocities of the bodies are J u, and their accelerations J udot + JDot u.
    // That bias needs stage Velocity, and the rest Position. Scalar forms have 3 or 6 rows for each
    // body.

    using Bodies = Array_<MobilizedBodyIndex>;
    void multiplyBySystemJacobian(const State& state, const Vector& u,
                                  Vector_<SpatialVec>& Ju) const;
    void multiplyBySystemJacobianTranspose(const State& state, const Vector_<SpatialVec>& forces,
                                           Vector& f) const;
    void calcSystemJacobian(const State& state, Matrix_<SpatialVec>& J) const;
    void calcSystemJacobian(const State& state, Matrix& J) const;
    void calcBiasForSystemJacobian(const State& state, Vector_<SpatialVec>& JDotu) const;
    void calcBiasForSystemJacobian(const State& state, Vector& JDotu) const;
    /// An empty udot stands for zeros.
    void calcBodyAccelerationFromUDot(const State& state, const Vector& udot,
                                      Vector_<SpatialVec>& A_GB) const;

    // The same for points: one for each body listed, given in its frame.
    void multiplyByStationJacobian(const State& state, const Bodies& bodies,
                                   const Array_<Vec3>& stations, const Vector& u,
                                   Vector_<Vec3>& Ju) const;
    void multiplyByStationJacobianTranspose(const State& state, const Bodies& bodies,
                                            const Array_<Vec3>& stations,
                                            const Vector_<Vec3>& forces, Vector& f) const;
    void calcStationJacobian(const State& state, const Bodies& bodies, const Array_<Vec3>& stations,
                             Matrix_<Vec3>& J) const;
    void calcStationJacobian(const State& state, const Bodies& bodies, const Array_<Vec3>& stations,
                             Matrix& J) const;
    void calcBiasForStationJacobian(const State& state, const Bodies& bodies,
                                    const Array_<Vec3>& stations, Vector_<Vec3>& JDotu) const;
    void calcBiasForStationJacobian(const State& state, const Bodies& bodies,
                                    const Array_<Vec3>& stations, Vector& JDotu) const;
    Vec3 multiplyByStationJacobian(const State& state, MobilizedBodyIndex body, const Vec3& station,
                                   const Vector& u) const;
    void multiplyByStationJacobianTranspose(const State& state, MobilizedBodyIndex body,
                                            const Vec3& station, const Vec3& force,
                                            Vector& f) const;
    void calcStationJacobian(const State& state, MobilizedBodyIndex body, const Vec3& station,
                             RowVector_<Vec3>& J) const;
    void calcStationJacobian(const State& state, MobilizedBodyIndex body, const Vec3& station,
                             Matrix& J) const;
    Vec3 calcBiasForStationJacobian(const State& state, MobilizedBodyIndex body,
                                    const Vec3& station) const;

    // The same for frames, of which only the origins matter: one for each body listed, given in its
    // frame.
    void multiplyByFrameJacobian(const State& state, const Bodies& bodies,
                                 const Array_<Vec3>& stations, const Vector& u,
                                 Vector_<SpatialVec>& Ju) const;
    void multiplyByFrameJacobianTranspose(const State& state, const Bodies& bodies,
                                          const Array_<Vec3>& stations,
                                          const Vector_<SpatialVec>& forces, Vector& f) const;
    void calcFrameJacobian(const State& state, const Bodies& bodies, const Array_<Vec3>& stations,
                           Matrix_<SpatialVec>& J) const;
    void calcFrameJacobian(const State& state, const Bodies& bodies, const Array_<Vec3>& stations,
                           Matrix& J) const;
    void calcBiasForFrameJacobian(const State& state, const Bodies& bodies,
                                  const Array_<Vec3>& stations, Vector_<SpatialVec>& JDotu) const;
    void calcBiasForFrameJacobian(const State& state, const Bodies& bodies,
                                  const Array_<Vec3>& stations, Vector& JDotu) const;
    SpatialVec multiplyByFrameJacobian(const State& state, MobilizedBodyIndex body,
                                       const Vec3& station, const Vector& u) const;
    void multiplyByFrameJacobianTranspose(const State& state, MobilizedBodyIndex body,
                                          const Vec3& station, const SpatialVec& force,
                                          Vector& f) const;
    void calcFrameJacobian(const State& state, MobilizedBodyIndex body, const Vec3& station,
                           RowVector_<SpatialVec>& J) const;
    void calcFrameJacobian(const State& state, MobilizedBodyIndex body, const Vec3& station,
                           Matrix& J) const;
    SpatialVec calcBiasForFrameJacobian(const State& state, MobilizedBodyIndex body,
                                        const Vec3& station) const;

    // The mass matrix, from stage Position on. Its inverse leaves out the speeds that are driven.

    void multiplyByM(const State& state, const Vector& a, Vector& Ma) const;
    void multiplyByMInv(const State& state, const Vector& f, Vector& MInvf) const;
    void calcM(const State& state, Matrix& M) const;
    void calcMInv(const State& state, Matrix& MInv) const;
    // These three are about the body origins.
    void calcCompositeBodyInertias(const State& state,
                                   Array_<SpatialInertia, MobilizedBodyIndex>& inertias) const;
    const SpatialInertia& getCompositeBodyInertia(const State& state,
                                                  MobilizedBodyIndex body) const;
    const ArticulatedInertia& getArticulatedBodyInertia(const State& state,
                                                        MobilizedBodyIndex body) const;

    // Dynamics for forces other than the State's, from stage Velocity on. In the inverse dynamics
    // an empty vector stands for zeros.

    void calcAcceleration(const State& state, const Vector& mobilityForces,
                          const Vector_<SpatialVec>& bodyForces, Vector& udot,
                          Vector_<SpatialVec>& A_GB) const;
    /// Locks and Motions still hold.
    void calcAccelerationIgnoringConstraints(const State& state, const Vector& mobilityForces,
                                             const Vector_<SpatialVec>& bodyForces, Vector& udot,
                                             Vector_<SpatialVec>& A_GB) const;
    /// The mobility forces that, with those given, bring about udot.
    void calcResidualForce(const State& state, const Vector& mobilityForces,
                           const Vector_<SpatialVec>& bodyForces, const Vector& udot,
                           const Vector& lambda, Vector& residual) const;
    void calcResidualForceIgnoringConstraints(const State& state, const Vector& mobilityForces,
                                              const Vector_<SpatialVec>& bodyForces,
                                              const Vector& udot, Vector& residual) const;
    /// The mobility forces that act as these body forces and the inertial forces do together.
    void calcTreeEquivalentMobilityForces(const State& state, const Vector_<SpatialVec>& bodyForces,
                                          Vector& mobilityForces) const;
    const SpatialVec& getGyroscopicForce(const State& state, MobilizedBodyIndex body) const;
    const SpatialVec& getMobilizerCoriolisAcceleration(const State& state,
                                                       MobilizedBodyIndex body) const;
    const SpatialVec& getTotalCoriolisAcceleration(const State& state,
                                                   MobilizedBodyIndex body) const;
    const SpatialVec& getTotalCentrifugalForces(const State& state, MobilizedBodyIndex body) const;

    // The Jacobian G of the constraints' acceleration errors, from stage Position on; a user's own
    // constraint may need more. P is its holonomic rows, PV those and the nonholonomic ones, and
    // Pq = P inverse(N). Simbody's products take a bias, which Carom's do not need, and ignore.

    void multiplyByG(const State& state, const Vector& likeU, Vector& product) const;
    void multiplyByPV(const State& state, const Vector& likeU, Vector& product) const;
    void multiplyByPq(const State& state, const Vector& likeQ, Vector& product) const;
    void multiplyByG(const State& state, const Vector& likeU, const Vector& /*bias*/,
                     Vector& product) const {
        multiplyByG(state, likeU, product);
    }
    void multiplyByPV(const State& state, const Vector& likeU, const Vector& /*bias*/,
                      Vector& product) const {
        multiplyByPV(state, likeU, product);
    }
    void multiplyByPq(const State& state, const Vector& likeQ, const Vector& /*bias*/,
                      Vector& product) const {
        multiplyByPq(state, likeQ, product);
    }
    void multiplyByGTranspose(const State& state, const Vector& lambda, Vector& f) const;
    void multiplyByPVTranspose(const State& state, const Vector& lambda, Vector& f) const;
    void multiplyByPqTranspose(const State& state, const Vector& lambda, Vector& likeQ) const;
    void calcG(const State& state, Matrix& G) const;
    void calcPV(const State& state, Matrix& PV) const;
    void calcP(const State& state, Matrix& P) const;
    void calcPq(const State& state, Matrix& Pq) const;
    void calcGTranspose(const State& state, Matrix& Gt) const;
    void calcPVTranspose(const State& state, Matrix& PVt) const;
    void calcPt(const State& state, Matrix& Pt) const;
    void calcPqTranspose(const State& state, Matrix& Pqt) const;
    /// G inverse(M) ~G.
    void calcProjectedMInv(const State& state, Matrix& GMInvGt) const;
    /// The shortest solution of G inverse(M) ~G impulse = deltaV.
    void solveForConstraintImpulses(const State& state, const Vector& deltaV,
                                    Vector& impulse) const;
    void calcConstraintForcesFromMultipliers(const State& state, const Vector& lambda,
                                             Vector_<SpatialVec>& bodyForces,
                                             Vector& mobilityForces) const;

    /// The velocity errors of the holonomic equations when u is zero, then the acceleration errors
    /// of the others when udot is zero. Those need stage Velocity.
    void calcBiasForMultiplyByG(const State& state, Vector& bias) const;
    void calcBiasForMultiplyByPV(const State& state, Vector& bias) const;
    void calcBiasForMultiplyByPq(const State& state, Vector& bias) const;
    /// G udot + b. An empty udot stands for zeros. Needs stage Velocity.
    void calcConstraintAccelerationErrors(const State& state, const Vector& udot,
                                          Vector& errors) const;
    void calcBiasForAccelerationConstraints(const State& state, Vector& b) const;

    /// As many of the equations as can be chosen so that none follows from the others, ascending.
    /// The choice depends on the pose, and not on the masses.
    Array_<MultiplierIndex> findIndependentEquations(const State& state) const;
    /// The constraints that have an equation outside that choice.
    Array_<ConstraintIndex> findRedundantConstraints(const State& state) const;

    // Reactions, at stage Acceleration. All but a mobilizer's have the sign of a multiplier: the
    // negative of the force applied.

    /// What each mobilizer exerts on its body, at M.
    void calcMobilizerReactionForces(const State& state, Vector_<SpatialVec>& forcesAtM) const;
    void calcMobilizerReactionForcesUsingFreebodyMethod(const State& state,
                                                        Vector_<SpatialVec>& forcesAtM) const {
        calcMobilizerReactionForces(state, forcesAtM);
    }
    const Vector& getConstraintMultipliers(const State& state) const;
    void findConstraintForces(const State& state, Vector_<SpatialVec>& bodyForces,
                              Vector& mobilityForces) const;
    /// One for each speed that is driven.
    const Vector& getMotionMultipliers(const State& state) const;
    /// The same, laid out as u.
    void findMotionForces(const State& state, Vector& tau) const;
    // The rates at which the constraints, and the locks and Motions, do work on the bodies.
    Real calcConstraintPower(const State& state) const;
    Real calcMotionPower(const State& state) const;
    /// For the stage given: each driven q, u or udot, less what is prescribed for it.
    Vector calcMotionErrors(const State& state, const Stage& stage) const;

    // qdot = N(q) u. NInv is its pseudo-inverse. NDot and calcQDotDot need stage Velocity, and the
    // rest Position.

    void multiplyByN(const State& state, bool transpose, const Vector& in, Vector& out) const;
    void multiplyByNInv(const State& state, bool transpose, const Vector& in, Vector& out) const;
    void multiplyByNDot(const State& state, bool transpose, const Vector& in, Vector& out) const;
    void calcQDot(const State& state, const Vector& u, Vector& qdot) const {
        multiplyByN(state, false, u, qdot);
    }
    void calcQDotDot(const State& state, const Vector& udot, Vector& qdotdot) const;

    // Parts of the stages, which can be had from stage Instance on without the rest. The kinematics
    // suffice for the poses and velocities of bodies, and for the operators without constraints.
    // The inertias are also computed when they are first read.

    void realizePositionKinematics(const State& state) const;
    void invalidatePositionKinematics(const State& state) const;
    bool isPositionKinematicsRealized(const State& state) const;
    void realizeVelocityKinematics(const State& state) const;
    void invalidateVelocityKinematics(const State& state) const;
    bool isVelocityKinematicsRealized(const State& state) const;
    void realizeCompositeBodyInertias(const State& state) const;
    void invalidateCompositeBodyInertias(const State& state) const;
    bool isCompositeBodyInertiasRealized(const State& state) const;
    void realizeArticulatedBodyInertias(const State& state) const;
    void invalidateArticulatedBodyInertias(const State& state) const;
    bool isArticulatedBodyInertiasRealized(const State& state) const;
    void realizeArticulatedBodyVelocity(const State& state) const;
    void invalidateArticulatedBodyVelocity(const State& state) const;
    bool isArticulatedBodyVelocityRealized(const State& state) const;

    // Each adds to the arrays that a force element is given.
    void addInStationForce(const State& s, MobilizedBodyIndex body, const Vec3& station,
                           const Vec3& force_G, Vector_<SpatialVec>& bodyForces) const {
        getMobilizedBody(body).applyForceToBodyPoint(s, station, force_G, bodyForces);
    }
    void addInBodyTorque(const State& s, MobilizedBodyIndex body, const Vec3& torque_G,
                         Vector_<SpatialVec>& bodyForces) const {
        getMobilizedBody(body).applyBodyTorque(s, torque_G, bodyForces);
    }
    void addInMobilityForce(const State& s, MobilizedBodyIndex body, MobilizerUIndex which,
                            Real force, Vector& mobilityForces) const {
        getMobilizedBody(body).applyOneMobilityForce(s, which, force, mobilityForces);
    }

private:
    void convert(const State& input, State& output, bool toEulerAngles) const;
};

} // namespace SimTK::inline carom_abi
