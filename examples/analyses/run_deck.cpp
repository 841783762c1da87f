// An arm under a controller with integral action. A deck says what to do with it.
// Usage: run_deck [DECK]. The default is governor.xml, beside the program.
#include "Carom.h"

#include <cstdio>
#include <filesystem>

using namespace carom;

int main(int argc, char** argv) try {
    const Deck deck = readDeck(
        argc > 1 ? argv[1] : std::filesystem::path(argv[0]).replace_filename("governor.xml"));
    for (const std::string& notice : deck.notices) std::fprintf(stderr, "%s\n", notice.c_str());

    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, -YAxis, 9.81);
    const MobilizedBody::Pin arm(matter.Ground(), Vec3(0), MassProperties(1, Vec3(0), Inertia(0)),
                                 Vec3(0, 1, 0));

    const auto error = [&](const State& state) { return Pi / 2 - arm.getAngle(state); };
    const DifferentialEquation integral = addExplicitEquation(
        system, {.name = "integral"}, [&](const State& state, Real) { return error(state); });
    addForce(forces, [&](const State& state, AppliedForces& applied) {
        applied.addAtMobility(
            arm, 0, 26 * error(state) + 24 * integral.getValue(state) - 9 * arm.getRate(state));
    });

    std::printf("%6s %10s %10s\n", "time", "angle", "integral");
    State state = system.realizeTopology();
    runDeck(deck, system, state,
            {.observer =
                 [&](const State& now) {
                     std::printf("%6.2f %10.6f %10.6f\n", now.getTime(), arm.getAngle(now),
                                 integral.getValue(now));
                 },
             .onResult =
                 [](const AnalysisResult& result) {
                     for (const Mode& mode : result.modes)
                         std::printf("eigenvalue %.6f %+.6f i\n", mode.eigenvalue.real(),
                                     mode.eigenvalue.imag());
                 }});
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
