#include "SimTKcommon/utilities/Random.h"

#include "SimTKcommon/checkpoints/Archive.h"
#include "SimTKcommon/values/Scalar.h"

#include <atomic>
#include <random>
#include <sstream>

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

void Random::transfer(carom::Archive& archive) {
    std::stringstream stream;
    stream.imbue(std::locale::classic());
    stream << *engine_;
    std::string text = stream.str();
    archive(text);
    stream.str(text);
    stream >> *engine_;
    archive.require(!stream.fail());
}

Real Random::nextUniform() const { return static_cast<Real>((*engine_)() >> 11U) * 0x1p-53; }

int Random::Uniform::getIntValue() const { return static_cast<int>(std::floor(getValue())); }

Real Random::Gaussian::getValue() const { // Box and Muller, 1958.
    const Real radius = std::sqrt(-2 * std::log(1 - nextUniform()));
    return mean_ + stdDev_ * radius * std::cos(2 * Pi * nextUniform());
}

} // namespace SimTK::inline carom_abi
