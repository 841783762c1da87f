#include "SimTKcommon/utilities/Timing.h"

#include <chrono>
#include <ctime>
#include <thread>

namespace SimTK::inline carom_abi {

namespace {

long long readClock(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
}

} // namespace

double cpuTime() { return nsToSec(readClock(CLOCK_PROCESS_CPUTIME_ID)); }
double threadCpuTime() { return nsToSec(readClock(CLOCK_THREAD_CPUTIME_ID)); }
long long realTimeInNs() { return readClock(CLOCK_MONOTONIC); }
void sleepInNs(long long duration) {
    std::this_thread::sleep_for(std::chrono::nanoseconds(duration));
}

} // namespace SimTK::inline carom_abi
