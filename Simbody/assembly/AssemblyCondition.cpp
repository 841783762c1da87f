#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/assembly/Assembler.h"

namespace SimTK::inline carom_abi {

int AssemblyCondition::getNumErrors(const State& state) const {
    Vector errors;
    if (calcErrors(state, errors) != 0)
        carom::detail::fail("The assembly condition \"{}\" gives no errors. Override calcErrors, "
                            "or adopt it as a goal.",
                            getName());
    return errors.size();
}

int AssemblyCondition::calcGoal(const State& state, Real& goal) const {
    Vector errors;
    const int status = calcErrors(state, errors);
    if (status == 0) goal = errors.normSqr() / std::max(1, errors.size());
    return status;
}

const Assembler& AssemblyCondition::getAssembler() const {
    if (!assembler_)
        carom::detail::fail("The assembly condition \"{}\" has no Assembler. Give it to "
                            "adoptAssemblyGoal or adoptAssemblyError first.",
                            getName());
    return *assembler_;
}

void AssemblyCondition::initializeAssembler() const {
    if (assembler_) assembler_->initialize();
}

void AssemblyCondition::uninitializeAssembler() const {
    if (assembler_) assembler_->uninitialize();
}

Vector AssemblyCondition::convertToFreeQs(const State& state, const Vector& bySpeed) const {
    Vector byCoordinate, byFree(getNumFreeQs());
    getMatterSubsystem().multiplyByNInv(state, true, bySpeed, byCoordinate);
    for (Assembler::FreeQIndex i(0); i < byFree.size(); ++i)
        byFree[i] = byCoordinate[getQIndexOfFreeQ(i)];
    return byFree;
}

QValue::QValue(MobilizedBodyIndex body, MobilizerQIndex which, Real value)
    : AssemblyCondition("QValue"), body_(body), which_(which) {
    setValue(value);
}

void QValue::setValue(Real value) {
    value_ = carom::detail::requireFinite("The value of a QValue", value);
}

Real QValue::calcExcess(const State& state) const {
    return getMatterSubsystem().getMobilizedBody(body_).getOneQ(state, which_) - value_;
}

Vector QValue::calcSlopes(const State& state) const {
    Vector slopes(getNumFreeQs(), 0.0);
    const auto free = getFreeQIndexOfQ(
        QIndex(getMatterSubsystem().getMobilizedBody(body_).getFirstQIndex(state) + which_));
    if (free.isValid()) slopes[free] = 1;
    return slopes;
}

int QValue::calcErrors(const State& state, Vector& errors) const {
    errors = Vector(1, calcExcess(state));
    return 0;
}

int QValue::calcErrorJacobian(const State& state, Matrix& J) const {
    J.resize(1, getNumFreeQs());
    J[0] = ~calcSlopes(state);
    return 0;
}

int QValue::calcGoal(const State& state, Real& goal) const {
    goal = square(calcExcess(state)) / 2;
    return 0;
}

int QValue::calcGoalGradient(const State& state, Vector& gradient) const {
    gradient = calcExcess(state) * calcSlopes(state);
    return 0;
}

} // namespace SimTK::inline carom_abi
