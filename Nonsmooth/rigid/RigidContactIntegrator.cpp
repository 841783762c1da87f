// A step drifts to its middle, is kicked there by the forces and the contacts, and drifts on:
//
//     q_m = q_0 + h/2 N u_0,
//     M (u_1 - u_0) = h F(q_m, (u_0 + u_1) / 2) + ~H P,
//     q_1 = q_0 + N(q_m) (h (u_0 + u_1) / 2 + d),
//
// where d removes overlap (Moreau 1999). The law of a contact keeps its gap open at the next middle
// (Stewart and Trinkle 1996). A body that rebounds goes on landing until then, although its u has
// turned: the difference is the lag.
#include "Nonsmooth/rigid/RigidContactIntegrator.h"

#include "Nonsmooth/laws/detail/Parameters.h"
#include "Nonsmooth/rigid/detail/Kick.h"
#include "Nonsmooth/schemes/detail/Scheme.h"
#include "Simbody/constraints/detail/Equations.h"

namespace carom {

namespace detail {
namespace {

class MidpointScheme final : public Scheme {
public:
    MidpointScheme() : Scheme(RigidShapes::MethodName, 1, 2) {}

    const RigidContactOptions& rigidOptions() const { return rigidOptions_; }
    void setRigidOptions(const RigidContactOptions& given) {
        constexpr int MostThreads = 256;
        const char* const owner = "RigidContactOptions";
        if (given.threads < 1 || given.threads > MostThreads)
            failArgument("The number of threads of {} is {}. Give one from 1 to {}.", owner,
                         given.threads, MostThreads);
        requireAboveZero("tolerance", owner, given.tolerance);
        if (!(given.looseTolerance >= std::max(given.tolerance, 1e-5) && given.looseTolerance <= 0.1))
            failArgument("The loose tolerance of {} is {}. Give one from 1e-5 to 0.1, and no less "
                         "than the tolerance, {}. For more, raise largestSmallIsland.",
                         owner, Shown{given.looseTolerance}, Shown{given.tolerance});
        requireMagnitude("largest small island", owner, given.largestSmallIsland);
        requireAboveZero("limit on sweeps", owner, given.maxSweeps);
        requireAboveZero("force tolerance", owner, given.forceTolerance);
        requireAboveZero("limit on force iterations", owner, given.maxForceIterations);
        setOptions({.speeds = given.speeds});
        if (!pool_ || pool_->size() != given.threads)
            pool_ = std::make_unique<WorkerPool>(given.threads);
        rigidOptions_ = given;
    }

    void start(Ode& ode) override {
        shapes_ = RigidShapes::find(ode.system());
        if (!shapes_)
            fail("RigidContactIntegrator needs a System with a RigidContactSubsystem. Add one, or "
                 "use MoreauJeanIntegrator.");
        Scheme::start(ode);
        path().requirePlainContact(traits().name);
        kick_ = {};
        kick_.start(shapes_->model());
    }

    void accept(Ode& ode, const Step& step) override {
        Scheme::accept(ode, step);
        memory_.time = step.t1;
        memory_.fingerprint = fingerprintOf(ode.state());
        std::swap(memory_, shapes_->updMemory(ode.state()));
    }

    void transfer(Archive& archive) override {
        Scheme::transfer(archive);
        RigidContactOptions o = rigidOptions_;
        archive(o.tolerance, o.looseTolerance, o.largestSmallIsland, o.maxSweeps, o.forceTolerance,
                o.maxForceIterations);
        o.speeds = options().speeds;
        if (archive.isRestoring()) setRigidOptions(o);
    }

private:
    void advance(Ode& ode, Step& step) override {
        const State& state = ode.state();
        const Instant at(shapes_->matter(), state);
        const Real nominal = ode.settings().maximumStep, h = step.size();
        Kick::Setting setting{rigidOptions_, *pool_, path(), results(), shapes_->memory(state),
                              h,             h > (1 - 1e-5) * nominal ? h : nominal};
        kick_.before.u.assign(step.y0.data() + nq(), step.y0.data() + step.y0.size());
        driftToMiddle(ode, step, at, setting);

        calcFreeSpeeds(ode, step, kick_.free.u);
        poseListedLaws(state, h);
        kick_.begin(at, setting);
        settleForces(ode, step, at, setting);

        // The move so far is in displacement_.
        const std::vector<Real>&landing = kick_.landing(), &after = kick_.after();
        for (int i = 0; i < ode.nu(); ++i) displacement_[i] += h / 2 * landing[i];
        kick_.finish(at, setting, displacement_.data(), memory_, results());
        move(ode, step, step.y1);
        normalizeQuaternions(at, step.y1.data());
        for (int i = 0; i < speedCount(); ++i) step.y1[nq() + i] = after[i] + remainder_[i];

        memory_.longestStep = (1 + 1e-5) * setting.nominalStep;
        memory_.lag.resize(kick_.hasRebound() ? ode.nu() : 0);
        for (std::size_t i = 0; i < memory_.lag.size(); ++i) memory_.lag[i] = landing[i] - after[i];
    }

