// From the posed conditions and the provider's rows to an ImpulseProblem, and its solution.
#include "Nonsmooth/path/detail/Assembler.h"

namespace carom::detail {

namespace {

/// The round-off in a sum, relative to the sum of the sizes of its terms.
constexpr Real RoundOff = 16 * std::numeric_limits<Real>::epsilon();

bool isSlidingAsGiven(const PosedLaw& law) { return law.slip[0] != 0 || law.slip[1] != 0; }

} // namespace

void Assembler::load(int speedCount, const Real* before, const Real* v, Real noise) {
    problem_.clear();
    problem_.needsSmoothShares = !v; // Witnesses are made from forces.
    for (const PosedLaw& law : laws) {
        const RelationRows relation = provider_->rows(law.site);
        const bool isFolded = isSlidingAsGiven(law);
        for (int i = law.first; i < law.first + law.count; ++i) {
            if (isFolded && i > law.first) { // The normal carries its impulse.
                problem_.endRow();
                continue;
            }
            const PosedRow& given = posed[i];
            const SparseRow H = relation.H[given.source];
            problem_.H.add(H);
            loadResponse(relation, law, i, speedCount);
            problem_.D.add(i, given.compliance);
            if (relation.D.matrix)
                for (const SparseEntry& entry : relation.D[given.source])
                    for (int j = law.first; j < law.first + law.count; ++j)
                        if (posed[j].source == entry.index)
                            problem_.D.add(j, relation.scaleOfD * entry.value);

            ImpulseRow& row = problem_.endRow();
            row.bounds = {given.lower, given.upper};
            if (law.hasFriction() && i == law.first && !isFolded)
                row.bounds = {given.lower, given.upper, law.count - 1, law.friction};
            row.impulse = given.guess;
            Real free = given.offset, size = std::abs(free);
            if (v) {
                const Real ofBefore = given.restitution + given.lead,
                           bias = (1 + ofBefore) * relation.bias[given.source];
                free += bias - given.lead * rates[given.row];
                size += std::abs(bias);
                for (const auto [index, value] : H) {
                    free += value * (v[index] + ofBefore * before[index]);
                    size += std::abs(value) * (std::abs(v[index]) + std::abs(before[index]));
                }
            }
            const bool isImmovable = problem_.R[i].empty() && problem_.D[i].empty();
            row.free = isImmovable && std::abs(free) <= slack ? 0 : free;
            row.noise = noise + RoundOff * size;
        }
    }
}

void Assembler::loadResponse(const RelationRows& relation, const PosedLaw& law, int i,
                             int speedCount) {
    if (correction) scratch_.assign(speedCount, 0);
    const auto add = [&](int source, Real factor) {
        if (!correction) return problem_.R.add(relation.R[source], factor);
        for (const auto [index, value] : relation.R[source])
            for (int k = 0; k < speedCount; ++k)
                scratch_[k] += factor * value * (*correction)(k, index);
    };
    add(posed[i].source, 1);
    if (isSlidingAsGiven(law))
        for (int k = 1; k < law.count; ++k) add(k, -law.friction * law.slip[k - 1]);
    if (correction)
        for (int k = 0; k < speedCount; ++k) problem_.R.add(k, scratch_[k]);
}

void Assembler::apply(const PosedLaw& law, Real* v) {
    for (int i = law.first; i < law.first + law.count; ++i) {
        const Real impulse = posed[i].guess = solved(i).impulse;
        impulses[posed[i].row] += impulse;
        if (v && impulse != 0) addRow(impulse, problem_.R[i], v);
    }
    if (isSlidingAsGiven(law))
        for (int k = 1; k < law.count; ++k)
            impulses[posed[law.first + k].row] -=
                law.friction * law.slip[k - 1] * solved(law.first).impulse;
}

bool Assembler::solveForOffsets(int speedCount, Real noise, Real* change) {
    std::ranges::fill(impulses, 0);
    load(speedCount, nullptr, nullptr, noise);
    if (!problem_.solve(speedCount, options)) return false;
    for (const PosedLaw& law : laws) apply(law, change);
    return true;
}

bool Assembler::solveForSpeeds(int speedCount, const Real* before, Real* v) {
    std::ranges::fill(impulses, 0);
    if (laws.empty()) return true;
    const bool hasPoisson = std::ranges::any_of(laws, &PosedLaw::isPoisson);
    if (hasPoisson) {
        asPosed_ = posed;
        if (!compress(speedCount, before, v)) return false;
    }
    do {
        load(speedCount, before, v, 0);
        if (capturesJitter && duration_ > 0) captureJitter(before, v);
        if (!problem_.solve(speedCount, options)) return false;
    } while (duration_ > 0 && raiseFrictionOfReversals());
    if (hasPoisson) posed = asPosed_;
    for (const PosedLaw& law : laws) apply(law, v);
    return true;
}

// Lifting a body out of its overlap gives it up to u times what the forces add to u in a step, and
// the impact takes (1 - e^2) u^2 / 2.
void Assembler::captureJitter(const Real* before, const Real* v) {
    const auto isElastic = [this](const PosedRow& row) {
        return kinds[row.row] == Gap::Unilateral && row.restitution > 0 && row.restitution < 1;
    };
    Real fall = 0;
    for (int i = 0; i < std::ssize(posed); ++i)
        if (kinds[posed[i].row] == Gap::Unilateral)
            fall = std::max(fall, dotRow(problem_.H[i], before) - dotRow(problem_.H[i], v));
    if (fall > 0) closingAcceleration = fall / duration_;
    fall = closingAcceleration * duration_;
    for (int i = 0; i < std::ssize(posed); ++i) {
        const Real e = posed[i].restitution, rate = rates[posed[i].row];
        if (isElastic(posed[i]) && std::abs(rate) <= std::min(3 / (1 - e * e), 30.0) * fall)
            problem_.rows[i].free -= e * rate;
    }
}

bool Assembler::hasPoissonImpact() const {
    for (const PosedLaw& law : laws)
        for (int i = law.first; law.isPoisson && i < law.first + law.count; ++i)
            if (posed[i].gap == Gap::Unilateral && !posed[i].isOpen &&
                rates[posed[i].row] < -speeds.stiction)
                return true;
    return false;
}

/// The first phase of a Poisson impact stops the approach. It takes no time, so the weight of a
/// body at rest earns no rebound. This leaves the conditions as those of the second phase.
bool Assembler::compress(int speedCount, const Real* before, Real* v) {
    const bool isImpact = hasPoissonImpact();
    if (isImpact) {
        for (const PosedLaw& law : laws)
            for (int i = law.first; i < law.first + law.count; ++i) {
                PosedRow& row = posed[i];
                const bool isRigid =
                    row.compliance == 0 && !provider_->sites()[law.site].isFirstOrder;
                const auto inNoTime = [&](Real bound) {
                    return isRigid && !isFinite(bound) ? bound : 0;
                };
                row = {{row.source, row.gap, inNoTime(row.lower), inNoTime(row.upper)},
                       row.row,
                       row.isOpen};
            }
        load(speedCount, before, before, 0);
        if (!problem_.solve(speedCount, options)) return false;
        posed = asPosed_;
    }
    for (const PosedLaw& law : laws) {
        if (!law.isPoisson) continue;
        if (isImpact) apply(law, v);
        for (int i = law.first; i < law.first + law.count; ++i) {
            PosedRow& row = posed[i];
            const Real restitution = std::exchange(row.restitution, 0);
            if (isImpact && row.gap == Gap::Unilateral && !row.isOpen)
                row.lower += restitution * solved(i).impulse;
        }
    }
    return true;
}

} // namespace carom::detail
