// A MobilizedBody's lock and Motion, and the forces that they need.
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/system/detail/Matter.h"

#include <algorithm>

namespace SimTK::inline carom_abi {

using carom::detail::Lock;
using carom::detail::Matter;

namespace {

const Lock* findLock(const MobilizedBody& body, const State& state) {
    return body.mobilizer().matter().switches(state).findLock(body.getMobilizedBodyIndex());
}

int countAtLevel(const MobilizedBody& body, const State& state, Motion::Level level) {
    return level == Motion::Position ? body.getNumQ(state) : body.getNumU(state);
}

Motion::Method findMethod(const MobilizedBody& body, const State& state, Motion::Level level) {
    const auto& drives = body.mobilizer()
                             .matter()
                             .cache(state, Stage::Instance, "A mobilizer's method of motion")
                             .plan()
                             .choice.drives;
    const int index = body.getMobilizedBodyIndex();
    const auto drive = std::ranges::lower_bound(drives, index, {}, &carom::detail::Drive::body);
    if (drive != drives.end() && drive->body == index) return drive->methodAt(level);
    return body.getNumU(state) == 0 ? Motion::Zero : Motion::Free;
}

} // namespace

void MobilizedBody::lock(State& s, Motion::Level level) const {
    if (level == Motion::Position) lockAt(s, getQAsVector(s), level);
    else if (level == Motion::Velocity) lockAt(s, getUAsVector(s), level);
    else lockAt(s, 0, level);
}

void MobilizedBody::lockAt(State& s, Real value, Motion::Level level) const {
    lockAt(s, Vector(countAtLevel(*this, s, level), value), level);
}

void MobilizedBody::lockAt(State& s, const Vector& value, Motion::Level level) const {
    if (level == Motion::NoLevel) {
        unlock(s);
        return;
    }
    carom::detail::requireSize("MobilizedBody::lockAt", value.size(),
                               countAtLevel(*this, s, level));
    if (!value.isFinite())
        carom::detail::failArgument(
            "A lock on {} was given the value {} (t = {}). Give finite numbers.",
            mobilizer().describe(), value.toString(), s.getTime());
    const Matter& matter = mobilizer().matter();
    Lock lock{getMobilizedBodyIndex(), level, Vec7(0), matter.usesEulerAngles(s)};
    std::copy(value.begin(), value.end(), &lock.value[0]);
    matter.updSwitches(s).setLock(lock);
    if (level != Motion::Position) return;
    setQFromVector(s, value);
    std::fill_n(updUData(s), getNumU(s), 0);
}

void MobilizedBody::unlock(State& s) const {
    if (isLocked(s)) mobilizer().matter().updSwitches(s).removeLock(getMobilizedBodyIndex());
}

Motion::Level MobilizedBody::getLockLevel(const State& s) const {
    const Lock* const lock = findLock(*this, s);
    return lock ? lock->level : Motion::NoLevel;
}

Vector MobilizedBody::getLockValueAsVector(const State& s) const {
    const Lock* const lock = findLock(*this, s);
    if (!lock) return {};
    const Matter& matter = mobilizer().matter();
    const Vec7 value =
        readLock(*lock, matter.tree(s).joints[lock->body], matter.usesEulerAngles(s));
    return Vector(countAtLevel(*this, s, lock->level), &value[0]);
}

MobilizedBody& MobilizedBody::lockByDefault(Motion::Level level) {
    updMobilizer().defaultLock = level;
    return *this;
}
Motion::Level MobilizedBody::getLockByDefaultLevel() const { return mobilizer().defaultLock; }

bool MobilizedBody::hasMotion() const { return mobilizer().motion != nullptr; }
void MobilizedBody::clearMotion() { updMobilizer().motion = nullptr; }

const Motion& MobilizedBody::getMotion() const {
    if (!hasMotion())
        carom::detail::fail("There is no Motion on {}. Test hasMotion() first.",
                            mobilizer().describe());
    return mobilizer().motion->handle;
}

Motion::Method MobilizedBody::getQMotionMethod(const State& s) const {
    return findMethod(*this, s, Motion::Position);
}
Motion::Method MobilizedBody::getUMotionMethod(const State& s) const {
    return findMethod(*this, s, Motion::Velocity);
}
Motion::Method MobilizedBody::getUDotMotionMethod(const State& s) const {
    return findMethod(*this, s, Motion::Acceleration);
}

Real MobilizedBody::getOneTau(const State& s, MobilizerUIndex which) const {
    return getOneFromUPartition(s, which, mobilizer().matter().reactions(s).bySpeed);
}

Vector MobilizedBody::getTauAsVector(const State& s) const {
    return mobilizer().matter().reactions(s).bySpeed(getFirstUIndex(s), getNumU(s));
}

} // namespace SimTK::inline carom_abi
