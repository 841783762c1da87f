#include "Simbody/forces/Thermostat.h"

#include "Simbody/forces/detail/BuiltInForce.h"

namespace SimTK::inline carom_abi {

namespace {

struct Bath {
    Real temperature, relaxationTime;
    int excludedDofs;

    void transfer(carom::Archive& archive) { archive(temperature, relaxationTime, excludedDofs); }
};

Real checkedForBath(const char* what, Real value) {
    return carom::detail::requirePositive(what, carom::detail::requireFinite(what, value));
}
Real checkedTemperature(Real value) { return checkedForBath("A Thermostat's temperature", value); }
Real checkedRelaxationTime(Real value) {
    return checkedForBath("A Thermostat's relaxation time", value);
}
int checkedLinks(int count) {
    return static_cast<int>(checkedForBath("A Thermostat's number of chains", count));
}
int checkedExcludedDofs(int count) {
    carom::detail::requireIndex("A Thermostat's number of excluded degrees of freedom", count, 7);
    return count;
}

class ThermostatChain final : public carom::detail::ForceWithParameters<Bath> {
public:
    ThermostatChain(const GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& bodies,
                    Real givenBoltzmann, const Bath& bath)
        : ForceWithParameters("Force::Thermostat", forces, bodies), boltzmann(givenBoltzmann),
          bodies_(bodies) {
        defaults = bath;
    }

    int links(const State& state) const {
        return carom::detail::valueAs<int>(subsystem().getDiscreteVariable(state, links_));
    }
    int& updLinks(State& state) const {
        return carom::detail::valueAs<int>(subsystem().updDiscreteVariable(state, links_));
    }
    /// The frictions, their integrals, and the work.
    Vector variables(const State& state) const {
        return subsystem().getZ(state)(firstZ(state), 2 * links(state) + 1);
    }
    VectorView updVariables(State& state) const {
        return subsystem().updZ(state)(firstZ(state), 2 * links(state) + 1);
    }

    int countDofs(const State& state) const {
        return std::max(1, bodies_.getNU(state) - bodies_.getNUDotErr(state) -
                               get(state).excludedDofs);
    }
    Real temperature(const State& state) const {
        return 2 * bodies_.calcKineticEnergy(state) / (countDofs(state) * boltzmann);
    }
    Real power(const State& state) const {
        return -2 * variables(state)[0] * bodies_.calcKineticEnergy(state);
    }
    Real bathEnergy(const State& state) const {
        const Vector z = variables(state);
        Real energy = 0;
        for (int i = 0, m = links(state); i < m; ++i)
            energy += (i == 0 ? countDofs(state) : 1) *
                      (square(get(state).relaxationTime * z[i]) / 2 + z[m + i]);
        return boltzmann * get(state).temperature * energy;
    }

    void realizeTopology(State& state) const override {
        ForceWithParameters::realizeTopology(state);
        links_ =
            subsystem().allocateDiscreteVariable(state, Stage::Model, new Value<int>(defaultLinks));
        firstZ_ = subsystem().allocateDiscreteVariable(state, Stage::Instance, new Value<int>(0));
    }
    void realizeModel(State& state) const override {
        const ZIndex first = subsystem().allocateZ(state, Vector(2 * links(state) + 1, 0.0));
        carom::detail::valueAs<int>(subsystem().updDiscreteVariable(state, firstZ_)) = first;
    }
    void calcForce(const State& state, Vector_<SpatialVec>&, Vector_<Vec3>&,
                   Vector& mobilityForces) const override {
        const Vector c = variables(state);
        Vector momentum;
        bodies_.multiplyByM(state, bodies_.getU(state), momentum);
        mobilityForces -= c[0] * momentum;

        const int m = links(state);
        const Real rateSquared = 1 / square(get(state).relaxationTime);
        VectorView rates = subsystem().updZDot(state)(firstZ(state), c.size());
        for (int i = 0; i < m; ++i) {
            const Real heat = i == 0 ? rateSquared * temperature(state) / get(state).temperature
                                     : (i == 1 ? countDofs(state) : 1) * square(c[i - 1]);
            rates[i] = heat - rateSquared - (i + 1 < m ? c[i] * c[i + 1] : 0);
            rates[m + i] = c[i];
        }
        rates[2 * m] = power(state);
    }

    const Real boltzmann;
    int defaultLinks = 3;

private:
    int firstZ(const State& state) const {
        return carom::detail::valueAs<int>(subsystem().getDiscreteVariable(state, firstZ_));
    }

