// What the time-stepping schemes share.
#pragma once

#include "Nonsmooth/model/detail/LawSubsystem.h"
#include "Nonsmooth/schemes/Schemes.h"

namespace carom::detail {

class Scheme : public IntegrationMethod {
public:
    Scheme(const char* name, int order, int maxOrder)
        : IntegrationMethod(
              {.name = name, .order = order, .control = Control::Impulsive, .maxOrder = maxOrder}) {
    }

    const SchemeOptions& options() const { return options_; }
    virtual void setOptions(const SchemeOptions& options);

    void start(Ode& ode) override;
    void restart(Ode& ode, const Step& step) override;
    bool attempt(Ode& ode, Step& step) final;
    void accept(Ode& ode, const Step& step) override;
    void transfer(Archive& archive) override;
    /// Only the end of a step is ever asked for.
    void interpolate(const Step& step, Real, Vector& y) const final { y = step.y1; }

protected:
    /// Fills step.y1 and results(). The State comes at the start of the step, at stage Velocity.
    virtual void advance(Ode& ode, Step& step) = 0;

    Assembler& path() const { return *path_; }
    /// It comes as the memory at the start of the step, and goes to the State if the step stands.
    ContactMemory& results() { return results_; }
    const ContactMemory& results() const { return results_; }
    Real margin() const { return margin_; }
    int nq() const { return nq_; }
    int speedCount() const { return speedCount_; }

    /// Poses the laws, with the restitution that the options ask for.
    void pose(const State& state, Real duration, Real theta);
    /// Puts the outcome of the last solve in results().
    void record(Real duration) {
        const bool wasIdle =
            std::exchange(isIdle_, path_->laws.empty() && options_.sequentialImpacts == 0);
        if (wasIdle && isIdle_) return;
        path_->record(results_, duration,
                      duration > 0.999 * nominalStep_ ? duration : nominalStep_);
        areResultsNew_ = true;
    }
    void solveForSpeeds(const Real* before, Real* v, Real time) {
        if (!path_->solveForSpeeds(speedCount_, before, v)) failUnsolved(time);
    }

private:
    [[noreturn]] void failUnsolved(Real time) const;
    void correctPositions(Ode& ode, Step& step);
    void announceClosings(Ode& ode, const ContactMemory& before) const;

    SchemeOptions options_;
    const LawSubsystem* laws_ = nullptr;
    Assembler withoutLaws_{std::make_unique<ImpulseProvider>()};
    Assembler* path_ = &withoutLaws_;
    ContactMemory results_;
    PositionCorrection correction_;
    bool isIdle_ = false; // No law acted in the last step, so that another like it changes nothing.
    bool areResultsNew_ = false, areOptionsNew_ = true;
    Real margin_ = 0, nominalStep_ = 0;
    int nq_ = 0, speedCount_ = 0;
};

/// The settings with which the integrator of every scheme starts.
void setUpForScheme(Integrator& integrator, Real stepSize);

} // namespace carom::detail
