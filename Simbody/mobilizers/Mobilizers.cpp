// The geometry of each built-in mobilizer.
#include "Simbody/mobilizers/Mobilizers.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/mobilizers/detail/Mobilizer.h"

namespace carom::detail {

namespace {

using Type = MobilizerType;

SpatialVec turnAbout(const Vec3& axis) { return {axis, Vec3(0)}; }
SpatialVec turnAbout(CoordinateAxis axis) { return turnAbout(UnitVec3(axis)); }
SpatialVec slideAlong(const Vec3& axis) { return {Vec3(0), axis}; }
SpatialVec slideAlong(CoordinateAxis axis) { return slideAlong(UnitVec3(axis)); }

/// The bias of successive turns, of which each carries the axes of those after it.
Vec3 biasOfTurns(const JointMotion& motion, const Real* u, int turns) {
    Vec3 w(0), bias(0);
    for (int i = 0; i < turns; ++i) {
        bias += w % (u[i] * motion.H[i][0]);
        w += u[i] * motion.H[i][0];
    }
    return bias;
}

/// The bias of successive turns about F's origin, followed by a slide along an axis of M.
SpatialVec biasOfTurnsAndSlide(const JointMotion& motion, const Real* u, int turns) {
    const Vec3 w = motion.velocity(u, turns)[0];
    const SpatialVec A =
        shiftAccelerationBy({biasOfTurns(motion, u, turns), Vec3(0)}, w, motion.X.p());
    return {A[0], A[1] + 2 * u[turns] * (w % motion.H[turns][1])};
}

/// Appends three slides along the axes of F, for the mobilizers that end with a position.
JointMotion withPosition(JointMotion motion, int turns, const Real* p) {
    motion.X.updP() = Vec3::getAs(p);
    for (int i = 0; i < 3; ++i) motion.H[turns + i] = slideAlong(CoordinateAxis(i));
    return motion;
}

class WeldJoint final : public Mobilizer {
public:
    using Mobilizer::Mobilizer;
    JointMotion calcOwnMotion(Coordinates) const override { return {}; }
};

/// The mobilizers whose first coordinate is an angle about z.
class TurnAboutZ : public Mobilizer {
public:
    using Mobilizer::Mobilizer;
    JointMotion calcOwnMotion(Coordinates q) const override {
        return {Rotation(q[0], ZAxis), {turnAbout(ZAxis)}};
    }
    void fitOwnRotation(const Rotation& R, WritableCoordinates q) const override {
        q[0] = R.convertOneAxisRotationToOneAngle(ZAxis);
    }
};

class SliderJoint final : public Mobilizer {
public:
    SliderJoint() : Mobilizer({Type::Slider, "Slider", 1}) {}
    JointMotion calcOwnMotion(Coordinates q) const override {
        return {Vec3(q[0], 0, 0), {slideAlong(XAxis)}};
    }
    void fitOwnTranslation(const Vec3& p, WritableCoordinates q, bool) const override {
        q[0] = p[0];
    }
};

class ScrewJoint final : public TurnAboutZ {
public:
    ScrewJoint() : TurnAboutZ({Type::Screw, "Screw", 1}) {}
    JointMotion calcOwnMotion(Coordinates q) const override {
        return {{Rotation(q[0], ZAxis), Vec3(0, 0, pitch * q[0])},
                {turnAbout(ZAxis) + pitch * slideAlong(ZAxis)}};
    }
    void fitOwnTranslation(const Vec3& p, WritableCoordinates q, bool) const override {
        if (pitch != 0) q[0] = p[2] / pitch;
    }

