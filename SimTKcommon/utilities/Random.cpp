#include "SimTKcommon/utilities/Random.h"

#include "SimTKcommon/values/Scalar.h"

#include <atomic>
#include <random>

namespace SimTK::inline carom_abi {

// The standard fixes this engine's output but not that of its distributions, so these are written
// out to give the same numbers with every compiler.
struct Random::Engine : std::mt19937_64 {};

Random::Random() : engine_(std::make_unique<Engine>()) {
    static std::atomic<int> generatorsMade = 0;
    setSeed(++generatorsMade);
}

Random::~Random() = default;

void Random::setSeed(int seed) { engine_->seed(static_cast<unsigned>(seed)); }

void Random::fillArray(Real* values, int count) const {
    for (int i = 0; i < count; ++i) values[i] = getValue();
}

Real Random::nextUniform() const { return static_cast<Real>((*engine_)() >> 11U) * 0x1p-53; }

int Random::Uniform::getIntValue() const { return static_cast<int>(std::floor(getValue())); }

Real Random::Gaussian::getValue() const { // Box and Muller, 1958.
    const Real radius = std::sqrt(-2 * std::log(1 - nextUniform()));
    return mean_ + stdDev_ * radius * std::cos(2 * Pi * nextUniform());
}

} // namespace SimTK::inline carom_abi
