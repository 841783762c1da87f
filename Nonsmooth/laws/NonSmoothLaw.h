// The interface of nonsmooth laws: Carom's own, and users'.
#pragma once

#include "SimTKcommon/state/State.h"

#include <span>

namespace carom {

/// What the position of a relation's row means to a law.
enum class Gap : std::uint8_t {
    None,       ///< Nothing: only its rate counts, as in friction.
    Unilateral, ///< It may not be negative. While it is positive, the impulse is at its lower
                ///< bound.
    Bilateral,  ///< It stays zero.
};

/// One condition between an impulse r on a row of the relation, and
///
///     y = rate after + restitution * rate before + offset + compliance * r.
///
/// Either y = 0, or y > 0 with r at its lower bound, or y < 0 with r at its upper bound. For a
/// first-order relation the rate is its output.
struct LawRow {
    int source = 0; ///< The row of the relation. Conditions on the same one add their impulses.
    Gap gap = Gap::None;
    Real lower = -Infinity;
    Real upper = Infinity;
    Real restitution = 0;
    Real offset = 0;
    Real compliance = 0;
};

/// The conditions of a law for one step.
struct Conditions {
    std::vector<LawRow> rows;
    /// If it is given, there are two or three rows: a normal, and tangents whose impulse opposes
    /// their y, and is at most this times that of the normal.
    Real friction = NaN;
    /// Poisson's restitution: once the approach has been stopped, the normal gives at least
    /// `restitution` times the impulse that it took to stop it.
    bool isPoisson = false;

    bool hasFriction() const { return !isNaN(friction); }
};

/// The speeds that Simbody's contacts take from their stepper.
struct ContactSpeeds {
    Real capture = 0;          ///< Slower impacts do not rebound.
    Real leastRestitution = 0; ///< Slower impacts are more elastic. Simbody's minCOR velocity.
    Real stiction = 1e-9;      ///< Slower slip counts as rest.
};

/// The step for which a law is asked. The spans hold the values at its start.
struct LawStep {
    const State& state;
    Real duration; ///< Zero for an impact. It is 1 when forces are sought instead of impulses.
    Real theta;    ///< Positions advance by (1 - theta) times the rate before, and theta times that
                   ///< after.
    std::span<const Real> gaps;
    std::span<const Real> rates;
    std::span<const Real> memory;
    Real slipSpeed; ///< Of rows 1 and 2. It is exactly zero while they stick.
    const ContactSpeeds& speeds;

    /// A bound on a force, as one on an impulse.
    Real impulseOf(Real force) const { return isFinite(force) ? duration * force : force; }
    /// How far a row moves in the step.
    Real travel(int row, Real rateAfter) const {
        return duration * ((1 - theta) * rates[row] + theta * rateAfter);
    }
};

/// A law is shared freely, so it keeps what changes in its memory, which lives in the State.
class NonSmoothLaw {
public:
    /// `size` is the number of rows of the relation. The memory starts as zeros. Only Moreau-Jean
    /// and Euler-Moreau run a law that has any.
    explicit NonSmoothLaw(int size, int memorySize = 0);
    virtual ~NonSmoothLaw() = default;

    int size() const { return size_; }
    int memorySize() const { return memorySize_; }

    /// It may promise that so many of its first rows are always unilateral gaps, and that it gives
    /// no impulse while they are all open. It is then not even asked.
    virtual int leadingGaps() const { return 0; }
    /// The conditions come empty.
    virtual void pose(const LawStep& step, Conditions& conditions) const = 0;
    /// Is called after a step in which the law acted, with the rates of the relation at its end.
    virtual void remember(const LawStep& /*step*/, std::span<const Real> /*ratesAfter*/,
                          std::span<Real> /*memory*/) const {}

private:
    int size_;
    int memorySize_;
};

} // namespace carom