    Real pitch = 0;
};

class CylinderJoint final : public TurnAboutZ {
public:
    CylinderJoint() : TurnAboutZ({Type::Cylinder, "Cylinder", 2}) {}
    JointMotion calcOwnMotion(Coordinates q) const override {
        return {{Rotation(q[0], ZAxis), Vec3(0, 0, q[1])}, {turnAbout(ZAxis), slideAlong(ZAxis)}};
    }
    void fitOwnTranslation(const Vec3& p, WritableCoordinates q, bool) const override {
        q[1] = p[2];
    }
};

class PlanarJoint final : public TurnAboutZ {
public:
    PlanarJoint() : TurnAboutZ({Type::Planar, "Planar", 3}) {}
    JointMotion calcOwnMotion(Coordinates q) const override {
        return {{Rotation(q[0], ZAxis), Vec3(q[1], q[2], 0)},
                {turnAbout(ZAxis), slideAlong(XAxis), slideAlong(YAxis)}};
    }
    void fitOwnTranslation(const Vec3& p, WritableCoordinates q, bool) const override {
        Vec2::updAs(q.q + 1) = p.getSubVec<2>(0);
    }
};

class BendStretchJoint final : public TurnAboutZ {
public:
    BendStretchJoint() : TurnAboutZ({Type::BendStretch, "BendStretch", 2}) {}
    JointMotion calcOwnMotion(Coordinates q) const override {
        const Rotation R(q[0], ZAxis);
        const Vec3 p = q[1] * R.x();
        return {{R, p}, {shiftVelocityBy(turnAbout(ZAxis), p), slideAlong(R.x())}};
    }
    SpatialVec calcOwnBias(const JointMotion& motion, Coordinates, const Real* u) const override {
        return biasOfTurnsAndSlide(motion, u, 1);
    }
    void fitOwnTranslation(const Vec3& p, WritableCoordinates q, bool mayTurn) const override {
        if (mayTurn && std::hypot(p[0], p[1]) > 4 * Eps) q[0] = std::atan2(p[1], p[0]);
        q[1] = p[0] * cos(q[0]) + p[1] * sin(q[0]);
    }
};

class UniversalJoint final : public Mobilizer {
public:
    UniversalJoint() : Mobilizer({Type::Universal, "Universal", 2}) {}
    JointMotion calcOwnMotion(Coordinates q) const override {
        const Rotation R(BodyRotationSequence, q[0], XAxis, q[1], YAxis);
        return {R, {turnAbout(XAxis), turnAbout(R.y())}};
    }
    SpatialVec calcOwnBias(const JointMotion& motion, Coordinates, const Real* u) const override {
        return turnAbout(biasOfTurns(motion, u, 2));
    }
    void fitOwnRotation(const Rotation& R, WritableCoordinates q) const override {
        Vec2::updAs(q.q) = R.convertRotationToBodyFixedXY();
    }
};

class TranslationJoint final : public Mobilizer {
public:
    TranslationJoint() : Mobilizer({Type::Translation, "Translation", 3}) {}
    JointMotion calcOwnMotion(Coordinates q) const override { return withPosition({}, 0, q.q); }
    void fitOwnTranslation(const Vec3& p, WritableCoordinates q, bool) const override {
        Vec3::updAs(q.q) = p;
    }
};

/// Gimbal, and Bushing, which adds a position.
class EulerAngleJoint final : public Mobilizer {
public:
    using Mobilizer::Mobilizer;
    JointMotion calcOwnMotion(Coordinates q) const override {
        const Vec3 cosines(cos(q[0]), cos(q[1]), cos(q[2])), sines(sin(q[0]), sin(q[1]), sin(q[2]));
        Rotation R;
        R.setRotationToBodyFixedXYZ(cosines, sines);
        const JointMotion motion{
            R, {turnAbout(XAxis), turnAbout(Vec3(0, cosines[0], sines[0])), turnAbout(R.z())}};
        return traits().nu > 3 ? withPosition(motion, 3, q.q + 3) : motion;
    }
    SpatialVec calcOwnBias(const JointMotion& motion, Coordinates, const Real* u) const override {
        return turnAbout(biasOfTurns(motion, u, 3));
    }
    void fitOwnRotation(const Rotation& R, WritableCoordinates q) const override {
        Vec3::updAs(q.q) = R.convertRotationToBodyFixedXYZ();
    }
    void fitOwnTranslation(const Vec3& p, WritableCoordinates q, bool) const override {
        if (traits().nu > 3) Vec3::updAs(q.q + 3) = p;
    }
};

class SphericalCoordsJoint final : public Mobilizer {
public:
    SphericalCoordsJoint() : Mobilizer({Type::SphericalCoords, "SphericalCoords", 3}) {}
    JointMotion calcOwnMotion(Coordinates q) const override {
        const Rotation R(BodyRotationSequence, offsets[0] + signs[0] * q[0], ZAxis,
                         offsets[1] + signs[1] * q[1], YAxis);
        const Vec3 radial = signs[2] * R.col(radialAxis), p = q[2] * radial;
        return {{R, p},
                {signs[0] * shiftVelocityBy(turnAbout(ZAxis), p),
                 signs[1] * shiftVelocityBy(turnAbout(R.y()), p), slideAlong(radial)}};
    }
    SpatialVec calcOwnBias(const JointMotion& motion, Coordinates, const Real* u) const override {
        return biasOfTurnsAndSlide(motion, u, 2);
    }
    void fitOwnRotation(const Rotation& R, WritableCoordinates q) const override {
        const Vec2 angles = R.convertTwoAxesRotationToTwoAngles(BodyRotationSequence, ZAxis, YAxis);
        for (int i = 0; i < 2; ++i) q[i] = signs[i] * (angles[i] - offsets[i]);
    }
    void fitOwnTranslation(const Vec3& p, WritableCoordinates q, bool) const override {
        q[2] = dot(p, calcOwnMotion(q).H[2][1]);
    }

