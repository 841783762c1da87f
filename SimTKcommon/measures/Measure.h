// Measures: values that a System computes from its State, and the base class for users' own.
#pragma once

#include "SimTKcommon/system/System.h"

namespace carom::detail {

/// What a subsystem knows of its measures, whatever their type.
class MeasureCore {
public:
    MeasureCore() = default;
    /// The copy belongs to no subsystem.
    MeasureCore(const MeasureCore&) {}
    MeasureCore& operator=(const MeasureCore&) = delete;
    virtual ~MeasureCore() = default;

    MeasureCore* clone() const { return cloneVirtual(); }
    int getNumTimeDerivatives() const { return getNumTimeDerivativesVirtual(); }
    Stage getDependsOnStage(int derivOrder) const;
    bool isInSubsystem() const { return subsystem_ != nullptr; }
    const Subsystem& getSubsystem() const;
    Subsystem& updSubsystem() { return const_cast<Subsystem&>(getSubsystem()); }
    MeasureIndex getSubsystemMeasureIndex() const { return index_; }
    Stage getStage(const State& state) const { return getSubsystem().getStage(state); }
    void invalidateTopologyCache() const {
        if (subsystem_) subsystem_->invalidateSubsystemTopologyCache();
    }

    void realize(const State& state, Stage stage) const;
    void initialize(State& state) const { initializeVirtual(state); }

protected:
    virtual MeasureCore* cloneVirtual() const = 0;
    virtual Stage getDependsOnStageVirtual(int derivOrder) const = 0;
    virtual int getNumTimeDerivativesVirtual() const { return 0; }
    /// Called when an integrator is initialized.
    virtual void initializeVirtual(State&) const {}
    virtual void realizeMeasureTopologyVirtual(State&) const {}
    virtual void realizeMeasureModelVirtual(State&) const {}
    virtual void realizeMeasureInstanceVirtual(const State&) const {}
    virtual void realizeMeasureTimeVirtual(const State&) const {}
    virtual void realizeMeasurePositionVirtual(const State&) const {}
    virtual void realizeMeasureVelocityVirtual(const State&) const {}
    virtual void realizeMeasureDynamicsVirtual(const State&) const {}
    virtual void realizeMeasureAccelerationVirtual(const State&) const {}
    virtual void realizeMeasureReportVirtual(const State&) const {}
    virtual void allocateCacheEntries(State& state) const = 0;

    void requireDerivative(int derivOrder) const;

private:
    friend class SimTK::AbstractMeasure;
    const Subsystem::Guts* subsystem_ = nullptr;
    MeasureIndex index_;
};

// A measure's type is a number, a Vec or a Vector. These treat all three as arrays of numbers.
template <class T> int componentCount(const T& value) {
    if constexpr (Number<T>) return 1;
    else return value.size();
}
template <class T> auto& component(T& value, [[maybe_unused]] int i) {
    if constexpr (Number<std::remove_const_t<T>>) return value;
    else return value[i];
}
template <class T> T filled(Real x, [[maybe_unused]] int size = 0) {
    if constexpr (std::is_same_v<T, Vector>) return Vector(size, x);
    else if constexpr (std::is_constructible_v<T, Real>) return T(x);
    else return T();
}

} // namespace carom::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name classes.
/// Opens the public part of a measure's handle class.
#define SimTK_MEASURE_HANDLE_PREAMBLE_BASE(Handle, Parent)                                         \
    class Implementation;                                                                          \
    explicit Handle(Implementation* implementation) : Parent(implementation) {}                    \
    Handle(::SimTK::Subsystem& subsystem, Implementation* implementation,                          \
           const ::SimTK::AbstractMeasure::SetHandle& tag)                                         \
        : Parent(subsystem, implementation, tag) {}                                                \
    Handle& shallowAssign(const Handle& other) { return *this = other; }
#define SimTK_MEASURE_HANDLE_PREAMBLE_ABSTRACT(Handle, Parent)                                     \
    SimTK_MEASURE_HANDLE_PREAMBLE_BASE(Handle, Parent) Handle() = default
