#include "Simbody/system/MultibodySystem.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/constraints/detail/Equations.h"
#include "Simbody/system/detail/MatterDae.h"

namespace SimTK::inline carom_abi {

namespace {

using carom::detail::Instant;
using carom::detail::Matter;

class MultibodyGuts final : public System::Guts, public carom::detail::MatterDae {
public:
    MultibodyGuts() : Guts("MultibodySystem", "1") {}

    static const MultibodyGuts& of(const System& system) {
        return static_cast<const MultibodyGuts&>(system.getSystemGuts());
    }

    const Matter& requireMatter() const {
        if (!matter)
            carom::detail::fail(
                "The MultibodySystem has no bodies. Construct a SimbodyMatterSubsystem on it.");
        return *matter;
    }

    carom::detail::MatterCache& appliedForces(const State& state, Stage stage) const {
        if (stage != Stage::Dynamics)
            carom::detail::failArgument(
                "Applied forces are summed at stage Dynamics, not {}. Pass Stage::Dynamics.",
                stage.name());
        return requireMatter().cache(state, Stage::Dynamics, "Access to the applied forces");
    }

private:
    int realizeTopologyImpl(State&) const override {
        requireMatter();
        return 0;
    }

    bool leavesScheduleToSubsystemsImpl() const override { return true; }

    bool prescribeQImpl(State& state) const override {
        return prescribe(*matter, state, Motion::Position);
    }
    bool prescribeUImpl(State& state) const override {
        return prescribe(*matter, state, Motion::Velocity);
    }
    void projectQImpl(State& state, Vector& qErrorEstimate, const ProjectOptions& options,
                      ProjectResults& results) const override {
        projectPositions(*matter, state, qErrorEstimate, options, results);
    }
    void projectUImpl(State& state, Vector& uErrorEstimate, const ProjectOptions& options,
                      ProjectResults& results) const override {
        projectVelocities(*matter, state, uErrorEstimate, options, results);
    }
    carom::ConstraintRank calcConstraintRankImpl(const State& state) const override {
        const auto at =
            Instant::of(matter->handle(), state, Stage::Velocity, "System::calcConstraintRank");
        if (at.plan.counts.total() == 0) return {};
        const carom::detail::GramFactor& factor = factorWithMass(at, Stage::Acceleration);
        return {at.plan.counts.total() - factor.rank(), factor.margin()};
    }
    void requireConsistentAccelerationsImpl(const State& state, Real tolerance) const override {
        requireConsistentAccelerations(Instant::of(matter->handle(), state, Stage::Acceleration,
                                                   "System::requireConsistentAccelerations"),
                                       tolerance);
    }

    void multiplyByNImpl(const State& s, const Vector& u, Vector& dq) const override {
        matter->handle().multiplyByN(s, false, u, dq);
    }
    void multiplyByNTransposeImpl(const State& s, const Vector& fq, Vector& fu) const override {
        matter->handle().multiplyByN(s, true, fq, fu);
    }
    void multiplyByNPInvImpl(const State& s, const Vector& dq, Vector& u) const override {
        matter->handle().multiplyByNInv(s, false, dq, u);
    }
    void multiplyByNPInvTransposeImpl(const State& s, const Vector& fu, Vector& fq) const override {
        matter->handle().multiplyByNInv(s, true, fu, fq);
    }

    std::string describeVariableImpl(const State& state, int yIndex) const override {
        const bool isSpeed = yIndex >= state.getUStart();
        return matter->describeCoordinate(isSpeed ? yIndex - state.getUStart() -
                                                        matter->getUStart(state)
                                                  : yIndex - matter->getQStart(state),
                                          isSpeed);
    }
};

} // namespace

MultibodySystem::MultibodySystem() { adoptSystemGuts(std::make_unique<MultibodyGuts>()); }

bool MultibodySystem::isInstanceOf(const System& handle) {
    return handle.hasGuts() &&
           dynamic_cast<const MultibodyGuts*>(&handle.getSystemGuts()) != nullptr;
}

int MultibodySystem::setMatterSubsystem(SimbodyMatterSubsystem& matter) {
    if (hasMatterSubsystem())
        carom::detail::failArgument(
            "The MultibodySystem already has a SimbodyMatterSubsystem. Use getMatterSubsystem().");
    const SubsystemIndex index = adoptSubsystem(matter);
    static_cast<MultibodyGuts&>(updSystemGuts()).matter = &Matter::of(matter);
    updSystemGuts().realizeFirst(index);
    return index;
}

int MultibodySystem::addForceSubsystem(ForceSubsystem& forces) {
    const ForceSubsystem::Guts& added = ForceSubsystem::downcast(forces).getRep();
    const SubsystemIndex index = adoptSubsystem(forces);
    static_cast<MultibodyGuts&>(updSystemGuts()).forces.push_back(&added);
    return index;
}

bool MultibodySystem::hasMatterSubsystem() const {
    return MultibodyGuts::of(*this).matter != nullptr;
}

const SimbodyMatterSubsystem& MultibodySystem::getMatterSubsystem() const {
    return MultibodyGuts::of(*this).requireMatter().handle();
}

Real MultibodySystem::calcPotentialEnergy(const State& state) const {
    const MultibodyGuts& system = MultibodyGuts::of(*this);
    system.requireMatter().cache(state, Stage::Position, "MultibodySystem::calcPotentialEnergy");
    state.requireStage(Stage::Position,
                       "MultibodySystem::calcPotentialEnergy"); // It may depend on time.
    Real energy = 0;
    for (const ForceSubsystem::Guts* forces : system.forces)
        energy += forces->calcPotentialEnergy(state);
    return energy;
}

Real MultibodySystem::calcKineticEnergy(const State& state) const {
    Real energy = getMatterSubsystem().calcKineticEnergy(state);
    for (const ForceSubsystem::Guts* forces : MultibodyGuts::of(*this).forces)
        energy += forces->calcOwnKineticEnergy(state);
    return energy;
}

Vector_<SpatialVec>& MultibodySystem::updRigidBodyForces(const State& state, Stage stage) const {
    return MultibodyGuts::of(*this).appliedForces(state, stage).bodyForces;
}

Vector_<Vec3>& MultibodySystem::updParticleForces(const State& state, Stage stage) const {
    return MultibodyGuts::of(*this).appliedForces(state, stage).particleForces;
}

Vector& MultibodySystem::updMobilityForces(const State& state, Stage stage) const {
    return MultibodyGuts::of(*this).appliedForces(state, stage).mobilityForces;
}

} // namespace SimTK::inline carom_abi
