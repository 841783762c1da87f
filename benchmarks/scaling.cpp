// Time and memory for each body of a chain of pendulums, from 100 bodies to 100,000.
// Each length runs in a process of its own, so that its peak memory is its own, with a 1 MB stack.
#include "Measuring.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include <sys/resource.h>

using namespace SimTK;

namespace {

struct Chain {
    explicit Chain(int length) {
        Force::Gravity(forces, matter, Vec3(1, -9.81, 0));
        const Body::Rigid body(MassProperties(1, Vec3(0), Inertia(1)));
        MobilizedBody parent = matter.Ground();
        for (int i = 0; i < length; ++i)
            parent = MobilizedBody::Pin(parent, Transform(), body, Vec3(0, 1, 0));
        state = system.realizeTopology();
        system.realize(state, Stage::Acceleration);
    }

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    State state;
};

void* measure(void* lengthPointer) {
    const int length = *static_cast<const int*>(lengthPointer);
    const double start = cpuTime();
    const Real udot = Chain(length).state.getUDot()[0];
    const double lifeSeconds = cpuTime() - start;

    const double heapBefore = heapBytes();
    Chain chain(length);
    const double bytes = heapBytes() - heapBefore;
    const double best = bestSeconds(100'000 / length, [&] {
        chain.state.updQ() = 0.5;
        chain.system.realize(chain.state, Stage::Acceleration);
    });

    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::printf("%7d %16.0f %16.0f %10.4f %8.0f %9.6f\n", length, 1e9 * best / length,
                bytes / length, lifeSeconds, static_cast<double>(usage.ru_maxrss) / 1024, udot);
    return nullptr;
}

bool measureOnSmallStack(int length) {
    pthread_attr_t attributes;
    pthread_t thread{};
    return pthread_attr_init(&attributes) == 0 &&
           pthread_attr_setstacksize(&attributes, 1U << 20U) == 0 &&
           pthread_create(&thread, &attributes, measure, &length) == 0 &&
           pthread_join(thread, nullptr) == 0;
}

} // namespace

int main() {
    std::printf("%7s %16s %16s %10s %8s %9s\n", "bodies", "dynamics ns/body", "heap bytes/body",
                "life s", "peak MB", "udot[0]");
    for (const int length : {100, 1000, 10'000, 100'000}) {
        std::fflush(stdout);
        if (fork() == 0) return measureOnSmallStack(length) ? 0 : 1;
        int status = 1;
        if (wait(&status) < 0 || status != 0) return 1;
    }
}
