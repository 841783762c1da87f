// The element behind a MobilizedBody: its place in the tree, and the geometry of its joint.
#pragma once

#include "Simbody/mobilizers/MobilizedBody.h"

#include <array>

namespace carom::detail {

/// How a mobilizer's first speeds are tied to a quaternion, or to the angles that stand for one.
enum class Orientation : std::uint8_t {
    None, ///< qdot = u throughout.
    Ball, ///< Three speeds: the angular velocity, in F.
    Line, ///< Two speeds: its x and y, in M.
};

/// A mobilizer's share of q. With Euler angles the rest moves up, and the last slot is unused.
template <class Number> struct CoordinatesOf {
    Number* q;
    bool usesEulerAngles;
    const State* state = nullptr; ///< For a user's mobilizer, which may keep parameters in it.

    Number& operator[](int i) const { return q[i]; }
    CoordinatesOf from(int first) const { return {q + first, usesEulerAngles, state}; }
    Number* afterOrientation() const { return q + (usesEulerAngles ? 3 : 4); }
    operator CoordinatesOf<const Real>() const
        requires(!std::is_const_v<Number>)
    {
        return {q, usesEulerAngles, state};
    }
};
using Coordinates = CoordinatesOf<const Real>;
using WritableCoordinates = CoordinatesOf<Real>;

/// One of the matrices between the speeds and the rates of the coordinates: qdot = N(q) u.
struct RateMap {
    enum Kind { N, NInv, NDot };
    Kind kind;
    bool isTransposed = false;

    bool givesQ() const { return (kind == NInv) == isTransposed; }
};

/// The pose of one frame in the other, and its velocity for a unit of each speed, all in the other.
struct JointMotion {
    Transform X;
    std::array<SpatialVec, 6> H;

    SpatialVec velocity(const Real* u, int nu) const {
        SpatialVec V(Vec3(0));
        for (int i = 0; i < nu; ++i) V += u[i] * H[i];
        return V;
    }
};

/// The least change to u that brings the velocity nearest, with weights for its two parts.
void fitSpeeds(JointMotion motion, int nu, const SpatialVec& target, const Vec2& weights, Real* u);

/// A derived class describes its own direction, M in F. The functions here apply any reversal.
class Mobilizer {
public:
    struct Traits {
        MobilizerType type;
        const char* name;
        int nu;
        int nq = nu;
        Orientation orientation = Orientation::None;
    };

    explicit Mobilizer(const Traits& traits);
    Mobilizer(const Mobilizer&) = delete;
    Mobilizer& operator=(const Mobilizer&) = delete;
    virtual ~Mobilizer() = default;

    void attach(Matter& matter, MobilizedBodyIndex index, const Mobilizer* parent);
    const Traits& traits() const { return traits_; }
    Matter& matter() const { return *matter_; }
    MobilizedBodyIndex index() const { return index_; }
    const Mobilizer* parent() const { return parent_; }
    int level() const { return level_; }
    const MobilizedBody& handle() const { return handle_; }
    /// Such as "body 3 (Pin)".
    std::string describe() const;

    JointMotion calcMotion(Coordinates q) const;
    /// HDot * u, in F: the acceleration across the joint when the speeds do not change.
    SpatialVec calcBias(const JointMotion& motion, Coordinates q, const Real* u) const;
    void fitTransform(const Transform& X_FM, WritableCoordinates q) const {
        fitOwnTransform(isReversed ? ~X_FM : X_FM, q);
    }
    void fitRotation(const Rotation& R_FM, WritableCoordinates q) const {
        fitOwnRotation(isReversed ? ~R_FM : R_FM, q);
    }
    void fitTranslation(const Vec3& p_FM, WritableCoordinates q) const;
    virtual void fitVelocity(const SpatialVec& V_FM, const Vec2& weights, Coordinates q,
                             Real* u) const {
        fitSpeeds(calcMotion(q), traits_.nu, V_FM, weights, u);
    }

    virtual JointMotion calcOwnMotion(Coordinates q) const = 0;
    virtual SpatialVec calcOwnBias(const JointMotion&, Coordinates, const Real* /*u*/) const {
        return SpatialVec(Vec3(0));
    }
    virtual void fitOwnRotation(const Rotation&, WritableCoordinates) const {}
    virtual void fitOwnTranslation(const Vec3&, WritableCoordinates, bool /*mayTurn*/) const {}
    virtual void fitOwnTransform(const Transform& X, WritableCoordinates q) const {
        fitOwnRotation(X.R(), q);
        fitOwnTranslation(X.p(), q, false);
    }
    /// Only a mobilizer of type Custom is asked for this.
    virtual void multiplyByOwnRateMap(Coordinates, RateMap, const Real* /*in*/,
                                      Real* /*out*/) const {}
    /// What is to be told of each stage, if anything.
    virtual const StagedElement* stagedElement() const { return nullptr; }

    /// For the mobilizers that have an Orientation. A quaternion need not have length one.
    CAROM_INLINE Rotation readOrientation(Coordinates q) const;
    static void writeOrientation(const Rotation& R, WritableCoordinates q);
    /// Writes its q from the same coordinates in the other form, or in the same.
    void convertCoordinates(Coordinates from, WritableCoordinates to) const;

    Body body;
    Transform X_PF;
    Transform X_BM;
    bool isReversed = false;
    bool takesAnyInertia = false; ///< Even negative moments, of which a robot's reader has warned.
    Vec7 defaultQ{0};             ///< With a quaternion, if it has an Orientation.
    Motion::Level defaultLock = Motion::NoLevel;
    MotionElement* motion = nullptr; ///< The Matter owns it.
    std::string name;                ///< The user's, or empty.
    Real drawnRadius = 0.1;
    Array_<DecorativeGeometry, int> inboardDecorations;
    Array_<DecorativeGeometry, int> outboardDecorations;

private:
    [[noreturn, gnu::cold]] void failQuaternion(const Vec4& q) const;

    Traits traits_;
    MobilizedBody handle_;
    Matter* matter_ = nullptr;
    const Mobilizer* parent_ = nullptr;
    MobilizedBodyIndex index_;
    int level_ = 0;
};

std::unique_ptr<Mobilizer> makeMobilizer(MobilizerType type);

Rotation Mobilizer::readOrientation(Coordinates q) const {
    Rotation R;
    if (q.usesEulerAngles) [[unlikely]] {
        R.setRotationToBodyFixedXYZ(Vec3::getAs(q.q));
        return R;
    }
    const Vec4& quaternion = Vec4::getAs(q.q);
    const Real length = quaternion.norm();
    if (length < 1e-150) [[unlikely]]
        failQuaternion(quaternion);
    return R.setRotationFromQuaternion(Quaternion(quaternion * (1 / length), true));
}

} // namespace carom::detail
