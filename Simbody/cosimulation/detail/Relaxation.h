// Accelerates the search for loads that the partner returns unchanged.
#pragma once

#include "Simmath/linear/Factorizations.h"

#include <vector>

namespace carom::detail {

/// It serves one step.
class Relaxation {
public:
    explicit Relaxation(bool isQuasiNewton) : isQuasiNewton_(isQuasiNewton) {}

    /// The mismatch is what the partner returned, less the guess.
    Vector improve(const Vector& guess, const Vector& mismatch);

private:
    bool isQuasiNewton_;
    Real factor_ = 0.05; // At first it serves only to probe.
    std::vector<Vector> guesses_;
    std::vector<Vector> mismatches_;
};

} // namespace carom::detail
