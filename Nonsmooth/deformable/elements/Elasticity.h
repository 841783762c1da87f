// What elastic bodies are made of, and how their supports and loads vary.
#pragma once

#include "SimTKcommon/values/Vec.h"

#include <functional>

namespace carom {

/// Isotropic, and in any consistent units.
struct ElasticMaterial {
    Real youngsModulus;
    Real poissonsRatio; ///< Above -1 and below 0.5. Near 0.5, linear tetrahedra are far too stiff.
    Real density = 0;   ///< Dynamics needs one.
    /// A time: the stress gains the stiffness times this times the rate of strain. A vibration of
    /// angular frequency w has the damping ratio w * damping / 2.
    Real damping = 0;
};

enum class Elasticity {
    Linear,       ///< Right only while strains and rotations are both small.
    Corotational, ///< Hooke's law in axes that turn with each element, so for any rotation.
};

/// The displacement of the node that the mesh has at a position.
using NodeMotion = std::function<Vec3(const Vec3& position, Real time)>;
/// A factor on a load. An empty one stands for 1.
using LoadProfile = std::function<Real(Real time)>;

} // namespace carom
