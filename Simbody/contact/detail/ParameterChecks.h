// Checks of the numbers that contact elements are given.
#pragma once

#include "SimTKcommon/errors/detail/Parameters.h"
#include "SimTKcommon/mechanics/Transform.h"

namespace carom::detail {

/// Each check returns its value. Its error starts "The <what> of <owner> is <value>".
struct ParameterChecks {
    Real finite(const char* what, Real value) const { return requireNumber(what, owner, value); }
    Real nonNegative(const char* what, Real value) const {
        return requireMagnitude(what, owner, value);
    }
    Real positive(const char* what, Real value) const {
        return requireAboveZero(what, owner, value);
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
};

} // namespace carom::detail
