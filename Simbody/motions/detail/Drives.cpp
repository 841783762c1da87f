#include "Simbody/motions/detail/Drives.h"

#include "SimTKcommon/checkpoints/detail/TransferEnum.h"
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/system/detail/Instant.h"

#include <algorithm>

namespace carom::detail {

namespace {

/// Asks a Motion for the q, u or udot that follow from what it prescribes.
Vec7 askMotion(const Instant& at, const Joint& joint, Motion::Level given, Motion::Level wanted) {
    const Motion::Custom::Implementation& motion = *joint.mobilizer->motion->implementation;
    const Coordinates q = at.q.from(joint.q);
    const int nq = joint.nqInUse(q);
    Vec7 values(0), qRates(0);
    if (given == Motion::Acceleration) {
        motion.calcPrescribedAcceleration(at.state, joint.nu, &values[0]);
    } else if (given == Motion::Velocity) {
        if (wanted == Motion::Velocity)
            motion.calcPrescribedVelocity(at.state, joint.nu, &values[0]);
        else motion.calcPrescribedVelocityDot(at.state, joint.nu, &values[0]);
    } else if (wanted == Motion::Position) {
        motion.calcPrescribedPosition(at.state, nq, &values[0]);
    } else {
        if (wanted == Motion::Velocity) {
            motion.calcPrescribedPositionDot(at.state, nq, &qRates[0]);
        } else {
            motion.calcPrescribedPositionDotDot(at.state, nq, &qRates[0]);
            qRates -= calcQDotDot(joint, q, at.u + joint.u, nullptr);
        }
        multiplyByRateMap(joint, q, at.u + joint.u, {RateMap::NInv}, &qRates[0], &values[0]);
    }
    if (!values.isFinite())
        fail("The Motion ({}) of {} gives a value that is NaN or infinite at t = {}. Make it "
             "finite at every time.",
             motion.getTypeName(), joint.mobilizer->describe(), Shown{at.state.getTime()});
    return values;
}

} // namespace

void Lock::transfer(Archive& archive) {
    archive(body);
    transferEnum(archive, level, Motion::Acceleration, Motion::Position);
    archive(value, usesEulerAngles);
}

const Lock* Switches::findLock(int body) const {
    const auto found = std::ranges::lower_bound(locks, body, {}, &Lock::body);
    return found != locks.end() && found->body == body ? &*found : nullptr;
}

void Switches::setLock(const Lock& lock) {
    removeLock(lock.body);
    locks.insert(std::ranges::lower_bound(locks, lock.body, {}, &Lock::body), lock);
}

void Switches::removeLock(int body) {
    if (const Lock* lock = findLock(body)) locks.erase(locks.begin() + (lock - locks.data()));
}

bool Switches::isMotionDisabled(int body) const {
    return std::ranges::binary_search(disabledMotions, body);
}

void Switches::setMotionIsDisabled(int body, bool isDisabled) {
    std::erase(disabledMotions, body);
    if (isDisabled) disabledMotions.insert(std::ranges::lower_bound(disabledMotions, body), body);
}

Vec7 readLock(const Lock& lock, const Joint& joint, bool usesEulerAngles) {
    Vec7 value = lock.value;
    if (lock.level == Motion::Position)
        joint.mobilizer->convertCoordinates({&lock.value[0], lock.usesEulerAngles},
                                            {&value[0], usesEulerAngles});
    return value;
}

Vec7 calcPrescribedValues(const Instant& at, const Drive& drive, Motion::Level level) {
    const Joint& joint = at.tree.joints[drive.body];
    const Motion::Method method = drive.methodAt(level);
    Vec7 values(0);
    if (method == Motion::Zero) {
        if (level == Motion::Position && joint.hasQuaternion() && !at.q.usesEulerAngles)
            values[0] = 1;
    } else if (drive.isLock) {
        values = readLock(*at.matter.switches(at.state).findLock(drive.body), joint,
                          at.q.usesEulerAngles);
    } else if (method == Motion::Prescribed) {
        values = askMotion(at, joint, drive.level, level);
    } else if (level == Motion::Position) {
        std::copy_n(at.q.q + joint.q, joint.nq, &values[0]);
    } else if (level == Motion::Velocity) {
        std::copy_n(at.u + joint.u, joint.nu, &values[0]);
    }
    return values;
}

bool prescribe(const Matter& matter, State& state, Motion::Level level) {
    const std::vector<Drive>& drives = matter.uncheckedCache(state).plan().choice.drives;
    if (drives.empty()) return false;

    // Writing invalidates what later motions may read, so all are asked first.
    const Instant at(matter, state);
    const bool isQ = level == Motion::Position;
    const Vector& present = isQ ? matter.getQ(state) : matter.getU(state);
    std::vector<Real>& next = at.cache.outerScratch.coordinates;
    next.assign(present.begin(), present.end());
    for (const Drive& drive : drives) {
        if (drive.level < level) continue;
        const Joint& joint = at.tree.joints[drive.body];
        const Vec7 values = calcPrescribedValues(at, drive, level);
        std::copy_n(&values[0], isQ ? joint.nqInUse(at.q) : joint.nu,
                    next.begin() + (isQ ? joint.q : joint.u));
    }
    if (std::equal(next.begin(), next.end(), present.data())) return false;
    std::ranges::copy(next, (isQ ? matter.updQ(state) : matter.updU(state)).data());
    return true;
}

} // namespace carom::detail
