// The measures that depend on the past: integrals, differences, extremes and delays.
#pragma once

#include "SimTKcommon/measures/BasicMeasures.h"

namespace carom::detail {

/// A measure that sees its operand at the end of each step, and keeps a Memory of it in the State.
/// Derived supplies remember(memory, time, value).
template <class Derived, class T, class Memory>
class SampledMeasure : public ComputedMeasure<Derived, T> {
public:
    const Memory& memory(const State& state) const {
        return valueAs<Memory>(this->getSubsystem().getDiscreteVariable(state, memory_));
    }
    void restart(State& state, const T& value) const {
        Memory fresh;
        static_cast<const Derived&>(*this).remember(fresh, state.getTime(), value);
        valueAs<Memory>(this->getSubsystem().updDiscreteVariable(state, memory_)) = fresh;
    }
    void setOperand(const Measure_<T>& measure) {
        operand = measure;
        this->setDefaultValue(measure.getDefaultValue());
    }

    Measure_<T> operand;

protected:
    SampledMeasure() = default;

    Stage getDependsOnStageVirtual(int) const override {
        return std::max<Stage>(operand.getDependsOnStage(), Stage::Time);
    }
    void realizeMeasureTopologyVirtual(State& state) const override {
        ComputedMeasure<Derived, T>::realizeMeasureTopologyVirtual(state);
        memory_ = this->getSubsystem().allocateAutoUpdateDiscreteVariable(
            state, Stage::Dynamics, new Value<Memory>(), Stage::Acceleration);
    }
    void initializeVirtual(State& state) const override {
        this->getSubsystem().getSystem().realize(state, operand.getDependsOnStage());
        restart(state, operand.getValue(state));
    }
    void realizeMeasureAccelerationVirtual(const State& state) const override {
        const Subsystem& subsystem = this->getSubsystem();
        Memory& next = valueAs<Memory>(subsystem.updDiscreteVarUpdateValue(state, memory_));
        next = memory(state);
        static_cast<const Derived&>(*this).remember(next, state.getTime(), operand.getValue(state));
        subsystem.markDiscreteVarUpdateValueRealized(state, memory_);
    }

private:
    mutable DiscreteVariableIndex memory_;
};

template <class T> struct Sample {
    Real time = NaN;
    T value{};

    void transfer(Archive& archive) { archive(time, value); }
};

/// In order of time. A sample replaces any that are not earlier than it.
template <class T> struct Samples : std::vector<Sample<T>> {
    void add(Real time, const T& value) {
        while (!this->empty() && this->back().time >= time) this->pop_back();
        this->push_back({time, value});
    }
    /// The first sample that is not earlier than the time given.
    auto from(Real time) const {
        return std::partition_point(this->begin(), this->end(),
                                    [time](const auto& s) { return s.time < time; });
    }
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// The integral of a measure over time, kept in z. An integrator starts it at the initial
/// condition.
template <class T> class Measure_<T>::Integrate : public Measure_<T> {
public:
    SimTK_MEASURE_HANDLE_PREAMBLE(Integrate, Measure_<T>)
        Integrate(Subsystem& subsystem, const Measure_<T>& derivative,
                  const Measure_<T>& initialCondition)
        : Integrate(subsystem, derivative, initialCondition, initialCondition.getDefaultValue()) {}
    Integrate(Subsystem& subsystem, const Measure_<T>& derivative,
              const Measure_<T>& initialCondition, const T& defaultValue)
        : Integrate(subsystem) {
        setDerivativeMeasure(derivative)
            .setInitialConditionMeasure(initialCondition)
            .setDefaultValue(defaultValue);
    }

    void setValue(State& state, const T& value) const { getImpl().setValue(state, value); }
    const Measure_<T>& getDerivativeMeasure() const { return getImpl().derivative; }
    const Measure_<T>& getInitialConditionMeasure() const { return getImpl().initialCondition; }
    Integrate& setDerivativeMeasure(const Measure_<T>& measure) {
        updImpl().derivative = measure;
        getImpl().invalidateTopologyCache();
        return *this;
    }
    Integrate& setInitialConditionMeasure(const Measure_<T>& measure) {
        updImpl().initialCondition = measure;
        return *this;
    }
    SimTK_MEASURE_HANDLE_POSTSCRIPT(Integrate, Measure_<T>)
};

template <class T>
class Measure_<T>::Integrate::Implementation
    : public carom::detail::ComputedMeasure<Implementation, T> {
public:
    void compute(const State& state, int order, T& value) const {
        if (order > 0) {
            value =
                derivative.hasImpl() ? derivative.getValue(state, order - 1) : this->getValueZero();
            return;
        }
        const Vector& z = this->getSubsystem().getZ(state);
        value = this->getValueZero();
        for (int i = 0; i < this->size(); ++i) carom::detail::component(value, i) = z[start_ + i];
    }
    void setValue(State& state, const T& value) const {
        store(value, this->getSubsystem().updZ(state), start_);
    }

    Measure_<T> derivative;
    Measure_<T> initialCondition;

private:
    void store(const T& value, Vector& to, int start) const {
        carom::detail::requireSize("A value for a Measure::Integrate",
                                   carom::detail::componentCount(value), this->size());
        for (int i = 0; i < this->size(); ++i) to[start + i] = carom::detail::component(value, i);
    }
    // Only one is promised, because asking the derivative for its own count may lead back here.
    int getNumTimeDerivativesVirtual() const override { return 1; }
    Stage getDependsOnStageVirtual(int order) const override {
        return order > 0 && derivative.hasImpl() ? derivative.getDependsOnStage(order - 1)
                                                 : Stage(Stage::Time);
    }
    void realizeMeasureTopologyVirtual(State& state) const override {
        carom::detail::ComputedMeasure<Implementation, T>::realizeMeasureTopologyVirtual(state);
        Vector initial(this->size());
        store(this->getDefaultValue(), initial, 0);
        start_ = this->getSubsystem().allocateZ(state, initial);
    }
    void initializeVirtual(State& state) const override {
        if (!initialCondition.hasImpl()) return setValue(state, this->getDefaultValue());
        this->getSubsystem().getSystem().realize(state, initialCondition.getDependsOnStage());
        setValue(state, initialCondition.getValue(state));
    }
    void realizeMeasureAccelerationVirtual(const State& state) const override {
        store(this->getValue(state, 1), this->getSubsystem().updZDot(state), start_);
    }

    mutable ZIndex start_;
};

/// The operand's own derivative if it has one, and otherwise a backward difference of second order.
template <class T> class Measure_<T>::Differentiate : public Measure_<T> {
public:
    SimTK_MEASURE_HANDLE_PREAMBLE(Differentiate, Measure_<T>)
        Differentiate(Subsystem& subsystem, const Measure_<T>& operand)
        : Differentiate(subsystem) {
        setOperandMeasure(operand);
    }

    const Measure_<T>& getOperandMeasure() const { return getImpl().operand; }
    Differentiate& setOperandMeasure(const Measure_<T>& operand) {
        updImpl().setOperand(operand);
        return *this;
    }
    bool isUsingApproximation() const { return getImpl().approximates(); }
    bool getForceUseApproximation() const { return getImpl().forceApproximation; }
    void setForceUseApproximation(bool force) {
        updImpl().forceApproximation = force, getImpl().invalidateTopologyCache();
    }
    SimTK_MEASURE_HANDLE_POSTSCRIPT(Differentiate, Measure_<T>)
};

template <class T>
class Measure_<T>::Differentiate::Implementation
    : public carom::detail::SampledMeasure<Implementation, T, carom::detail::Samples<T>> {
public:
    bool approximates() const {
        return forceApproximation || this->operand.getNumTimeDerivatives() == 0;
    }

    void remember(carom::detail::Samples<T>& samples, Real time, const T& value) const {
        samples.add(time, value);
        if (samples.size() > 3) samples.erase(samples.begin());
    }
    void compute(const State& state, int order, T& value) const {
        if (!approximates()) {
            value = this->operand.getValue(state, order + 1);
            return;
        }
        const Real now = state.getTime();
        const auto& samples = this->memory(state);
        const auto earlier = samples.from(now) - samples.begin();
        value = this->getValueZero();
        if (earlier == 0) return;
        const auto& last = samples[earlier - 1];
        value = (this->operand.getValue(state) - last.value) / (now - last.time);
        if (earlier == 1) return;
        const auto& before = samples[earlier - 2];
        const T previousSlope = (last.value - before.value) / (last.time - before.time);
        value += (value - previousSlope) * ((now - last.time) / (now - before.time));
    }

    bool forceApproximation = false;

private:
    int getNumTimeDerivativesVirtual() const override {
        return approximates()
                   ? 0
                   : std::min(this->operand.getNumTimeDerivatives() - 1, this->MostDerivatives);
    }
    Stage getDependsOnStageVirtual(int order) const override {
        return std::max<Stage>(this->operand.getDependsOnStage(approximates() ? 0 : order + 1),
                               Stage::Time);
    }
};

/// The most extreme value that each component has had at the end of a step.
template <class T> class Measure_<T>::Extreme : public Measure_<T> {
public:
    enum Operation { MaxAbs, Maximum, MinAbs, Minimum };

    SimTK_MEASURE_HANDLE_PREAMBLE(Extreme, Measure_<T>)
        Extreme(Subsystem& subsystem, const Measure_<T>& operand, Operation operation = MaxAbs)
        : Extreme(subsystem) {
        setOperandMeasure(operand).setOperation(operation);
    }

    const Measure_<T>& getOperandMeasure() const { return getImpl().operand; }
    Extreme& setOperandMeasure(const Measure_<T>& operand) {
        updImpl().setOperand(operand);
        return *this;
    }
    Operation getOperation() const { return getImpl().operation; }
    Extreme& setOperation(Operation operation) {
        updImpl().operation = operation;
        getImpl().invalidateTopologyCache();
        return *this;
    }
    void setValue(State& state, const T& value) const { getImpl().restart(state, value); }
    Real getTimeOfExtremeValue(const State& state) const { return getImpl().extremeAt(state).time; }
    SimTK_MEASURE_HANDLE_POSTSCRIPT(Extreme, Measure_<T>)
};

template <class T>
class Measure_<T>::Extreme::Implementation
    : public carom::detail::SampledMeasure<Implementation, T, carom::detail::Sample<T>> {
public:
    void remember(carom::detail::Sample<T>& extreme, Real time, const T& value) const {
        if (isNaN(extreme.time)) extreme = {time, value};
        for (int i = 0; i < carom::detail::componentCount(value); ++i) {
            const Real candidate = carom::detail::component(value, i);
            Real& record = carom::detail::component(extreme.value, i);
            if (rank(candidate) > rank(record)) {
                record = candidate;
                extreme.time = time;
            }
        }
    }
    carom::detail::Sample<T> extremeAt(const State& state) const {
        carom::detail::Sample<T> extreme = this->memory(state);
        remember(extreme, state.getTime(), this->operand.getValue(state));
        return extreme;
    }
    void compute(const State& state, int, T& value) const { value = extremeAt(state).value; }

    Operation operation = Extreme::MaxAbs;

private:
    Real rank(Real x) const {
        const Real size =
            operation == Extreme::MaxAbs || operation == Extreme::MinAbs ? std::abs(x) : x;
        return operation == Extreme::MaxAbs || operation == Extreme::Maximum ? size : -size;
    }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define CAROM_DEFINE_EXTREME(Name)                                                                 \
    template <class T> class Measure_<T>::Name : public Measure_<T>::Extreme {                     \
    public:                                                                                        \
        Name(Subsystem& subsystem, const Measure_<T>& operand)                                     \
            : Extreme(subsystem, operand, Extreme::Name) {}                                        \
    }
// NOLINTEND(bugprone-macro-parentheses)
CAROM_DEFINE_EXTREME(Minimum);
CAROM_DEFINE_EXTREME(Maximum);
CAROM_DEFINE_EXTREME(MinAbs);
CAROM_DEFINE_EXTREME(MaxAbs);
#undef CAROM_DEFINE_EXTREME

/// The source's value some time ago, interpolated linearly between the ends of steps. Before the
/// start it is the first value; a delay shorter than a step extrapolates.
template <class T> class Measure_<T>::Delay : public Measure_<T> {
public:
    SimTK_MEASURE_HANDLE_PREAMBLE(Delay, Measure_<T>)
        Delay(Subsystem& subsystem, const Measure_<T>& source, Real delay)
        : Delay(subsystem) {
        setSourceMeasure(source).setDelay(delay);
    }

    const Measure_<T>& getSourceMeasure() const { return getImpl().operand; }
    Delay& setSourceMeasure(const Measure_<T>& source) {
        updImpl().setOperand(source);
        return *this;
    }
    Real getDelay() const { return getImpl().delay; }
    Delay& setDelay(Real delay) {
        updImpl().delay = carom::detail::requireNonNegative("The delay of a Measure::Delay", delay);
        getImpl().invalidateTopologyCache();
        return *this;
    }
    SimTK_MEASURE_HANDLE_POSTSCRIPT(Delay, Measure_<T>)
};

template <class T>
class Measure_<T>::Delay::Implementation
    : public carom::detail::SampledMeasure<Implementation, T, carom::detail::Samples<T>> {
public:
    void remember(carom::detail::Samples<T>& samples, Real time, const T& value) const {
        samples.add(time, value);
        const auto oldestNeeded = samples.from(time - delay);
        if (oldestNeeded - samples.cbegin() > 2) samples.erase(samples.cbegin(), oldestNeeded - 2);
    }
    void compute(const State& state, int, T& value) const {
        const Real then = state.getTime() - delay;
        const auto& samples = this->memory(state);
        if (samples.size() < 2 || then <= samples.front().time) {
            value = samples.empty() ? this->getDefaultValue() : samples.front().value;
            return;
        }
        const auto after = std::min(samples.from(then), samples.end() - 1), before = after - 1;
        value = before->value + (after->value - before->value) *
                                    ((then - before->time) / (after->time - before->time));
    }

    Real delay = 0;

private:
    Stage getDependsOnStageVirtual(int) const override { return Stage::Time; }
};

} // namespace SimTK::inline carom_abi
