// Time and memory, for the benchmarks that run on Carom alone.
#pragma once

#include "Simbody.h"

#include <algorithm>
#include <malloc.h>

inline double heapBytes() {
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

/// The CPU time of one call, in the best of 20 batches.
template <class Operation> double bestSeconds(int callsInBatch, Operation operation) {
    double best = SimTK::Infinity;
    for (int batch = 0; batch < 20; ++batch) {
        const double start = SimTK::cpuTime();
        for (int i = 0; i < callsInBatch; ++i) operation();
        best = std::min(best, (SimTK::cpuTime() - start) / callsInBatch);
    }
    return best;
}
