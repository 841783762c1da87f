// Three Euler schemes on one pendulum. The explicit scheme gains energy, the implicit one loses it,
// and the semi-implicit one keeps it.
#include "Carom.h"

#include <cstdio>

using namespace carom;

constexpr Real g = 9.81, stepSize = 0.01;

Real energy(const State& state) {
    return square(state.getU()[0]) / 2 + g * (1 - cos(state.getQ()[0]));
}

void run(const System& pendulum, Integrator&& integrator) {
    const State& start = pendulum.realizeTopology();
    integrator.setFixedStepSize(stepSize);
    TimeStepper stepper(pendulum, integrator);
    stepper.initialize(start);
    stepper.stepTo(10);
    const State& end = stepper.getState();
    std::printf("%-24s %10.6f %10.6f %10.6f\n", integrator.getMethodName(), end.getQ()[0],
                end.getU()[0], energy(end) / energy(start));
}

int main() {
    const SecondOrderSystem pendulum(
        Vector(1, Pi / 5), Vector(1, 0.0),
        [](Real, const Vector& q, const Vector&, Vector& a) { a[0] = -g * sin(q[0]); });
    std::printf("%-24s %10s %10s %10s\n", "after 10 s", "angle", "rate", "E / E0");
    run(pendulum, ExplicitEulerIntegrator(pendulum));
    run(pendulum, ImplicitEulerIntegrator(pendulum, ImplicitEulerIntegrator::Linearized));
    run(pendulum, SemiImplicitEulerIntegrator(pendulum, stepSize));
}
