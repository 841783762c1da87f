// Constraints of the user's own, written Simbody's way. carom::ConstraintElement is the shorter
// way.
#pragma once

#include "Simbody/constraints/ConstraintElement.h"

namespace SimTK::inline carom_abi {

/// It adopts the Implementation, which the caller may go on using.
class Constraint::Custom : public Constraint {
public:
    class Implementation;

    Custom() = default;
    explicit Custom(Implementation* implementation);
    explicit Custom(std::unique_ptr<Implementation> implementation);
    CAROM_DOWNCASTS(Custom, Constraint)

    const Implementation& getImplementation() const;
    Implementation& updImplementation() { return const_cast<Implementation&>(getImplementation()); }

protected:
    explicit Custom(const Constraint& made) : Constraint(made) {}
};

/// Override the errors and the forces for each kind of equation that the constraint has. The forces
/// must be the transpose of the errors' Jacobian, so that they do no work of their own.
///
/// All vectors are in the ancestor frame A. A function must take from its arrays, and not from the
/// State, whatever they hold; the helpers named …FromState give the rest.
class Constraint::Custom::Implementation : public carom::ConstraintElement {
public:
    using Poses = Array_<Transform, ConstrainedBodyIndex>;
    using Spatials = Array_<SpatialVec, ConstrainedBodyIndex>;
    using LikeQ = Array_<Real, ConstrainedQIndex>;
    using LikeU = Array_<Real, ConstrainedUIndex>;

    Implementation(SimbodyMatterSubsystem& matter, int positionCount, int velocityCount,
                   int accelerationCount);
    explicit Implementation(SimbodyMatterSubsystem& matter) : Implementation(matter, 0, 0, 0) {}
    virtual Implementation* clone() const;

    Implementation& setDefaultNumConstraintEquations(int positionCount, int velocityCount,
                                                     int accelerationCount);
    Implementation& setDisabledByDefault(bool disabled);

    Real getOneQ(const State& s, const LikeQ& q, ConstrainedMobilizerIndex mobilizer,
                 MobilizerQIndex which) const;
    Real getOneU(const State& s, const LikeU& u, ConstrainedMobilizerIndex mobilizer,
                 MobilizerUIndex which) const;
    Real getOneQDot(const State& s, const LikeQ& qdot, ConstrainedMobilizerIndex mobilizer,
                    MobilizerQIndex which) const {
        return getOneQ(s, qdot, mobilizer, which);
    }
    Real getOneQDotDot(const State& s, const LikeQ& qdotdot, ConstrainedMobilizerIndex mobilizer,
                       MobilizerQIndex which) const {
        return getOneQ(s, qdotdot, mobilizer, which);
    }
    Real getOneUDot(const State& s, const LikeU& udot, ConstrainedMobilizerIndex mobilizer,
                    MobilizerUIndex which) const {
        return getOneU(s, udot, mobilizer, which);
    }
    Real getOneQFromState(const State& s, ConstrainedMobilizerIndex mobilizer,
                          MobilizerQIndex which) const;
    Real getOneQDotFromState(const State& s, ConstrainedMobilizerIndex mobilizer,
                             MobilizerQIndex which) const;
    Real getOneUFromState(const State& s, ConstrainedMobilizerIndex mobilizer,
                          MobilizerUIndex which) const;

    const Transform& getBodyTransform(const Poses& X_AB, ConstrainedBodyIndex body) const;
    const Rotation& getBodyRotation(const Poses& X_AB, ConstrainedBodyIndex body) const {
        return getBodyTransform(X_AB, body).R();
    }
    const Vec3& getBodyOriginLocation(const Poses& X_AB, ConstrainedBodyIndex body) const {
        return getBodyTransform(X_AB, body).p();
    }
    const SpatialVec& getBodyVelocity(const Spatials& V_AB, ConstrainedBodyIndex body) const;
    const Vec3& getBodyAngularVelocity(const Spatials& V_AB, ConstrainedBodyIndex body) const {
        return getBodyVelocity(V_AB, body)[0];
    }
    const Vec3& getBodyOriginVelocity(const Spatials& V_AB, ConstrainedBodyIndex body) const {
        return getBodyVelocity(V_AB, body)[1];
    }
    const SpatialVec& getBodyAcceleration(const Spatials& A_AB, ConstrainedBodyIndex body) const {
        return getBodyVelocity(A_AB, body);
    }
    const Vec3& getBodyAngularAcceleration(const Spatials& A_AB, ConstrainedBodyIndex body) const {
        return getBodyAcceleration(A_AB, body)[0];
    }
    const Vec3& getBodyOriginAcceleration(const Spatials& A_AB, ConstrainedBodyIndex body) const {
        return getBodyAcceleration(A_AB, body)[1];
    }

