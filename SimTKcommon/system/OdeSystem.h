// Systems made from a differential equation.
#pragma once

#include "SimTKcommon/system/System.h"

#include <functional>

namespace carom {

/// y' = f(t, y). The State keeps y as its z, so that getY() and getZ() both give it.
class FirstOrderSystem : public System {
public:
    /// Writes every entry of yDot, which has the size of y.
    using Equation = std::function<void(Real t, const Vector& y, Vector& yDot)>;
    FirstOrderSystem(const Vector& initialY, Equation equation);
};

/// q'' = f(t, q, v). The State keeps v as its u.
class SecondOrderSystem : public System {
public:
    /// Writes every entry of the acceleration, which has the size of q.
    using Equation =
        std::function<void(Real t, const Vector& q, const Vector& v, Vector& acceleration)>;
    SecondOrderSystem(const Vector& initialQ, const Vector& initialV, Equation equation);
};

} // namespace carom
