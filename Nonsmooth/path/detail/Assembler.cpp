// From a model's laws to their conditions, and from the solution back to the model.
#include "Nonsmooth/path/detail/Assembler.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

using enum ContactStatus;

void Assembler::requirePlainContact(const char* method) const {
    for (int i = 0; const Site& site : provider_->sites()) {
        if (site.isFirstOrder)
            fail("{} cannot follow {}, which is of first order. Use EulerMoreauIntegrator.", method,
                 provider_->describe(i));
        if (site.law->memorySize() > 0)
            fail("{} cannot follow {}, whose law has a memory. Use MoreauJeanIntegrator.", method,
                 provider_->describe(i));
        ++i;
    }
}

void Assembler::measure(const State& state) {
    if (const int count = provider_->rowCount(); std::ssize(gaps) != count) {
        for (std::vector<Real>* byRow : {&gaps, &rates, &accelerations, &impulses})
            byRow->resize(count);
        isClosed.resize(count);
        kinds.resize(count);
    }
    provider_->measureAll(state, gaps.data(), rates.data());
    for (int row = 0; row < std::ssize(gaps); ++row)
        if (!isFinite(gaps[row] + rates[row])) {
            const std::vector<Site>& sites = provider_->sites();
            const auto site =
                std::ranges::upper_bound(sites, row, {}, &Site::row) - sites.begin() - 1;
            fail("The relation of {} gives NaN or infinity at t = {}. Make it finite for every "
                 "State that the motion "
                 "can reach.",
                 provider_->describe(static_cast<int>(site)), Shown{state.getTime()});
        }
}

LawStep Assembler::stepFor(const State& state, const ContactMemory& memory,
                           const Site& site) const {
    const std::size_t size = site.size;
    const Real* const own = &rates[site.row];
    const ContactStatus status = memory.statuses[site.row];
    Real slip = 0;
    if (size > 1 && status != Sticking)
        slip = std::sqrt(square(own[1]) + (size > 2 ? square(own[2]) : 0));
    if (status == Sliding) slip = std::max(slip, 2 * speeds.stiction + TinyReal);
    return {state,       duration_,
            theta_,      {&gaps[site.row], size},
            {own, size}, {memory.laws.data() + site.memory, std::size_t(site.law->memorySize())},
            slip,        speeds};
}

void Assembler::pose(const State& state, const ContactMemory& memory, Real duration, Real theta) {
    posedState_ = &state;
    posedMemory_ = &memory;
    duration_ = duration;
    theta_ = theta;
    laws.clear();
    posed.clear();
    for (int s = 0; const Site& site : provider_->sites()) {
        bool mayAct = site.leadingGaps == 0;
        for (int i = 0; i < site.size; ++i) {
            const bool isGap = i < site.leadingGaps;
            kinds[site.row + i] = isGap ? Gap::Unilateral : Gap::None;
            mayAct = mayAct || (isGap && isClosed[site.row + i] != 0);
        }
        if (mayAct) poseSite(state, memory, s);
        ++s;
    }
}

void Assembler::poseSite(const State& state, const ContactMemory& memory, int s) {
    const Site& site = provider_->sites()[s];
    conditions_.rows.clear();
    conditions_.friction = NaN;
    conditions_.isPoisson = false;
    site.law->pose(stepFor(state, memory, site), conditions_);
    requireSound(s);

    const int first = static_cast<int>(posed.size());
    bool acts = false;
    for (int previous = -1; const LawRow& given : conditions_.rows) {
        PosedRow& row = posed.emplace_back(given, site.row + given.source);
        if (site.isFirstOrder) row.restitution = 0;
        else if (row.gap != Gap::None) kinds[row.row] = row.gap;
        row.isOpen = row.gap == Gap::Unilateral && !site.isFirstOrder && isClosed[row.row] == 0;
        if (row.isOpen) row.upper = row.lower;
        if (std::exchange(previous, row.source) != row.source)
            row.guess = duration_ * memory.forces[row.row];
        const bool isTangent = conditions_.hasFriction() && row.source > 0;
        acts = acts || site.isFirstOrder || (!isTangent && (row.lower != 0 || row.upper != 0));
    }
    if (acts)
        laws.push_back({s, first, static_cast<int>(conditions_.rows.size()), conditions_.friction,
                        conditions_.isPoisson && !site.isFirstOrder});
    else posed.resize(first);
}

void Assembler::requireSound(int site) const {
    const int size = provider_->sites()[site].size;
    const bool hasFriction = conditions_.hasFriction();
    for (int i = 0; const LawRow& row : conditions_.rows) {
        const bool isBounded = row.gap != Gap::Unilateral && !(hasFriction && i == 0);
        if (row.source < 0 || row.source >= size || (hasFriction && row.source != i) ||
            !(row.lower <= row.upper && row.lower < Infinity && row.upper > -Infinity) ||
            !(isBounded || isFinite(row.lower)) ||
            !(isFinite(row.offset + row.restitution + row.compliance) && row.compliance >= 0))
            fail("The law of {} poses a condition on row {} of {}, with the bounds {} and {}, the "
                 "offset {} "
                 "and the compliance {}. Give a row that exists, finite numbers, and bounds in "
                 "order, "
                 "of which a contact's lower one is finite.",
                 provider_->describe(site), row.source, size, Shown{row.lower}, Shown{row.upper},
                 Shown{row.offset}, Shown{row.compliance});
        ++i;
    }
    const std::size_t count = conditions_.rows.size();
    if (hasFriction && !(conditions_.friction >= 0 && isFinite(conditions_.friction) &&
                         (count == 2 || count == 3)))
        fail("The law of {} poses the friction coefficient {} on {} rows. Give a finite one that "
             "is not "
             "negative, on 2 or 3 rows.",
             provider_->describe(site), Shown{conditions_.friction}, count);
}

