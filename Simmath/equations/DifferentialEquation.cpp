#include "Simmath/equations/DifferentialEquation.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/equations/detail/EquationSet.h"

namespace carom {

using detail::EquationSet;

namespace {

EquationSet& equationsOf(System& system, bool hasFunction) {
    if (!hasFunction)
        detail::failArgument("The function of a differential equation is empty. Pass a function.");
    if (!EquationSet::of(system)) {
        Subsystem subsystem;
        subsystem.adoptSubsystemGuts(std::make_unique<EquationSet>());
        system.adoptSubsystem(subsystem);
    }
    return const_cast<EquationSet&>(*EquationSet::of(system));
}

} // namespace

const EquationSet& DifferentialEquation::set() const {
    if (!set_) detail::failEmptyHandle("DifferentialEquation");
    return *set_;
}

Real DifferentialEquation::getValue(const State& state) const { return set().getZ(state)[index_]; }
Real DifferentialEquation::getRate(const State& state) const {
    return set().getZDot(state)[index_];
}

void DifferentialEquation::setValue(State& state, Real value) const {
    set().updZ(state)[index_] =
        detail::requireFinite("The value of a differential equation", value);
}

DifferentialEquation addExplicitEquation(System& system, const EquationOptions& options,
                                         std::function<Real(const State&, Real y)> rate) {
    EquationSet& equations = equationsOf(system, rate != nullptr);
    return equations.add(
        {options, false,
         [rate = std::move(rate)](const State& state, Real y, Real) { return rate(state, y); }});
}

DifferentialEquation
addImplicitEquation(System& system, const EquationOptions& options,
                    std::function<Real(const State&, Real y, Real yDot)> residual) {
    EquationSet& equations = equationsOf(system, residual != nullptr);
    return equations.add({options, true, std::move(residual)});
}

void setImplicitEquationTolerance(const System& system, State& state, Real tolerance) {
    detail::requirePositive("The tolerance of the implicit equations", tolerance);
    if (const EquationSet* equations = EquationSet::of(system))
        equations->setTolerance(state, tolerance);
}

} // namespace carom
