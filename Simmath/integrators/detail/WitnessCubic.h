// A model of one witness function over an interval, from four samples.
#pragma once

#include "SimTKcommon/checkpoints/Archive.h"
#include "SimTKcommon/values/Vec.h"

#include <algorithm>
#include <array>

namespace carom::detail {

/// The cubic through the samples, in the fraction s of the interval. Its departure from a parabola
/// serves as the estimate of its own error.
class WitnessCubic {
public:
    /// Unevenly spaced, so that a periodic witness cannot show the same value at all four.
    static constexpr std::array<Real, 4> Nodes{0, 0.30901699437494745, 0.67957045711476130, 1};

    explicit WitnessCubic(const Vec4& samples) : samples_(samples) {
        Vec4 d = samples; // Newton's divided differences.
        for (int level = 1; level < 4; ++level)
            for (int i = 3; i >= level; --i)
                d[i] = (d[i] - d[i - 1]) / (Nodes[i] - Nodes[i - level]);
        c3_ = d[3];
        c2_ = d[2] - d[3] * (Nodes[1] + Nodes[2]);
        c1_ = d[1] - d[2] * Nodes[1] + d[3] * Nodes[1] * Nodes[2];
    }

    Real scale() const { return max(samples_.abs()); }
    /// About an extremum the cubic term vanishes, so the quartic one of a sinusoid is added.
    Real error() const { return cubicError() + (c2_ != 0 ? 0.002 * c2_ * c2_ / scale() : 0); }

    Real cubicError() const { return 0.1 * std::abs(c3_); }

    /// Could the witness change sign between nodes k and k + 1 more often than their samples show?
    /// The other arguments are the least errors to assume in the value and in the slope.
    bool mayHideCrossing(int k, Real leastError, Real leastSlopeError) const {
        if (!isFinite(c3_) || scale() == 0) return false;
        const Real a = Nodes[k], b = Nodes[k + 1];
        const Real steepest = c3_ != 0 ? clamp(a, -c2_ / (3 * c3_), b) : a;
        const auto [leastSlope, greatestSlope] = std::minmax({slope(a), slope(steepest), slope(b)});
        const Real slopeError = 10 * std::max(error(), leastSlopeError);
        if (leastSlope > slopeError || greatestSlope < -slopeError) return false;

        const int side = sign(samples_[k]);
        Real clearance = std::min(side * samples_[k], side * samples_[k + 1]);
        if (const Real discriminant = c2_ * c2_ - 3 * c3_ * c1_; discriminant >= 0) {
            const Real root = -(c2_ + std::copysign(std::sqrt(discriminant), c2_));
            for (const Real turn : {root / (3 * c3_), c1_ / root})
                if (turn > a && turn < b) clearance = std::min(clearance, side * value(turn));
        }
        return clearance <= 3 * std::max(error(), leastError) + SignificantReal * scale();
    }

private:
    Real value(Real s) const { return samples_[0] + s * (c1_ + s * (c2_ + s * c3_)); }
    Real slope(Real s) const { return c1_ + s * (2 * c2_ + 3 * s * c3_); }

    Vec4 samples_;
    Real c1_;
    Real c2_;
    Real c3_;
};

/// What earlier steps have shown of a witness's ripples. Far from zero they do not limit the step,
/// which may grow until four samples can miss them altogether; near zero they must be remembered.
class Roughness {
public:
    /// The error that a cubic would have over this length, were it not bounded by the ripples'
    /// height.
    Real unboundedError(Real length) const { return errorRate_ * cube(length); }
    Real error(Real length) const { return std::min(height_, unboundedError(length)); }

    void learn(Real cubicError, Real length, bool isWholeStep) {
        if (!isFinite(cubicError) || cube(length) == 0) return;
        const Real rate = cubicError / cube(length);
        // Only an interval short enough to show the ripples can show that they are gone.
        if (unboundedError(length) <= height_ && rate < 0.1 * errorRate_) errorRate_ *= 0.8;
        // Within a step the scan closes in on any jump, whose rate has no bound.
        errorRate_ = std::max(errorRate_, isWholeStep ? rate : std::min(rate, 1.25 * errorRate_));
        if (isWholeStep) height_ = std::max(height_, cubicError);
    }
    void transfer(carom::Archive& archive) { archive(errorRate_, height_); }

private:
    Real errorRate_ = 0;
    Real height_ = 0;
};

} // namespace carom::detail
