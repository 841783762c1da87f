// A sampled sliding-mode controller brings x'' = u + disturbance to the surface s = x + x' = 0.
//
// The usual u = -x' - K sign(s) takes the sign of the last sample, and so chatters by K. Taking
// that of the next sample makes a relay problem, whose solution is zero on the surface (Acary and
// Brogliato, Systems & Control Letters 59, 2010).
#include "Carom.h"

#include <cstdio>

using namespace carom;

namespace {

constexpr Real Period = 0.01, Gain = 2;

template <class Switch> void run(const char* name, Switch switching) {
    NonSmoothDynamicalSystem system;
    const auto plant =
        std::make_shared<FirstOrderLinearDS>(makeVector({1, 0}), makeMatrix({{0, 1}, {0, 0}}));
    plant->setComputebFunction([](Real time, Vector& b) { b[1] = 0.5 * sin(time); });
    system.insertDynamicalSystem(plant);

    Real lastInput = 0, largestJump = 0, largestError = 0;
    handleEvery(system, Period, [&](State& state) {
        const Vector x = plant->getX(state);
        const Real input = -x[1] + switching(x[0] + x[1]);
        plant->setInput(state, Vector(Vec2(0, input)));
        if (state.getTime() > 2) { // It has reached the surface.
            largestJump = std::max(largestJump, std::abs(input - lastInput));
            largestError = std::max(largestError, std::abs(x[0] + x[1]));
        }
        lastInput = input;
    });
    simulate(system, system.realizeTopology(), 10);
    std::printf("%-10s %9.5f %9.5f\n", name, largestError, largestJump);
}

} // namespace

int main() {
    std::printf("%-10s %9s %9s\n", "controller", "error", "jump_in_u");
    run("explicit", [](Real s) { return -Gain * sign(s); });
    // The next sample is s + Period * lambda, with lambda = -Gain * sign of that.
    run("implicit", [](Real s) { return clamp(-Gain, -s / Period, Gain); });
}
