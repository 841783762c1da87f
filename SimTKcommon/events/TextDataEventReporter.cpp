#include "SimTKcommon/events/TextDataEventReporter.h"

#include <iostream>

namespace SimTK::inline carom_abi {

namespace {

template <class UserFunction>
std::unique_ptr<UserFunction> adoptUserFunction(UserFunction* function) {
    if (!function) carom::detail::failEmptyHandle("TextDataEventReporter::UserFunction");
    return std::unique_ptr<UserFunction>(function);
}

} // namespace

TextDataEventReporter::TextDataEventReporter(const System& system, UserFunction<Real>* function,
                                             Real interval)
    : PeriodicEventReporter(interval), system_(&system), scalar_(adoptUserFunction(function)) {}

TextDataEventReporter::TextDataEventReporter(const System& system, UserFunction<Vector>* function,
                                             Real interval)
    : PeriodicEventReporter(interval), system_(&system), vector_(adoptUserFunction(function)) {}

void TextDataEventReporter::handleEvent(const State& state) const {
    const Vector values = scalar_ ? Vector(1, scalar_->evaluate(*system_, state))
                                  : vector_->evaluate(*system_, state);
    std::cout << state.getTime();
    for (const Real value : values) std::cout << '\t' << value;
    std::cout << '\n' << std::flush;
}

} // namespace SimTK::inline carom_abi
