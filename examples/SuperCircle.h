// The super-circle: a massless rod of uniform curvature, clamped at one end, with a point mass at
// the other (Bertails-Descoubes, Skouras and Ly, "Implicit and explicit schemes", Inria).
#pragma once

#include <cmath>
#include <numbers>

/// A rod of length 1 with a mass of 1, so that its curvature k is also the angle that it bends
/// through.
struct SuperCircle {
    double stiffness = 2;
    double clampAngle = std::numbers::pi / 2; ///< From the downward vertical.
    double g = 9.81;

    /// The closed forms below cancel to nothing near k = 0, where their series take over.
    static bool isNearlyStraight(double k) { return std::abs(k) < 0.1; }

    /// The kinetic energy is mass(k) * kDot^2 / 2.
    static double mass(double k) {
        const double k2 = k * k;
        if (isNearlyStraight(k)) return 0.25 - k2 * (1.0 / 72 - k2 * (1.0 / 2880 - k2 / 201600));
        return (k2 + 2 - 2 * std::cos(k) - 2 * k * std::sin(k)) / (k2 * k2);
    }

    static double massSlope(double k) {
        const double k2 = k * k;
        if (isNearlyStraight(k)) return -k * (1.0 / 36 - k2 * (1.0 / 720 - k2 / 33600));
        return 2 * (1 - std::cos(k)) / (k2 * k) - 4 * mass(k) / k;
    }

    double potentialSlope(double k) const {
        const double k2 = k * k, s = std::sin(clampAngle), c = std::cos(clampAngle);
        if (isNearlyStraight(k))
            return stiffness * k + g * (s * (0.5 - k2 * (1.0 / 8 - k2 * (1.0 / 144 - k2 / 5760))) +
                                        c * k * (1.0 / 3 - k2 * (1.0 / 30 - k2 / 840)));
        return stiffness * k -
               g * (k * std::cos(clampAngle + k) - std::sin(clampAngle + k) + s) / k2;
    }

    /// Lagrange's equation, solved for the second derivative of k.
    double acceleration(double k, double kDot) const {
        return -(massSlope(k) * kDot * kDot / 2 + potentialSlope(k)) / mass(k);
    }
};