void Assembler::failUnsolved(const char* what, Real time, const char* remedy) const {
    const ImpulseProblem::Failure& failure = problem_.failure();
    const auto law = std::ranges::upper_bound(laws, failure.row, {}, &PosedLaw::first) - 1;
    fail("The solver did not converge: it found no {} that satisfy {} at t = {}. Among {} coupled "
         "conditions, that has the worst relative residual, {:.3g}, against a tolerance of {}. "
         "There may be "
         "no solution, as when a body is driven into a stop. If there is one, {}.",
         what, provider_->describe(law->site), Shown{time}, failure.islandSize, failure.error,
         Shown{options.tolerance}, remedy);
}

ContactStatus Assembler::statusOf(const PosedLaw& law, int i) const {
    const auto givesWay = [this](int row, Real scale) {
        return std::abs(solved(row).value) > 1e-6 * scale;
    };
    const int lead = law.hasFriction() ? law.first : i;
    const ImpulseRow& row = solved(lead);
    const Real scale = std::abs(row.free) + std::abs(row.mobility * row.impulse) + 1e6 * row.noise;
    if (posed[lead].isOpen) return Open;
    if (posed[lead].gap == Gap::Bilateral) return Closed;
    const bool isParting = (row.impulse <= row.bounds.lower || row.impulse >= row.bounds.upper) &&
                           givesWay(lead, scale);
    if (posed[lead].gap == Gap::None)
        return isParting || row.bounds.lower == row.bounds.upper ? Sliding : Sticking;
    if (isParting) return Open;
    if (!law.hasFriction()) return Closed;
    return law.slip != Vec2(0) || givesWay(lead + 1, scale) ||
                   (law.count > 2 && givesWay(lead + 2, scale))
               ? Sliding
               : Sticking;
}

/// A slip that has turned back within the step has passed through rest, where friction may be
/// greater.
bool Assembler::raiseFrictionOfReversals() {
    bool isAnyRaised = false;
    forEachSlipSet([&](const SlipSet& set) {
        const Vec2 after(solved(set.first).value, set.count > 1 ? solved(set.first + 1).value : 0);
        if (!set.law.hasFriction() || set.law.slip != Vec2(0) || dot(after, set.of(rates)) >= 0)
            return;
        const Site& site = provider_->sites()[set.law.site];
        LawStep atRest = stepFor(*posedState_, *posedMemory_, site);
        if (std::exchange(atRest.slipSpeed, 0) == 0) return;
        conditions_.rows.clear();
        conditions_.friction = NaN;
        site.law->pose(atRest, conditions_);
        if (!(conditions_.friction > set.law.friction && isFinite(conditions_.friction))) return;
        set.law.friction = conditions_.friction;
        isAnyRaised = true;
    });
    return isAnyRaised;
}

void Assembler::record(ContactMemory& memory, Real duration, Real window) const {
    const auto clear = [&](int from, int to) {
        for (int row = from; row < to; ++row) {
            memory.forces[row] = 0;
            memory.statuses[row] = Open;
        }
    };
    int next = 0;
    for (const PosedLaw& law : laws) {
        const Site& site = provider_->sites()[law.site];
        clear(std::exchange(next, site.row + site.size), site.row);
        for (int row = site.row; row < next; ++row) {
            const auto own = std::span(posed).subspan(law.first, law.count);
            const int i =
                static_cast<int>(std::ranges::find(own, row, &PosedRow::row) - own.begin());
            const ContactStatus status = i < law.count ? statusOf(law, law.first + i) : Open;
            // However short a step is, its impulse also makes up for the error of the one before.
            const bool goesOn =
                duration < window && !site.isFirstOrder && memory.statuses[row] != Open;
            if (goesOn && duration < 0.05 * window) continue;
            if (goesOn && status != Open)
                memory.forces[row] =
                    (impulses[row] + (window - duration) * memory.forces[row]) / window;
            else
                memory.forces[row] =
                    impulses[row] /
                    (site.isFirstOrder ? duration : std::max(duration, 1e-3 * window));
            memory.statuses[row] = status;
        }
    }
    clear(next, provider_->rowCount());
    std::ranges::copy(impulses, memory.impulses.begin());
}

void Assembler::remember(const State& state, ContactMemory& memory, const Real* v) {
    for (const PosedLaw& law : laws) {
        const Site& site = provider_->sites()[law.site];
        if (site.law->memorySize() == 0) continue;
        const RelationRows relation = provider_->rows(law.site);
        scratch_.assign(relation.bias, relation.bias + site.size);
        for (int k = 0; k < site.size; ++k)
            scratch_[k] +=
                dotRow(relation.H[k], v) +
                (relation.D.matrix ? relation.scaleOfD * dotRow(relation.D[k], &impulses[site.row])
                                   : 0);
        site.law->remember(stepFor(state, memory, site), scratch_,
                           {memory.laws.data() + site.memory, std::size_t(site.law->memorySize())});
    }
}

} // namespace carom::detail
