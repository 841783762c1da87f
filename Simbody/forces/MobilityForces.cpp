#include "Simbody/forces/MobilityForces.h"

#include "Simbody/forces/detail/BuiltInForce.h"

#include <algorithm>

namespace SimTK::inline carom_abi {

namespace {

using carom::detail::requireFinite;
using carom::detail::requireNonNegative;

/// A force on one mobility. Law holds the parameters, and gives force(q, u), its slopes(q, u), and
/// energy(q).
template <class Law> class MobilityElement final : public carom::detail::ForceWithParameters<Law> {
public:
    MobilityElement(const GeneralForceSubsystem& forces, const MobilizedBody& body, int which,
                    const Law& law)
        : carom::detail::ForceWithParameters<Law>(Law::Name, forces, body.getMatterSubsystem()),
          body_(body.getMobilizedBodyIndex()), which_(which) {
        const int nu = body.mobilizer().traits().nu;
        if (which < 0 || which >= nu)
            carom::detail::fail<Exception::IndexOutOfRange>(
                "{} was given the index {}, but {} has {} mobilities. Count from 0.",
                this->getTypeName(), which, body.mobilizer().describe(), nu);
        this->defaults = law;
    }

    void declareCouplings(const State&, carom::Couplings&) const override {}
    void calcForce(const State& state, Vector_<SpatialVec>&, Vector_<Vec3>&,
                   Vector& mobilityForces) const override {
        const carom::detail::Joint& joint = this->matter().tree(state).joints[body_];
        const int q = joint.q + which_, u = joint.u + which_;
        mobilityForces[u] +=
            this->get(state).force(this->matter().getQ(state)[q], this->matter().getU(state)[u]);
    }
    bool addSlopes(const State& state, carom::ForceSlopes& slopes) const override {
        const carom::detail::Joint& joint = this->matter().tree(state).joints[body_];
        const int q = joint.q + which_, u = joint.u + which_;
        const Vec2 own =
            this->get(state).slopes(this->matter().getQ(state)[q], this->matter().getU(state)[u]);
        slopes.byQ[u] += own[0];
        slopes.byU[u] += own[1];
        return own.isFinite();
    }
    Real calcPotentialEnergy(const State& state) const override {
        return this->get(state).energy(
            this->matter().getQ(state)[this->matter().tree(state).joints[body_].q + which_]);
    }

private:
    int body_;
    int which_;
};

struct SpringLaw {
    static constexpr const char* Name = "Force::MobilityLinearSpring";
    SpringLaw(Real stiffness = 0, Real zero = 0)
        : k(requireNonNegative("The stiffness of a MobilityLinearSpring", stiffness)),
          qZero(requireFinite("The qZero of a MobilityLinearSpring", zero)) {}
    Real force(Real q, Real) const { return -k * (q - qZero); }
    Vec2 slopes(Real, Real) const { return {-k, 0}; }
    Real energy(Real q) const { return k / 2 * square(q - qZero); }

    Real k;
    Real qZero;

    void transfer(carom::Archive& archive) { archive(k, qZero); }
};

struct DamperLaw {
    static constexpr const char* Name = "Force::MobilityLinearDamper";
    DamperLaw(Real c = 0)
        : damping(requireNonNegative("The damping of a MobilityLinearDamper", c)) {}
    Real force(Real, Real u) const { return -damping * u; }
    Vec2 slopes(Real, Real) const { return {0, -damping}; }
    static Real energy(Real) { return 0; }

    Real damping;

    void transfer(carom::Archive& archive) { archive(damping); }
};

struct StopLaw {
    static constexpr const char* Name = "Force::MobilityLinearStop";
    StopLaw(Real stiffness = 0, Real dissipation = 0, Real lowerBound = 0, Real upperBound = 0)
        : k(requireNonNegative("The stiffness of a MobilityLinearStop", stiffness)),
          d(requireNonNegative("The dissipation of a MobilityLinearStop", dissipation)),
          lower(lowerBound), upper(upperBound) {
        if (!(lower <= upper))
            carom::detail::failArgument(
                "The bounds of a MobilityLinearStop are {} and {}. Give the lower one first.",
                carom::detail::Shown{lower}, carom::detail::Shown{upper});
    }
    Real force(Real q, Real u) const {
        const Real past = q - clamp(lower, q, upper);
        return -k * past * std::max(0.0, 1 + d * sign(past) * u);
    }
    Vec2 slopes(Real q, Real u) const {
        if (q == lower || q == upper) return Vec2(NaN); // It has none there.
        const Real past = q - clamp(lower, q, upper), factor = 1 + d * sign(past) * u;
        return past != 0 && factor > 0 ? Vec2(-k * factor, -k * d * std::abs(past)) : Vec2(0);
    }
    Real energy(Real q) const { return k / 2 * square(q - clamp(lower, q, upper)); }