#define SimTK_MEASURE_HANDLE_PREAMBLE(Handle, Parent)                                              \
    SimTK_MEASURE_HANDLE_PREAMBLE_BASE(Handle, Parent) Handle() : Parent(new Implementation()) {}  \
    explicit Handle(::SimTK::Subsystem& subsystem)                                                 \
        : Parent(subsystem, new Implementation(), ::SimTK::AbstractMeasure::SetHandle()) {}
/// Closes it.
#define SimTK_MEASURE_HANDLE_POSTSCRIPT(Handle, Parent)                                            \
    static bool isA(const ::SimTK::AbstractMeasure& measure) {                                     \
        return measure.hasImpl() && dynamic_cast<const Implementation*>(&measure.getImpl());       \
    }                                                                                              \
    static const Handle& getAs(const ::SimTK::AbstractMeasure& measure) {                          \
        if (!isA(measure)) ::carom::detail::failDowncast(#Handle);                                 \
        return static_cast<const Handle&>(measure);                                                \
    }                                                                                              \
    static Handle& updAs(::SimTK::AbstractMeasure& measure) {                                      \
        return const_cast<Handle&>(getAs(measure));                                                \
    }                                                                                              \
    const Implementation& getImpl() const {                                                        \
        return static_cast<const Implementation&>(::SimTK::AbstractMeasure::getImpl());            \
    }                                                                                              \
    Implementation& updImpl() {                                                                    \
        return static_cast<Implementation&>(::SimTK::AbstractMeasure::updImpl());                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

namespace SimTK::inline carom_abi {

class AbstractMeasure {
public:
    using Implementation = carom::detail::MeasureCore;
    /// Tells the constructor that adopts an Implementation from a handle's own constructors.
    class SetHandle {};

    AbstractMeasure() = default;
    explicit AbstractMeasure(Implementation* implementation)
        : impl_(std::shared_ptr<Implementation>(implementation)) {}
    AbstractMeasure(Subsystem& subsystem, Implementation* implementation, const SetHandle&)
        : AbstractMeasure(implementation) {
        subsystem.adoptMeasure(*this);
    }

    int getNumTimeDerivatives() const { return getImpl().getNumTimeDerivatives(); }
    Stage getDependsOnStage(int derivOrder = 0) const {
        return getImpl().getDependsOnStage(derivOrder);
    }
    bool isSameMeasure(const AbstractMeasure& other) const {
        return hasImpl() && impl_.get() == other.impl_.get();
    }
    bool isInSubsystem() const { return hasImpl() && getImpl().isInSubsystem(); }
    const Subsystem& getSubsystem() const { return getImpl().getSubsystem(); }
    MeasureIndex getSubsystemMeasureIndex() const { return getImpl().getSubsystemMeasureIndex(); }
    bool hasImpl() const { return impl_.get() != nullptr; }
    bool isEmptyHandle() const { return !hasImpl(); }
    const Implementation& getImpl() const { return impl_.require("Measure"); }
    Implementation& updImpl() { return impl_.require("Measure"); }

private:
    friend class Subsystem::Guts;
    std::shared_ptr<Implementation> attachTo(const Subsystem::Guts& subsystem, MeasureIndex index);

    carom::detail::Handle<Implementation> impl_;
};

template <class T> class Measure_ : public AbstractMeasure {
public:
    SimTK_MEASURE_HANDLE_PREAMBLE_ABSTRACT(Measure_, AbstractMeasure);

    const T& getValue(const State& state, int derivOrder = 0) const {
        return getImpl().getValue(state, derivOrder);
    }
    const T& getDefaultValue() const { return getImpl().getDefaultValue(); }
    Measure_& setDefaultValue(const T& value) {
        updImpl().setDefaultValue(value);
        return *this;
    }

    class Constant;
    class Zero;
    class One;
    class Time;
    class Variable;
    class Result;
    class Sinusoid;
    class Plus;
    class Minus;
    class Scale;
    class Integrate;
    class Differentiate;
    class Extreme;
    class Minimum;
    class Maximum;
    class MinAbs;
    class MaxAbs;
    class Delay;

    SimTK_MEASURE_HANDLE_POSTSCRIPT(Measure_, AbstractMeasure)
};

using Measure = Measure_<Real>;

/// The first numCacheEntries derivatives, counting the value, are cached, and come from
/// calcCachedValueVirtual. The rest come from getUncachedValueVirtual.
template <class T> class Measure_<T>::Implementation : public carom::detail::MeasureCore {
public:
    const T& getValue(const State& state, int derivOrder) const {
        requireDerivative(derivOrder);
        if (derivOrder >= getNumCacheEntries()) return getUncachedValueVirtual(state, derivOrder);
        if (isCacheValueRealized(state, derivOrder)) return getCacheEntry(state, derivOrder);
        if (!presumeValid_) state.requireStage(getDependsOnStage(derivOrder), "Measure::getValue");
        else state.failStage(getDependsOnStage(derivOrder), "Measure::getValue");
        T& value = updCacheEntry(state, derivOrder);
        calcCachedValueVirtual(state, derivOrder, value);
        markCacheValueRealized(state, derivOrder);
        return value;
    }

    const T& getDefaultValue() const { return defaultValue_; }
    void setDefaultValue(const T& value) {
        defaultValue_ = value;
        zero_ = carom::detail::filled<T>(0, size());
        invalidateTopologyCache();
    }
    /// Makes the cached values count as valid from the stage that they depend on, unmarked.
    void setIsPresumedValidAtDependsOnStage(bool presume) {
        presumeValid_ = presume, invalidateTopologyCache();
    }
    bool getIsPresumedValidAtDependsOnStage() const { return presumeValid_; }

    int size() const {
        if constexpr (requires { defaultValue_.size(); })
            return static_cast<int>(defaultValue_.size());
        else return 1;
    }
    int getNumCacheEntries() const { return static_cast<int>(entries_.size()); }
    const T& getValueZero() const { return zero_; }
    const T& getCacheEntry(const State& state, int derivOrder) const {
        return carom::detail::valueAs<T>(
            getSubsystem().getCacheEntry(state, entries_.at(derivOrder)));
    }
    T& updCacheEntry(const State& state, int derivOrder) const {
        return carom::detail::valueAs<T>(
            getSubsystem().updCacheEntry(state, entries_.at(derivOrder)));
    }
    bool isCacheValueRealized(const State& state, int derivOrder) const {
        return getSubsystem().isCacheValueRealized(state, entries_.at(derivOrder));
    }
    void markCacheValueRealized(const State& state, int derivOrder) const {
        getSubsystem().markCacheValueRealized(state, entries_.at(derivOrder));
    }
    void markCacheValueNotRealized(const State& state, int derivOrder) const {
        getSubsystem().markCacheValueNotRealized(state, entries_.at(derivOrder));
    }

protected:
    explicit Implementation(int numCacheEntries = 1)
        : Implementation(carom::detail::filled<T>(0), numCacheEntries) {}
    Implementation(const T& defaultValue, int numCacheEntries) : entries_(numCacheEntries) {
        setDefaultValue(defaultValue);
    }
    template <std::same_as<T> Default>
        requires(!std::is_same_v<T, int>)
    explicit Implementation(const Default& defaultValue) : Implementation(defaultValue, 1) {}

    virtual void calcCachedValueVirtual(const State&, int /*derivOrder*/, T& /*value*/) const {
        carom::detail::failUnimplemented("Measure::Implementation::calcCachedValueVirtual");
    }
    virtual const T& getUncachedValueVirtual(const State&, int /*derivOrder*/) const {
        carom::detail::failUnimplemented("Measure::Implementation::getUncachedValueVirtual");
    }

private:
    void allocateCacheEntries(State& state) const final {
        for (int order = 0; order < getNumCacheEntries(); ++order) {
            const Stage dependsOn = getDependsOnStageVirtual(order);
            entries_[order] = getSubsystem().allocateCacheEntry(
                state, dependsOn, presumeValid_ ? dependsOn : Stage(Stage::Infinity),
                new Value<T>(defaultValue_));
        }
    }

    T defaultValue_{};
    T zero_{};
    bool presumeValid_ = false;
    mutable Array_<CacheEntryIndex, int> entries_; // Written by realizeTopology() only.
};

} // namespace SimTK::inline carom_abi
