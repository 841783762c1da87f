#include "Simbody/constraints/MobilityConstraints.h"

#include "Simbody/constraints/detail/BuiltInConstraint.h"

namespace carom::detail {

namespace {

/// One q or u of a constrained mobilizer.
struct Mobility {
    MobilizedBody body;
    int which;
    bool isSpeed;
    ConstrainedMobilizerIndex mobilizer;

    void requireExists(const ConstraintElement& user) const {
        const Mobilizer::Traits& traits = body.mobilizer().traits();
        if (const int count = isSpeed ? traits.nu : traits.nq; which < 0 || which >= count)
            fail<Exception::IndexOutOfRange>("The index {} given to {} is out of range for the {} "
                                             "of {}, which has {}. Count from 0.",
                                             which, user.describe(), isSpeed ? 'u' : 'q',
                                             body.mobilizer().describe(), count);
    }
    Real value(const State& state) const {
        return isSpeed ? body.getOneU(state, which) : body.getOneQ(state, which);
    }
    Real rate(const ConstrainedMotion& motion) const {
        return isSpeed ? motion.getUDot(body, which) : body.getOneQDot(motion.state, which);
    }
    void addToRow(ConstraintRows& rows, Real derivative) const {
        if (isSpeed) rows.onSpeed(0, mobilizer, which) += derivative;
        else rows.addOnCoordinate(0, mobilizer, which, derivative);
    }
};

template <Stage::Level ErrorStage>
class HeldElement final : public ConstraintWithParameters<HeldValue<ErrorStage>> {
    static constexpr bool HoldsQ = ErrorStage == Stage::Position,
                          HoldsU = ErrorStage == Stage::Velocity;

public:
    HeldElement(const char* name, const MobilizedBody& body, int which)
        : ConstraintWithParameters<HeldValue<ErrorStage>>(name, body.getMatterSubsystem(),
                                                          {HoldsQ, HoldsU, !HoldsQ && !HoldsU}),
          held_{body, which, !HoldsQ, this->takeMobilizer(body)} {}

    void check(const HeldValue<ErrorStage>& held) const override {
        held_.requireExists(*this);
        this->requireFinite("value", held.value);
    }
    void calcPosition(const ConstrainedMotion& motion, [[maybe_unused]] Real* errors,
                      ConstraintRows& rows) const override {
        if constexpr (HoldsQ) errors[0] = excess(motion, held_.value(motion.state));
        held_.addToRow(rows, 1);
    }
    void completeVelocityErrors(const ConstrainedMotion& motion,
                                [[maybe_unused]] Real* errors) const override {
        if constexpr (HoldsQ) errors[0] = held_.rate(motion);
        if constexpr (HoldsU) errors[0] = excess(motion, held_.value(motion.state));
    }
    void completeAccelerationErrors(const ConstrainedMotion& motion, Real* errors) const override {
        errors[0] = HoldsQ   ? motion.getQDotDot(held_.body, held_.which)
                    : HoldsU ? held_.rate(motion)
                             : excess(motion, held_.rate(motion));
    }

private:
    Real excess(const ConstrainedMotion& motion, Real actual) const {
        return actual - this->get(motion.state).value;
    }

    Mobility held_;
};

/// A constraint made from a Function of some mobilities.
class FunctionElement : public BuiltInConstraint {
protected:
    FunctionElement(const char* name, const SimbodyMatterSubsystem& matter,
                    const EquationCounts& counts, std::unique_ptr<const Function> function)
        : BuiltInConstraint(name, matter, counts), function_(std::move(function)) {
        if (!function_) failArgument("The Function of a {} is null. Pass one made with new.", name);
    }

    /// Only the mobilities that take the constraint's force are constrained.
    template <class Index>
    void addArguments(const Array_<MobilizedBodyIndex>& bodies, const Array_<Index>& indices,
                      bool areConstrained) {
        requireSize("The indices given to a coupler, one for each body", indices.size(),
                    bodies.size());
        for (unsigned i = 0; i < bodies.size(); ++i) {
            const MobilizedBody& body = getMatterSubsystem().getMobilizedBody(bodies[i]);
            mobilities.push_back(
                {body, indices[i], std::is_same_v<Index, MobilizerUIndex>,
                 areConstrained ? takeMobilizer(body) : ConstrainedMobilizerIndex()});
            mobilities.back().requireExists(*this);
        }
    }
    void requireFunction(int argumentCount, int derivativeOrder) const {
        if (function_->getArgumentSize() != argumentCount)
            failArgument("The Function of {} has an argument of size {}, and is given {} values. "
                         "Make the two agree.",
                         describe(), function_->getArgumentSize(), argumentCount);
        if (function_->getMaxDerivativeOrder() < derivativeOrder)
            failArgument("The Function of {} has derivatives only to order {}. Give it {}.",
                         describe(), function_->getMaxDerivativeOrder(), derivativeOrder);
    }

