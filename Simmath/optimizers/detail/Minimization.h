// One run of an Optimizer, as its algorithms see it.
#pragma once

#include "Simmath/optimizers/Optimizer.h"
#include "Simmath/optimizers/detail/Differences.h"

#include <map>
#include <optional>

namespace carom::detail {

struct OptimizerSettings {
    struct Differencing {
        bool isUsed = false;
        Real accuracy = SignificantReal;
    };

    Real tolerance = 1e-3, constraintTolerance = 1e-4;
    std::optional<int> mostIterations;
    int history = 50, diagnostics = 0;
    Differencing gradient, jacobian;
    Differentiator::Method method = Differentiator::CentralDifference;
    // The advanced options. A single number is a vector of one.
    std::map<std::string, std::string> words;
    std::map<std::string, Vector> numbers;
};

/// A result is NaN where the user's function fails. Its exceptions pass through.
class Minimization {
public:
    Minimization(const OptimizerSystem& givenSystem, const OptimizerSettings& givenSettings);

    Real objective(const Vector& x);
    /// The value is the objective at x.
    Vector gradient(const Vector& x, Real value);
    Vector centralGradient(const Vector& x, Real value);
    Vector constraints(const Vector& x);
    Matrix jacobian(const Vector& x);

    Vector withinBounds(Vector x) const;
    /// Prints a line if the user has asked for that.
    void reportProgress(long long iteration, Real value) const;
    [[noreturn]] static void failIterations(int limit, Real value);

    const OptimizerSystem& system;
    const OptimizerSettings& settings;
    Bounds bounds;

private:
    bool moveTo(const Vector& x);
    Vector differenceObjective(const Vector& x, Real value, int order);

    Vector last_;
};

// Each starts from x, leaves its result there, and returns the objective.
Real minimizeByInteriorPoint(Minimization& run, Vector& x);
Real minimizeByQuasiNewton(Minimization& run, Vector& x);
Real minimizeByEvolution(Minimization& run, Vector& x);

} // namespace carom::detail
