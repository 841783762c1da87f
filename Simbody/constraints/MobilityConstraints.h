// Constraints on the coordinates and speeds themselves.
#pragma once

#include "SimTKcommon/utilities/Function.h"
#include "Simbody/constraints/CustomConstraint.h"

namespace carom::detail {

/// The value at which one q, u or udot is held. The stage is that of the error.
template <Stage::Level ErrorStage> struct HeldValue {
    static constexpr Stage::Level Invalidates = ErrorStage;
    int which;
    Real value;

    void transfer(Archive& archive) { archive(value); }
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// Holds one q. The error is q less the value. A lock is cheaper, but holds a whole mobilizer.
class Constraint::ConstantCoordinate
    : public carom::detail::ConstraintWith<ConstantCoordinate,
                                           carom::detail::HeldValue<Stage::Position>> {
    using P = carom::detail::HeldValue<Stage::Position>;

public:
    ConstantCoordinate() = default;
    ConstantCoordinate(MobilizedBody& mobilizer, MobilizerQIndex which, Real position);
    ConstantCoordinate(MobilizedBody& mobilizer, Real position)
        : ConstantCoordinate(mobilizer, MobilizerQIndex(0), position) {}

    MobilizedBodyIndex getMobilizedBodyIndex() const { return body(0); }
    MobilizerQIndex getWhichQ() const { return MobilizerQIndex(defaults().which); }
    ConstantCoordinate& setDefaultPosition(Real position) {
        return setDefault(&P::value, position);
    }
    Real getDefaultPosition() const { return defaults().value; }
    void setPosition(State& s, Real position) const { set(s, &P::value, position); }
    Real getPosition(const State& s) const { return in(s).value; }

    Real getPositionError(const State& s) const { return positionErrors(s)[0]; }
    Real getVelocityError(const State& s) const { return velocityErrors(s)[0]; }
    Real getAccelerationError(const State& s) const { return accelerationErrors(s)[0]; }
    Real getMultiplier(const State& s) const { return multipliers(s)[0]; }
};

/// Holds one u.
class Constraint::ConstantSpeed
    : public carom::detail::ConstraintWith<ConstantSpeed,
                                           carom::detail::HeldValue<Stage::Velocity>> {
    using P = carom::detail::HeldValue<Stage::Velocity>;

public:
    ConstantSpeed() = default;
    ConstantSpeed(MobilizedBody& mobilizer, MobilizerUIndex which, Real speed);
    ConstantSpeed(MobilizedBody& mobilizer, Real speed)
        : ConstantSpeed(mobilizer, MobilizerUIndex(0), speed) {}

    MobilizedBodyIndex getMobilizedBodyIndex() const { return body(0); }
    MobilizerUIndex getWhichU() const { return MobilizerUIndex(defaults().which); }
    ConstantSpeed& setDefaultSpeed(Real speed) { return setDefault(&P::value, speed); }
    Real getDefaultSpeed() const { return defaults().value; }
    void setSpeed(State& s, Real speed) const { set(s, &P::value, speed); }
    Real getSpeed(const State& s) const { return in(s).value; }

    Real getVelocityError(const State& s) const { return velocityErrors(s)[0]; }
    Real getAccelerationError(const State& s) const { return accelerationErrors(s)[0]; }
    Real getMultiplier(const State& s) const { return multipliers(s)[0]; }
};

/// Holds one udot.
class Constraint::ConstantAcceleration
    : public carom::detail::ConstraintWith<ConstantAcceleration,
                                           carom::detail::HeldValue<Stage::Acceleration>> {
    using P = carom::detail::HeldValue<Stage::Acceleration>;

public:
    ConstantAcceleration() = default;
    ConstantAcceleration(MobilizedBody& mobilizer, MobilizerUIndex which, Real acceleration);
    ConstantAcceleration(MobilizedBody& mobilizer, Real acceleration)
        : ConstantAcceleration(mobilizer, MobilizerUIndex(0), acceleration) {}

    MobilizedBodyIndex getMobilizedBodyIndex() const { return body(0); }
    MobilizerUIndex getWhichU() const { return MobilizerUIndex(defaults().which); }
    ConstantAcceleration& setDefaultAcceleration(Real acceleration) {
        return setDefault(&P::value, acceleration);
    }
    Real getDefaultAcceleration() const { return defaults().value; }
    void setAcceleration(State& s, Real acceleration) const { set(s, &P::value, acceleration); }
    Real getAcceleration(const State& s) const { return in(s).value; }

    Real getAccelerationError(const State& s) const { return accelerationErrors(s)[0]; }
    Real getMultiplier(const State& s) const { return multipliers(s)[0]; }
};

// Each of these adopts its Function.

/// Keeps a function of some coordinates at zero. It needs two derivatives.
class Constraint::CoordinateCoupler : public Custom {
public:
    CoordinateCoupler() = default;
    CoordinateCoupler(SimbodyMatterSubsystem& matter, const Function* function,
                      const Array_<MobilizedBodyIndex>& bodies,
                      const Array_<MobilizerQIndex>& coordinates);
    CAROM_DOWNCASTS(CoordinateCoupler, Constraint)
};

/// Keeps a function of some speeds, followed by some coordinates, at zero. It needs one derivative.
class Constraint::SpeedCoupler : public Custom {
public:
    SpeedCoupler() = default;
    SpeedCoupler(SimbodyMatterSubsystem& matter, const Function* function,
                 const Array_<MobilizedBodyIndex>& speedBodies,
                 const Array_<MobilizerUIndex>& speeds);
    SpeedCoupler(SimbodyMatterSubsystem& matter, const Function* function,
                 const Array_<MobilizedBodyIndex>& speedBodies,
                 const Array_<MobilizerUIndex>& speeds,
                 const Array_<MobilizedBodyIndex>& coordinateBodies,
                 const Array_<MobilizerQIndex>& coordinates);
    CAROM_DOWNCASTS(SpeedCoupler, Constraint)
};

/// Makes one q a function of time. The error is q less that.
class Constraint::PrescribedMotion : public Custom {
public:
    PrescribedMotion() = default;
    PrescribedMotion(SimbodyMatterSubsystem& matter, const Function* function,
                     MobilizedBodyIndex body, MobilizerQIndex coordinate);
    CAROM_DOWNCASTS(PrescribedMotion, Constraint)
};

} // namespace SimTK::inline carom_abi