    Vec2 offsets{0};
    Vec3 signs{1};
    CoordinateAxis radialAxis = ZAxis;
};

/// Ball and LineOrientation, and Free and FreeLine, which add a position.
class OrientationJoint : public Mobilizer {
public:
    using Mobilizer::Mobilizer;
    JointMotion calcOwnMotion(Coordinates q) const override {
        const Rotation R = readOrientation(q);
        const bool isLine = traits().orientation == Orientation::Line;
        const JointMotion motion =
            isLine ? JointMotion{R, {turnAbout(R.x()), turnAbout(R.y())}}
                   : JointMotion{R, {turnAbout(XAxis), turnAbout(YAxis), turnAbout(ZAxis)}};
        return traits().nu > 3 ? withPosition(motion, traits().nu - 3, q.afterOrientation())
                               : motion;
    }
    void fitOwnRotation(const Rotation& R, WritableCoordinates q) const override {
        writeOrientation(R, q);
    }
    void fitOwnTranslation(const Vec3& p, WritableCoordinates q, bool) const override {
        if (traits().nu > 3) Vec3::updAs(q.afterOrientation()) = p;
    }
};

class EllipsoidJoint final : public OrientationJoint {
public:
    EllipsoidJoint() : OrientationJoint({Type::Ellipsoid, "Ellipsoid", 3, 4, Orientation::Ball}) {}
    JointMotion calcOwnMotion(Coordinates q) const override {
        JointMotion motion = OrientationJoint::calcOwnMotion(q);
        motion.X.updP() = radii.elementwiseMultiply(motion.X.z());
        for (int i = 0; i < 3; ++i)
            motion.H[i][1] = radii.elementwiseMultiply(motion.H[i][0] % motion.X.z());
        return motion;
    }
    SpatialVec calcOwnBias(const JointMotion& motion, Coordinates, const Real* u) const override {
        const Vec3& w = Vec3::getAs(u);
        return slideAlong(radii.elementwiseMultiply(w % (w % motion.X.z())));
    }
    /// Takes the shortest turn that puts M's origin on the ray through p.
    void fitOwnTranslation(const Vec3& p, WritableCoordinates q, bool mayTurn) const override {
        if (!mayTurn || p.norm() == 0) return;
        const Rotation R = readOrientation(q);
        const UnitVec3 z(p.elementwiseDivide(radii));
        const Vec3 normal = R.z() % z;
        const Real angle = std::atan2(normal.norm(), dot(R.z(), z));
        writeOrientation(Rotation(angle, normal.norm() > Eps ? UnitVec3(normal) : R.x()) * R, q);
    }

