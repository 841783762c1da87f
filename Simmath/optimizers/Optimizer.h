// Local and global minimization. See docs/optimization.md.
#pragma once

#include "SimTKcommon/utilities/detail/Owned.h"
#include "Simmath/optimizers/Differentiator.h"
#include "Simmath/optimizers/OptimizerSystem.h"

namespace carom::detail {
struct OptimizerSettings;
} // namespace carom::detail

namespace SimTK::inline carom_abi {

namespace Exception {
CAROM_DEFINE_EXCEPTION(OptimizerFailed, Base);
} // namespace Exception

enum OptimizerAlgorithm {
    BestAvailable, ///< InteriorPoint if there are constraints, LBFGSB if limits, and else LBFGS.
    InteriorPoint, ///< By Ipopt. The only one that takes constraints.
    LBFGS,         ///< By NLopt.
    LBFGSB,        ///< The same.
    CFSQP,         ///< Never available.
    CMAES,         ///< An evolution strategy, which needs no gradient.
    UnknownOptimizerAlgorithm,
    UserSuppliedOptimizerAlgorithm
};

} // namespace SimTK::inline carom_abi

namespace carom {

/// The Optimizer has found no point that satisfies the constraints, and none nearby comes nearer.
CAROM_DEFINE_EXCEPTION(InfeasibleProblem, Exception::OptimizerFailed);

} // namespace carom

namespace SimTK::inline carom_abi {

/// It refers to the OptimizerSystem, which must outlive it.
class Optimizer {
public:
    Optimizer();
    Optimizer(const OptimizerSystem& system, OptimizerAlgorithm algorithm = BestAvailable);
    ~Optimizer();
    static bool isAlgorithmAvailable(OptimizerAlgorithm algorithm);

    void setOptimizerSystem(const OptimizerSystem& system,
                            OptimizerAlgorithm algorithm = BestAvailable);
    const OptimizerSystem& getOptimizerSystem() const;
    OptimizerAlgorithm getAlgorithm() const;

    /// Goes from the parameters to a minimum, and returns the objective there. If it finds none it
    /// throws, and leaves the parameters where it stopped.
    Real optimize(Vector& parameters);

    void setConvergenceTolerance(Real tolerance); ///< The default is 1e-3.
    void setConstraintTolerance(Real tolerance);  ///< The default is 1e-4.
    void setMaxIterations(int iterations);
    void setLimitedMemoryHistory(int steps);
    /// Above 0, it prints its progress.
    void setDiagnosticsLevel(int level);

    // The accuracy is the relative error of the function's values.
    void useNumericalGradient(bool uses, Real accuracy = SignificantReal);
    void useNumericalJacobian(bool uses, Real accuracy = SignificantReal);
    bool isUsingNumericalGradient() const;
    bool isUsingNumericalJacobian() const;
    Real getEstimatedAccuracyOfObjective() const;
    Real getEstimatedAccuracyOfConstraints() const;
    /// The default is CentralDifference.
    void setDifferentiatorMethod(Differentiator::Method method);
    Differentiator::Method getDifferentiatorMethod() const;

    // Each returns true. optimize() refuses a value that its algorithm cannot use.
    bool setAdvancedStrOption(const char* option, const char* value);
    bool setAdvancedRealOption(const char* option, Real value);
    bool setAdvancedIntOption(const char* option, int value);
    bool setAdvancedBoolOption(const char* option, bool value);
    bool setAdvancedVectorOption(const char* option, const Vector& value);

private:
    const OptimizerSystem* system_ = nullptr;
    OptimizerAlgorithm algorithm_ = BestAvailable;
    carom::detail::Owned<carom::detail::OptimizerSettings> settings_;
};

} // namespace SimTK::inline carom_abi
