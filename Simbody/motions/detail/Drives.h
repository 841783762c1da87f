// Joints that a lock or a Motion drives, and the values that these prescribe.
#pragma once

#include "Simbody/tree/detail/Tree.h"

namespace carom::detail {

struct Instant;

/// The element behind a Motion.
struct MotionElement {
    MotionElement(Mobilizer& driven, std::unique_ptr<Motion::Custom::Implementation> given)
        : mobilizer(&driven), implementation(std::move(given)) {
        handle.element_ = this;
    }

    Mobilizer* mobilizer;
    std::unique_ptr<Motion::Custom::Implementation> implementation;
    Motion handle;
    bool isDisabledByDefault = false;
};

struct Lock {
    int body;
    Motion::Level level;
    Vec7 value;                   ///< q, u or udot, as the level says.
    bool usesEulerAngles = false; ///< The form of that q.

    void transfer(Archive& archive);
};

/// The lock or the enabled Motion that is in force on a joint.
struct Drive {
    int body;
    Motion::Level level;
    Motion::Method method;
    bool isLock;

    bool operator==(const Drive&) const = default;
    Freedom freedom() const { return Freedom(Motion::Position - level); }
    /// How the quantity at a level is decided.
    Motion::Method methodAt(Motion::Level other) const {
        if (other > level || method == Motion::Free) return Motion::Free;
        return other == level || (method == Motion::Prescribed && !isLock) ? method : Motion::Zero;
    }
};

/// What a State has turned on and off. Changing it invalidates stage Instance.
struct Switches {
    std::vector<char> isConstraintDisabled;
    std::vector<int> disabledMotions; ///< Their bodies, ascending.
    std::vector<Lock> locks;          ///< Ascending by body.

    const Lock* findLock(int body) const;
    void setLock(const Lock& lock);
    void removeLock(int body);
    bool isMotionDisabled(int body) const;
    void setMotionIsDisabled(int body, bool isDisabled);
    void transfer(Archive& archive) {
        const std::size_t constraintCount = isConstraintDisabled.size();
        archive(isConstraintDisabled, disabledMotions, locks);
        archive.require(isConstraintDisabled.size() == constraintCount);
    }
};

/// A lock's value, with q in the form asked for.
Vec7 readLock(const Lock& lock, const Joint& joint, bool usesEulerAngles);

/// The q, u or udot of a joint whose drive is of that level or above.
Vec7 calcPrescribedValues(const Instant& at, const Drive& drive, Motion::Level level);

/// Sets the q or the u that are driven. Returns whether any changed.
bool prescribe(const Matter& matter, State& state, Motion::Level level);

} // namespace carom::detail
