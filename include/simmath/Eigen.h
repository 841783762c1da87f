// Simbody's class Eigen. Under `using namespace SimTK` its name collides with the namespace of the
// Eigen library, so no other header includes this one.
#pragma once

#include "SimTKmath.h"

namespace SimTK::inline carom_abi {
using Eigen = carom::Eigensystem;
} // namespace SimTK::inline carom_abi
