// Streams of pseudo-random numbers.
#pragma once

#include "SimTKcommon/Namespaces.h"
#include "SimTKcommon/utilities/detail/Owned.h"

namespace carom {
class Archive;
} // namespace carom

namespace SimTK::inline carom_abi {

/// Each generator starts from a seed of its own, the same in every run. It serves one thread.
class Random {
public:
    class Uniform;
    class Gaussian;

    Random(const Random&) = delete;
    Random& operator=(const Random&) = delete;
    virtual ~Random();

    void setSeed(int seed);
    virtual Real getValue() const = 0;
    void fillArray(Real* values, int count) const;
    /// Saves or restores its place in the stream.
    void transfer(carom::Archive& archive);

protected:
    Random();
    Real nextUniform() const; ///< In [0, 1).

private:
    struct Engine;
    carom::detail::Owned<Engine> engine_;
};

/// Uniform over [min, max).
class Random::Uniform : public Random {
public:
    Uniform() = default;
    Uniform(Real min, Real max) : min_(min), max_(max) {}

    Real getValue() const override { return min_ + (max_ - min_) * nextUniform(); }
    int getIntValue() const;
    Real getMin() const { return min_; }
    Real getMax() const { return max_; }
    void setMin(Real min) { min_ = min; }
    void setMax(Real max) { max_ = max; }

private:
    Real min_ = 0;
    Real max_ = 1;
};

class Random::Gaussian : public Random {
public:
    Gaussian() = default;
    Gaussian(Real mean, Real stdDev) : mean_(mean), stdDev_(stdDev) {}

    Real getValue() const override;
    Real getMean() const { return mean_; }
    Real getStdDev() const { return stdDev_; }
    void setMean(Real mean) { mean_ = mean; }
    void setStdDev(Real stdDev) { stdDev_ = stdDev; }

private:
    Real mean_ = 0;
    Real stdDev_ = 1;
};

} // namespace SimTK::inline carom_abi
