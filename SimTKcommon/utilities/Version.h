// The version of Simbody that Carom stands in for. Asking about "library" tells the two apart.
#pragma once

#include "SimTKcommon/Namespaces.h"

namespace carom::detail {

void getSimbodyVersion(int* major, int* minor, int* build);
/// Writes at most `capacity` characters, the terminator included. An unknown key gives none.
void describeLibrary(const char* key, int capacity, char* value);

} // namespace carom::detail

inline constexpr auto& SimTK_version_SimTKcommon = carom::detail::getSimbodyVersion;
inline constexpr auto& SimTK_version_simmath = carom::detail::getSimbodyVersion;
inline constexpr auto& SimTK_version_simbody = carom::detail::getSimbodyVersion;
inline constexpr auto& SimTK_about_SimTKcommon = carom::detail::describeLibrary;
inline constexpr auto& SimTK_about_simmath = carom::detail::describeLibrary;
inline constexpr auto& SimTK_about_simbody = carom::detail::describeLibrary;
