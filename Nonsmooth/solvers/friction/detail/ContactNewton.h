// Semismooth Newton methods for frictional contact.
#pragma once

#include "Nonsmooth/solvers/friction/FrictionSolvers.h"
#include "Nonsmooth/solvers/friction/detail/ContactSystem.h"
#include "Nonsmooth/solvers/friction/detail/ResidualFunctions.h"

namespace carom::detail {

template <int D> class ContactNewton {
public:
    ContactNewton(ScaledContacts<D>& contacts, ContactSystem<D>& system, ContactFunction function);

    /// Steps on the problem as it is, until the solve is over or `idleSteps` steps in a row have
    /// failed to halve the residual.
    void run(DenseVector& x, int idleSteps);
    /// Proximal-point iterations from the weight given, until the solve is over, they stall, or
    /// they have taken that many steps.
    void runProximal(DenseVector& x, Real weight, int steps);

private:
    /// Fills y_ and residuals_ for the current subproblem, and returns the norm of the residual.
    Real evaluate(const DenseVector& x);
    /// Moves x, at which the residual was last evaluated, to where its norm is below `bound`.
    /// Returns that norm, or nothing.
    std::optional<Real> step(DenseVector& x, Real norm, Real bound);

    ScaledContacts<D>& contacts_;
    ContactSystem<D>& system_;
    ContactFunction function_;
    // The subproblem adds weight_ (x - centre_) to the velocities.
    Real weight_ = 0, smoothing_ = 0;
    DenseVector centre_;
    std::vector<Residual<D>> residuals_;
    DenseVector y_, direction_, trial_;
};

} // namespace carom::detail
