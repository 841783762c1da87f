// A model as F(t, x, xdot) = 0. After y, x has a multiplier for each constraint row. The stabilized
// forms add another for each position row, which keeps q on it: qdot = N (u - ~G mu).
#pragma once

#include "Simmath/dae/IdaIntegrator.h"
#include "Simmath/dae/detail/DaeEquations.h"
#include "Simmath/dae/detail/DifferenceJacobian.h"

namespace carom::detail {

class DaeResidual {
public:
    DaeResidual(Ode& ode, DaeForm form, const char* caller);

    int size() const { return ny_ + rows() + stabilizers_; }
    DaeEquations& equations() { return equations_; }
    /// Does it meet the position constraints on the speeds too?
    bool isStabilized() const { return isStabilized_; }
    /// Are the multipliers entries of xdot, and their impulses those of x?
    bool hasImpulses() const { return hasImpulses_; }
    /// The form that it was made for, or that of index 3, which holds every mu at zero.
    void useForm(DaeForm form) {
        isStabilized_ = form != DaeForm::Index3 && stabilizers_ > 0;
        hasImpulses_ = form == DaeForm::StabilizedIndex1 && rows() > 0;
    }

    /// Consistent values, from the Ode's State at stage Acceleration.
    void start(Vector& x, Vector& xDot) const;
    void evaluate(Real t, const Vector& x, const Vector& xDot, Vector& residual);
    /// dF/dx + alpha dF/dxdot, given F.
    const std::vector<SparseEntry>& differentiate(Real t, Real alpha, const Vector& x,
                                                  const Vector& xDot, const Vector& residual);
    /// Names the equation that is farthest from holding, by the change that it asks of y.
    std::string describeWorst(const Vector& residual) const;

private:
    int rows() const { return equations_.structure.rows; }
    std::vector<std::vector<int>> findPattern() const;
    bool isInUse(int equation) const;
    void load(Real t, const Vector& x);
    /// Fills multipliers_ from x or xdot, with zeros for the dependent rows.
    void takeMultipliers(const Vector& source, int first, int count);
    void evaluateConstraints(const Vector& source, Vector& residual);

    Ode* ode_;
    DaeEquations equations_;
    int nq_, nu_, ny_;
    int stabilizers_;
    bool isStabilized_ = false;
    bool hasImpulses_ = false;
    DifferenceJacobian jacobian_;
    Vector multipliers_, udot_, speeds_, qDot_;
    Vector increments_, moved_, movedRate_, change_;
};

} // namespace carom::detail
