// A structure whose M, C and K another tool has assembled strikes a wall with its first node.
// Usage: imported_bar [FOLDER], where the folder has M.mtx, C.mtx and K.mtx. The default is a steel
// bar.
#include "Carom.h"
#include "CaromSolvers.h"

#include <cstdio>

using namespace carom;

int main(int argc, char** argv) try {
    const std::filesystem::path folder =
        argc > 1 ? argv[1] : std::filesystem::path(__FILE__).replace_filename("bar");
    const SP::SimpleMatrix M = makeMatrix(readMatrixMarket(folder / "M.mtx")),
                           C = makeMatrix(readMatrixMarket(folder / "C.mtx")),
                           K = makeMatrix(readMatrixMarket(folder / "K.mtx"));
    const int n = M->nrow();

    NonSmoothDynamicalSystem system;
    const auto bar = std::make_shared<LagrangianLinearTIDS>(
        makeVector(SiconosVector(n, 0)), makeVector(SiconosVector(n, -0.1)), M, K, C);
    system.insertDynamicalSystem(bar);
    const SP::SimpleMatrix tip = makeMatrix(SimpleMatrix(1, n));
    (*tip)(0, 0) = 1;
    const auto wall = std::make_shared<Interaction>(
        std::make_shared<NewtonImpactNSL>(0),
        std::make_shared<LagrangianLinearTIR>(tip, makeVector({5e-6})));
    system.link(wall, bar);

    MoreauJeanIntegrator integrator(system, 2e-6);
    TimeStepper stepper(system, integrator);
    stepper.initialize(system.realizeTopology());
    std::printf("%5s %9s %9s\n", "ms", "gap_um", "force");
    for (int k = 1; k <= 6; ++k) {
        stepper.stepTo(k * 1e-4);
        std::printf("%5.1f %9.3f %9.1f\n", 0.1 * k, 1e6 * wall->getY(stepper.getState())[0],
                    wall->getForce(stepper.getState())[0]);
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
