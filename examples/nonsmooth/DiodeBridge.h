// An LC tank feeds a resistor through four ideal diodes. x is the tank's voltage and current.
#pragma once

#include "Carom.h"

struct DiodeBridge {
    static constexpr double L = 0.01, C = 1e-6, R = 1000;

    DiodeBridge() {
        using namespace carom;
        // lambda holds the reverse voltages of the first two diodes and the currents of the others,
        // and y the currents of the first two and the reverse voltages of the others.
        const auto wiring = std::make_shared<FirstOrderLinearTIR>(
            makeMatrix({{0, 0}, {0, 0}, {-1, 0}, {1, 0}}),
            makeMatrix({{0, 0, -1 / C, 1 / C}, {0, 0, 0, 0}}));
        wiring->setDPtr(
            makeMatrix({{1 / R, 1 / R, -1, 0}, {1 / R, 1 / R, 0, -1}, {1, 0, 0, 0}, {0, 1, 0, 0}}));
        diodes =
            std::make_shared<Interaction>(std::make_shared<ComplementarityConditionNSL>(4), wiring);
        system.insertDynamicalSystem(tank);
        system.link(diodes, tank);
    }

    double getLoadCurrent(const carom::State& state) const {
        return diodes->getY(state)[0] + diodes->getForce(state)[2];
    }

    carom::NonSmoothDynamicalSystem system;
    carom::SP::FirstOrderLinearDS tank = std::make_shared<carom::FirstOrderLinearDS>(
        carom::makeVector({10, 0}), carom::makeMatrix({{0, -1 / C}, {1 / L, 0}}));
    carom::SP::Interaction diodes;
};