    Real k;
    Real d;
    Real lower;
    Real upper;

    void transfer(carom::Archive& archive) { archive(k, d, lower, upper); }
};

struct ConstantLaw {
    static constexpr const char* Name = "Force::MobilityConstantForce";
    ConstantLaw(Real f = 0) : value(requireFinite("A constant or discrete mobility force", f)) {}
    Real force(Real, Real) const { return value; }
    static Vec2 slopes(Real, Real) { return Vec2(0); }
    static Real energy(Real) { return 0; }

    Real value;

    void transfer(carom::Archive& archive) { archive(value); }
};

using Spring = MobilityElement<SpringLaw>;
using Damper = MobilityElement<DamperLaw>;
using Stop = MobilityElement<StopLaw>;
using Drive = MobilityElement<ConstantLaw>;

class GlobalDamperElement final : public carom::detail::BuiltInForce {
public:
    GlobalDamperElement(const GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter,
                        Real damping)
        : BuiltInForce("Force::GlobalDamper", forces, matter),
          damping_(requireNonNegative("The damping of a GlobalDamper", damping)) {}
    void declareCouplings(const State&, carom::Couplings&) const override {}
    void calcForce(const State& state, Vector_<SpatialVec>&, Vector_<Vec3>&,
                   Vector& mobilityForces) const override {
        mobilityForces.combine("Force::GlobalDamper", matter().getU(state),
                               [this](Real& force, Real u) { force -= damping_ * u; });
    }
    bool addSlopes(const State&, carom::ForceSlopes& slopes) const override {
        slopes.byU -= damping_;
        return true;
    }

private:
    Real damping_;
};

} // namespace

// In each assignment below, the new law is made, and so checked, before anything is invalidated.

Force::MobilityLinearSpring::MobilityLinearSpring(GeneralForceSubsystem& forces,
                                                  const MobilizedBody& body, int whichQ, Real k,
                                                  Real qZero)
    : Force(forces, std::make_unique<Spring>(forces, body, whichQ, SpringLaw(k, qZero))) {}
bool Force::MobilityLinearSpring::isInstanceOf(const Force& handle) {
    return holds<Spring>(handle);
}
Force::MobilityLinearSpring& Force::MobilityLinearSpring::setDefaultStiffness(Real k) {
    updElement<Spring>().defaults = SpringLaw(k, getDefaultQZero());
    return *this;
}
Force::MobilityLinearSpring& Force::MobilityLinearSpring::setDefaultQZero(Real qZero) {
    updElement<Spring>().defaults = SpringLaw(getDefaultStiffness(), qZero);
    return *this;
}
Real Force::MobilityLinearSpring::getDefaultStiffness() const {
    return element<Spring>().defaults.k;
}
Real Force::MobilityLinearSpring::getDefaultQZero() const {
    return element<Spring>().defaults.qZero;
}
const Force::MobilityLinearSpring& Force::MobilityLinearSpring::setStiffness(State& state,
                                                                             Real k) const {
    element<Spring>().upd(state) = SpringLaw(k, getQZero(state));
    return *this;
}
const Force::MobilityLinearSpring& Force::MobilityLinearSpring::setQZero(State& state,
                                                                         Real qZero) const {
    element<Spring>().upd(state) = SpringLaw(getStiffness(state), qZero);
    return *this;
}
Real Force::MobilityLinearSpring::getStiffness(const State& state) const {
    return element<Spring>().get(state).k;
}
Real Force::MobilityLinearSpring::getQZero(const State& state) const {
    return element<Spring>().get(state).qZero;
}

Force::MobilityLinearDamper::MobilityLinearDamper(GeneralForceSubsystem& forces,
                                                  const MobilizedBody& body, int whichU,
                                                  Real damping)
    : Force(forces, std::make_unique<Damper>(forces, body, whichU, DamperLaw(damping))) {}
bool Force::MobilityLinearDamper::isInstanceOf(const Force& handle) {
    return holds<Damper>(handle);
}
Force::MobilityLinearDamper& Force::MobilityLinearDamper::setDefaultDamping(Real damping) {
    updElement<Damper>().defaults = DamperLaw(damping);
    return *this;
}
Real Force::MobilityLinearDamper::getDefaultDamping() const {
    return element<Damper>().defaults.damping;
}
const Force::MobilityLinearDamper& Force::MobilityLinearDamper::setDamping(State& state,
                                                                           Real damping) const {
    element<Damper>().upd(state) = DamperLaw(damping);
    return *this;
}
Real Force::MobilityLinearDamper::getDamping(const State& state) const {
    return element<Damper>().get(state).damping;
}

Force::MobilityLinearStop::MobilityLinearStop(GeneralForceSubsystem& forces,
                                              const MobilizedBody& body, MobilizerQIndex whichQ,
                                              Real k, Real d, Real lower, Real upper)
    : Force(forces, std::make_unique<Stop>(forces, body, whichQ, StopLaw(k, d, lower, upper))) {}
bool Force::MobilityLinearStop::isInstanceOf(const Force& handle) { return holds<Stop>(handle); }
Force::MobilityLinearStop& Force::MobilityLinearStop::setDefaultBounds(Real lower, Real upper) {
    updElement<Stop>().defaults =
        StopLaw(getDefaultStiffness(), getDefaultDissipation(), lower, upper);
    return *this;
}
Force::MobilityLinearStop& Force::MobilityLinearStop::setDefaultMaterialProperties(Real k, Real d) {
    updElement<Stop>().defaults = StopLaw(k, d, getDefaultLowerBound(), getDefaultUpperBound());
    return *this;
}
Real Force::MobilityLinearStop::getDefaultLowerBound() const {
    return element<Stop>().defaults.lower;
}
Real Force::MobilityLinearStop::getDefaultUpperBound() const {
    return element<Stop>().defaults.upper;
}
Real Force::MobilityLinearStop::getDefaultStiffness() const { return element<Stop>().defaults.k; }
Real Force::MobilityLinearStop::getDefaultDissipation() const { return element<Stop>().defaults.d; }
void Force::MobilityLinearStop::setBounds(State& state, Real lower, Real upper) const {
    element<Stop>().upd(state) = StopLaw(getStiffness(state), getDissipation(state), lower, upper);
}
void Force::MobilityLinearStop::setMaterialProperties(State& state, Real k, Real d) const {
    element<Stop>().upd(state) = StopLaw(k, d, getLowerBound(state), getUpperBound(state));
}
Real Force::MobilityLinearStop::getLowerBound(const State& state) const {
    return element<Stop>().get(state).lower;
}
Real Force::MobilityLinearStop::getUpperBound(const State& state) const {
    return element<Stop>().get(state).upper;
}
Real Force::MobilityLinearStop::getStiffness(const State& state) const {
    return element<Stop>().get(state).k;
}
Real Force::MobilityLinearStop::getDissipation(const State& state) const {
    return element<Stop>().get(state).d;
}

Force::MobilityConstantForce::MobilityConstantForce(GeneralForceSubsystem& forces,
                                                    const MobilizedBody& body, int whichU,
                                                    Real force)
    : Force(forces, std::make_unique<Drive>(forces, body, whichU, ConstantLaw(force))) {}
bool Force::MobilityConstantForce::isInstanceOf(const Force& handle) {
    return holds<Drive>(handle);
}
bool Force::MobilityDiscreteForce::isInstanceOf(const Force& handle) {
    return holds<Drive>(handle);
}
Force::MobilityConstantForce& Force::MobilityConstantForce::setDefaultForce(Real force) {
    updElement<Drive>().defaults = ConstantLaw(force);
    return *this;
}
Real Force::MobilityConstantForce::getDefaultForce() const {
    return element<Drive>().defaults.value;
}
void Force::MobilityConstantForce::setForce(State& state, Real force) const {
    element<Drive>().upd(state) = ConstantLaw(force);
}
Real Force::MobilityConstantForce::getForce(const State& state) const {
    return element<Drive>().get(state).value;
}

Force::GlobalDamper::GlobalDamper(GeneralForceSubsystem& forces,
                                  const SimbodyMatterSubsystem& matter, Real damping)
    : Force(forces, std::make_unique<GlobalDamperElement>(forces, matter, damping)) {}
bool Force::GlobalDamper::isInstanceOf(const Force& handle) {
    return holds<GlobalDamperElement>(handle);
}

} // namespace SimTK::inline carom_abi
