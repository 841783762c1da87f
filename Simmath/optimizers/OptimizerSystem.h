// A problem for the Optimizer.
#pragma once

#include "SimTKcommon/values/Matrix.h"

namespace SimTK::inline carom_abi {

/// Minimize the objective, where the equality constraints are zero and the inequalities, which
/// follow them, are zero or more. Each function returns 0, or another value where it is undefined.
/// `isNew` is false if the last call to any of them had the same parameters.
class OptimizerSystem {
public:
    OptimizerSystem();
    explicit OptimizerSystem(int parameters);
    virtual ~OptimizerSystem();

    virtual int objectiveFunc(const Vector& parameters, bool isNew, Real& objective) const;
    virtual int gradientFunc(const Vector& parameters, bool isNew, Vector& gradient) const;
    virtual int constraintFunc(const Vector& parameters, bool isNew, Vector& constraints) const;
    virtual int constraintJacobian(const Vector& parameters, bool isNew, Matrix& J) const;
    /// No algorithm calls this.
    virtual int hessian(const Vector& parameters, bool isNew, Vector& values) const;

    void setNumParameters(int count);
    void setNumEqualityConstraints(int count);
    void setNumInequalityConstraints(int count);
    // These two are hints, which no algorithm takes.
    void setNumLinearEqualityConstraints(int count);
    void setNumLinearInequalityConstraints(int count);
    /// A limit may be infinite. Empty vectors remove the limits.
    void setParameterLimits(const Vector& lower, const Vector& upper);

    int getNumParameters() const { return parameters_; }
    int getNumConstraints() const { return equalities_ + inequalities_; }
    int getNumEqualityConstraints() const { return equalities_; }
    int getNumInequalityConstraints() const { return inequalities_; }
    int getNumLinearEqualityConstraints() const { return linearEqualities_; }
    int getNumLinearInequalityConstraints() const { return linearInequalities_; }
    int getNumNonlinearEqualityConstraints() const { return equalities_ - linearEqualities_; }
    int getNumNonlinearInequalityConstraints() const { return inequalities_ - linearInequalities_; }
    bool getHasLimits() const { return lower_.size() > 0; }
    void getParameterLimits(Real** lower, Real** upper) const;
    // Carom's own. They are empty if there are no limits.
    const Vector& getLowerLimits() const { return lower_; }
    const Vector& getUpperLimits() const { return upper_; }

private:
    int parameters_ = 0, equalities_ = 0, inequalities_ = 0, linearEqualities_ = 0,
        linearInequalities_ = 0;
    Vector lower_, upper_;
};

} // namespace SimTK::inline carom_abi
