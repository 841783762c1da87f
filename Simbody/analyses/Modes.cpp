// What follows from a LinearModel: its modes, and its response to vibration.
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/events/RunObserver.h"
#include "Simbody/analyses/Linearization.h"
#include "Simmath/linear/Eigensystem.h"
#include "Simmath/linear/Factorizations.h"

#include <algorithm>

namespace carom {

std::vector<Mode> findModes(const LinearModel& model) {
    std::vector<Mode> modes;
    ComplexVector eigenvalues;
    ComplexMatrix vectors;
    Eigensystem(model.A).getAllEigenValuesAndVectors(eigenvalues, vectors);
    for (int k = 0; k < eigenvalues.size(); ++k) {
        if (eigenvalues[k].imag() < 0) continue;
        const ComplexVector moves = model.allMoves * vectors(k);
        Mode& mode = modes.emplace_back(Mode{eigenvalues[k], {moves.begin(), moves.end()}});
        Complex largest = 0;
        for (const Complex move : moves)
            if (std::abs(move) > std::abs(largest)) largest = move;
        for (Complex& move : mode.shape)
            move = std::abs(largest) > SignificantReal ? move / largest : 0;
    }
    std::ranges::sort(modes, {}, &Mode::naturalFrequency);
    return modes;
}

// (i w - A) X = B, in real and imaginary parts.
FrequencyResponse calcFrequencyResponse(const LinearModel& model, Real frequency) {
    detail::requireNonNegative("The frequency of a response",
                               detail::requireFinite("The frequency of a response", frequency));
    const int n = model.A.nrow(), inputs = model.B.ncol();
    Matrix real = model.D, imaginary(real.nrow(), inputs, 0.0);
    if (n > 0 && inputs > 0) {
        Matrix matrix(2 * n, 2 * n, 0.0), drive(2 * n, inputs, 0.0), X;
        matrix(0, 0, n, n) = -model.A;
        matrix(n, n, n, n) = -model.A;
        for (int i = 0; i < n; ++i) matrix(i, n + i) = -(matrix(n + i, i) = 2 * Pi * frequency);
        drive(0, 0, n, inputs) = model.B;
        const FactorLU lu(matrix);
        if (lu.isSingular())
            detail::fail("The response at {} Hz has no bound: an undamped mode has that frequency. "
                         "Choose another, or add damping.",
                         detail::Shown{frequency});
        lu.solve(drive, X);
        real += model.C * X(0, 0, n, inputs);
        imaginary = model.C * X(n, 0, n, inputs);
    }
    FrequencyResponse response{frequency, real, real};
    for (int j = 0; j < inputs; ++j)
        for (int i = 0; i < real.nrow(); ++i) {
            response.gain(i, j) = std::hypot(real(i, j), imaginary(i, j));
            response.phase(i, j) = std::atan2(imaginary(i, j), real(i, j));
        }
    return response;
}

void playModes(const MultibodySystem& system, const State& state, const std::vector<Mode>& modes,
               const std::function<void(const State&)>& show, const ModePlayback& playback) {
    using detail::requirePositive;
    detail::requireFinite("ModePlayback::amplitude", playback.amplitude);
    requirePositive("ModePlayback::secondsPerMode", playback.secondsPerMode);
    requirePositive("ModePlayback::cyclesPerMode", playback.cyclesPerMode);
    requirePositive("ModePlayback::framesPerCycle", playback.framesPerCycle);
    if (!show) detail::failArgument("The function given to playModes is empty. Pass a function.");
    system.realize(state, Stage::Position);
    const int frames = playback.cyclesPerMode * playback.framesPerCycle;
    Vector move(state.getNU()), change;
    for (int m = 0; m < std::ssize(modes); ++m) {
        const Mode& mode = modes[m];
        detail::requireSize("The shape of a Mode", std::ssize(mode.shape), move.size());
        for (int frame = 0; frame < frames; ++frame) {
            const std::complex<Real> turn =
                std::polar(1.0, 2 * Pi * frame / playback.framesPerCycle);
            for (int i = 0; i < move.size(); ++i)
                move[i] = playback.amplitude * (mode.shape[i] * turn).imag();
            system.multiplyByN(state, move, change);
            State pose = state;
            pose.updQ() += change;
            system.projectQ(pose, 1e-8);
            pose.setTime(playback.secondsPerMode * (m + Real(frame) / frames));
            system.realize(pose, Stage::Velocity);
            show(pose);
            if (frame > 0) continue;
            detail::RunObserver::announceEvent(
                system, pose.getTime(),
                fmt::format("mode {}: {:.4g} Hz, damping ratio {:.3f}", m + 1,
                            mode.naturalFrequency(), mode.dampingRatio()));
        }
    }
}

} // namespace carom
