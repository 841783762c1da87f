// Forces that act on bodies. A station is a point fixed on a body, given in its frame.
#pragma once

#include "Simbody/forces/Force.h"

namespace SimTK::inline carom_abi {

/// Pulls with k (distance - restLength).
class Force::TwoPointLinearSpring : public Force {
public:
    TwoPointLinearSpring() = default;
    TwoPointLinearSpring(GeneralForceSubsystem& forces, const MobilizedBody& body1,
                         const Vec3& station1, const MobilizedBody& body2, const Vec3& station2,
                         Real k, Real restLength);
    CAROM_DOWNCASTS(TwoPointLinearSpring, Force)
};

/// Pulls with the damping times the rate at which the distance grows.
class Force::TwoPointLinearDamper : public Force {
public:
    TwoPointLinearDamper() = default;
    TwoPointLinearDamper(GeneralForceSubsystem& forces, const MobilizedBody& body1,
                         const Vec3& station1, const MobilizedBody& body2, const Vec3& station2,
                         Real damping);
    CAROM_DOWNCASTS(TwoPointLinearDamper, Force)
};

/// A positive force pushes the stations apart.
class Force::TwoPointConstantForce : public Force {
public:
    TwoPointConstantForce() = default;
    TwoPointConstantForce(GeneralForceSubsystem& forces, const MobilizedBody& body1,
                          const Vec3& station1, const MobilizedBody& body2, const Vec3& station2,
                          Real force);
    CAROM_DOWNCASTS(TwoPointConstantForce, Force)
};

class Force::ConstantForce : public Force {
public:
    ConstantForce() = default;
    ConstantForce(GeneralForceSubsystem& forces, const MobilizedBody& body, const Vec3& station,
                  const Vec3& force_G);
    CAROM_DOWNCASTS(ConstantForce, Force)
};

class Force::ConstantTorque : public Force {
public:
    ConstantTorque() = default;
    ConstantTorque(GeneralForceSubsystem& forces, const MobilizedBody& body, const Vec3& torque_G);
    CAROM_DOWNCASTS(ConstantTorque, Force)
};

} // namespace SimTK::inline carom_abi
