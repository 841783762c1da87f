// The woodpecker toy of Leine, Glocker and van Campen (ASME DETC 2001). A sleeve jams and slips on
// a pole, as the bird that is sprung to it swings. q is the sleeve's height and angle, and the
// bird's angle.
#pragma once

#include "Carom.h"

struct Woodpecker {
    explicit Woodpecker(double finalTime)
        : system(new carom::NonSmoothDynamicalSystem(0, finalTime)) {
        using namespace carom;
        const Real g = 9.81, mM = 3e-4, JM = 5e-9, mS = 4.5e-3, JS = 7e-7, c = 0.0056;
        const Real rO = 0.0025, rM = 0.0031, hM = 0.0058, lM = 0.010, lG = 0.015, hS = 0.02,
                   lS = 0.0201;

        const auto mass = makeMatrix({{mM + mS, mS * lM, mS * lG},
                                      {mS * lM, JM + mS * lM * lM, mS * lM * lG},
                                      {mS * lG, mS * lM * lG, JS + mS * lG * lG}});
        const auto stiffness = makeMatrix({{0, 0, 0}, {0, c, -c}, {0, -c, c}});
        toy = std::make_shared<LagrangianLinearTIDS>(
            makeVector({0, -0.1036, -0.2788}), makeVector({-0.3411, 0, -7.4583}), mass, stiffness);
        toy->setFExtPtr(makeVector({-g * (mM + mS), -g * mS * lM, -g * mS * lG}));
        system->insertDynamicalSystem(toy);

        const auto touch = [&](Real restitution, const SP::SimpleMatrix& H, Real clearance) {
            auto contact = std::make_shared<Interaction>(
                std::make_shared<NewtonImpactFrictionNSL>(restitution, 0, 0.3, 2),
                std::make_shared<LagrangianLinearTIR>(H, makeVector({clearance, 0})));
            system->link(contact, toy);
            return contact;
        };
        beak = touch(0.5, makeMatrix({{0, 0, -hS}, {1, lM, lG - lS}}), lM + lG - lS - rO);
        touch(0, makeMatrix({{0, hM, 0}, {1, rM, 0}}), rM - rO);
        touch(0, makeMatrix({{0, -hM, 0}, {1, rM, 0}}), rM - rO);
    }

    carom::SP::NonSmoothDynamicalSystem system;
    carom::SP::LagrangianLinearTIDS toy;
    carom::SP::Interaction beak;
};
