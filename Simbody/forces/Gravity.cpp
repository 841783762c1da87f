#include "Simbody/forces/Gravity.h"

#include "Simbody/forces/detail/BuiltInForce.h"

#include <atomic>

namespace SimTK::inline carom_abi {

namespace {

using carom::detail::PositionCache;

/// The weight of a body, at its origin.
CAROM_INLINE SpatialVec weightOf(const PositionCache::Body& body, const Vec3& gravity) {
    return {(body.inertia.moment - body.inertia.mass * body.p_MB) % gravity,
            body.inertia.mass * gravity};
}

/// The mass times the position of its centre, in Ground.
Vec3 massMomentOf(const PositionCache::Body& body) {
    return body.inertia.mass * body.p_GM + body.inertia.moment;
}

struct GravityParameters {
    void setDown(const UnitVec3& direction) {
        if (!direction.isFinite())
            carom::detail::failArgument(
                "The down direction of Force::Gravity is NaN. Give a vector that is not zero.");
        down = direction;
    }
    void setMagnitude(Real g) {
        magnitude = carom::detail::requireNonNegative("The magnitude of Force::Gravity", g);
    }
    void setZeroHeight(Real height) {
        zeroHeight = carom::detail::requireFinite("The zero height of Force::Gravity", height);
    }
    void setVector(const Vec3& gravity) {
        setMagnitude(gravity.norm());
        if (magnitude > 0) down = UnitVec3(gravity);
    }
    void setExcluded(int body, bool excluded) {
        if (body >= exclusions.size()) exclusions.resize(body + 1, false);
        exclusions[body] = excluded;
    }
    bool isExcluded(int body) const {
        return body == 0 || (body < exclusions.size() && exclusions[body]);
    }

    UnitVec3 down = NegYAxis;
    Real magnitude = 0;
    Real zeroHeight = 0;
    Array_<bool, int> exclusions; // As far as the last body that has been named.

    void transfer(carom::Archive& archive) { archive(down, magnitude, zeroHeight, exclusions); }
};

class GravityElement final : public carom::detail::ForceWithParameters<GravityParameters> {
public:
    GravityElement(const GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter,
                   const UnitVec3& down, Real g, Real zeroHeight)
        : ForceWithParameters("Force::Gravity", forces, matter) {
        defaults.setDown(down);
        defaults.setMagnitude(g);
        defaults.setZeroHeight(zeroHeight);
    }

    int checkedIndex(MobilizedBodyIndex body) const {
        return matter().handle().getMobilizedBody(body).getMobilizedBodyIndex();
    }
    GravityParameters& change(State& state) const {
        invalidate(state);
        return upd(state);
    }
    bool isValid(const State& state) const {
        return subsystem().isCacheValueRealized(state, weights_);
    }
    void invalidate(const State& state) const {
        subsystem().markCacheValueNotRealized(state, weights_);
    }

    const Vector_<SpatialVec>& weights(const State& state) const {
        const auto& bodies =
            matter().cache(state, Stage::Position, "Force::Gravity::getBodyForces").pos.bodies;
        auto& forces =
            carom::detail::valueAs<Vector_<SpatialVec>>(subsystem().updCacheEntry(state, weights_));
        if (isValid(state)) return forces;

        const GravityParameters& parameters = get(state);
        const Vec3 gravity = parameters.magnitude * parameters.down;
        const int count = static_cast<int>(bodies.size());
        forces.resize(count);
        SpatialVec* const out = forces.data();
        for (int b = 1; b < count; ++b)
            out[b] = parameters.isExcluded(b) ? SpatialVec(Vec3(0)) : weightOf(bodies[b], gravity);
        subsystem().markCacheValueRealized(state, weights_);
        if (parameters.magnitude > 0)
            evaluations.store(evaluations.load(std::memory_order_relaxed) + 1,
                              std::memory_order_relaxed);
        return forces;
    }

