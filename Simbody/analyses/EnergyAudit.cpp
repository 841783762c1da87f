#include "Simbody/analyses/EnergyAudit.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/system/detail/Instant.h"

#include <algorithm>
#include <ostream>

namespace carom {

namespace {

/// The variables z are the work of the force elements, of all other forces, of the constraints, of
/// the Motions and of the locks, in that order.
class Auditor final : public Subsystem::Guts {
public:
    Auditor() : Guts("EnergyAudit", "1") {}

    static const Auditor& of(const EnergyAudit& audit) {
        return static_cast<const Auditor&>(audit.getSubsystemGuts());
    }

    Real workOf(const State& state, const Force& force) const {
        const Vector& work = getZ(state);
        const auto isSame = [&](const Force& other) {
            return other.getForceIndex() == force.getForceIndex() &&
                   other.getForceSubsystem().isSameSubsystem(force.getForceSubsystem());
        };
        return work[placeAmong(forces_, isSame, "Force")];
    }
    Real workOf(const State& state, const Constraint& constraint) const {
        if (!constraint.isInSameSubsystem(matter().getGround())) failForeign("Constraint");
        return getZ(state)[firstConstraint() + constraint.getConstraintIndex()];
    }
    Real workOf(const State& state, const Motion& motion) const {
        const Vector& work = getZ(state);
        const auto isDriven = [&](const MobilizedBody& body) {
            return body.isSameMobilizedBody(motion.getMobilizedBody());
        };
        return work[firstMotion() + placeAmong(drivenBodies_, isDriven, "Motion")];
    }

    EnergyAccount calcAccount(const State& state) const {
        EnergyAccount account;
        const auto& ledger = detail::valueAs<Ledger>(getDiscreteVariable(state, ledger_));
        if (isNaN(ledger.initialEnergy))
            detail::fail("An EnergyAudit has no account for a State that no integrator has "
                         "initialized (t = {}). Give it the integrator's State.",
                         state.getTime());
        account.kineticEnergyGained = calcKineticEnergy(state) - ledger.initialEnergy;
        account.jumps = ledger.jumps;
        const Real* work = getZ(state).data();
        for (const Force& force : forces_) account.forces.push_back({force.describe(), *work++});
        account.forces.push_back({"other forces", *work++});
        for (ConstraintIndex c(0); c < matter().getNumConstraints(); ++c)
            account.constraints.push_back(
                {matter().getConstraint(c).element().describe(), *work++});
        for (const MobilizedBody& body : drivenBodies_)
            account.motions.push_back({"the Motion of " + body.mobilizer().describe(), *work++});
        account.motions.push_back({"locks", *work});
        account.lostByIntegrator = getZ(state).sum() + account.jumps - account.kineticEnergyGained;
        return account;
    }

private:
    struct Ledger {
        Real initialEnergy = NaN;
        Real jumps = 0;

        void transfer(Archive& archive) { archive(initialEnergy, jumps); }
    };
    struct WorkSpace {
        Vector_<SpatialVec> bodyForces;
        Vector_<Vec3> particleForces;
        Vector mobilityForces;
        Real energyBeforeJump = NaN;
    };

    [[noreturn]] static void failForeign(const char* kind) {
        detail::failArgument(
            "An EnergyAudit was given a {} of another System. Give it one of its own.", kind);
    }
    template <class Handle, class Matches>
    static int placeAmong(const std::vector<Handle>& handles, Matches matches, const char* kind) {
        const auto found = std::ranges::find_if(handles, matches);
        if (found == handles.end()) failForeign(kind);
        return static_cast<int>(found - handles.begin());
    }

    const SimbodyMatterSubsystem& matter() const { return *matter_; }
    int firstConstraint() const { return static_cast<int>(forces_.size()) + 1; }
    int firstMotion() const { return firstConstraint() + matter().getNumConstraints(); }
    WorkSpace& workSpace(const State& state) const {
        return detail::valueAs<WorkSpace>(updCacheEntry(state, workSpace_));
    }
    Ledger& updLedger(State& state) const {
        return detail::valueAs<Ledger>(updDiscreteVariable(state, ledger_));
    }
    Real calcKineticEnergy(const State& state) const {
        getSystem().realize(state, Stage::Velocity);
        return matter().calcKineticEnergy(state);
    }

    int realizeSubsystemTopologyImpl(State& state) const override {
        matter_ = &MultibodySystem::downcast(getSystem()).getMatterSubsystem();
        forces_.clear();
        drivenBodies_.clear();
        for (SubsystemIndex s(0); s < getSystem().getNumSubsystems(); ++s) {
            if (!GeneralForceSubsystem::isInstanceOf(getSystem().getSubsystem(s))) continue;
            const auto& set = GeneralForceSubsystem::downcast(getSystem().getSubsystem(s));
            for (ForceIndex f(0); f < set.getNumForces(); ++f) forces_.push_back(set.getForce(f));
        }
        for (MobilizedBodyIndex b(1); b < matter().getNumBodies(); ++b)
            if (matter().getMobilizedBody(b).hasMotion())
                drivenBodies_.push_back(matter().getMobilizedBody(b));
        allocateZ(state, Vector(firstMotion() + static_cast<int>(drivenBodies_.size()) + 1, 0.0));
        ledger_ = allocateDiscreteVariable(state, Stage::Report, new Value<Ledger>());
        workSpace_ = allocateLazyCacheEntry(state, Stage::Position, new Value<WorkSpace>());
        return 0;
    }

