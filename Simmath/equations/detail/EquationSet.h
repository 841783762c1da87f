// The subsystem that holds a System's DifferentialEquations.
#pragma once

#include "Simmath/equations/DifferentialEquation.h"

namespace carom::detail {

class EquationSet final : public Subsystem::Guts {
public:
    struct Equation {
        EquationOptions options;
        bool isImplicit;
        /// The residual, or else the rate.
        std::function<Real(const State&, Real y, Real yDot)> function;
    };

    EquationSet() : Guts("DifferentialEquations", "1") {}
    /// Null if the System has no equations.
    static const EquationSet* of(const System& system);

    DifferentialEquation add(Equation equation);
    void setTolerance(State& state, Real tolerance) const;
    /// The z that a static analysis solves for.
    std::vector<SystemZIndex> listStaticUnknowns(const State& state) const;

private:
    int realizeSubsystemTopologyImpl(State& state) const override;
    int realizeSubsystemAccelerationImpl(const State& state) const override;
    bool isRealizedLateImpl() const override { return true; }
    bool isIdleAtImpl(Stage stage) const override { return stage != Stage::Acceleration; }
    bool schedulesNothingImpl() const override { return true; }
    std::string describeZImpl(int index) const override;

    void solveImplicit(const State& state) const;
    /// Gives the State these rates of the implicit equations.
    void calcResiduals(const State& state, const Vector& rates, Vector& residuals) const;
    [[noreturn]] void failNewton(const State& state, const Vector& residuals,
                                 const char* remedy) const;

    std::vector<Equation> equations_;
    std::vector<int> implicit_;
    // Written by realizeTopology(), and only read afterwards.
    mutable DiscreteVariableIndex tolerance_;
    mutable DiscreteVariableIndex guess_; // The implicit rates at the start of the step.
    mutable CacheEntryIndex scratch_;
};

} // namespace carom::detail