    SimbodyMatterSubsystem bodies_;
    mutable DiscreteVariableIndex links_, firstZ_;
};

} // namespace

using Thermostat = Force::Thermostat;

Thermostat::Thermostat(GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter,
                       Real boltzmannsConstant, Real bathTemperature, Real relaxationTime,
                       int excludedDofs)
    : Force(forces,
            std::make_unique<ThermostatChain>(
                forces, matter, checkedForBath("Boltzmann's constant", boltzmannsConstant),
                Bath{checkedTemperature(bathTemperature), checkedRelaxationTime(relaxationTime),
                     checkedExcludedDofs(excludedDofs)})) {}

bool Thermostat::isInstanceOf(const Force& handle) { return holds<ThermostatChain>(handle); }

Thermostat& Thermostat::setDefaultNumChains(int count) {
    updElement<ThermostatChain>().defaultLinks = checkedLinks(count);
    return *this;
}
Thermostat& Thermostat::setDefaultBathTemperature(Real temperature) {
    updElement<ThermostatChain>().defaults.temperature = checkedTemperature(temperature);
    return *this;
}
Thermostat& Thermostat::setDefaultRelaxationTime(Real time) {
    updElement<ThermostatChain>().defaults.relaxationTime = checkedRelaxationTime(time);
    return *this;
}
Thermostat& Thermostat::setDefaultNumExcludedDofs(int count) {
    updElement<ThermostatChain>().defaults.excludedDofs = checkedExcludedDofs(count);
    return *this;
}
int Thermostat::getDefaultNumChains() const { return element<ThermostatChain>().defaultLinks; }
Real Thermostat::getDefaultBathTemperature() const {
    return element<ThermostatChain>().defaults.temperature;
}
Real Thermostat::getDefaultRelaxationTime() const {
    return element<ThermostatChain>().defaults.relaxationTime;
}
int Thermostat::getDefaultNumExcludedDofs() const {
    return element<ThermostatChain>().defaults.excludedDofs;
}
Real Thermostat::getBoltzmannsConstant() const { return element<ThermostatChain>().boltzmann; }

const Thermostat& Thermostat::setNumChains(State& state, int count) const {
    element<ThermostatChain>().updLinks(state) = checkedLinks(count);
    return *this;
}
const Thermostat& Thermostat::setBathTemperature(State& state, Real temperature) const {
    element<ThermostatChain>().upd(state).temperature = checkedTemperature(temperature);
    return *this;
}
const Thermostat& Thermostat::setRelaxationTime(State& state, Real time) const {
    element<ThermostatChain>().upd(state).relaxationTime = checkedRelaxationTime(time);
    return *this;
}
const Thermostat& Thermostat::setNumExcludedDofs(State& state, int count) const {
    element<ThermostatChain>().upd(state).excludedDofs = checkedExcludedDofs(count);
    return *this;
}
int Thermostat::getNumChains(const State& state) const {
    return element<ThermostatChain>().links(state);
}
Real Thermostat::getBathTemperature(const State& state) const {
    return element<ThermostatChain>().get(state).temperature;
}
Real Thermostat::getRelaxationTime(const State& state) const {
    return element<ThermostatChain>().get(state).relaxationTime;
}
int Thermostat::getNumExcludedDofs(const State& state) const {
    return element<ThermostatChain>().get(state).excludedDofs;
}
int Thermostat::getNumThermalDofs(const State& state) const {
    return element<ThermostatChain>().countDofs(state);
}
Real Thermostat::getCurrentTemperature(const State& state) const {
    return element<ThermostatChain>().temperature(state);
}

void Thermostat::initializeChainState(State& state) const {
    setChainState(state, Vector(2 * getNumChains(state), 0.0));
}
void Thermostat::setChainState(State& state, const Vector& values) const {
    carom::detail::requireSize("The chain state of a Thermostat", values.size(),
                               2L * getNumChains(state));
    element<ThermostatChain>().updVariables(state)(0, values.size()) = values;
}
Vector Thermostat::getChainState(const State& state) const {
    return element<ThermostatChain>().variables(state)(0, 2 * getNumChains(state));
}

Real Thermostat::calcBathEnergy(const State& state) const {
    return element<ThermostatChain>().bathEnergy(state);
}
Real Thermostat::getExternalPower(const State& state) const {
    return element<ThermostatChain>().power(state);
}
Real Thermostat::getExternalWork(const State& state) const {
    return element<ThermostatChain>().variables(state)[2 * getNumChains(state)];
}
void Thermostat::setExternalWork(State& state, Real work) const {
    element<ThermostatChain>().updVariables(state)[2 * getNumChains(state)] = work;
}

} // namespace SimTK::inline carom_abi
