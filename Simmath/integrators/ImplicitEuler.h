// Euler methods that solve a linear system, with a Jacobian by differences.
#pragma once

#include "Simmath/integrators/Integrator.h"

namespace carom {

/// y1 = y0 + h f(t1, y1). Stable at any step size, and it damps the motion.
class ImplicitEulerIntegrator : public Integrator {
public:
    enum Solution {
        Iterated,   ///< Newton's method, to the accuracy.
        Linearized, ///< One iteration of it, from y0.
    };
    explicit ImplicitEulerIntegrator(const System& system, Solution solution = Iterated);
};

/// Samples the forces at the old q and the new u and z, linearised, and then steps q with the new
/// u. Stable under any damping. It has no error control.
class SemiImplicitEulerIntegrator : public Integrator {
public:
    SemiImplicitEulerIntegrator(const System& system, Real stepSize);
};

} // namespace carom
