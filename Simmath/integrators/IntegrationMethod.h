// The interface of integration methods: Carom's own, and users'.
#pragma once

#include "Simmath/integrators/Ode.h"

namespace carom {

/// One step, from t0 to t1. All the vectors have the size of y.
struct Step {
    Real t0 = NaN;
    Real t1 = NaN;
    Vector y0;
    Vector yDot0;
    Vector y1;    ///< The method's result.
    Vector error; ///< The method's estimate of the error in y1.
    Vector yDot1; ///< Filled in by the integrator when it accepts the step.
    /// For an Impulsive method: is t1 a whole number of fixed steps from the start of the run?
    bool endsOnGrid = false;

    Real size() const { return t1 - t0; }
    void transfer(Archive& archive) { archive(t0, t1, y0, yDot0, y1, error, yDot1, endsOnGrid); }
};

/// A method attempts steps. The Integrator that owns it chooses their sizes, projects their
/// results, and finds the events within them.
class IntegrationMethod {
public:
    enum class Control {
        FixedStep,     ///< Every attempt is accepted.
        ErrorEstimate, ///< The method fills Step::error, and the integrator judges it.
        OwnSteps,      ///< The method judges its own steps, and may lower Step::t1.
        /// Speeds may jump within a step. So the steps have a fixed size, stop at each report, and
        /// are tested for triggers only at their ends. The method gets no slopes, and throws if it
        /// fails.
        Impulsive,
    };
    struct Traits {
        const char* name;
        int order;
        Control control = Control::ErrorEstimate;
        int errorOrder = order; ///< The estimate shrinks as the step size to this power.
        int maxOrder = order;
    };

    explicit IntegrationMethod(const Traits& traits) : traits_(traits) {}
    IntegrationMethod(const IntegrationMethod&) = delete;
    IntegrationMethod& operator=(const IntegrationMethod&) = delete;
    virtual ~IntegrationMethod() = default;

    const Traits& traits() const { return traits_; }

    /// Called by initialize(). It throws if the method cannot run the System.
    virtual void start(Ode& /*ode*/) {}
    /// Called before the first attempt, and whenever the next one does not go on from the result
    /// of the last. The size of y may have changed.
    virtual void restart(Ode& /*ode*/, const Step& /*step*/) {}
    /// Fills step.y1 and step.error. Returns false if an iteration failed to converge.
    virtual bool attempt(Ode& ode, Step& step) = 0;
    /// For an Impulsive method: its step stands, and the State at the end may take its results.
    virtual void accept(Ode& /*ode*/, const Step& /*step*/) {}
    /// y within the step last accepted. The default is the cubic through the values and slopes.
    virtual void interpolate(const Step& step, Real t, Vector& y) const;
    /// After an attempt that did not converge: its worst equation and the residual, or nothing.
    virtual std::string describeWorstEquation() const { return {}; }
    /// Saves or restores what it keeps between steps, or needs in order to interpolate. A restored
    /// method has had start() and restart() first.
    virtual void transfer(Archive& archive);

private:
    Traits traits_;
};

/// sum = y + factor * direction, in place. All three are contiguous, and may be the same.
inline void addScaled(Vector& sum, const Vector& y, Real factor, const Vector& direction) {
    Real* const out = sum.data();
    const Real *const base = y.data(), *const along = direction.data();
    for (int i = 0, n = sum.size(); i < n; ++i) out[i] = base[i] + factor * along[i];
}

} // namespace carom
