// Checks of the numbers that contact elements are given.
#pragma once

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/mechanics/Transform.h"

namespace carom::detail {

/// Each check returns its value. Its error starts "The <what> of <owner> is <value>".
struct ParameterChecks {
    Real finite(const char* what, Real value) const {
        return require(true, what, value, "a finite number");
    }
    Real nonNegative(const char* what, Real value) const {
        return require(value >= 0, what, value, "a finite number that is not negative");
    }
    Real positive(const char* what, Real value) const {
        return require(value > 0, what, value, "a finite number above zero");
    }
    Vec3 finite(const char* what, const Vec3& v) const {
        if (!v.isFinite())
            failArgument("The {} of {} is ({}, {}, {}). Give finite numbers.", what, owner,
                         Shown{v[0]}, Shown{v[1]}, Shown{v[2]});
        return v;
    }
    Transform finite(const char* what, const Transform& X) const {
        if (!X.isFinite())
            failArgument("The {} of {} has a rotation or an origin that is not finite. Give "
                         "finite numbers.",
                         what, owner);
        return X;
    }

    std::string_view owner;

private:
    Real require(bool holds, const char* what, Real value, const char* wanted) const {
        if (!holds || !std::isfinite(value))
            failArgument("The {} of {} is {}. Give {}.", what, owner, Shown{value}, wanted);
        return value;
    }
};

} // namespace carom::detail
