#include "Simbody/cables/CableSpring.h"

#include "Simbody/cables/detail/Cable.h"
#include "Simbody/forces/detail/BuiltInForce.h"

namespace SimTK::inline carom_abi {

namespace {

struct CableMaterial {
    Real stiffness, slackLength, dissipation;

    void transfer(carom::Archive& archive) { archive(stiffness, slackLength, dissipation); }
};

Real checkedMaterial(const char* what, Real value) {
    return carom::detail::requireNonNegative(what, carom::detail::requireFinite(what, value));
}
Real checkedStiffness(Real value) {
    return checkedMaterial("The stiffness of a CableSpring", value);
}
Real checkedSlackLength(Real value) {
    return checkedMaterial("The slack length of a CableSpring", value);
}
Real checkedDissipation(Real value) {
    return checkedMaterial("The dissipation of a CableSpring", value);
}

class ElasticCable final : public carom::detail::ForceWithParameters<CableMaterial> {
public:
    ElasticCable(const GeneralForceSubsystem& forces, const CableSpan& given,
                 const CableMaterial& material)
        : ForceWithParameters("CableSpring", forces, given.cable().matter()), cable(given) {
        defaults = material;
    }

    struct Load {
        Real tension, powerLost;
    };
    Load calcLoad(const State& state) const {
        const Real elastic = get(state).stiffness * stretch(state),
                   rate = elastic > 0 ? cable.calcLengthDot(state) : 0,
                   viscous = elastic * std::max(-1.0, get(state).dissipation * rate);
        return {elastic + viscous, viscous * rate};
    }
    Real dissipatedEnergy(const State& state) const { return subsystem().getZ(state)[dissipated_]; }
    void setDissipatedEnergy(State& state, Real energy) const {
        subsystem().updZ(state)[dissipated_] = energy;
    }

    void realizeTopology(State& state) const override {
        ForceWithParameters::realizeTopology(state);
        dissipated_ = subsystem().allocateZ(state, Vector(1, 0.0));
    }
    void declareCouplings(const State& state, carom::Couplings& couplings) const override {
        std::vector<MobilizedBodyIndex> bodies;
        for (const auto& fixture : cable.cable().fixtures) bodies.push_back(fixture.body);
        couplings.join(bodies, {SystemZIndex(subsystem().getZStart(state) + dissipated_)});
    }
    void calcForce(const State& state, Vector_<SpatialVec>& bodyForces, Vector_<Vec3>&,
                   Vector&) const override {
        const auto [tension, powerLost] = calcLoad(state);
        cable.applyBodyForces(state, tension, bodyForces);
        subsystem().updZDot(state)[dissipated_] = powerLost;
    }
    Real calcPotentialEnergy(const State& state) const override {
        return get(state).stiffness * square(stretch(state)) / 2;
    }

    const CableSpan cable;

private:
    Real stretch(const State& state) const {
        return std::max(0.0, cable.calcLength(state) - get(state).slackLength);
    }

    mutable ZIndex dissipated_;
};

} // namespace

CableSpring::CableSpring(GeneralForceSubsystem& forces, const CableSpan& cable, Real stiffness,
                         Real slackLength, Real dissipation)
    : Force(forces, std::make_unique<ElasticCable>(
                        forces, cable,
                        CableMaterial{checkedStiffness(stiffness), checkedSlackLength(slackLength),
                                      checkedDissipation(dissipation)})) {}

bool CableSpring::isInstanceOf(const Force& handle) { return holds<ElasticCable>(handle); }

CableSpring& CableSpring::setDefaultStiffness(Real stiffness) {
    updElement<ElasticCable>().defaults.stiffness = checkedStiffness(stiffness);
    return *this;
}
CableSpring& CableSpring::setDefaultSlackLength(Real length) {
    updElement<ElasticCable>().defaults.slackLength = checkedSlackLength(length);
    return *this;
}
CableSpring& CableSpring::setDefaultDissipationCoef(Real dissipation) {
    updElement<ElasticCable>().defaults.dissipation = checkedDissipation(dissipation);
    return *this;
}
Real CableSpring::getDefaultStiffness() const { return element<ElasticCable>().defaults.stiffness; }
Real CableSpring::getDefaultSlackLength() const {
    return element<ElasticCable>().defaults.slackLength;
}
Real CableSpring::getDefaultDissipationCoef() const {
    return element<ElasticCable>().defaults.dissipation;
}

const CableSpring& CableSpring::setStiffness(State& state, Real stiffness) const {
    element<ElasticCable>().upd(state).stiffness = checkedStiffness(stiffness);
    return *this;
}
const CableSpring& CableSpring::setSlackLength(State& state, Real length) const {
    element<ElasticCable>().upd(state).slackLength = checkedSlackLength(length);
    return *this;
}
const CableSpring& CableSpring::setDissipationCoef(State& state, Real dissipation) const {
    element<ElasticCable>().upd(state).dissipation = checkedDissipation(dissipation);
    return *this;
}
Real CableSpring::getStiffness(const State& state) const {
    return element<ElasticCable>().get(state).stiffness;
}
Real CableSpring::getSlackLength(const State& state) const {
    return element<ElasticCable>().get(state).slackLength;
}
Real CableSpring::getDissipationCoef(const State& state) const {
    return element<ElasticCable>().get(state).dissipation;
}

const CableSpan& CableSpring::getCable() const { return element<ElasticCable>().cable; }
Real CableSpring::getTension(const State& state) const {
    return element<ElasticCable>().calcLoad(state).tension;
}
Real CableSpring::getPotentialEnergy(const State& state) const {
    return element().calcPotentialEnergy(state);
}
Real CableSpring::getPowerDissipation(const State& state) const {
    return element<ElasticCable>().calcLoad(state).powerLost;
}
Real CableSpring::getDissipatedEnergy(const State& state) const {
    return element<ElasticCable>().dissipatedEnergy(state);
}
void CableSpring::setDissipatedEnergy(State& state, Real energy) const {
    element<ElasticCable>().setDissipatedEnergy(
        state, checkedMaterial("The dissipated energy of a CableSpring", energy));
}

} // namespace SimTK::inline carom_abi
