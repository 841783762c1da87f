// Prescribed motion: a mobilizer whose q, u or udot is given, and whose force is found.
#pragma once

#include "SimTKcommon/utilities/detail/Handle.h"
#include "Simbody/Indices.h"
#include "Simbody/StagedElement.h"

namespace carom::detail {
struct MotionElement;
} // namespace carom::detail

namespace SimTK::inline carom_abi {

class MobilizedBody;

/// A handle to an element that its mobilizer owns. A mobilizer has one at most, and a lock
/// overrides it. realize() does not apply it to q and u; System::prescribe and the integrators do.
class Motion {
public:
    /// What is given. Its derivatives follow from it, and its integrals are free.
    enum Level { NoLevel = -1, Acceleration, Velocity, Position };
    /// Discrete and Fast keep the value that the State has.
    enum Method { NoMethod = -1, Zero, Discrete, Prescribed, Free, Fast };
    static const char* nameOfLevel(Level level);
    static const char* nameOfMethod(Method method);

    class Steady;
    class Sinusoid;
    class Custom;

    Motion() = default;

    bool isEmptyHandle() const { return element_ == nullptr; }
    const MobilizedBody& getMobilizedBody() const;
    Level getLevel(const State& state) const;
    Method getLevelMethod(const State& state) const;
    void calcAllMethods(const State& state, Method& q, Method& u, Method& udot) const;

    void disable(State& state) const { setIsDisabled(state, true); }
    void enable(State& state) const { setIsDisabled(state, false); }
    bool isDisabled(const State& state) const;
    void setDisabledByDefault(bool disabled);
    bool isDisabledByDefault() const;

protected:
    carom::detail::MotionElement& element() const;

private:
    friend struct carom::detail::MotionElement;
    void setIsDisabled(State& state, bool disabled) const;

    carom::detail::MotionElement* element_ = nullptr;
};

/// A motion of the user's own. It adopts the Implementation, which the caller may go on using.
class Motion::Custom : public Motion {
public:
    /// Override the functions of the level that getLevel returns. Built-in motions do the same.
    class Implementation : public carom::StagedElement {
    public:
        virtual Implementation* clone() const;
        virtual Level getLevel(const State& state) const = 0;
        virtual Method getLevelMethod(const State&) const { return Prescribed; }

        virtual void calcPrescribedPosition(const State& state, int nq, Real* q) const;
        virtual void calcPrescribedPositionDot(const State& state, int nq, Real* qdot) const;
        virtual void calcPrescribedPositionDotDot(const State& state, int nq, Real* qdotdot) const;
        virtual void calcPrescribedVelocity(const State& state, int nu, Real* u) const;
        virtual void calcPrescribedVelocityDot(const State& state, int nu, Real* udot) const;
        virtual void calcPrescribedAcceleration(const State& state, int nu, Real* udot) const;
    };

    Custom() = default;
    Custom(MobilizedBody& body, Implementation* implementation);
    Custom(MobilizedBody& body, std::unique_ptr<Implementation> implementation);
    CAROM_DOWNCASTS(Custom, Motion)

    const Implementation& getImplementation() const;
    Implementation& updImplementation() { return const_cast<Implementation&>(getImplementation()); }
};

/// Constant speeds. Changing them in a State invalidates stage Velocity.
class Motion::Steady : public Motion {
public:
    Steady() = default;
    /// Gives every speed of the mobilizer the same rate.
    Steady(MobilizedBody& body, Real rate);
    template <int N> Steady(MobilizedBody& body, const Vec<N>& rates) : Steady(body, 0) {
        setDefaultRates(rates);
    }
    CAROM_DOWNCASTS(Steady, Motion)

    Steady& setDefaultRate(Real rate);
    Steady& setOneDefaultRate(MobilizerUIndex which, Real rate);
    template <int N> Steady& setDefaultRates(const Vec<N>& rates) {
        for (MobilizerUIndex i(0); i < N; ++i) setOneDefaultRate(i, rates[i]);
        return *this;
    }
    Real getOneDefaultRate(MobilizerUIndex which) const;
    void setRate(State& state, Real rate) const;
    void setOneRate(State& state, MobilizerUIndex which, Real rate) const;
    Real getOneRate(const State& state, MobilizerUIndex which) const;
};

/// amplitude * sin(rate * t + phase), for every q, u or udot of the mobilizer.
class Motion::Sinusoid : public Motion {
public:
    Sinusoid() = default;
    Sinusoid(MobilizedBody& body, Level level, Real amplitude, Real rate, Real phase);
    CAROM_DOWNCASTS(Sinusoid, Motion)
};

} // namespace SimTK::inline carom_abi
