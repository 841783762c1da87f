// A reporter that prints numbers to standard output.
#pragma once

#include "SimTKcommon/system/System.h"

#include <iostream>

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

    TextDataEventReporter(const System& system, UserFunction<Real>* function, Real interval)
        : TextDataEventReporter(system, std::unique_ptr<UserFunction<Real>>(function), nullptr,
                                interval) {}
    TextDataEventReporter(const System& system, UserFunction<Vector>* function, Real interval)
        : TextDataEventReporter(system, nullptr, std::unique_ptr<UserFunction<Vector>>(function),
                                interval) {}

    void handleEvent(const State& state) const override {
        const Vector values = scalar_ ? Vector(1, scalar_->evaluate(*system_, state))
                                      : vector_->evaluate(*system_, state);
        std::cout << state.getTime();
        for (const Real value : values) std::cout << '\t' << value;
        std::cout << '\n' << std::flush;
    }

private:
    TextDataEventReporter(const System& system, std::unique_ptr<UserFunction<Real>> scalar,
                          std::unique_ptr<UserFunction<Vector>> vector, Real interval)
        : PeriodicEventReporter(interval), system_(&system), scalar_(std::move(scalar)),
          vector_(std::move(vector)) {
        if (!scalar_ && !vector_)
            carom::detail::failEmptyHandle("TextDataEventReporter::UserFunction");
    }

    const System* system_;
    std::unique_ptr<UserFunction<Real>> scalar_;
    std::unique_ptr<UserFunction<Vector>> vector_;
};

} // namespace SimTK::inline carom_abi
