// Two genes, each of which turns the other on above 4, and itself off above 8:
//
//     x1' = -4.5 x1 + 40 S(x2 - 4) (1 - S(x1 - 8)),    x2' = -1.5 x2 + 40 S(x1 - 4) (1 - S(x2 -
//     8)).
//
// The step S takes any value from 0 to 1 at its threshold, so a gene can slide along that.
#pragma once

#include "Carom.h"

struct GeneNetwork {
    GeneNetwork() {
        using namespace carom;
        const auto excess = [](Real, const Vector& x, const Vector&, Vector& y) {
            y = Vector(Vec4(4 - x[0], 4 - x[1], 8 - x[0], 8 - x[1]));
        };
        const auto production = [](Real, const Vector&, const Vector& S, Vector& r) {
            r[0] = 40 * S[1] * (1 - S[2]);
            r[1] = 40 * S[0] * (1 - S[3]);
        };
        switches = std::make_shared<Interaction>(
            std::make_shared<RelayNSL>(4, 0, 1),
            std::make_shared<FirstOrderNonLinearR>(excess, production));
        system.insertDynamicalSystem(proteins);
        system.link(switches, proteins);
    }

    carom::NonSmoothDynamicalSystem system;
    carom::SP::FirstOrderLinearDS proteins = std::make_shared<carom::FirstOrderLinearDS>(
        carom::makeVector({1, 6}), carom::makeMatrix({{-4.5, 0}, {0, -1.5}}));
    carom::SP::Interaction switches;
};
