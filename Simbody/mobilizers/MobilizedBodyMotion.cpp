// Where a MobilizedBody is and how it moves, and the forces on it.
#include "Simbody/mobilizers/MobilizedBody.h"
#include "Simbody/system/detail/Matter.h"

namespace SimTK::inline carom_abi {

const Transform& MobilizedBody::getBodyTransform(const State& s) const {
    return mobilizer().matter().bodyPose(s, mobilizer_->index());
}
const SpatialVec& MobilizedBody::getBodyVelocity(const State& s) const {
    return mobilizer().matter().bodyVelocity(s, mobilizer_->index());
}
const SpatialVec& MobilizedBody::getBodyAcceleration(const State& s) const {
    return mobilizer().matter().bodyAcceleration(s, mobilizer_->index());
}
const Transform& MobilizedBody::getMobilizerTransform(const State& s) const {
    return mobilizer().matter().mobilizerPose(s, mobilizer_->index());
}
const SpatialVec& MobilizedBody::getMobilizerVelocity(const State& s) const {
    return mobilizer().matter().mobilizerVelocity(s, mobilizer_->index());
}

Vec3 MobilizedBody::expressVectorInGroundFrame(const State& s, const Vec3& v_B) const {
    return getBodyRotation(s) * v_B;
}
Vec3 MobilizedBody::expressGroundVectorInBodyFrame(const State& s, const Vec3& v_G) const {
    return ~getBodyRotation(s) * v_G;
}
Vec3 MobilizedBody::findStationLocationInGround(const State& s, const Vec3& station) const {
    return getBodyTransform(s) * station;
}
Vec3 MobilizedBody::findStationVelocityInGround(const State& s, const Vec3& station) const {
    return findFrameVelocityInGround(s, station)[1];
}
Vec3 MobilizedBody::findStationAccelerationInGround(const State& s, const Vec3& station) const {
    return findFrameAccelerationInGround(s, station)[1];
}
Vec3 MobilizedBody::findStationAtGroundPoint(const State& s, const Vec3& point) const {
    return getBodyTransform(s).shiftBaseStationToFrame(point);
}
Vec3 MobilizedBody::findMassCenterLocationInGround(const State& s) const {
    return findStationLocationInGround(s, getBodyMassCenterStation(s));
}
Transform MobilizedBody::findFrameTransformInGround(const State& s, const Transform& X_BF) const {
    return getBodyTransform(s) * X_BF;
}

void MobilizedBody::findStationLocationAndVelocityInGround(const State& s, const Vec3& station,
                                                           Vec3& location, Vec3& velocity) const {
    const Vec3 offset = expressVectorInGroundFrame(s, station);
    location = getBodyOriginLocation(s) + offset;
    velocity = shiftVelocityBy(getBodyVelocity(s), offset)[1];
}

void MobilizedBody::findStationLocationVelocityAndAccelerationInGround(
    const State& s, const Vec3& station, Vec3& location, Vec3& velocity, Vec3& acceleration) const {
    const Vec3 found = findStationAccelerationInGround(s, station);
    findStationLocationAndVelocityInGround(s, station, location, velocity);
    acceleration = found;
}

SpatialVec MobilizedBody::findFrameVelocityInGround(const State& s, const Transform& X_BF) const {
    return shiftVelocityBy(getBodyVelocity(s), expressVectorInGroundFrame(s, X_BF.p()));
}

SpatialVec MobilizedBody::findFrameAccelerationInGround(const State& s,
                                                        const Transform& X_BF) const {
    return shiftAccelerationBy(getBodyAcceleration(s), getBodyAngularVelocity(s),
                               expressVectorInGroundFrame(s, X_BF.p()));
}

MassProperties MobilizedBody::expressMassPropertiesInGroundFrame(const State& s) const {
    return getBodyMassProperties(s).reexpress(~getBodyRotation(s));
}

SpatialVec MobilizedBody::calcBodyMomentumAboutBodyOriginInGround(const State& s) const {
    return getBodySpatialInertiaInGround(s) * getBodyVelocity(s);
}

SpatialVec MobilizedBody::calcBodyMomentumAboutBodyMassCenterInGround(const State& s) const {
    return shiftForceBy(calcBodyMomentumAboutBodyOriginInGround(s),
                        expressVectorInGroundFrame(s, getBodyMassCenterStation(s)));
}

Transform MobilizedBody::findBodyTransformInAnotherBody(const State& s,
                                                        const MobilizedBody& A) const {
    return ~A.getBodyTransform(s) * getBodyTransform(s);
}

SpatialVec MobilizedBody::findBodyVelocityInAnotherBody(const State& s,
                                                        const MobilizedBody& A) const {
    return findRelativeVelocity(A.getBodyTransform(s), A.getBodyVelocity(s), getBodyTransform(s),
                                getBodyVelocity(s));
}

SpatialVec MobilizedBody::findBodyAccelerationInAnotherBody(const State& s,
                                                            const MobilizedBody& A) const {
    return findRelativeAcceleration(A.getBodyTransform(s), A.getBodyVelocity(s),
                                    A.getBodyAcceleration(s), getBodyTransform(s),
                                    getBodyVelocity(s), getBodyAcceleration(s));
}

Vec3 MobilizedBody::findStationLocationInAnotherBody(const State& s, const Vec3& station,
                                                     const MobilizedBody& A) const {
    return A.findStationAtGroundPoint(s, findStationLocationInGround(s, station));
}

Vec3 MobilizedBody::findStationVelocityInAnotherBody(const State& s, const Vec3& station,
                                                     const MobilizedBody& A) const {
    return shiftVelocityBy(findBodyVelocityInAnotherBody(s, A),
                           expressVectorInAnotherBodyFrame(s, station, A))[1];
}

Vec3 MobilizedBody::findStationAccelerationInAnotherBody(const State& s, const Vec3& station,
                                                         const MobilizedBody& A) const {
    return shiftAccelerationBy(findBodyAccelerationInAnotherBody(s, A),
                               findBodyAngularVelocityInAnotherBody(s, A),
                               expressVectorInAnotherBodyFrame(s, station, A))[1];
}

Vec3 MobilizedBody::findMassCenterLocationInAnotherBody(const State& s,
                                                        const MobilizedBody& A) const {
    return findStationLocationInAnotherBody(s, getBodyMassCenterStation(s), A);
}

Vec3 MobilizedBody::findStationAtAnotherBodyStation(const State& s, const MobilizedBody& A,
                                                    const Vec3& stationOnA) const {
    return A.findStationLocationInAnotherBody(s, stationOnA, *this);
}

Vec3 MobilizedBody::findStationAtAnotherBodyOrigin(const State& s, const MobilizedBody& A) const {
    return findStationAtGroundPoint(s, A.getBodyOriginLocation(s));
}

Vec3 MobilizedBody::expressVectorInAnotherBodyFrame(const State& s, const Vec3& v_B,
                                                    const MobilizedBody& A) const {
    return A.expressGroundVectorInBodyFrame(s, expressVectorInGroundFrame(s, v_B));
}

Real MobilizedBody::calcStationToStationDistance(const State& s, const Vec3& station,
                                                 const MobilizedBody& A,
                                                 const Vec3& stationOnA) const {
    return (A.findStationLocationInGround(s, stationOnA) - findStationLocationInGround(s, station))
        .norm();
}

SpatialVec MobilizedBody::findMobilizerReactionOnBodyAtMInGround(const State& s) const {
    return mobilizer().matter().reactions(s).onBodies[mobilizer_->index()];
}

SpatialVec MobilizedBody::findMobilizerReactionOnBodyAtOriginInGround(const State& s) const {
    return shiftForceBy(findMobilizerReactionOnBodyAtMInGround(s),
                        -expressVectorInGroundFrame(s, getDefaultOutboardFrame().p()));
}

SpatialVec MobilizedBody::findMobilizerReactionOnParentAtOriginInGround(const State& s) const {
    const Vec3 p_GP = isGround() ? Vec3(0) : getParentMobilizedBody().getBodyOriginLocation(s);
    return -shiftForceFromTo(findMobilizerReactionOnBodyAtOriginInGround(s),
                             getBodyOriginLocation(s), p_GP);
}

SpatialVec MobilizedBody::findMobilizerReactionOnParentAtFInGround(const State& s) const {
    const Vec3 p_PF_G =
        isGround()
            ? Vec3(0)
            : getParentMobilizedBody().expressVectorInGroundFrame(s, getDefaultInboardFrame().p());
    return shiftForceBy(findMobilizerReactionOnParentAtOriginInGround(s), p_PF_G);
}

void MobilizedBody::applyBodyForce(const State& s, const SpatialVec& F_G,
                                   Vector_<SpatialVec>& bodyForces) const {
    carom::detail::requireSize("An array of body forces", bodyForces.size(),
                               mobilizer().matter().tree(s).size());
    bodyForces[mobilizer_->index()] += F_G;
}

void MobilizedBody::applyBodyTorque(const State& s, const Vec3& torque_G,
                                    Vector_<SpatialVec>& bodyForces) const {
    applyBodyForce(s, {torque_G, Vec3(0)}, bodyForces);
}

void MobilizedBody::applyForceToBodyPoint(const State& s, const Vec3& station, const Vec3& force_G,
                                          Vector_<SpatialVec>& bodyForces) const {
    applyBodyForce(s, {expressVectorInGroundFrame(s, station) % force_G, force_G}, bodyForces);
}

} // namespace SimTK::inline carom_abi