    /// The Function at one argument.
    class Evaluation {
    public:
        Evaluation(const Function& function, CallScratch& scratch)
            : function_(&function), by_(&scratch.derivatives),
              x_(static_cast<int>(scratch.arguments.size()), scratch.arguments.data(), true) {}

        Real value() const { return function_->calcValue(x_); }
        Real derivative(std::initializer_list<int> by) const {
            by_->assign(by.begin(), by.end());
            return function_->calcDerivative(*by_, x_);
        }

    private:
        const Function* function_;
        Array_<int>* by_;
        Vector x_;
    };
    Evaluation atMobilities(const ConstrainedMotion& motion) const {
        CallScratch& scratch = motion.at.cache.constraints.calls;
        scratch.arguments.clear();
        for (const Mobility& mobility : mobilities)
            scratch.arguments.push_back(mobility.value(motion.state));
        return {*function_, scratch};
    }
    Evaluation atTime(const ConstrainedMotion& motion) const {
        CallScratch& scratch = motion.at.cache.constraints.calls;
        scratch.arguments.assign(1, motion.state.getTime());
        return {*function_, scratch};
    }

    int count() const { return static_cast<int>(mobilities.size()); }
    Real calcRate(const ConstrainedMotion& motion) const {
        const Evaluation f = atMobilities(motion);
        Real rate = 0;
        for (int i = 0; i < count(); ++i) rate += f.derivative({i}) * mobilities[i].rate(motion);
        return rate;
    }
    void setRow(const Evaluation& f, ConstraintRows& rows) const {
        for (int i = 0; i < count(); ++i)
            if (mobilities[i].mobilizer.isValid()) mobilities[i].addToRow(rows, f.derivative({i}));
    }

    std::vector<Mobility> mobilities;

private:
    std::unique_ptr<const Function> function_;
};

class CoordinateCouplerElement final : public FunctionElement {
public:
    CoordinateCouplerElement(const SimbodyMatterSubsystem& matter, const Function* function,
                             const Array_<MobilizedBodyIndex>& bodies,
                             const Array_<MobilizerQIndex>& coordinates)
        : FunctionElement("CoordinateCoupler", matter, {1},
                          std::unique_ptr<const Function>(function)) {
        addArguments(bodies, coordinates, true);
        requireFunction(count(), 2);
    }

    void calcPosition(const ConstrainedMotion& motion, Real* errors,
                      ConstraintRows& rows) const override {
        const Evaluation f = atMobilities(motion);
        errors[0] = f.value();
        setRow(f, rows);
    }
    void completeVelocityErrors(const ConstrainedMotion& motion, Real* errors) const override {
        errors[0] = calcRate(motion);
    }
    void completeAccelerationErrors(const ConstrainedMotion& motion, Real* errors) const override {
        const Evaluation f = atMobilities(motion);
        for (int i = 0; i < count(); ++i) {
            Real curvature = f.derivative({i, i}) * mobilities[i].rate(motion);
            for (int j = 0; j < i; ++j)
                curvature += 2 * f.derivative({i, j}) * mobilities[j].rate(motion);
            errors[0] +=
                curvature * mobilities[i].rate(motion) +
                f.derivative({i}) * motion.getQDotDot(mobilities[i].body, mobilities[i].which);
        }
    }
};

class SpeedCouplerElement final : public FunctionElement {
public:
    SpeedCouplerElement(const SimbodyMatterSubsystem& matter, const Function* function,
                        const Array_<MobilizedBodyIndex>& speedBodies,
                        const Array_<MobilizerUIndex>& speeds,
                        const Array_<MobilizedBodyIndex>& coordinateBodies,
                        const Array_<MobilizerQIndex>& coordinates)
        : FunctionElement("SpeedCoupler", matter, {0, 1},
                          std::unique_ptr<const Function>(function)) {
        addArguments(speedBodies, speeds, true);
        addArguments(coordinateBodies, coordinates, false);
        requireFunction(count(), 1);
    }

    bool hasLateRows() const override { return true; }
    void calcPosition(const ConstrainedMotion&, Real*, ConstraintRows&) const override {}
    void calcLateRows(const ConstrainedMotion& motion, Stage stage,
                      ConstraintRows& rows) const override {
        if (stage >= Stage::Velocity) setRow(atMobilities(motion), rows);
    }
    void completeVelocityErrors(const ConstrainedMotion& motion, Real* errors) const override {
        errors[0] = atMobilities(motion).value();
    }
    void completeAccelerationErrors(const ConstrainedMotion& motion, Real* errors) const override {
        errors[0] = calcRate(motion);
    }
};

class PrescribedMotionElement final : public FunctionElement {
public:
    PrescribedMotionElement(const SimbodyMatterSubsystem& matter, const Function* function,
                            MobilizedBodyIndex body, MobilizerQIndex coordinate)
        : FunctionElement("PrescribedMotion", matter, {1},
                          std::unique_ptr<const Function>(function)) {
        addArguments<MobilizerQIndex>({body}, {coordinate}, true);
        requireFunction(1, 2);
    }

