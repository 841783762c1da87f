#include "Simbody/assembly/Fitters.h"

#include "Simbody/assembly/Observations.h"

namespace SimTK::inline carom_abi {

namespace {

class PotentialEnergyGoal final : public AssemblyCondition {
public:
    PotentialEnergyGoal() : AssemblyCondition("Potential energy") {}

    int calcGoal(const State& state, Real& goal) const override {
        getMultibodySystem().realize(state, Stage::Dynamics); // A user's force may need that stage.
        goal = getMultibodySystem().calcPotentialEnergy(state);
        return 0;
    }
};

/// In a flat valley a step says little of the distance that is left, hence the margin.
void assembleClosely(Assembler& assembler, State& state, Real tolerance) {
    const Real accuracy =
        std::min(carom::detail::requirePositive("The tolerance of a fit", tolerance), 1e-3) / 1000;
    assembler.setAccuracy(accuracy).setErrorTolerance(std::max(accuracy, 1e-10)).assemble(state);
}

} // namespace

void LocalEnergyMinimizer::minimizeEnergy(const MultibodySystem& system, State& state,
                                          Real tolerance) {
    Assembler assembler(system);
    assembler.adoptAssemblyGoal(new PotentialEnergyGoal);
    assembleClosely(assembler, state, tolerance);
    system.realize(state, Stage::Dynamics);
}

Real ObservedPointFitter::findBestFit(const MultibodySystem& system, State& state,
                                      const Array_<MobilizedBodyIndex>& bodies,
                                      const Array_<Array_<Vec3>>& stations,
                                      const Array_<Array_<Vec3>>& targets,
                                      const Array_<Array_<Real>>& weights, Real tolerance) {
    for (const unsigned lists : {stations.size(), targets.size(), weights.size()})
        carom::detail::requireSize("The lists of stations, targets or weights for findBestFit",
                                   lists, bodies.size());
    Assembler assembler(system);
    auto* const markers = new Markers;
    assembler.adoptAssemblyGoal(markers);
    Array_<Vec3> observations;
    for (unsigned b = 0; b < bodies.size(); ++b) {
        for (const unsigned count : {targets[b].size(), weights[b].size()})
            carom::detail::requireSize("A body's targets or weights for findBestFit", count,
                                       stations[b].size());
        for (unsigned i = 0; i < stations[b].size(); ++i) {
            markers->addMarker(bodies[b], stations[b][i], weights[b][i]);
            observations.push_back(targets[b][i]);
        }
    }
    markers->moveAllObservations(observations);
    assembleClosely(assembler, state, tolerance);
    system.realize(state, Stage::Position);
    return std::sqrt(2 * assembler.calcCurrentGoal());
}

Real ObservedPointFitter::findBestFit(const MultibodySystem& system, State& state,
                                      const Array_<MobilizedBodyIndex>& bodies,
                                      const Array_<Array_<Vec3>>& stations,
                                      const Array_<Array_<Vec3>>& targets, Real tolerance) {
    Array_<Array_<Real>> weights;
    for (const Array_<Vec3>& own : stations) weights.emplace_back(own.size(), 1.0);
    return findBestFit(system, state, bodies, stations, targets, weights, tolerance);
}

} // namespace SimTK::inline carom_abi
