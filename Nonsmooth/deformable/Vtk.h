// Results for ParaView, in VTK's XML formats.
#pragma once

#include "Nonsmooth/deformable/DeformableSubsystem.h"

namespace carom {

/// Writes all the elastic bodies, as they are deformed, to a .vtu file. The points have
/// displacement, velocity, contact_force and contact_pressure. The cells have von_mises, body and
/// stress, as xx, yy, zz, xy, yz, xz. A point less its displacement is the node at rest.
void writeVtu(const std::string& path, const DeformableSubsystem& deformables, const State& state);

/// Adds a reporter that writes such a file at each multiple of the interval, into a folder named as
/// the .pvd file is. That file lists them with their times, and is always whole. A run that is
/// restored from a checkpoint goes on from the files that it had then.
void recordVtk(DeformableSubsystem& deformables, const std::string& path, Real interval);

} // namespace carom
