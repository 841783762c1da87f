#include "Simbody/forces/DiscreteForces.h"

#include "Simbody/forces/detail/BuiltInForce.h"

namespace SimTK::inline carom_abi {

namespace {

struct Loads {
    Vector mobilityForces;
    Vector_<SpatialVec> bodyForces;

    void transfer(carom::Archive& archive) { archive(mobilityForces, bodyForces); }
};

/// Turns the empty vector that stands for zeros into those zeros.
template <class Elt> Vector_<Elt>& spelledOut(Vector_<Elt>& forces, int size) {
    if (forces.size() == 0) {
        forces.resize(size);
        forces.setToZero();
    }
    return forces;
}

class DiscreteElement final : public carom::detail::ForceWithParameters<Loads> {
public:
    DiscreteElement(const GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter)
        : ForceWithParameters("Force::DiscreteForces", forces, matter) {}

    using ForceWithParameters::checked;
    const carom::detail::Tree& tree(const State& state) const { return matter().tree(state); }
    Vector& updMobilityForces(State& state) const {
        return spelledOut(upd(state).mobilityForces, tree(state).nu);
    }
    Vector_<SpatialVec>& updBodyForces(State& state) const {
        return spelledOut(upd(state).bodyForces, tree(state).size());
    }

    void declareCouplings(const State&, carom::Couplings&) const override {}
    bool addSlopes(const State& state, carom::ForceSlopes&) const override {
        return get(state).bodyForces.size() == 0;
    }
    void calcForce(const State& state, Vector_<SpatialVec>& bodyForces, Vector_<Vec3>&,
                   Vector& mobilityForces) const override {
        const Loads& loads = get(state);
        if (loads.mobilityForces.size() > 0) mobilityForces += loads.mobilityForces;
        if (loads.bodyForces.size() > 0) bodyForces += loads.bodyForces;
    }
};

} // namespace

Force::DiscreteForces::DiscreteForces(GeneralForceSubsystem& forces,
                                      const SimbodyMatterSubsystem& matter)
    : Force(forces, std::make_unique<DiscreteElement>(forces, matter)) {}

bool Force::DiscreteForces::isInstanceOf(const Force& handle) {
    return holds<DiscreteElement>(handle);
}

void Force::DiscreteForces::setOneMobilityForce(State& state, const MobilizedBody& body,
                                                MobilizerUIndex whichU, Real force) const {
    const auto& loads = element<DiscreteElement>();
    loads.checked(body).updOneFromUPartition(state, whichU, loads.updMobilityForces(state)) = force;
}

void Force::DiscreteForces::setOneBodyForce(State& state, const MobilizedBody& body,
                                            const SpatialVec& force) const {
    const auto& loads = element<DiscreteElement>();
    loads.updBodyForces(state)[loads.checked(body).getMobilizedBodyIndex()] = force;
}

void Force::DiscreteForces::addForceToBodyPoint(State& state, const MobilizedBody& body,
                                                const Vec3& station, const Vec3& force_G) const {
    const auto& loads = element<DiscreteElement>();
    loads.checked(body).applyForceToBodyPoint(state, station, force_G, loads.updBodyForces(state));
}

void Force::DiscreteForces::setAllMobilityForces(State& state, const Vector& forces) const {
    const auto& loads = element<DiscreteElement>();
    if (forces.size() > 0)
        carom::detail::requireSize("DiscreteForces::setAllMobilityForces", forces.size(),
                                   loads.tree(state).nu);
    loads.upd(state).mobilityForces = forces;
}

void Force::DiscreteForces::setAllBodyForces(State& state,
                                             const Vector_<SpatialVec>& forces) const {
    const auto& loads = element<DiscreteElement>();
    if (forces.size() > 0)
        carom::detail::requireSize("DiscreteForces::setAllBodyForces", forces.size(),
                                   loads.tree(state).size());
    loads.upd(state).bodyForces = forces;
}

Real Force::DiscreteForces::getOneMobilityForce(const State& state, const MobilizedBody& body,
                                                MobilizerUIndex whichU) const {
    const Vector& forces = getAllMobilityForces(state);
    return forces.size() == 0 ? 0
                              : element<DiscreteElement>().checked(body).getOneFromUPartition(
                                    state, whichU, forces);
}

SpatialVec Force::DiscreteForces::getOneBodyForce(const State& state,
                                                  const MobilizedBody& body) const {
    const Vector_<SpatialVec>& forces = getAllBodyForces(state);
    return forces.size() == 0
               ? SpatialVec(Vec3(0))
               : forces[element<DiscreteElement>().checked(body).getMobilizedBodyIndex()];
}

const Vector& Force::DiscreteForces::getAllMobilityForces(const State& state) const {
    return element<DiscreteElement>().get(state).mobilityForces;
}
const Vector_<SpatialVec>& Force::DiscreteForces::getAllBodyForces(const State& state) const {
    return element<DiscreteElement>().get(state).bodyForces;
}

} // namespace SimTK::inline carom_abi
