// The half-explicit Runge-Kutta method of Brasey and Hairer (SIAM J. Numer. Anal. 30, 1993).
#pragma once

#include "Simmath/integrators/Integrator.h"

namespace carom {

/// Order 5, for mechanisms that are not stiff. Every stage meets the constraints on the speeds to
/// round-off, by one sparse linear solution.
class Hem5Integrator : public Integrator {
public:
    explicit Hem5Integrator(const System& system);
};

} // namespace carom
