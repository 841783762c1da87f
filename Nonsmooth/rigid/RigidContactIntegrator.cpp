#include "Nonsmooth/rigid/RigidContactIntegrator.h"

#include "Nonsmooth/rigid/detail/MeanOfParts.h"
#include "Nonsmooth/rigid/detail/MidpointStep.h"
#include "Nonsmooth/schemes/detail/Scheme.h"
#include "SimTKcommon/errors/detail/Parameters.h"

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
        if (!(given.looseTolerance >= std::max(given.tolerance, 1e-5) &&
              given.looseTolerance <= 0.1))
            failArgument("The loose tolerance of {} is {}. Give one from 1e-5 to 0.1, and no less "
                         "than the tolerance, {}. For more, raise largestSmallIsland.",
                         owner, Shown{given.looseTolerance}, Shown{given.tolerance});
        requireMagnitude("largest small island", owner, given.largestSmallIsland);
        requireAboveZero("limit on sweeps", owner, given.maxSweeps);
        requireAboveZero("force tolerance", owner, given.forceTolerance);
        requireAboveZero("limit on force iterations", owner, given.maxForceIterations);
        setOptions({.speeds = given.speeds});
        if (!pool_ || pool_->size() != given.threads)
            pool_ = std::make_shared<WorkerPool>(given.threads);
        rigidOptions_ = given;
    }

    void start(Ode& ode) override {
        shapes_ = findGuts<RigidShapes>(ode.system());
        if (!shapes_)
            fail("RigidContactIntegrator needs a System with a RigidContactSubsystem. Add one, or "
                 "use MoreauJeanIntegrator.");
        Scheme::start(ode);
        path().requirePlainContact(traits().name);
        midpoint_ = {};
        midpoint_.start(shapes_->model());
        limitTurns(shapes_->matter().tree(ode.state()));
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
    // A step that fails is taken again in more parts.
    void advance(Ode& ode, Step& step) override {
        constexpr int MostParts = 32;
        shapes_->matter().uncheckedCache(ode.state()).pool = pool_;
        for (int parts = std::min(countParts(ode, step.size()), MostParts);; parts *= 2) {
            try {
                return advanceInParts(ode, step, parts);
            } catch (const Unconverged&) {
                if (2 * parts > MostParts) throw;
            }
            ++ode.statistics().convergenceFailures;
            load(ode, step.t0, step.y0);
        }
    }

    /// A joint's speeds are measured in its parent, and the search follows only a shape's centre.
    /// So neither may turn far in one part.
    void limitTurns(const Tree& tree) {
        constexpr Real OfParent = 0.25, OfShape = 0.5; // rad
        turnLimits_.clear();
        for (const Joint& joint : tree.joints)
            if (joint.parent != 0 && joint.nu > 0) turnLimits_.emplace_back(joint.parent, OfParent);
        for (const CompiledShape& own : shapes_->model().compiled)
            if (own.shape->type != ShapeType::Sphere || own.X_MS.p() != Vec3(0))
                turnLimits_.emplace_back(own.body, OfShape);
    }

    int countParts(Ode& ode, Real duration) const {
        const Instant at(shapes_->matter(), ode.state());
        Real fastest = 0;
        for (const auto& [body, limit] : turnLimits_)
            fastest = std::max(fastest, at.cache.vel.bodies[body].V[0].normSqr() / square(limit));
        return 1 + static_cast<int>(std::min(std::sqrt(fastest) * duration, 1e3));
    }

    static void load(Ode& ode, Real time, const Vector& y) {
        ode.state().setTime(time);
        ode.state().updY() = y;
        ode.settle(ode.state(), Stage::Velocity, Ode::Settling::Drift);
    }

    void advanceInParts(Ode& ode, Step& step, int parts) {
        const Real h = step.size() / parts, longest = ode.settings().maximumStep,
                   nominal = step.size() > (1 - 1e-5) * longest ? h : longest / parts;
        const ShapeMemory* last = &shapes_->memory(ode.state());
        bool follows = last->belongsTo(ode.state());
        for (int part = 0; part < parts; ++part) {
            if (part > 0) {
                load(ode, step.t0 + part * h, step.y1);
                std::swap(memory_, earlierMemory_);
                last = &earlierMemory_;
                follows = true;
            }
            midpoint_.advance(ode, shapes_->matter(),
                              {rigidOptions_, *pool_, path(), results(), *last, h, nominal},
                              follows, step.y1, memory_);
            if (parts > 1) meanOfParts_.add(part, memory_, results());
        }
        if (parts > 1) meanOfParts_.write(memory_, results());
    }

    RigidContactOptions rigidOptions_;
    std::shared_ptr<WorkerPool> pool_;
    const RigidShapes* shapes_ = nullptr;
    std::vector<std::pair<int, Real>> turnLimits_; // Of bodies.
    MidpointStep midpoint_;
    MeanOfParts meanOfParts_;
    ShapeMemory memory_, earlierMemory_; // The first goes to the State when a step stands.
};

} // namespace
} // namespace detail

RigidContactIntegrator::RigidContactIntegrator(const System& system, Real stepSize,
                                               const RigidContactOptions& options)
    : Integrator(system, std::make_unique<detail::MidpointScheme>()) {
    detail::setUpForScheme(*this, stepSize);
    setOptions(options);
}

const RigidContactOptions& RigidContactIntegrator::getOptions() const {
    return static_cast<const detail::MidpointScheme&>(method()).rigidOptions();
}

void RigidContactIntegrator::setOptions(const RigidContactOptions& options) {
    static_cast<detail::MidpointScheme&>(updMethod()).setRigidOptions(options);
}

} // namespace carom