    void realizeTopology(State& state) const override {
        ForceWithParameters::realizeTopology(state);
        weights_ = subsystem().allocateLazyCacheEntry(state, Stage::Position,
                                                      new Value<Vector_<SpatialVec>>());
    }
    void declareCouplings(const State&, carom::Couplings&) const override {}
    void calcForce(const State& state, Vector_<SpatialVec>& bodyForces, Vector_<Vec3>&,
                   Vector&) const override {
        bodyForces += weights(state);
    }
    bool addSlopes(const State& state, carom::ForceSlopes& slopes) const override {
        const GravityParameters& parameters = get(state);
        slopes.gravity += parameters.magnitude * parameters.down;
        return std::ranges::count(parameters.exclusions, true) == 0;
    }
    Real calcPotentialEnergy(const State& state) const override {
        const auto& bodies =
            matter().cache(state, Stage::Position, "Force::Gravity::getPotentialEnergy").pos.bodies;
        const GravityParameters& parameters = get(state);
        Real massTimesHeight = 0;
        for (int b = 0; b < std::ssize(bodies); ++b)
            if (!parameters.isExcluded(b))
                massTimesHeight -= dot(parameters.down, massMomentOf(bodies[b])) +
                                   bodies[b].inertia.mass * parameters.zeroHeight;
        return parameters.magnitude * massTimesHeight;
    }

    mutable std::atomic<long long> evaluations = 0;

private:
    mutable CacheEntryIndex weights_;
};

class UniformGravityElement final : public carom::detail::BuiltInForce {
public:
    UniformGravityElement(const GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter,
                          const Vec3& g, Real height)
        : BuiltInForce("Force::UniformGravity", forces, matter) {
        set(g, height);
    }

    void set(const Vec3& g, Real height) {
        gravity = finite("gravity", g);
        zeroHeight =
            carom::detail::requireFinite("The zero height of Force::UniformGravity", height);
    }
    void declareCouplings(const State&, carom::Couplings&) const override {}
    void calcForce(const State& state, Vector_<SpatialVec>& bodyForces, Vector_<Vec3>&,
                   Vector&) const override {
        const auto& bodies =
            matter().cache(state, Stage::Position, "Force::UniformGravity").pos.bodies;
        for (int b = 1; b < std::ssize(bodies); ++b) bodyForces[b] += weightOf(bodies[b], gravity);
    }
    bool addSlopes(const State&, carom::ForceSlopes& slopes) const override {
        slopes.gravity += gravity;
        return true;
    }
    Real calcPotentialEnergy(const State& state) const override {
        Real energy = 0;
        for (const auto& body :
             matter().cache(state, Stage::Position, "Force::UniformGravity").pos.bodies)
            energy -= dot(gravity, massMomentOf(body)) + body.inertia.mass * zeroHeight;
        return energy;
    }

