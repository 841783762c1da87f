// Clocks. Times are in seconds, unless the name says nanoseconds.
#pragma once

#include "SimTKcommon/Namespaces.h"

namespace SimTK::inline carom_abi {

double cpuTime();
double threadCpuTime();
long long realTimeInNs(); ///< Monotonic, from an arbitrary start.
void sleepInNs(long long duration);

inline double nsToSec(long long duration) { return static_cast<double>(duration) / 1e9; }
inline long long secToNs(double duration) { return static_cast<long long>(duration * 1e9); }
inline double realTime() { return nsToSec(realTimeInNs()); }
inline void sleepInSec(double duration) { sleepInNs(secToNs(duration)); }

} // namespace SimTK::inline carom_abi
