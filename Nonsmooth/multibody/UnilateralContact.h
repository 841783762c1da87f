// Simbody's rigid contacts. Give each to matter.adoptUnilateralContact, and run the System by a
// time-stepping scheme, or with useEventDrivenContact.
#pragma once

#include "Nonsmooth/path/ContactStatus.h"
#include "Simbody/constraints/Constraint.h"

namespace carom::detail {
class ContactSubsystem;
} // namespace carom::detail

namespace SimTK::inline carom_abi {

class ConditionalConstraint {
public:
    /// Zero up to the capture speed. Above that it falls along a line from 1 at rest to minCOR at
    /// minCORSpeed, and then stays there.
    static Real calcEffectiveCOR(Real minCOR, Real captureSpeed, Real minCORSpeed,
                                 Real impactSpeed) {
        return impactSpeed <= captureSpeed  ? 0
               : impactSpeed >= minCORSpeed ? minCOR
                                            : 1 - (1 - minCOR) * impactSpeed / minCORSpeed;
    }
    static Real calcEffectiveCOF(Real mu_s, Real mu_d, Real mu_v, Real transitionSpeed,
                                 Real slipSpeed) {
        return (slipSpeed > transitionSpeed ? mu_d : mu_s) + mu_v * slipSpeed;
    }
};

/// A contact takes its geometry from the built-in constraints that its enable() turns on: one
/// equation on the positions, and for friction one or two on the velocities. Those stay disabled
/// while it acts.
class UnilateralContact {
public:
    /// The gap is the sign times the position error.
    explicit UnilateralContact(int sign = 1);
    UnilateralContact(const UnilateralContact&) = delete;
    UnilateralContact& operator=(const UnilateralContact&) = delete;
    virtual ~UnilateralContact() = default;

    // These are Carom's own. Vectors hold the normal, which is positive when it pushes, and then
    // the two tangents.
    Real getGap(const State& state) const;
    Vec3 getVelocity(const State& state) const;
    /// Of the last step, or of the last impact if the contact is event-driven.
    Vec3 getImpulse(const State& state) const;
    /// The mean over the last step, or the present force if the contact is event-driven.
    Vec3 getForce(const State& state) const;
    carom::ContactStatus getStatus(const State& state) const;

    Real getSignConvention() const { return sign_; }
    UnilateralContactIndex getMyIndex() const { return index_; }
    void setMyIndex(UnilateralContactIndex index) { index_ = index; }

    /// While it is enabled it is a plain constraint, which also pulls. These return whether they
    /// changed anything.
    virtual bool enable(State& state) const = 0;
    virtual bool disable(State& state) const = 0;
    virtual bool isEnabled(const State& state) const = 0;
    virtual Real calcEffectiveCOR(const State& state, Real captureSpeed, Real minCORSpeed,
                                  Real impactSpeed) const = 0;
    virtual bool hasFriction(const State&) const { return false; }
    virtual Real calcEffectiveCOF(const State&, Real /*transitionSpeed*/,
                                  Real /*slipSpeed*/) const {
        return NaN;
    }
    /// It acts only where this holds for an infinite tolerance.
    virtual bool isProximal(const State& state, Real tolerance) const {
        return tolerance == Infinity || getGap(state) <= tolerance;
    }

    virtual Vec3 whereToDisplay(const State&) const { return Vec3(NaN); }
    virtual Real getPerr(const State& state) const { return sign_ * getGap(state); }
    virtual Real getVerr(const State& state) const { return sign_ * getVelocity(state)[0]; }
    virtual Real getAerr(const State& state) const;
    virtual Vec2 getSlipVelocity(const State& state) const {
        return getVelocity(state).getSubVec<2>(1);
    }
    /// These are invalid unless it is enabled.
    virtual MultiplierIndex getContactMultiplierIndex(const State&) const { return {}; }
    virtual void getFrictionMultiplierIndices(const State&, MultiplierIndex& x,
                                              MultiplierIndex& y) const {
        x = y = {};
    }
    virtual Vec3 getPositionInfo(const State&) const { return Vec3(NaN); }
    virtual void setInstanceParameter(State&, const Vec3&) const {}

private:
    friend class carom::detail::ContactSubsystem;
    const carom::detail::ContactSubsystem& owner() const;

    Real sign_;
    UnilateralContactIndex index_;
    const carom::detail::ContactSubsystem* owner_ = nullptr;
    int site_ = -1;
};

} // namespace SimTK::inline carom_abi

