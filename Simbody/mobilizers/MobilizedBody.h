// A body together with the joint that connects it to its parent.
#pragma once

#include "SimTKcommon/state/State.h"
#include "Simbody/Indices.h"
#include "Simbody/mobilizers/Body.h"
#include "Simbody/motions/Motion.h"

namespace carom::detail {
class Matter;
class Mobilizer;
enum class MobilizerType {
    Ground,
    Weld,
    Pin,
    Slider,
    Screw,
    Universal,
    Cylinder,
    BendStretch,
    Planar,
    Gimbal,
    Bushing,
    Translation,
    SphericalCoords,
    Ball,
    Ellipsoid,
    Free,
    LineOrientation,
    FreeLine,
    Custom,
    FunctionBased
};
} // namespace carom::detail

namespace SimTK::inline carom_abi {

class SimbodyMatterSubsystem;

/// A handle to an element that the System owns. Frame F is fixed on the parent P and frame M on the
/// body B, so that X_GB = X_GP * X_PF * X_FM(q) * ~X_BM. Results are expressed in Ground, and taken
/// at the body's origin, unless their names say otherwise.
class MobilizedBody {
public:
    /// Reverse makes q and u describe F in M.
    enum Direction { Forward, Reverse };

    class Ground;
    class Weld;
    class Pin;
    class Slider;
    class Screw;
    class Universal;
    class Cylinder;
    class BendStretch;
    class Planar;
    class Gimbal;
    class Bushing;
    class Translation;
    class SphericalCoords;
    class Ball;
    class Ellipsoid;
    class Free;
    class LineOrientation;
    class FreeLine;
    class Custom;
    class FunctionBased;
    using Revolute = Pin;
    using Torsion = Pin;
    using Prismatic = Slider;
    using Cartesian = Translation;
    using CartesianCoords = Translation;
    using PolarCoords = BendStretch;
    using Spherical = Ball;
    using Orientation = Ball;

    MobilizedBody() = default;

    // The model.

    bool isEmptyHandle() const { return mobilizer_ == nullptr; }
    bool isInSubsystem() const { return !isEmptyHandle(); }
    bool isInSameSubsystem(const MobilizedBody& other) const;
    bool isSameMobilizedBody(const MobilizedBody& other) const {
        return mobilizer_ && mobilizer_ == other.mobilizer_;
    }
    bool isGround() const { return getMobilizedBodyIndex() == GroundIndex; }
    MobilizedBodyIndex getMobilizedBodyIndex() const;
    operator MobilizedBodyIndex() const { return getMobilizedBodyIndex(); }
    const MobilizedBody& getParentMobilizedBody() const;
    const MobilizedBody& getBaseMobilizedBody() const;
    int getLevelInMultibodyTree() const;
    const SimbodyMatterSubsystem& getMatterSubsystem() const;
    SimbodyMatterSubsystem& updMatterSubsystem() {
        return const_cast<SimbodyMatterSubsystem&>(getMatterSubsystem());
    }

    const Body& getBody() const;
    Body& updBody();
    MobilizedBody& setBody(const Body& body) {
        updBody() = body;
        return *this;
    }
    const MassProperties& getDefaultMassProperties() const {
        return getBody().getDefaultRigidBodyMassProperties();
    }
    MobilizedBody& setDefaultMassProperties(const MassProperties& m) {
        updBody().setDefaultRigidBodyMassProperties(m);
        return *this;
    }
    const Transform& getDefaultInboardFrame() const;
    const Transform& getDefaultOutboardFrame() const;
    MobilizedBody& setDefaultInboardFrame(const Transform& X_PF);
    MobilizedBody& setDefaultOutboardFrame(const Transform& X_BM);
    int addBodyDecoration(const Transform& X_BD, const DecorativeGeometry& geometry) {
        return updBody().addDecoration(X_BD, geometry);
    }
    int addBodyDecoration(const DecorativeGeometry& geometry) {
        return updBody().addDecoration(geometry);
    }
    /// Carom's own. The replay shows it. It starts empty.
    MobilizedBody& setName(const std::string& name);
    const std::string& getName() const;
    int addInboardDecoration(const Transform& X_FD, const DecorativeGeometry& geometry);
    int addOutboardDecoration(const Transform& X_MD, const DecorativeGeometry& geometry);

