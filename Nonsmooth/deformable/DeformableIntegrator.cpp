#include "Nonsmooth/deformable/DeformableIntegrator.h"

#include "Nonsmooth/deformable/detail/ElasticStep.h"
#include "Nonsmooth/schemes/detail/Scheme.h"
#include "Nonsmooth/schemes/detail/Unconverged.h"
#include "SimTKcommon/errors/detail/Parameters.h"

namespace carom {

namespace detail {
namespace {

/// The listed contacts, such as stops, have Moreau and Jean's laws. They take turns with the
/// meshes'.
class DeformableScheme final : public Scheme {
public:
    DeformableScheme() : Scheme(Deformables::MethodName, 1, 2) {}

    const ElasticOptions& elasticOptions() const { return elasticOptions_; }
    void setElasticOptions(const ElasticOptions& given) {
        requireValid(given);
        elasticOptions_ = given;
    }

    void start(Ode& ode) override {
        owner_ = findGuts<Deformables>(ode.system());
        if (!owner_)
            fail("DeformableIntegrator needs a System with a DeformableSubsystem. Add one, or use "
                 "MoreauJeanIntegrator.");
        for (const ElasticSolid& solid : owner_->model().solids)
            for (int e = 0; e < solid.elementCount(); ++e)
                if (solid.materialOf(e).density == 0)
                    fail("The density of {} is 0. Give its ElasticMaterial one, or use "
                         "solveStatics.",
                         solid.name);
        Scheme::start(ode);
        step_ = std::make_unique<ElasticStep>(
            *owner_, ode, elasticOptions_, [this, &ode](const Real* before, Real* speeds) {
                if (path().laws.empty()) return;
                path().provider().linearize(ode.state());
                solveForSpeeds(before, speeds, ode.state().getTime());
            });
    }

    void accept(Ode& ode, const Step& step) override {
        Scheme::accept(ode, step);
        owner_->remember(ode.state(), std::move(found_.touches));
    }

    void transfer(Archive& archive) override {
        Scheme::transfer(archive);
        ElasticOptions o = elasticOptions_;
        archive(o.tolerance, o.gapTolerance, o.maxRounds, o.method.form, o.method.preconditioner);
        if (archive.isRestoring()) setElasticOptions(o);
    }

private:
    // A step that fails is taken again in more parts.
    void advance(Ode& ode, Step& step) override {
        constexpr int MostParts = 32;
        const bool follows = owner_->isMemoryOf(ode.state());
        if (!follows) step_->requireApart();
        const TouchMemory last = follows ? owner_->memory(ode.state()) : TouchMemory();
        const ContactMemory lastOfLaws = results();
        for (int parts = 1;; parts *= 2) {
            try {
                advanceInParts(ode, step, last, parts);
                break;
            } catch (const Unconverged&) {
                if (parts == MostParts) throw;
            }
            ++ode.statistics().convergenceFailures;
            results() = lastOfLaws;
            ode.load(step.t0, step.y0);
            ode.settle(ode.state(), Stage::Velocity, Ode::Settling::Drift);
        }
        step.y1 = ode.state().getY();
    }

    void advanceInParts(Ode& ode, const Step& step, TouchMemory last, int parts) {
        const Real h = step.size() / parts;
        // A step that a report has cut short shows too little of the forces.
        const Real share = step.size() / ode.settings().maximumStep,
                   ofLast = last.touches.empty() || share > 0.5 ? 0 : 1 - share;
        found_.touches.clear();
        if (ofLast > 0) found_.add(last.touches, ofLast);
        for (int part = 0; part < parts; ++part) {
            poseLaws(ode.state(), h);
            last.touches = step_->advance(h, last);
            found_.add(last.touches, (1 - ofLast) / parts);
            if (!results().laws.empty())
                path().remember(ode.state(), results(), ode.state().getY().data() + nq());
            record(h);
        }
    }

    void poseLaws(const State& state, Real duration) {
        Assembler& path = this->path();
        path.measure(state);
        for (std::size_t row = 0; row < path.gaps.size(); ++row)
            path.isClosed[row] = char(path.gaps[row] + duration / 2 * path.rates[row] <= margin());
        std::ranges::fill(path.impulses, 0);
        pose(state, duration, 0.5);
    }

    ElasticOptions elasticOptions_;
    const Deformables* owner_ = nullptr;
    std::unique_ptr<ElasticStep> step_;
    TouchMemory found_; // It goes to the State if the step stands.
};

} // namespace
} // namespace detail

DeformableIntegrator::DeformableIntegrator(const System& system, Real stepSize,
                                           const ElasticOptions& options)
    : Integrator(system, std::make_unique<detail::DeformableScheme>()) {
    detail::setUpForScheme(*this, stepSize);
    setOptions(options);
}

const ElasticOptions& DeformableIntegrator::getOptions() const {
    return static_cast<const detail::DeformableScheme&>(method()).elasticOptions();
}

void DeformableIntegrator::setOptions(const ElasticOptions& options) {
    static_cast<detail::DeformableScheme&>(updMethod()).setElasticOptions(options);
}

} // namespace carom