namespace carom::detail {

struct ContactCoefficients {
    Real minCOR;
    Real mu_s = NaN, mu_d = NaN, mu_v = NaN; ///< NaN for a contact without friction.
    bool hasFriction = false;
};

/// The base of Simbody's own contacts, each of which has one constraint.
class BuiltInContact : public UnilateralContact {
public:
    bool enable(State& state) const override;
    bool disable(State& state) const override;
    bool isEnabled(const State& state) const override { return !constraint_.isDisabled(state); }
    Real calcEffectiveCOR(const State&, Real captureSpeed, Real minCORSpeed,
                          Real impactSpeed) const override {
        return ConditionalConstraint::calcEffectiveCOR(given_.minCOR, captureSpeed, minCORSpeed,
                                                       impactSpeed);
    }
    bool hasFriction(const State&) const override { return given_.hasFriction; }
    Real calcEffectiveCOF(const State&, Real transitionSpeed, Real slipSpeed) const override {
        return ConditionalConstraint::calcEffectiveCOF(given_.mu_s, given_.mu_d, given_.mu_v,
                                                       transitionSpeed, slipSpeed);
    }
    Vec3 whereToDisplay(const State& state) const override;
    MultiplierIndex getContactMultiplierIndex(const State& state) const override;
    void getFrictionMultiplierIndices(const State& state, MultiplierIndex& x,
                                      MultiplierIndex& y) const override;

    /// Its typed handle can change the geometry in a State.
    const Constraint& getConstraint() const { return constraint_; }

protected:
    /// It checks the coefficients first, so that a bad one leaves no constraint behind.
    BuiltInContact(const char* name, int sign, const ContactCoefficients& coefficients);
    void setConstraint(const Constraint& constraint, const MobilizedBody& shownOn,
                       const Vec3& shownAt);

private:
    ContactCoefficients given_;
    Constraint constraint_;
    MobilizedBody shownOn_;
    Vec3 shownAt_{0};
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

class HardStopLower : public carom::detail::BuiltInContact {
public:
    HardStopLower(MobilizedBody& body, MobilizerQIndex which, Real limit, Real minCOR);
};

class HardStopUpper : public carom::detail::BuiltInContact {
public:
    HardStopUpper(MobilizedBody& body, MobilizerQIndex which, Real limit, Real minCOR);
};

/// Its gap is its slack, and its force its tension.
class Rope : public carom::detail::BuiltInContact {
public:
    Rope(MobilizedBody& body1, const Vec3& point1, MobilizedBody& body2, const Vec3& point2,
         Real length, Real minCOR);
};

class PointPlaneFrictionlessContact : public carom::detail::BuiltInContact {
public:
    PointPlaneFrictionlessContact(MobilizedBody& planeBody, const UnitVec3& normal, Real height,
                                  MobilizedBody& follower, const Vec3& point, Real minCOR);
};

/// mu_s holds while it sticks and mu_d while it slides, and mu_v times the slip speed adds to that.
class PointPlaneContact : public carom::detail::BuiltInContact {
public:
    PointPlaneContact(MobilizedBody& planeBody, const UnitVec3& normal, Real height,
                      MobilizedBody& follower, const Vec3& point, Real minCOR, Real mu_s, Real mu_d,
                      Real mu_v);
};

class SpherePlaneContact : public carom::detail::BuiltInContact {
public:
    SpherePlaneContact(MobilizedBody& planeBody, const UnitVec3& normal, Real height,
                       MobilizedBody& follower, const Vec3& center, Real radius, Real minCOR,
                       Real mu_s, Real mu_d, Real mu_v);
    Vec3 whereToDisplay(const State& state) const override;
};

class SphereSphereContact : public carom::detail::BuiltInContact {
public:
    SphereSphereContact(MobilizedBody& F, const Vec3& centerOnF, Real radiusOnF, MobilizedBody& B,
                        const Vec3& centerOnB, Real radiusOnB, Real minCOR, Real mu_s, Real mu_d,
                        Real mu_v);
    Vec3 whereToDisplay(const State& state) const override;
};

/// See Constraint::LineOnLineContact. It acts while the edges cross within their lengths, and
/// overlap by less than a tenth of the shorter half-length.
class EdgeEdgeContact : public carom::detail::BuiltInContact {
public:
    EdgeEdgeContact(MobilizedBody& F, const Transform& edgeOnF, Real halfLengthF, MobilizedBody& B,
                    const Transform& edgeOnB, Real halfLengthB, Real minCOR, Real mu_s, Real mu_d,
                    Real mu_v);
    bool isProximal(const State& state, Real tolerance) const override;
    Vec3 whereToDisplay(const State& state) const override;
};

} // namespace SimTK::inline carom_abi
