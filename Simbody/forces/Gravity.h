// Uniform gravity.
#pragma once

#include "Simbody/forces/Force.h"

namespace SimTK::inline carom_abi {

/// Gravity whose parameters are in the State. A body's potential energy is m g (height -
/// zeroHeight).
class Force::Gravity : public Force {
public:
    Gravity() = default;
    Gravity(GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter,
            const UnitVec3& down, Real g, Real zeroHeight = 0);
    Gravity(GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter,
            const Vec3& gravity);
    /// Opposite to the System's up direction.
    Gravity(GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter, Real g);
    CAROM_DOWNCASTS(Gravity, Force)

    Gravity& setDefaultGravityVector(const Vec3& gravity);
    Gravity& setDefaultDownDirection(const UnitVec3& down);
    Gravity& setDefaultDownDirection(const Vec3& down) {
        return setDefaultDownDirection(UnitVec3(down));
    }
    Gravity& setDefaultMagnitude(Real g);
    Gravity& setDefaultZeroHeight(Real height);
    Gravity& setDefaultBodyIsExcluded(MobilizedBodyIndex body, bool excluded);
    Vec3 getDefaultGravityVector() const {
        return getDefaultMagnitude() * getDefaultDownDirection();
    }
    const UnitVec3& getDefaultDownDirection() const;
    Real getDefaultMagnitude() const;
    Real getDefaultZeroHeight() const;
    bool getDefaultBodyIsExcluded(MobilizedBodyIndex body) const;

    const Gravity& setGravityVector(State& state, const Vec3& gravity) const;
    const Gravity& setDownDirection(State& state, const UnitVec3& down) const;
    const Gravity& setDownDirection(State& state, const Vec3& down) const {
        return setDownDirection(state, UnitVec3(down));
    }
    const Gravity& setMagnitude(State& state, Real g) const;
    const Gravity& setZeroHeight(State& state, Real height) const;
    const Gravity& setBodyIsExcluded(State& state, MobilizedBodyIndex body, bool excluded) const;
    Vec3 getGravityVector(const State& state) const {
        return getMagnitude(state) * getDownDirection(state);
    }
    const UnitVec3& getDownDirection(const State& state) const;
    Real getMagnitude(const State& state) const;
    Real getZeroHeight(const State& state) const;
    bool getBodyIsExcluded(const State& state, MobilizedBodyIndex body) const;

    // These need stage Position.
    Real getPotentialEnergy(const State& state) const;
    const Vector_<SpatialVec>& getBodyForces(const State& state) const;
    const SpatialVec& getBodyForce(const State& state, MobilizedBodyIndex body) const;

    /// How often the forces have been computed. Threads that share the System may miss counts.
    long long getNumEvaluations() const;
    bool isForceCacheValid(const State& state) const;
    void invalidateForceCache(const State& state) const;
};

/// Gravity that is part of the topology. A body's potential energy is -m (g . p + zeroHeight).
class Force::UniformGravity : public Force {
public:
    UniformGravity() = default;
    UniformGravity(GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter,
                   const Vec3& gravity, Real zeroHeight = 0);
    CAROM_DOWNCASTS(UniformGravity, Force)

    Vec3 getGravity() const;
    void setGravity(const Vec3& gravity);
    Real getZeroHeight() const;
    void setZeroHeight(Real height);
};

} // namespace SimTK::inline carom_abi