    const Transform& getInboardFrame(const State&) const { return getDefaultInboardFrame(); }
    const Transform& getOutboardFrame(const State&) const { return getDefaultOutboardFrame(); }
    const MassProperties& getBodyMassProperties(const State&) const {
        return getDefaultMassProperties();
    }
    Real getBodyMass(const State& s) const { return getBodyMassProperties(s).getMass(); }
    const Vec3& getBodyMassCenterStation(const State& s) const {
        return getBodyMassProperties(s).getMassCenter();
    }
    const UnitInertia& getBodyUnitInertiaAboutBodyOrigin(const State& s) const {
        return getBodyMassProperties(s).getUnitInertia();
    }

    // The coordinates and speeds of the mobilizer.

    int getNumQ(const State& s) const;
    int getNumU(const State& s) const;
    QIndex getFirstQIndex(const State& s) const;
    UIndex getFirstUIndex(const State& s) const;
    Real getOneQ(const State& s, int which) const;
    Real getOneU(const State& s, int which) const;
    Real getOneQDot(const State& s, int which) const;
    Real getOneUDot(const State& s, int which) const;
    Real getOneQDotDot(const State& s, int which) const;
    Vector getQAsVector(const State& s) const { return Vector(getNumQ(s), qData(s)); }
    Vector getUAsVector(const State& s) const { return Vector(getNumU(s), uData(s)); }
    Vector getQDotAsVector(const State& s) const { return Vector(getNumQ(s), qDotData(s)); }
    Vector getUDotAsVector(const State& s) const { return Vector(getNumU(s), uDotData(s)); }
    Vector getQDotDotAsVector(const State& s) const { return Vector(getNumQ(s), qDotDotData(s)); }
    void setOneQ(State& s, int which, Real value) const;
    void setOneU(State& s, int which, Real value) const;
    void setQFromVector(State& s, const Vector& q) const;
    void setUFromVector(State& s, const Vector& u) const;

    // Each comes as near to its argument as the mobilizer can.
    void setQToFitTransform(State& s, const Transform& X_FM) const;
    void setQToFitRotation(State& s, const Rotation& R_FM) const;
    void setQToFitTranslation(State& s, const Vec3& p_FM) const;
    void setUToFitVelocity(State& s, const SpatialVec& V_FM) const;
    void setUToFitAngularVelocity(State& s, const Vec3& w_FM) const;
    void setUToFitLinearVelocity(State& s, const Vec3& v_FM) const;

    // This mobilizer's entries in a vector that is laid out as the matter's q or u.
    Real getOneFromQPartition(const State& s, int which, const Vector& likeQ) const;
    Real& updOneFromQPartition(const State& s, int which, Vector& likeQ) const;
    Real getOneFromUPartition(const State& s, int which, const Vector& likeU) const;
    Real& updOneFromUPartition(const State& s, int which, Vector& likeU) const;

    // A lock holds q, u or udot at a value, and overrides any Motion. Locking and unlocking
    // invalidate stage Instance. A lock on the position sets q, and makes u zero, at once.

    /// Holds q or u where it is, or udot at zero.
    void lock(State& s, Motion::Level level = Motion::Position) const;
    void lockAt(State& s, Real value, Motion::Level level = Motion::Position) const;
    void lockAt(State& s, const Vector& value, Motion::Level level = Motion::Position) const;
    template <int N>
    void lockAt(State& s, const Vec<N>& value, Motion::Level level = Motion::Position) const {
        lockAt(s, Vector(value), level);
    }
    void unlock(State& s) const;
    bool isLocked(const State& s) const { return getLockLevel(s) != Motion::NoLevel; }
    Motion::Level getLockLevel(const State& s) const;
    Vector getLockValueAsVector(const State& s) const;
    /// Holds q at its default, or u or udot at zero.
    MobilizedBody& lockByDefault(Motion::Level level = Motion::Position);
    bool isLockedByDefault() const { return getLockByDefaultLevel() != Motion::NoLevel; }
    Motion::Level getLockByDefaultLevel() const;