    const Transform& getBodyTransformFromState(const State& s, ConstrainedBodyIndex body) const;
    const Rotation& getBodyRotationFromState(const State& s, ConstrainedBodyIndex body) const {
        return getBodyTransformFromState(s, body).R();
    }
    const Vec3& getBodyOriginLocationFromState(const State& s, ConstrainedBodyIndex body) const {
        return getBodyTransformFromState(s, body).p();
    }
    const SpatialVec& getBodyVelocityFromState(const State& s, ConstrainedBodyIndex body) const;
    const Vec3& getBodyAngularVelocityFromState(const State& s, ConstrainedBodyIndex body) const {
        return getBodyVelocityFromState(s, body)[0];
    }
    const Vec3& getBodyOriginVelocityFromState(const State& s, ConstrainedBodyIndex body) const {
        return getBodyVelocityFromState(s, body)[1];
    }

    // A station is a point of a body, given in that body's frame.
    Vec3 findStationLocation(const Poses& X_AB, ConstrainedBodyIndex body,
                             const Vec3& station) const;
    Vec3 findStationVelocity(const State& s, const Spatials& V_AB, ConstrainedBodyIndex body,
                             const Vec3& station) const;
    Vec3 findStationAcceleration(const State& s, const Spatials& A_AB, ConstrainedBodyIndex body,
                                 const Vec3& station) const;
    Vec3 findStationLocationFromState(const State& s, ConstrainedBodyIndex body,
                                      const Vec3& station) const;
    Vec3 findStationVelocityFromState(const State& s, ConstrainedBodyIndex body,
                                      const Vec3& station) const;

    void addInStationForce(const State& s, ConstrainedBodyIndex body, const Vec3& station,
                           const Vec3& force, Spatials& bodyForces) const;
    void addInBodyTorque(const State& s, ConstrainedBodyIndex body, const Vec3& torque,
                         Spatials& bodyForces) const;
    void addInOneQForce(const State& s, ConstrainedMobilizerIndex mobilizer, MobilizerQIndex which,
                        Real force, LikeQ& qForces) const;
    void addInOneMobilityForce(const State& s, ConstrainedMobilizerIndex mobilizer,
                               MobilizerUIndex which, Real force, LikeU& mobilityForces) const;
    void getMultipliers(const State& s, Array_<Real>& multipliers) const;

protected:
    virtual void calcPositionErrors(const State& s, const Poses& X_AB, const LikeQ& q,
                                    Array_<Real>& errors) const;
    virtual void calcPositionDotErrors(const State& s, const Spatials& V_AB, const LikeQ& qdot,
                                       Array_<Real>& errors) const;
    virtual void calcPositionDotDotErrors(const State& s, const Spatials& A_AB,
                                          const LikeQ& qdotdot, Array_<Real>& errors) const;
    virtual void addInPositionConstraintForces(const State& s, const Array_<Real>& multipliers,
                                               Spatials& bodyForces, LikeQ& qForces) const;

    virtual void calcVelocityErrors(const State& s, const Spatials& V_AB, const LikeU& u,
                                    Array_<Real>& errors) const;
    virtual void calcVelocityDotErrors(const State& s, const Spatials& A_AB, const LikeU& udot,
                                       Array_<Real>& errors) const;
    virtual void addInVelocityConstraintForces(const State& s, const Array_<Real>& multipliers,
                                               Spatials& bodyForces, LikeU& mobilityForces) const;

    virtual void calcAccelerationErrors(const State& s, const Spatials& A_AB, const LikeU& udot,
                                        Array_<Real>& errors) const;
    virtual void addInAccelerationConstraintForces(const State& s, const Array_<Real>& multipliers,
                                                   Spatials& bodyForces,
                                                   LikeU& mobilityForces) const;

private:
    void calcPosition(const carom::ConstrainedMotion& motion, Real* errors,
                      carom::ConstraintRows& rows) const final;
    void completeVelocityErrors(const carom::ConstrainedMotion& motion, Real* errors) const final;
    void completeAccelerationErrors(const carom::ConstrainedMotion& motion,
                                    Real* errors) const final;
    bool hasLateRows() const final { return true; }
    void calcLateRows(const carom::ConstrainedMotion& motion, Stage stage,
                      carom::ConstraintRows& rows) const final;
};

} // namespace SimTK::inline carom_abi
