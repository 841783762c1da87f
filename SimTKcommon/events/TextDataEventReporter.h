// A reporter that prints numbers to standard output.
#pragma once

#include "SimTKcommon/system/System.h"

namespace SimTK::inline carom_abi {

/// Prints the time and the function's values on one line, separated by tabs. It adopts the
/// function.
class TextDataEventReporter : public PeriodicEventReporter {
public:
    template <class T> class UserFunction {
    public:
        virtual ~UserFunction() = default;
        virtual T evaluate(const System& system, const State& state) = 0;
    };

    TextDataEventReporter(const System& system, UserFunction<Real>* function, Real interval);
    TextDataEventReporter(const System& system, UserFunction<Vector>* function, Real interval);

    void handleEvent(const State& state) const override;

private:
    const System* system_;
    carom::detail::Owned<UserFunction<Real>> scalar_;
    carom::detail::Owned<UserFunction<Vector>> vector_;
};

} // namespace SimTK::inline carom_abi
