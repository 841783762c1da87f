// Andrews' squeezing mechanism: seven bodies in a plane, with three loops and one freedom.
// The data are those of Hairer and Wanner, Solving Ordinary Differential Equations II, section
// VII.7.
#pragma once

#include "Carom.h"

namespace carom {

struct Andrews {
    static constexpr Real MotorTorque = 0.033;

    Andrews() {
        MobilizedBody& ground = matter.Ground();
        const Vec3 A(-0.06934, -0.00227, 0), B(-0.03635, 0.03273, 0), C(0.014, 0.072, 0);
        //            parent, its pin, first angle, mass, central inertia, mass centre
        beta = addLink(ground, Vec3(0), -0.06171389001427645, 0.04325, 2.194e-6, {0.00092, 0, 0});
        theta = addLink(beta, {0.007, 0, 0}, 0, 0.00365, 4.410e-7, {-0.0115, 0, 0});
        gamma = addLink(ground, B, 0.4552798191630704, 0.02373, 5.255e-6, {0.01043, -0.01874, 0});
        delta = addLink(ground, A, 0.4873649795438426, 0.07050, 1.169e-5, {0.02308, 0.00916, 0});
        phi = addLink(delta, {0.04, 0, 0}, 0.2226683901658859, 0.00706, 5.667e-7, {0, -0.00579, 0});
        epsilon = addLink(ground, A, 1.230547444549821, 0.05498, 1.912e-5, {0.00449, -0.01228, 0});
        omega = addLink(epsilon, {0, -0.04, 0}, -0.2226683901658859, 0.00706, 5.667e-7,
                        {0.00579, 0, 0});

        const Vec3 E(-0.028, 0, 0); // Four bodies meet there.
        mainPin = Constraint::Ball(theta, E, gamma, {0, -0.035, 0});
        Constraint::Ball(theta, E, phi, {0, -0.02, 0});
        Constraint::Ball(theta, E, omega, {0.02, 0, 0});

        Force::MobilityConstantForce(forces, beta, MotorTorque);
        Force::TwoPointLinearSpring(forces, ground, C, gamma, {0.02, -0.018, 0}, 4530, 0.07785);
    }

    static MobilizedBody::Pin addLink(MobilizedBody& parent, const Vec3& pin, Real angle, Real mass,
                                      Real inertia, const Vec3& center) {
        const MassProperties link(mass, center, Inertia(inertia).shiftFromMassCenter(center, mass));
        return MobilizedBody::Pin(parent, pin, link, Transform()).setDefaultAngle(angle);
    }

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    MobilizedBody::Pin beta, theta, gamma, phi, delta, omega, epsilon; // Named for their angles.
    Constraint::Ball mainPin;
};

} // namespace carom