    Vec3 gravity{0};
    Real zeroHeight = 0;
};

UnitVec3 downIn(const SimbodyMatterSubsystem& matter) {
    return matter.isInSystem() ? -matter.getSystem().getUpDirection() : NegYAxis;
}

} // namespace

Force::Gravity::Gravity(GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter,
                        const UnitVec3& down, Real g, Real zeroHeight)
    : Force(forces, std::make_unique<GravityElement>(forces, matter, down, g, zeroHeight)) {}

Force::Gravity::Gravity(GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter,
                        const Vec3& gravity)
    : Gravity(forces, matter, gravity.norm() > 0 ? UnitVec3(gravity) : downIn(matter),
              gravity.norm()) {}

Force::Gravity::Gravity(GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter, Real g)
    : Gravity(forces, matter, downIn(matter), g) {}

bool Force::Gravity::isInstanceOf(const Force& handle) { return holds<GravityElement>(handle); }

Force::Gravity& Force::Gravity::setDefaultGravityVector(const Vec3& gravity) {
    updElement<GravityElement>().defaults.setVector(gravity);
    return *this;
}
Force::Gravity& Force::Gravity::setDefaultDownDirection(const UnitVec3& down) {
    updElement<GravityElement>().defaults.setDown(down);
    return *this;
}
Force::Gravity& Force::Gravity::setDefaultMagnitude(Real g) {
    updElement<GravityElement>().defaults.setMagnitude(g);
    return *this;
}
Force::Gravity& Force::Gravity::setDefaultZeroHeight(Real height) {
    updElement<GravityElement>().defaults.setZeroHeight(height);
    return *this;
}
Force::Gravity& Force::Gravity::setDefaultBodyIsExcluded(MobilizedBodyIndex body, bool excluded) {
    const int index = element<GravityElement>().checkedIndex(body);
    updElement<GravityElement>().defaults.setExcluded(index, excluded);
    return *this;
}

const UnitVec3& Force::Gravity::getDefaultDownDirection() const {
    return element<GravityElement>().defaults.down;
}
Real Force::Gravity::getDefaultMagnitude() const {
    return element<GravityElement>().defaults.magnitude;
}
Real Force::Gravity::getDefaultZeroHeight() const {
    return element<GravityElement>().defaults.zeroHeight;
}
bool Force::Gravity::getDefaultBodyIsExcluded(MobilizedBodyIndex body) const {
    return element<GravityElement>().defaults.isExcluded(
        element<GravityElement>().checkedIndex(body));
}

const Force::Gravity& Force::Gravity::setGravityVector(State& state, const Vec3& gravity) const {
    element<GravityElement>().change(state).setVector(gravity);
    return *this;
}
const Force::Gravity& Force::Gravity::setDownDirection(State& state, const UnitVec3& down) const {
    element<GravityElement>().change(state).setDown(down);
    return *this;
}
const Force::Gravity& Force::Gravity::setMagnitude(State& state, Real g) const {
    element<GravityElement>().change(state).setMagnitude(g);
    return *this;
}
const Force::Gravity& Force::Gravity::setZeroHeight(State& state, Real height) const {
    element<GravityElement>().change(state).setZeroHeight(height);
    return *this;
}
const Force::Gravity& Force::Gravity::setBodyIsExcluded(State& state, MobilizedBodyIndex body,
                                                        bool excluded) const {
    const int index = element<GravityElement>().checkedIndex(body);
    element<GravityElement>().change(state).setExcluded(index, excluded);
    return *this;
}

const UnitVec3& Force::Gravity::getDownDirection(const State& state) const {
    return element<GravityElement>().get(state).down;
}
Real Force::Gravity::getMagnitude(const State& state) const {
    return element<GravityElement>().get(state).magnitude;
}
Real Force::Gravity::getZeroHeight(const State& state) const {
    return element<GravityElement>().get(state).zeroHeight;
}
bool Force::Gravity::getBodyIsExcluded(const State& state, MobilizedBodyIndex body) const {
    return element<GravityElement>().get(state).isExcluded(
        element<GravityElement>().checkedIndex(body));
}

Real Force::Gravity::getPotentialEnergy(const State& state) const {
    return element().calcPotentialEnergy(state);
}
const Vector_<SpatialVec>& Force::Gravity::getBodyForces(const State& state) const {
    return element<GravityElement>().weights(state);
}
const SpatialVec& Force::Gravity::getBodyForce(const State& state, MobilizedBodyIndex body) const {
    return getBodyForces(state)[element<GravityElement>().checkedIndex(body)];
}

long long Force::Gravity::getNumEvaluations() const {
    return element<GravityElement>().evaluations;
}
bool Force::Gravity::isForceCacheValid(const State& state) const {
    return element<GravityElement>().isValid(state);
}
void Force::Gravity::invalidateForceCache(const State& state) const {
    element<GravityElement>().invalidate(state);
}

Force::UniformGravity::UniformGravity(GeneralForceSubsystem& forces,
                                      const SimbodyMatterSubsystem& matter, const Vec3& gravity,
                                      Real zeroHeight)
    : Force(forces, std::make_unique<UniformGravityElement>(forces, matter, gravity, zeroHeight)) {}

bool Force::UniformGravity::isInstanceOf(const Force& handle) {
    return holds<UniformGravityElement>(handle);
}
Vec3 Force::UniformGravity::getGravity() const { return element<UniformGravityElement>().gravity; }
Real Force::UniformGravity::getZeroHeight() const {
    return element<UniformGravityElement>().zeroHeight;
}
void Force::UniformGravity::setGravity(const Vec3& gravity) {
    updElement<UniformGravityElement>().set(gravity, getZeroHeight());
}
void Force::UniformGravity::setZeroHeight(Real height) {
    updElement<UniformGravityElement>().set(getGravity(), height);
}

} // namespace SimTK::inline carom_abi
