// The measures that have no memory: constants, variables, and arithmetic on other measures.
#pragma once

#include "SimTKcommon/measures/Measure.h"
#include "SimTKcommon/utilities/Function.h"

namespace carom::detail {

inline constexpr int AnyOrder = std::numeric_limits<int>::max();

/// A measure that is cheap, and is computed whenever it is read. It can then never be stale, though
/// an operand may change at one stage and be readable at an earlier one, as z and variables are.
template <class Derived, class T> class ComputedMeasure : public Measure_<T>::Implementation {
protected:
    static constexpr int MostDerivatives = 3;

    MeasureCore* cloneVirtual() const override {
        return new Derived(static_cast<const Derived&>(*this));
    }
    void realizeMeasureTopologyVirtual(State& state) const override {
        using Results = std::array<T, MostDerivatives + 1>;
        results_ =
            this->getSubsystem().allocateLazyCacheEntry(state, Stage::Report, new Value<Results>());
    }
    const T& getUncachedValueVirtual(const State& state, int derivOrder) const override {
        auto& results = valueAs<std::array<T, MostDerivatives + 1>>(
            this->getSubsystem().updCacheEntry(state, results_));
        T& result = results[std::min(derivOrder, MostDerivatives)];
        static_cast<const Derived&>(*this).compute(state, derivOrder, result);
        return result;
    }

    explicit ComputedMeasure(const T& defaultValue = filled<T>(0))
        : Measure_<T>::Implementation(defaultValue, 0) {}

private:
    mutable CacheEntryIndex results_;
};

/// left + Sign * right.
template <class Derived, class T, int Sign>
class SumOfMeasures : public ComputedMeasure<Derived, T> {
public:
    SumOfMeasures() = default;
    SumOfMeasures(const Measure_<T>& left, const Measure_<T>& right)
        : ComputedMeasure<Derived, T>(left.getDefaultValue()), left_(left), right_(right) {}

    void compute(const State& state, int derivOrder, T& value) const {
        value = left_.getValue(state, derivOrder);
        if constexpr (Sign > 0) value += right_.getValue(state, derivOrder);
        else value -= right_.getValue(state, derivOrder);
    }

private:
    int getNumTimeDerivativesVirtual() const override {
        return std::min(
            {left_.getNumTimeDerivatives(), right_.getNumTimeDerivatives(), this->MostDerivatives});
    }
    Stage getDependsOnStageVirtual(int order) const override {
        return std::max(left_.getDependsOnStage(order), right_.getDependsOnStage(order));
    }