    bool hasMotion() const;
    const Motion& getMotion() const;
    void clearMotion();
    Motion::Method getQMotionMethod(const State& s) const;
    Motion::Method getUMotionMethod(const State& s) const;
    Motion::Method getUDotMotionMethod(const State& s) const;
    /// The negative of the force that a lock or Motion exerts. These need stage Acceleration.
    Real getOneTau(const State& s, MobilizerUIndex which) const;
    Vector getTauAsVector(const State& s) const;

    // Kinematics.

    const Transform& getBodyTransform(const State& s) const;
    const SpatialVec& getBodyVelocity(const State& s) const;
    const SpatialVec& getBodyAcceleration(const State& s) const;
    const Transform& getMobilizerTransform(const State& s) const;
    const SpatialVec& getMobilizerVelocity(const State& s) const; ///< Of M in F, expressed in F.
    /// What a unit of one speed adds to the body's velocity.
    SpatialVec getHCol(const State& s, MobilizerUIndex which) const;
    /// What it adds to the mobilizer's.
    SpatialVec getH_FMCol(const State& s, MobilizerUIndex which) const;
    const Rotation& getBodyRotation(const State& s) const { return getBodyTransform(s).R(); }
    const Vec3& getBodyOriginLocation(const State& s) const { return getBodyTransform(s).p(); }
    const Vec3& getBodyAngularVelocity(const State& s) const { return getBodyVelocity(s)[0]; }
    const Vec3& getBodyOriginVelocity(const State& s) const { return getBodyVelocity(s)[1]; }
    const Vec3& getBodyAngularAcceleration(const State& s) const {
        return getBodyAcceleration(s)[0];
    }
    const Vec3& getBodyOriginAcceleration(const State& s) const {
        return getBodyAcceleration(s)[1];
    }

    // A station is a point fixed on this body, given in its frame.
    Vec3 findStationLocationInGround(const State& s, const Vec3& station) const;
    Vec3 findStationVelocityInGround(const State& s, const Vec3& station) const;
    Vec3 findStationAccelerationInGround(const State& s, const Vec3& station) const;
    void findStationLocationAndVelocityInGround(const State& s, const Vec3& station, Vec3& location,
                                                Vec3& velocity) const;
    void findStationLocationVelocityAndAccelerationInGround(const State& s, const Vec3& station,
                                                            Vec3& location, Vec3& velocity,
                                                            Vec3& acceleration) const;
    Vec3 findStationAtGroundPoint(const State& s, const Vec3& point) const;
    Vec3 findMassCenterLocationInGround(const State& s) const;
    Transform findFrameTransformInGround(const State& s, const Transform& X_BF) const;
    SpatialVec findFrameVelocityInGround(const State& s, const Transform& X_BF) const;
    SpatialVec findFrameAccelerationInGround(const State& s, const Transform& X_BF) const;
    Vec3 expressVectorInGroundFrame(const State& s, const Vec3& v_B) const;
    Vec3 expressGroundVectorInBodyFrame(const State& s, const Vec3& v_G) const;
    MassProperties expressMassPropertiesInGroundFrame(const State& s) const;
    SpatialInertia getBodySpatialInertiaInGround(const State& s) const {
        return SpatialInertia(expressMassPropertiesInGroundFrame(s));
    }
    SpatialVec calcBodyMomentumAboutBodyOriginInGround(const State& s) const;
    SpatialVec calcBodyMomentumAboutBodyMassCenterInGround(const State& s) const;