    void driftToMiddle(Ode& ode, const Step& step, const Instant& at, const Kick::Setting& setting) {
        const ShapeMemory& last = setting.shapeMemory;
        const Real half = setting.duration / 2;
        displacement_.resize(ode.nu());
        for (int i = 0; i < ode.nu(); ++i) displacement_[i] = half * kick_.before.u[i];
        if (last.belongsTo(at.state) && setting.duration <= last.longestStep) {
            for (int i = 0; i < std::min<int>(ode.nu(), std::ssize(last.lag)); ++i)
                displacement_[i] += half * last.lag[i];
        } else {
            Kick::Setting first = setting;
            first.duration = half;
            poseListedLaws(at.state, half);
            kick_.guard(at, first, displacement_.data());
        }
        middle_ = step.y0;
        move(ode, step, middle_);
    }

    /// Writes the q that the displacement leads to from the start, with the N of the State.
    void move(Ode& ode, const Step& step, Vector& y) {
        ode.system().multiplyByN(ode.state(), displacement_, changeOfQ_);
        const Real *const q0 = step.y0.data(), *const change = changeOfQ_.data();
        Real* const q = y.data();
        for (int i = 0; i < nq(); ++i) q[i] = q0[i] + change[i];
    }

    void poseListedLaws(const State& state, Real duration) {
        path().measure(state);
        std::ranges::fill(path().isClosed, 1);
        pose(state, duration, 0.5);
        path().provider().linearize(state);
    }

    /// Leaves the State at middle_.
    void calcFreeSpeeds(Ode& ode, const Step& step, std::vector<Real>& free) {
        ++ode.statistics().iterations;
        const Real h = step.size();
        const Real* const slope = ode.evaluate(step.t0 + h / 2, middle_).data() + nq();
        free.resize(speedCount());
        for (int i = 0; i < speedCount(); ++i) free[i] = kick_.before.u[i] + h * slope[i];
    }

    // A fixed-point iteration, with Aitken's relaxation (Irons and Tuck 1969). It leaves in
    // remainder_ a change in the free speeds that is too small for the contacts to matter.
    void settleForces(Ode& ode, const Step& step, const Instant& at, const Kick::Setting& setting) {
        const std::vector<Real>& before = kick_.before.u;
        std::vector<Real>& free = kick_.free.u;
        Real added = 0, fastest = 0, changed = 0;
        for (int i = 0; i < speedCount(); ++i) {
            added = std::max(added, std::abs(free[i] - before[i]));
            fastest = std::max(fastest, std::abs(before[i]));
            changed = std::max(changed, std::abs(kick_.after()[i] - before[i]));
        }
        remainder_.assign(speedCount(), 0);
        if (changed <= rigidOptions_.forceTolerance * added) return; // At rest.

        Real relaxation = 1, largest = Infinity, allowed = 0;
        for (int count = 0; count < rigidOptions_.maxForceIterations; ++count) {
            Real* const mean = middle_.data() + nq();
            for (int i = 0; i < speedCount(); ++i) mean[i] = (before[i] + kick_.after()[i]) / 2;
            calcFreeSpeeds(ode, step, nextFree_);
            Real along = 0, length = 0;
            largest = 0;
            for (int i = 0; i < speedCount(); ++i) {
                const Real last = std::exchange(remainder_[i], nextFree_[i] - free[i]);
                along += last * (remainder_[i] - last);
                length += square(remainder_[i] - last);
                largest = std::max(largest, std::abs(remainder_[i]));
                added = std::max(added, count == 0 ? std::abs(nextFree_[i] - before[i]) : 0);
            }
            allowed = rigidOptions_.forceTolerance * added + 16 * Eps * (fastest + changed);
            if (largest <= allowed) return;
            if (count > 0 && length > 0) relaxation = std::min(-relaxation * along / length, 1.0);
            if (!(relaxation > 0)) relaxation = 0.5;
            for (int i = 0; i < speedCount(); ++i) free[i] += relaxation * remainder_[i];
            kick_.repeat(at, setting);
        }
        // Redundant friction has many solutions, and a large island has only a rough one.
        if (largest <= std::max(allowed, rigidOptions_.looseTolerance * added)) return;
        fail("The iteration of {} on the forces did not converge: after {} rounds its change is "
             "{:.3g} times the tolerance. Shorten the step of {}, or soften the model's dampers.",
             traits().name, rigidOptions_.maxForceIterations, largest / allowed, Shown{step.size()});
    }

    RigidContactOptions rigidOptions_;
    std::unique_ptr<WorkerPool> pool_;
    const RigidShapes* shapes_ = nullptr;
    Kick kick_;
    ShapeMemory memory_; // It changes places with the State's when a step stands.
    Vector middle_, displacement_, changeOfQ_;
    std::vector<Real> nextFree_, remainder_;
};

} // namespace
} // namespace detail

RigidContactIntegrator::RigidContactIntegrator(const System& system, Real stepSize,
                                               const RigidContactOptions& options)
    : Integrator(system, std::make_unique<detail::MidpointScheme>()) {
    setFixedStepSize(detail::requireAboveZero("step size", getMethodName(), stepSize));
    setConstraintTolerance(1e-9);
    setOptions(options);
}

const RigidContactOptions& RigidContactIntegrator::getOptions() const {
    return static_cast<const detail::MidpointScheme&>(method()).rigidOptions();
}

void RigidContactIntegrator::setOptions(const RigidContactOptions& options) {
    static_cast<detail::MidpointScheme&>(updMethod()).setRigidOptions(options);
}

} // namespace carom
