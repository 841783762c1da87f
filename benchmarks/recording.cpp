// What a replay costs: time on the sim_chain30 case, and memory over a million frames.
#include "Carom.h"
#include "Measuring.h"
#include "multibody/world.h"

#include <cstdio>
#include <filesystem>

using namespace carom;

namespace {

const std::filesystem::path ReplayFile =
    std::filesystem::temp_directory_path() / "carom-recording-benchmark.html";

struct Cost {
    double run = Infinity;   ///< From the start of the run to its end.
    double whole = Infinity; ///< From making the model to destroying it, and so with the page.
};

/// In seconds of the wall clock. A null view adds no Visualizer.
void timeChain(const char* view, Cost& least) {
    std::filesystem::remove(ReplayFile);
    const double made = realTime();
    {
        bench::World world;
        bench::addDampedChain(world);
        if (view) {
            setenv("CAROM_VIEW", view, 1);
            recordReplay(world.system, 1.0 / 30).setReplayFile(ReplayFile);
        }
        const State initial = world.finish();
        const double start = realTime();
        RungeKuttaMersonIntegrator integrator(world.system);
        integrator.setAccuracy(1e-6);
        TimeStepper stepper(world.system, integrator);
        stepper.initialize(initial);
        stepper.stepTo(2);
        least.run = std::min(least.run, realTime() - start);
    }
    least.whole = std::min(least.whole, realTime() - made);
}

void measureTime() {
    Cost plain, off, recorded;
    for (int round = 0; round < 100; ++round) {
        timeChain(nullptr, plain);
        timeChain("off", off);
        timeChain("replay", recorded);
    }
    std::printf("sim_chain30: %.2f ms\n%-16s %14s %14s\n", 1e3 * plain.run, "30 frames a second",
                "the run", "with the page");
    for (const auto& [name, cost] : {std::pair("recorded", recorded), {"CAROM_VIEW=off", off}})
        std::printf("%-18s %+13.1f%% %+13.1f%%\n", name, 100 * (cost.run / plain.run - 1),
                    100 * (cost.whole / plain.whole - 1));
}

void measureMemory() {
    bench::World world;
    bench::addDampedChain(world);
    Visualizer visualizer(world.system);
    visualizer.setReplayFile(ReplayFile);
    State state = world.finish();
    const double before = heapBytes();
    double greatest = 0;
    std::printf("%9s %28s\n", "frames", "greatest heap so far, MB");
    for (int frame = 1, next = 1000; frame <= 1'000'000; ++frame) {
        state.setTime(frame / 30.0);
        state.updQ() = std::sin(state.getTime());
        visualizer.report(state);
        if (frame % 250 == 0) greatest = std::max(greatest, heapBytes() - before);
        if (frame < next) continue;
        std::printf("%9d %28.1f\n", frame, greatest / 1e6);
        next *= 10;
    }
    std::printf("The page has %.1f MB\n",
                double(std::filesystem::file_size(visualizer.writeReplay())) / 1e6);
}

} // namespace

int main() {
    // Each page is named there.
    if (!std::freopen("/dev/null", "w", stderr)) return 1;
    measureTime();
    measureMemory();
    std::filesystem::remove(ReplayFile);
}
