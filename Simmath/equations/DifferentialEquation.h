// Users' own first-order equations, integrated with the rest of a System.
#pragma once

#include "SimTKcommon/system/System.h"

#include <functional>

namespace carom {

namespace detail {
class EquationSet;
} // namespace detail

struct EquationOptions {
    std::string name = {}; ///< For messages.
    Real initialValue = 0;
    Real initialRate = 0; ///< An implicit equation's first guess, which chooses among its roots.
    /// A static analysis keeps the value as it is. Otherwise it finds the one whose rate is zero.
    bool isHeldInStatics = false;
};

/// A handle to one equation and its variable y, which is a z of the State. Forces may read y. The
/// equation may read anything up to stage Acceleration, reactions included.
class DifferentialEquation {
public:
    DifferentialEquation() = default;

    Real getValue(const State& state) const;
    void setValue(State& state, Real value) const;
    /// Needs stage Acceleration. Among the equations themselves, an implicit one may read any rate,
    /// and an explicit one those of the explicit ones added before it.
    Real getRate(const State& state) const;

private:
    friend class detail::EquationSet;
    const detail::EquationSet& set() const;

    const detail::EquationSet* set_ = nullptr;
    int index_ = -1;
};

/// yDot = rate(state, y).
DifferentialEquation addExplicitEquation(System& system, const EquationOptions& options,
                                         std::function<Real(const State&, Real y)> rate);
/// 0 = residual(state, y, yDot). Newton's method finds the rates of all such equations together.
DifferentialEquation
addImplicitEquation(System& system, const EquationOptions& options,
                    std::function<Real(const State&, Real y, Real yDot)> residual);

/// The largest residual that the implicit equations may keep. The default is 1e-10.
void setImplicitEquationTolerance(const System& system, State& state, Real tolerance);

} // namespace carom
