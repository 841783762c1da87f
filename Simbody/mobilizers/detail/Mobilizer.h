// The element behind a MobilizedBody: its place in the tree, and the geometry of its joint.
#pragma once

#include "Simbody/mobilizers/MobilizedBody.h"

#include <array>

namespace carom::detail {

class Matter;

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

    Number& operator[](int i) const { return q[i]; }
    Number* afterOrientation() const { return q + (usesEulerAngles ? 3 : 4); }
    operator CoordinatesOf<const Real>() const
        requires(!std::is_const_v<Number>)
    {
        return {q, usesEulerAngles};
    }
};
using Coordinates = CoordinatesOf<const Real>;
using WritableCoordinates = CoordinatesOf<Real>;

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
    SpatialVec calcBias(const JointMotion& motion, const Real* u) const;
    void fitTransform(const Transform& X_FM, WritableCoordinates q) const;
    void fitRotation(const Rotation& R_FM, WritableCoordinates q) const {
        fitOwnRotation(isReversed ? ~R_FM : R_FM, q);
    }
    void fitTranslation(const Vec3& p_FM, WritableCoordinates q) const;
    /// The least change to u that brings the velocity nearest, with weights for its two parts.
    void fitVelocity(const SpatialVec& V_FM, const Vec2& weights, Coordinates q, Real* u) const;

    virtual JointMotion calcOwnMotion(Coordinates q) const = 0;
    virtual SpatialVec calcOwnBias(const JointMotion&, const Real* /*u*/) const {
        return SpatialVec(Vec3(0));
    }
    virtual void fitOwnRotation(const Rotation&, WritableCoordinates) const {}
    virtual void fitOwnTranslation(const Vec3&, WritableCoordinates, bool /*mayTurn*/) const {}

    /// For the mobilizers that have an Orientation. A quaternion need not have length one.
    CAROM_INLINE Rotation readOrientation(Coordinates q) const;
    static void writeOrientation(const Rotation& R, WritableCoordinates q);

    Body body;
    Transform X_PF;
    Transform X_BM;
    bool isReversed = false;
    Vec7 defaultQ{0}; ///< With a quaternion, if it has an Orientation.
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
