// The linear model about a State: xdot = A x + B input, output = C x + D input.
#pragma once

#include "Simbody/system/MultibodySystem.h"

#include <complex>
#include <functional>

namespace carom {

/// Adds an amount to something in the State, such as the force of a Force::MobilityDiscreteForce.
using LinearInput = std::function<void(State&, Real amount)>;
/// It gets a State that is realized through Acceleration.
using LinearOutput = std::function<Real(const State&)>;

struct LinearModel {
    /// x holds small moves along the independent speeds, then those speeds, then the z on which
    /// anything depends. These say which, by their index in u or z.
    std::vector<int> moves, speeds, zs;
    Matrix A, B, C, D;
    /// From x to the moves along all the speeds. Where qdot = u, these are the changes of q.
    Matrix allMoves;
};

/// The State need not be at rest, or at an equilibrium. Driven joints keep their motion.
LinearModel linearize(const MultibodySystem& system, const State& state,
                      const std::vector<LinearInput>& inputs = {},
                      const std::vector<LinearOutput>& outputs = {});

struct Mode {
    std::complex<Real> eigenvalue; ///< In 1/s. Of a conjugate pair, the one above the real axis.
    /// The moves along all the speeds, of which the largest is 1. Zero if only z take part.
    std::vector<std::complex<Real>> shape;

    Real naturalFrequency() const { return std::abs(eigenvalue) / (2 * Pi); } ///< In Hz.
    Real dampedFrequency() const { return eigenvalue.imag() / (2 * Pi); }     ///< In Hz.
    /// 1 for a decay without vibration, and negative if the mode grows.
    Real dampingRatio() const {
        return eigenvalue == Real(0) ? 0 : -eigenvalue.real() / std::abs(eigenvalue);
    }
};

/// By ascending natural frequency.
std::vector<Mode> findModes(const LinearModel& model);

struct FrequencyResponse {
    Real frequency; ///< In Hz.
    Matrix gain;    ///< By output and input.
    Matrix phase;   ///< Likewise, in radians. A lag is negative.
};

FrequencyResponse calcFrequencyResponse(const LinearModel& model, Real frequency);

struct ModePlayback {
    Real amplitude = 0.1; ///< Of the largest move, in radians or units of length.
    Real secondsPerMode = 2;
    int cyclesPerMode = 2;
    int framesPerCycle = 30;
};

/// Gives `show`, such as Visualizer::report, the poses of each mode in turn. Their times count from
/// zero, and a replay marks the start of each mode with its frequency.
void playModes(const MultibodySystem& system, const State& state, const std::vector<Mode>& modes,
               const std::function<void(const State&)>& show, const ModePlayback& playback = {});

} // namespace carom
