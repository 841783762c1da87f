// Minimizes a smooth goal under equations and bounds, through points that satisfy them. It is
// dense, and meant for up to a few hundred variables. The equations may repeat each other.
#pragma once

#include "SimTKcommon/values/Matrix.h"

namespace carom::detail {

/// Each function is for the point last moved to.
class EquationsAndGoal {
public:
    virtual ~EquationsAndGoal() = default;

    virtual void moveTo(const Vector& x) = 0;
    virtual Vector calcErrors() = 0;
    virtual Matrix calcErrorJacobian() = 0;
    virtual Real calcGoal() = 0;
    /// Both come sized, and zero. `curvature` takes whatever part of the Hessian is known.
    virtual void addGoalDerivatives(Vector& gradient, Matrix& curvature) = 0;
    /// Called at each point that is accepted.
    virtual void noteStep() = 0;
};

struct Bounds {
    Vector lower;
    Vector upper;
};

// Both leave the problem at the x that they return in place.

/// Brings the errors as near to zero as it can from x. Returns the largest that remains.
Real findFeasiblePoint(EquationsAndGoal& problem, const Bounds& bounds, Vector& x);

/// Goes from a feasible x to a local minimum, to within `accuracy` in x. No error grows past
/// `tolerance`. Returns false if the goal was still falling at the limit of steps.
bool minimizeFeasibly(EquationsAndGoal& problem, const Bounds& bounds, Real accuracy,
                      Real tolerance, Vector& x);

} // namespace carom::detail