    Measure_<T> left_;
    Measure_<T> right_;
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

template <class T> class Measure_<T>::Constant : public Measure_<T> {
public:
    SimTK_MEASURE_HANDLE_PREAMBLE(Constant, Measure_<T>) explicit Constant(const T& value)
        : Constant() {
        setValue(value);
    }
    Constant(Subsystem& subsystem, const T& value) : Constant(subsystem) { setValue(value); }
    Constant& setValue(const T& value) {
        this->setDefaultValue(value);
        return *this;
    }
    SimTK_MEASURE_HANDLE_POSTSCRIPT(Constant, Measure_<T>)
};

template <class T>
class Measure_<T>::Constant::Implementation : public Measure_<T>::Implementation {
public:
    Implementation() : Measure_<T>::Implementation(0) {}

private:
    Implementation* cloneVirtual() const override { return new Implementation(*this); }
    int getNumTimeDerivativesVirtual() const override { return carom::detail::AnyOrder; }
    Stage getDependsOnStageVirtual(int order) const override {
        return order > 0 ? Stage::Empty : Stage::Topology;
    }
    const T& getUncachedValueVirtual(const State&, int order) const override {
        return order > 0 ? this->getValueZero() : this->getDefaultValue();
    }
};

/// The size is for a Measure_<Vector>.
template <class T> class Measure_<T>::Zero : public Measure_<T>::Constant {
public:
    explicit Zero(int size = 0) : Constant(carom::detail::filled<T>(0, size)) {}
    explicit Zero(Subsystem& subsystem, int size = 0)
        : Constant(subsystem, carom::detail::filled<T>(0, size)) {}
};

template <class T> class Measure_<T>::One : public Measure_<T>::Constant {
public:
    explicit One(int size = 0) : Constant(carom::detail::filled<T>(1, size)) {}
    explicit One(Subsystem& subsystem, int size = 0)
        : Constant(subsystem, carom::detail::filled<T>(1, size)) {}
};

template <class T> class Measure_<T>::Time : public Measure_<T> {
public:
    SimTK_MEASURE_HANDLE_PREAMBLE(Time, Measure_<T>)
        SimTK_MEASURE_HANDLE_POSTSCRIPT(Time, Measure_<T>)
};

template <class T> class Measure_<T>::Time::Implementation : public Measure_<T>::Implementation {
public:
    Implementation() : Measure_<T>::Implementation(0) {}

private:
    Implementation* cloneVirtual() const override { return new Implementation(*this); }
    int getNumTimeDerivativesVirtual() const override { return carom::detail::AnyOrder; }
    Stage getDependsOnStageVirtual(int order) const override {
        return order > 0 ? Stage::Empty : Stage::Time;
    }
    const T& getUncachedValueVirtual(const State& state, int order) const override {
        return order == 0 ? state.getTime() : (order == 1 ? SimTK::One : SimTK::Zero);
    }
};

/// A discrete variable. It can be read at any stage, and setting it invalidates the one given.
template <class T> class Measure_<T>::Variable : public Measure_<T> {
public:
    SimTK_MEASURE_HANDLE_PREAMBLE(Variable, Measure_<T>)
        Variable(Subsystem& subsystem, Stage invalidates, const T& defaultValue)
        : Variable(subsystem, new Implementation(invalidates, defaultValue),
                   AbstractMeasure::SetHandle()) {}
    void setValue(State& state, const T& value) const { getImpl().setValue(state, value); }
    SimTK_MEASURE_HANDLE_POSTSCRIPT(Variable, Measure_<T>)
};

template <class T>
class Measure_<T>::Variable::Implementation : public Measure_<T>::Implementation {
public:
    explicit Implementation(Stage invalidates = Stage::Instance,
                            const T& defaultValue = carom::detail::filled<T>(0))
        : Measure_<T>::Implementation(defaultValue, 0), invalidates_(invalidates) {}
    void setValue(State& state, const T& value) const {
        carom::detail::valueAs<T>(this->getSubsystem().updDiscreteVariable(state, variable_)) =
            value;
    }

private:
    Implementation* cloneVirtual() const override { return new Implementation(*this); }
    int getNumTimeDerivativesVirtual() const override { return carom::detail::AnyOrder; }
    Stage getDependsOnStageVirtual(int order) const override {
        return order > 0 ? Stage() : invalidates_;
    }
    void realizeMeasureTopologyVirtual(State& state) const override {
        variable_ = this->getSubsystem().allocateDiscreteVariable(
            state, invalidates_, new Value<T>(this->getDefaultValue()));
    }
    const T& getUncachedValueVirtual(const State& state, int order) const override {
        if (order > 0) return this->getValueZero();
        return carom::detail::valueAs<T>(
            this->getSubsystem().getDiscreteVariable(state, variable_));
    }