    int realizeSubsystemAccelerationImpl(const State& state) const override {
        const detail::Instant at(detail::Matter::of(matter()), state);
        const auto powerOf = [&](const Vector_<SpatialVec>& bodyForces,
                                 const Vector& mobilityForces) {
            Real sum = 0;
            for (int b = 1; b < at.tree.size(); ++b)
                sum += dot(bodyForces[b], calcBodyVelocity(at.cache, b));
            for (int i = 0; i < at.tree.nu; ++i) sum += mobilityForces[i] * at.u[i];
            return sum;
        };
        WorkSpace& own = workSpace(state);
        Real* power = updZDot(state).data();
        Real others = powerOf(at.cache.bodyForces, at.cache.mobilityForces);
        for (const Force& force : forces_) {
            force.calcForceContribution(state, own.bodyForces, own.particleForces,
                                        own.mobilityForces);
            *power = powerOf(own.bodyForces, own.mobilityForces);
            others -= *power++;
        }
        *power++ = others;
        for (ConstraintIndex c(0); c < matter().getNumConstraints(); ++c)
            *power++ = matter().getConstraint(c).calcPower(state);

        std::fill_n(power, drivenBodies_.size() + 1, 0);
        for (const detail::Drive& drive : at.plan.choice.drives) {
            const auto driven =
                drive.isLock ? drivenBodies_.end()
                             : std::ranges::lower_bound(
                                   drivenBodies_, drive.body, {}, [](const MobilizedBody& body) {
                                       return int(body.getMobilizedBodyIndex());
                                   });
            const detail::Joint& joint = at.tree.joints[drive.body];
            const Vector& tau = at.matter.reactions(state).bySpeed;
            for (int i = joint.u; i < joint.u + joint.nu; ++i)
                power[driven - drivenBodies_.begin()] -= tau[i] * at.u[i];
        }
        return 0;
    }

    void handleEventsImpl(State& state, Event::Cause cause, const Array_<EventId>&,
                          const HandleEventsOptions&, HandleEventsResults&) const override {
        if (cause != Event::Cause::Initialization) return;
        updZ(state).setToZero();
        const Real energy = calcKineticEnergy(state);
        updLedger(state) = {energy, 0};
        workSpace(state).energyBeforeJump = energy;
    }
    void beginJumpImpl(const State& state) const override {
        workSpace(state).energyBeforeJump = calcKineticEnergy(state);
    }
    void endJumpImpl(State& state) const override {
        getSystem().realizeModel(state);
        if (const Real gain = calcKineticEnergy(state) - workSpace(state).energyBeforeJump;
            std::abs(gain) > 0)
            updLedger(state).jumps += gain;
    }
    bool isIdleAtImpl(Stage stage) const override { return stage != Stage::Acceleration; }

    // Written by realizeTopology(), and only read afterwards.
    mutable const SimbodyMatterSubsystem* matter_ = nullptr;
    mutable std::vector<Force> forces_;
    mutable std::vector<MobilizedBody> drivenBodies_;
    mutable DiscreteVariableIndex ledger_;
    mutable CacheEntryIndex workSpace_;
};

} // namespace

EnergyAudit::EnergyAudit(MultibodySystem& system) {
    adoptSubsystemGuts(std::make_unique<Auditor>());
    system.adoptSubsystem(*this);
}

Real EnergyAudit::getWork(const State& state, const Force& force) const {
    return Auditor::of(*this).workOf(state, force);
}
Real EnergyAudit::getWork(const State& state, const Constraint& constraint) const {
    return Auditor::of(*this).workOf(state, constraint);
}
Real EnergyAudit::getWork(const State& state, const Motion& motion) const {
    return Auditor::of(*this).workOf(state, motion);
}
EnergyAccount EnergyAudit::calcAccount(const State& state) const {
    return Auditor::of(*this).calcAccount(state);
}

std::ostream& operator<<(std::ostream& out, const EnergyAccount& account) {
    const auto line = [&](Real joules, const std::string& name) {
        out << fmt::format("{:14.6g} J  {}\n", joules, name);
    };
    for (const auto* entries : {&account.forces, &account.constraints, &account.motions})
        for (const EnergyAccount::Entry& entry : *entries) line(entry.work, entry.name);
    line(account.jumps, "jumps at events");
    line(account.kineticEnergyGained, "kinetic energy gained");
    line(account.lostByIntegrator, "lost by the integrator");
    return out;
}

} // namespace carom
