#include "Simmath/dae/PartitioningIntegrator.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/dae/detail/Partition.h"
#include "Simmath/integrators/RungeKutta.h"

namespace carom {

namespace {

// The inner method carries all of y along. What it makes of the dependent variables serves as the
// first guess for them, and shows when the steps are too long to follow them.
class PartitioningMethod final : public IntegrationMethod, private Ode::Corrector {
public:
    explicit PartitioningMethod(std::unique_ptr<IntegrationMethod> inner)
        : IntegrationMethod(traitsOver(inner.get())), inner_(std::move(inner)) {}

    void start(Ode& ode) override {
        DaeModel::of(ode.system(), traits().name);
        equations_.reset();
        inner_->start(ode);
    }

    void restart(Ode& ode, const Step& step) override {
        if (!equations_ || !equations_->isFor(ode.state())) {
            equations_ =
                std::make_unique<detail::DaeEquations>(ode.system(), ode.state(), traits().name);
            partition_ =
                std::make_unique<detail::Partition>(*equations_, &ode.statistics().sparseLu);
        }
        mustChoose_ = true;
        inner_->restart(ode, step);
    }

    bool attempt(Ode& ode, Step& step) override {
        if (equations_->structure.velocityRows == 0) return inner_->attempt(ode, step);
        ode.returnTo(step.t0, step.y0);
        // No choice is good where branches of the motion cross. The Ode has its own way there.
        if (ode.isNearSingularPose()) {
            mustChoose_ = true;
            return inner_->attempt(ode, step);
        }
        const State& state = ode.state();
        if (mustChoose_ || partition_->hasDegraded(state)) {
            mustChoose_ = false;
            ++ode.statistics().partitions;
            equations_->chooseRows(state);
            if (partition_->choose(state)) inner_->restart(ode, step);
        }

        tolerance_ = ode.settings().constraintToleranceInUse();
        const Real offered = step.t1;
        if (!attemptOnPartition(ode, step)) return false;
        if (!ode.isNearSingularPose()) return true;
        // The partition may have put the end of the step on the other branch.
        step.t1 = offered;
        ode.returnTo(step.t0, step.y0);
        restart(ode, step);
        return inner_->attempt(ode, step);
    }

    void interpolate(const Step& step, Real t, Vector& y) const override {
        inner_->interpolate(step, t, y);
    }
    void transfer(Archive& archive) override {
        archive(convergenceRatio);
        inner_->transfer(archive);
    }

    Real convergenceRatio = 0.09;

private:
    static Traits traitsOver(const IntegrationMethod* inner) {
        if (!inner || inner->traits().control == Control::Impulsive)
            detail::failArgument("PartitioningIntegrator was given {}. Give it a method for ODEs.",
                                 inner ? inner->traits().name : "null");
        Traits traits = inner->traits();
        traits.name = "CoordinatePartitioning";
        return traits;
    }

    bool attemptOnPartition(Ode& ode, Step& step) {
        const Ode::Correcting correcting(ode, *this);
        if (!inner_->attempt(ode, step)) return false;
        ode.returnTo(step.t1, step.y1);
        step.y1 = ode.state().getY();
        return true;
    }

    void correct(State& state, bool polishes) override {
        if (partition_->solve(state, tolerance_, polishes) > convergenceRatio) mustChoose_ = true;
    }

    std::unique_ptr<IntegrationMethod> inner_;
    std::unique_ptr<detail::DaeEquations> equations_;
    std::unique_ptr<detail::Partition> partition_;
    Real tolerance_ = 0;
    bool mustChoose_ = true;
};

} // namespace

PartitioningIntegrator::PartitioningIntegrator(const System& system)
    : PartitioningIntegrator(system, makeDormandPrinceMethod()) {}

PartitioningIntegrator::PartitioningIntegrator(const System& system,
                                               std::unique_ptr<IntegrationMethod> method)
    : Integrator(system, std::make_unique<PartitioningMethod>(std::move(method))) {}

void PartitioningIntegrator::setConvergenceRatio(Real ratio) {
    static_cast<PartitioningMethod&>(updMethod()).convergenceRatio =
        detail::requirePositive("The convergence ratio of a PartitioningIntegrator", ratio);
}

} // namespace carom