    Vec3 radii{0.5, 1.0 / 3, 0.25};
};

} // namespace

std::unique_ptr<Mobilizer> makeMobilizer(Type type) {
    using Traits = Mobilizer::Traits;
    using std::make_unique;
    switch (type) {
    case Type::Ground: return make_unique<WeldJoint>(Traits{type, "Ground", 0});
    case Type::Weld: return make_unique<WeldJoint>(Traits{type, "Weld", 0});
    case Type::Pin: return make_unique<TurnAboutZ>(Traits{type, "Pin", 1});
    case Type::Slider: return make_unique<SliderJoint>();
    case Type::Screw: return make_unique<ScrewJoint>();
    case Type::Universal: return make_unique<UniversalJoint>();
    case Type::Cylinder: return make_unique<CylinderJoint>();
    case Type::BendStretch: return make_unique<BendStretchJoint>();
    case Type::Planar: return make_unique<PlanarJoint>();
    case Type::Gimbal: return make_unique<EulerAngleJoint>(Traits{type, "Gimbal", 3});
    case Type::Bushing: return make_unique<EulerAngleJoint>(Traits{type, "Bushing", 6});
    case Type::Translation: return make_unique<TranslationJoint>();
    case Type::SphericalCoords: return make_unique<SphericalCoordsJoint>();
    case Type::Ball:
        return make_unique<OrientationJoint>(Traits{type, "Ball", 3, 4, Orientation::Ball});
    case Type::Ellipsoid: return make_unique<EllipsoidJoint>();
    case Type::Free:
        return make_unique<OrientationJoint>(Traits{type, "Free", 6, 7, Orientation::Ball});
    case Type::LineOrientation:
        return make_unique<OrientationJoint>(
            Traits{type, "LineOrientation", 2, 4, Orientation::Line});
    case Type::FreeLine:
        return make_unique<OrientationJoint>(Traits{type, "FreeLine", 5, 7, Orientation::Line});
    case Type::Custom:
    case Type::FunctionBased: break; // These are made from what their users give.
    }
    failArgument("There is no mobilizer of type {}. Construct a class of MobilizedBody.",
                 static_cast<int>(type));
}

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using carom::detail::EllipsoidJoint;
using carom::detail::ScrewJoint;
using carom::detail::SphericalCoordsJoint;

MobilizedBody::Screw& MobilizedBody::Screw::setDefaultPitch(Real pitch) {
    static_cast<ScrewJoint&>(updMobilizer()).pitch =
        carom::detail::requireFinite("The pitch of a Screw", pitch);
    return *this;
}
Real MobilizedBody::Screw::getDefaultPitch() const {
    return static_cast<const ScrewJoint&>(mobilizer()).pitch;
}

MobilizedBody::Gimbal& MobilizedBody::Gimbal::setDefaultRadius(Real radius) {
    updMobilizer().drawnRadius = radius;
    return *this;
}
Real MobilizedBody::Gimbal::getDefaultRadius() const { return mobilizer().drawnRadius; }
MobilizedBody::Ball& MobilizedBody::Ball::setDefaultRadius(Real radius) {
    updMobilizer().drawnRadius = radius;
    return *this;
}
Real MobilizedBody::Ball::getDefaultRadius() const { return mobilizer().drawnRadius; }

MobilizedBody::Ellipsoid& MobilizedBody::Ellipsoid::setDefaultRadii(const Vec3& radii) {
    for (int i = 0; i < 3; ++i)
        carom::detail::requirePositive("A radius of an Ellipsoid mobilizer", radii[i]);
    static_cast<EllipsoidJoint&>(updMobilizer()).radii = radii;
    return *this;
}
const Vec3& MobilizedBody::Ellipsoid::getDefaultRadii() const {
    return static_cast<const EllipsoidJoint&>(mobilizer()).radii;
}

MobilizedBody::SphericalCoords::SphericalCoords(MobilizedBody& parent, const Transform& X_PF,
                                                const Body& body, const Transform& X_BM,
                                                Real azimuthOffset, bool azimuthNegated,
                                                Real zenithOffset, bool zenithNegated,
                                                CoordinateAxis radialAxis, bool radialNegated,
                                                Direction direction)
    : TypedMobilizer(parent, X_PF, body, X_BM, direction) {
    static_cast<SphericalCoordsJoint&>(updMobilizer()).offsets = {azimuthOffset, zenithOffset};
    setNegateAzimuth(azimuthNegated)
        .setNegateZenith(zenithNegated)
        .setNegateRadial(radialNegated)
        .setRadialAxis(radialAxis);
}

MobilizedBody::SphericalCoords& MobilizedBody::SphericalCoords::setRadialAxis(CoordinateAxis axis) {
    if (axis.isYAxis())
        carom::detail::failArgument(
            "The radial axis of {} is y, which its zenith turns about. Give XAxis or ZAxis.",
            mobilizer().describe());
    static_cast<SphericalCoordsJoint&>(updMobilizer()).radialAxis = axis;
    return *this;
}
CoordinateAxis MobilizedBody::SphericalCoords::getRadialAxis() const {
    return static_cast<const SphericalCoordsJoint&>(mobilizer()).radialAxis;
}

MobilizedBody::SphericalCoords& MobilizedBody::SphericalCoords::setNegated(int which, bool negate) {
    static_cast<SphericalCoordsJoint&>(updMobilizer()).signs[which] = negate ? -1 : 1;
    return *this;
}
bool MobilizedBody::SphericalCoords::isNegated(int which) const {
    return static_cast<const SphericalCoordsJoint&>(mobilizer()).signs[which] < 0;
}

} // namespace SimTK::inline carom_abi
