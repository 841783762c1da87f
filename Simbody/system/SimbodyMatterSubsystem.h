// The bodies of a model, and what can be computed from them as a whole.
#pragma once

#include "SimTKcommon/system/System.h"
#include "SimTKcommon/values/Matrix.h"
#include "Simbody/mobilizers/Mobilizers.h"

namespace SimTK::inline carom_abi {

class MultibodySystem;

/// Ground is body 0, and is counted. q and u follow the order in which the bodies were made.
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

    /// The mass matrix. Needs stage Position.
    void calcM(const State& state, Matrix& M) const;
    /// Inverse dynamics: the mobility forces that, with those given, bring about udot. An empty
    /// vector stands for zeros. Needs stage Velocity.
    void calcResidualForceIgnoringConstraints(const State& state, const Vector& mobilityForces,
                                              const Vector_<SpatialVec>& bodyForces,
                                              const Vector& udot, Vector& residual) const;
    /// What each mobilizer exerts on its body, at M. Needs stage Acceleration.
    void calcMobilizerReactionForces(const State& state, Vector_<SpatialVec>& forcesAtM) const;
    void calcMobilizerReactionForcesUsingFreebodyMethod(const State& state,
                                                        Vector_<SpatialVec>& forcesAtM) const {
        calcMobilizerReactionForces(state, forcesAtM);
    }
    /// Products with the N of qdot = N(q) u, and with its pseudo-inverse. Need stage Position.
    void multiplyByN(const State& state, bool transpose, const Vector& in, Vector& out) const;
    void multiplyByNInv(const State& state, bool transpose, const Vector& in, Vector& out) const;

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