    Stage invalidates_;
    mutable DiscreteVariableIndex variable_;
};

/// A cache entry that the user computes. Writing it invalidates the stage given.
template <class T> class Measure_<T>::Result : public Measure_<T> {
public:
    SimTK_MEASURE_HANDLE_PREAMBLE(Result, Measure_<T>)
        Result(Subsystem& subsystem, Stage dependsOn, Stage invalidated)
        : Result(subsystem) {
        setDependsOnStage(dependsOn).setInvalidatedStage(invalidated);
    }

    Result& setDependsOnStage(Stage stage) {
        updImpl().dependsOn = stage;
        getImpl().invalidateTopologyCache();
        return *this;
    }
    Result& setInvalidatedStage(Stage stage) {
        updImpl().invalidated = stage;
        return *this;
    }
    Result& setIsPresumedValidAtDependsOnStage(bool presume) {
        updImpl().setIsPresumedValidAtDependsOnStage(presume);
        return *this;
    }
    Stage getInvalidatedStage() const { return getImpl().invalidated; }
    bool getIsPresumedValidAtDependsOnStage() const {
        return getImpl().getIsPresumedValidAtDependsOnStage();
    }

    T& updValue(const State& state) const {
        markAsNotValid(state);
        return getImpl().updCacheEntry(state, 0);
    }
    void setValue(const State& state, const T& value) const {
        updValue(state) = value, markAsValid(state);
    }
    bool isValid(const State& state) const { return getImpl().isCacheValueRealized(state, 0); }
    void markAsValid(const State& state) const { getImpl().markCacheValueRealized(state, 0); }
    void markAsNotValid(const State& state) const {
        getImpl().markCacheValueNotRealized(state, 0);
        if (getInvalidatedStage() <= state.getSystemStage())
            state.invalidateAllCacheAtOrAbove(getInvalidatedStage());
    }
    SimTK_MEASURE_HANDLE_POSTSCRIPT(Result, Measure_<T>)
};

template <class T> class Measure_<T>::Result::Implementation : public Measure_<T>::Implementation {
public:
    Stage dependsOn = Stage::Topology;
    Stage invalidated = Stage::Infinity;

private:
    Implementation* cloneVirtual() const override { return new Implementation(*this); }
    Stage getDependsOnStageVirtual(int) const override { return dependsOn; }
    void calcCachedValueVirtual(const State&, int, T&) const override {
        throw Exception::CacheEntryOutOfDate(
            std::string("A Measure::Result has not been set since stage ") + dependsOn.name() +
            " last changed. Call setValue first.");
    }
};

/// amplitude * sin(frequency * t + phase), with three derivatives.
template <class T> class Measure_<T>::Sinusoid : public Measure_<T> {
public:
    SimTK_MEASURE_HANDLE_PREAMBLE(Sinusoid, Measure_<T>)
        Sinusoid(Subsystem& subsystem, const T& amplitude, const T& frequency,
                 const T& phase = T(0))
        : Sinusoid(subsystem, new Implementation(amplitude, frequency, phase),
                   AbstractMeasure::SetHandle()) {}
    SimTK_MEASURE_HANDLE_POSTSCRIPT(Sinusoid, Measure_<T>)
};

template <class T>
class Measure_<T>::Sinusoid::Implementation
    : public carom::detail::ComputedMeasure<Implementation, T> {
public:
    explicit Implementation(T amplitude = 0, T frequency = 0, T phase = 0)
        : wave_(amplitude, frequency, phase) {}
    void compute(const State& state, int order, T& value) const {
        value = wave_.derivative(order, state.getTime());
    }

private:
    int getNumTimeDerivativesVirtual() const override { return this->MostDerivatives; }
    Stage getDependsOnStageVirtual(int) const override { return Stage::Time; }

    typename Function_<T>::Sinusoid wave_;
};

template <class T> class Measure_<T>::Plus : public Measure_<T> {
public:
    SimTK_MEASURE_HANDLE_PREAMBLE(Plus, Measure_<T>)
        Plus(Subsystem& subsystem, const Measure_<T>& left, const Measure_<T>& right)
        : Plus(subsystem, new Implementation(left, right), AbstractMeasure::SetHandle()) {}
    SimTK_MEASURE_HANDLE_POSTSCRIPT(Plus, Measure_<T>)
};

template <class T>
class Measure_<T>::Plus::Implementation
    : public carom::detail::SumOfMeasures<Implementation, T, 1> {
    using carom::detail::SumOfMeasures<Implementation, T, 1>::SumOfMeasures;
};

template <class T> class Measure_<T>::Minus : public Measure_<T> {
public:
    SimTK_MEASURE_HANDLE_PREAMBLE(Minus, Measure_<T>)
        Minus(Subsystem& subsystem, const Measure_<T>& left, const Measure_<T>& right)
        : Minus(subsystem, new Implementation(left, right), AbstractMeasure::SetHandle()) {}
    SimTK_MEASURE_HANDLE_POSTSCRIPT(Minus, Measure_<T>)
};

template <class T>
class Measure_<T>::Minus::Implementation
    : public carom::detail::SumOfMeasures<Implementation, T, -1> {
    using carom::detail::SumOfMeasures<Implementation, T, -1>::SumOfMeasures;
};

template <class T> class Measure_<T>::Scale : public Measure_<T> {
public:
    SimTK_MEASURE_HANDLE_PREAMBLE(Scale, Measure_<T>)
        Scale(Subsystem& subsystem, Real factor, const Measure_<T>& operand)
        : Scale(subsystem, new Implementation(factor, operand), AbstractMeasure::SetHandle()) {}
    const Measure_<T>& getOperandMeasure() const { return getImpl().operand; }
    SimTK_MEASURE_HANDLE_POSTSCRIPT(Scale, Measure_<T>)
};

template <class T>
class Measure_<T>::Scale::Implementation
    : public carom::detail::ComputedMeasure<Implementation, T> {
public:
    Implementation() = default;
    Implementation(Real scale, const Measure_<T>& scaled)
        : carom::detail::ComputedMeasure<Implementation, T>(scaled.getDefaultValue()),
          factor(scale), operand(scaled) {}
    void compute(const State& state, int order, T& value) const {
        value = operand.getValue(state, order);
        value *= factor;
    }

    Real factor = 1;
    Measure_<T> operand;

private:
    int getNumTimeDerivativesVirtual() const override {
        return std::min(operand.getNumTimeDerivatives(), this->MostDerivatives);
    }
    Stage getDependsOnStageVirtual(int order) const override {
        return operand.getDependsOnStage(order);
    }
};

} // namespace SimTK::inline carom_abi