    void calcPosition(const ConstrainedMotion& motion, Real* errors,
                      ConstraintRows& rows) const override {
        errors[0] = mobilities[0].value(motion.state) - atTime(motion).value();
        mobilities[0].addToRow(rows, 1);
    }
    void completeVelocityErrors(const ConstrainedMotion& motion, Real* errors) const override {
        errors[0] = mobilities[0].rate(motion) - atTime(motion).derivative({0});
    }
    void completeAccelerationErrors(const ConstrainedMotion& motion, Real* errors) const override {
        errors[0] = motion.getQDotDot(mobilities[0].body, mobilities[0].which) -
                    atTime(motion).derivative({0, 0});
    }
};

template <class Element> bool holdsElement(const Constraint& handle) {
    return !handle.isEmptyHandle() && dynamic_cast<const Element*>(&handle.element()) != nullptr;
}

} // namespace

template class ConstraintWith<Constraint::ConstantCoordinate, HeldValue<Stage::Position>>;
template class ConstraintWith<Constraint::ConstantSpeed, HeldValue<Stage::Velocity>>;
template class ConstraintWith<Constraint::ConstantAcceleration, HeldValue<Stage::Acceleration>>;

} // namespace carom::detail

namespace SimTK::inline carom_abi {

namespace detail = carom::detail;

Constraint::ConstantCoordinate::ConstantCoordinate(MobilizedBody& mobilizer, MobilizerQIndex which,
                                                   Real position)
    : ConstraintWith(detail::makeConstraint<detail::HeldElement<Stage::Position>>(
          P{which, position}, "ConstantCoordinate", mobilizer, which)) {}

Constraint::ConstantSpeed::ConstantSpeed(MobilizedBody& mobilizer, MobilizerUIndex which,
                                         Real speed)
    : ConstraintWith(detail::makeConstraint<detail::HeldElement<Stage::Velocity>>(
          P{which, speed}, "ConstantSpeed", mobilizer, which)) {}

Constraint::ConstantAcceleration::ConstantAcceleration(MobilizedBody& mobilizer,
                                                       MobilizerUIndex which, Real acceleration)
    : ConstraintWith(detail::makeConstraint<detail::HeldElement<Stage::Acceleration>>(
          P{which, acceleration}, "ConstantAcceleration", mobilizer, which)) {}

Constraint::CoordinateCoupler::CoordinateCoupler(SimbodyMatterSubsystem& matter,
                                                 const Function* function,
                                                 const Array_<MobilizedBodyIndex>& bodies,
                                                 const Array_<MobilizerQIndex>& coordinates)
    : Custom(Constraint(std::make_unique<detail::CoordinateCouplerElement>(matter, function, bodies,
                                                                           coordinates))) {}

bool Constraint::CoordinateCoupler::isInstanceOf(const Constraint& handle) {
    return detail::holdsElement<detail::CoordinateCouplerElement>(handle);
}

Constraint::SpeedCoupler::SpeedCoupler(SimbodyMatterSubsystem& matter, const Function* function,
                                       const Array_<MobilizedBodyIndex>& speedBodies,
                                       const Array_<MobilizerUIndex>& speeds)
    : SpeedCoupler(matter, function, speedBodies, speeds, {}, {}) {}

Constraint::SpeedCoupler::SpeedCoupler(SimbodyMatterSubsystem& matter, const Function* function,
                                       const Array_<MobilizedBodyIndex>& speedBodies,
                                       const Array_<MobilizerUIndex>& speeds,
                                       const Array_<MobilizedBodyIndex>& coordinateBodies,
                                       const Array_<MobilizerQIndex>& coordinates)
    : Custom(Constraint(std::make_unique<detail::SpeedCouplerElement>(
          matter, function, speedBodies, speeds, coordinateBodies, coordinates))) {}

bool Constraint::SpeedCoupler::isInstanceOf(const Constraint& handle) {
    return detail::holdsElement<detail::SpeedCouplerElement>(handle);
}

Constraint::PrescribedMotion::PrescribedMotion(SimbodyMatterSubsystem& matter,
                                               const Function* function, MobilizedBodyIndex body,
                                               MobilizerQIndex coordinate)
    : Custom(Constraint(
          std::make_unique<detail::PrescribedMotionElement>(matter, function, body, coordinate))) {}

bool Constraint::PrescribedMotion::isInstanceOf(const Constraint& handle) {
    return detail::holdsElement<detail::PrescribedMotionElement>(handle);
}

} // namespace SimTK::inline carom_abi
