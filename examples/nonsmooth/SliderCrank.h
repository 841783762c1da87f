// The slider-crank of Flores, Leine and Glocker (Multibody System Dynamics 23, 2010), whose slider
// rattles in its slot. q holds the absolute angles of the crank, the rod and the slider.
#pragma once

#include "Carom.h"

class SliderCrank {
    using Real = carom::Real;
    using Vector = carom::Vector;
    using Matrix = carom::Matrix;

public:
    SliderCrank() {
        using namespace carom;
        mechanism->setComputeMassFunction([](const Vector& q, Matrix& M) {
            M(0, 0) = J1 + (m1 / 4 + m2 + m3) * l1 * l1;
            M(0, 1) = M(1, 0) = k * cos(q[0] - q[1]);
            M(1, 1) = J2 + (m2 / 4 + m3) * l2 * l2;
            M(2, 2) = J3;
        });
        mechanism->setComputeFGyrFunction([](const Vector& q, const Vector& v, Vector& force) {
            force[0] = k * sin(q[0] - q[1]) * v[1] * v[1];
            force[1] = -k * sin(q[0] - q[1]) * v[0] * v[0];
        });
        mechanism->setComputeFIntFunction([](Real, const Vector& q, const Vector&, Vector& force) {
            force[0] = (m1 / 2 + m2 + m3) * g * l1 * cos(q[0]);
            force[1] = (m2 / 2 + m3) * g * l2 * cos(q[1]);
        });
        system.insertDynamicalSystem(mechanism);

        const auto law = std::make_shared<NewtonImpactFrictionNSL>(0.4, 0, 0.01, 2);
        for (const Real end : {-1, 1})
            for (const Real side : {1, -1})
                system.link(
                    corners.emplace_back(std::make_shared<Interaction>(law, makeCorner(end, side))),
                    mechanism);
    }

    carom::NonSmoothDynamicalSystem system;
    carom::SP::LagrangianDS mechanism = std::make_shared<carom::LagrangianDS>(
        carom::makeVector({0, 0, 0}), carom::makeVector({150, -75, 0}));
    std::vector<carom::SP::Interaction> corners; ///< The first is on the upper side.

private:
    static carom::SP::Relation makeCorner(Real r, Real s) {
        using std::sin, std::cos;
        return std::make_shared<carom::LagrangianScleronomousR>(
            [=](const Vector& q, Vector& y) {
                y[0] =
                    b + c -
                    s * (l1 * sin(q[0]) + l2 * sin(q[1]) + r * a * sin(q[2]) + s * b * cos(q[2]));
            },
            [=](const Vector& q, Matrix& H) {
                H(0, 0) = -s * l1 * cos(q[0]);
                H(0, 1) = -s * l2 * cos(q[1]);
                H(0, 2) = -s * (r * a * cos(q[2]) - s * b * sin(q[2]));
                H(1, 0) = -l1 * sin(q[0]);
                H(1, 1) = -l2 * sin(q[1]);
                H(1, 2) = -r * a * sin(q[2]) - s * b * cos(q[2]);
            });
    }

    // The slider is 2a by 2b, with the clearance c on each side.
    static constexpr Real g = 9.81, l1 = 0.153, l2 = 0.306, a = 0.05, b = 0.025, c = 0.001;
    static constexpr Real m1 = 0.038, m2 = 0.038, m3 = 0.076, J1 = 7.4e-5, J2 = 5.9e-4, J3 = 2.7e-6;
    static constexpr Real k = (m2 / 2 + m3) * l1 * l2;
};