    // The same, as seen from another body A and expressed in it.
    Transform findBodyTransformInAnotherBody(const State& s, const MobilizedBody& A) const;
    SpatialVec findBodyVelocityInAnotherBody(const State& s, const MobilizedBody& A) const;
    SpatialVec findBodyAccelerationInAnotherBody(const State& s, const MobilizedBody& A) const;
    Rotation findBodyRotationInAnotherBody(const State& s, const MobilizedBody& A) const {
        return findBodyTransformInAnotherBody(s, A).R();
    }
    Vec3 findBodyOriginLocationInAnotherBody(const State& s, const MobilizedBody& A) const {
        return findBodyTransformInAnotherBody(s, A).p();
    }
    Vec3 findBodyAngularVelocityInAnotherBody(const State& s, const MobilizedBody& A) const {
        return findBodyVelocityInAnotherBody(s, A)[0];
    }
    Vec3 findBodyOriginVelocityInAnotherBody(const State& s, const MobilizedBody& A) const {
        return findBodyVelocityInAnotherBody(s, A)[1];
    }
    Vec3 findBodyAngularAccelerationInAnotherBody(const State& s, const MobilizedBody& A) const {
        return findBodyAccelerationInAnotherBody(s, A)[0];
    }
    Vec3 findBodyOriginAccelerationInAnotherBody(const State& s, const MobilizedBody& A) const {
        return findBodyAccelerationInAnotherBody(s, A)[1];
    }
    Vec3 findStationLocationInAnotherBody(const State& s, const Vec3& station,
                                          const MobilizedBody& A) const;
    Vec3 findStationVelocityInAnotherBody(const State& s, const Vec3& station,
                                          const MobilizedBody& A) const;
    Vec3 findStationAccelerationInAnotherBody(const State& s, const Vec3& station,
                                              const MobilizedBody& A) const;
    Vec3 findMassCenterLocationInAnotherBody(const State& s, const MobilizedBody& A) const;
    Vec3 findStationAtAnotherBodyStation(const State& s, const MobilizedBody& A,
                                         const Vec3& stationOnA) const;
    Vec3 findStationAtAnotherBodyOrigin(const State& s, const MobilizedBody& A) const;
    Vec3 expressVectorInAnotherBodyFrame(const State& s, const Vec3& v_B,
                                         const MobilizedBody& A) const;
    Real calcStationToStationDistance(const State& s, const Vec3& station, const MobilizedBody& A,
                                      const Vec3& stationOnA) const;

    // What the mobilizer exerts, with any mobility forces included. These need stage Acceleration.
    SpatialVec findMobilizerReactionOnBodyAtMInGround(const State& s) const;
    SpatialVec findMobilizerReactionOnBodyAtOriginInGround(const State& s) const;
    SpatialVec findMobilizerReactionOnParentAtFInGround(const State& s) const;
    SpatialVec findMobilizerReactionOnParentAtOriginInGround(const State& s) const;

    // Each adds to the arrays that a force element is given.
    void applyOneMobilityForce(const State& s, int which, Real force,
                               Vector& mobilityForces) const {
        updOneFromUPartition(s, which, mobilityForces) += force;
    }
    void applyBodyForce(const State& s, const SpatialVec& F_G,
                        Vector_<SpatialVec>& bodyForces) const;
    void applyBodyTorque(const State& s, const Vec3& torque_G,
                         Vector_<SpatialVec>& bodyForces) const;
    void applyForceToBodyPoint(const State& s, const Vec3& station, const Vec3& force_G,
                               Vector_<SpatialVec>& bodyForces) const;

    const carom::detail::Mobilizer& mobilizer() const {
        if (!mobilizer_) [[unlikely]]
            carom::detail::failEmptyHandle("MobilizedBody");
        return *mobilizer_;
    }

protected:
    MobilizedBody(carom::detail::MobilizerType type, MobilizedBody& parent, const Transform& X_PF,
                  const Body& body, const Transform& X_BM, Direction direction);
    MobilizedBody(std::unique_ptr<carom::detail::Mobilizer> made, MobilizedBody& parent,
                  const Transform& X_PF, const Body& body, const Transform& X_BM,
                  Direction direction);
    bool hasType(carom::detail::MobilizerType type) const;
    static bool hasType(const MobilizedBody& handle, carom::detail::MobilizerType type) {
        return handle.hasType(type);
    }
    /// Invalidates the topology.
    carom::detail::Mobilizer& updMobilizer();

    // The mobilizer's first entry in each array.
    const Real* qData(const State& s) const;
    const Real* uData(const State& s) const;
    const Real* qDotData(const State& s) const;
    const Real* uDotData(const State& s) const;
    const Real* qDotDotData(const State& s) const;
    const Real* defaultQData() const;
    Real* updQData(State& s) const;
    Real* updUData(State& s) const;
    Real* updDefaultQData();
    Transform defaultTransform() const;
    void fitDefaultRotation(const Rotation& R);

private:
    friend class carom::detail::Mobilizer;
    carom::detail::Mobilizer* mobilizer_ = nullptr;
};

using Mobod = MobilizedBody;

} // namespace SimTK::inline carom_abi
