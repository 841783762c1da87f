// A column of beads over a floor, as a model graph. This one file compiles against Carom and
// against the Siconos kernel.
//
// Usage: beads COUNT SPACING RESTITUTION SECONDS. It prints the CPU time of a step in the best of
// several runs, the heap in use, and the height of the top bead at the end. Both engines take
// Moreau-Jean steps of 0.5 ms with theta = 1/2, and solve to 1e-8.
#include "SiconosKernel.hpp"
#if __has_include("SolverOptions.h")
#include "SolverOptions.h"
#endif

#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <string>

namespace {

struct Column {
    int count;
    double spacing, restitution, seconds;
};

struct Measured {
    double secondsPerStep, heapBytes, top;
};

double heapInUse() {
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

Measured runColumn(const Column& column) {
    // The radius is a power of two, so that beads that touch have a gap of exactly zero.
    const double radius = 0.125, mass = 1, gravity = 9.81, heapBefore = heapInUse();
    const SP::NonSmoothDynamicalSystem system(new NonSmoothDynamicalSystem(0, column.seconds));
    const SP::NonSmoothLaw law(new NewtonImpactNSL(column.restitution));
    const SP::SiconosMatrix M(new SimpleMatrix(3, 3));
    (*M)(0, 0) = (*M)(1, 1) = mass;
    (*M)(2, 2) = 0.4 * mass * radius * radius;

    SP::LagrangianLinearTIDS below;
    for (int i = 0; i < column.count; ++i) {
        const SP::SiconosVector q(new SiconosVector(3)), v(new SiconosVector(3)),
            weight(new SiconosVector(3));
        (*q)(0) = (2 * i + 1) * radius + (i + 1) * column.spacing;
        (*weight)(0) = -mass * gravity;
        const SP::LagrangianLinearTIDS bead(new LagrangianLinearTIDS(q, v, M));
        bead->setFExtPtr(weight);
        system->insertDynamicalSystem(bead);

        const SP::SimpleMatrix H(new SimpleMatrix(1, below ? 6 : 3));
        const SP::SiconosVector offset(new SiconosVector(1));
        (*H)(0, below ? 3 : 0) = 1;
        if (below) (*H)(0, 0) = -1;
        (*offset)(0) = below ? -2 * radius : -radius;
        const SP::Interaction contact(
            new Interaction(law, SP::Relation(new LagrangianLinearTIR(H, offset))));
        if (below) system->link(contact, below, bead);
        else system->link(contact, bead);
        below = bead;
    }

    const SP::LCP problem(new LCP());
    problem->numericsSolverOptions()->dparam[SICONOS_DPARAM_TOL] = 1e-8;
    const SP::MoreauJeanOSI scheme(new MoreauJeanOSI(0.5));
    scheme->setConstraintActivationThreshold(1e-10);
    const SP::TimeDiscretisation times(new TimeDiscretisation(0, 5e-4));
    const SP::TimeStepping simulation(new TimeStepping(system, times, scheme, problem));
    simulation->initialize();

    int steps = 0;
    const std::clock_t start = std::clock();
    for (; simulation->hasNextEvent(); ++steps) {
        simulation->computeOneStep();
        simulation->nextStep();
    }
    return {static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / steps,
            heapInUse() - heapBefore, (*below->q())(0)};
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 5) {
        std::fputs("Usage: beads COUNT SPACING RESTITUTION SECONDS\n", stderr);
        return 2;
    }
    const Column column{std::max(std::stoi(argv[1]), 1), std::stod(argv[2]), std::stod(argv[3]),
                        std::stod(argv[4])};
    Measured best = runColumn(column);
    for (int run = 1; run < 20 && std::clock() < 2 * CLOCKS_PER_SEC; ++run)
        best.secondsPerStep = std::min(best.secondsPerStep, runColumn(column).secondsPerStep);
    std::printf("%.6g %.0f %.12g\n", best.secondsPerStep, best.heapBytes, best.top);
}
