#include "Simmath/integrators/detail/EventLocator.h"

#include "SimTKcommon/checkpoints/detail/TransferEnum.h"
#include "SimTKcommon/errors/detail/Fail.h"

#include <algorithm>

namespace carom::detail {

namespace {

// The columns of the table of samples: the ends of the step, three for narrowing a crossing, and
// two for each level of the scan.
constexpr int StartColumn = 0, EndColumn = 1, NarrowingColumn = 2, ScanColumn = 5;
constexpr int DeepestScan = 40, ColumnCount = ScanColumn + 2 * (DeepestScan + 1);

// A witness that is mere noise is never resolved. These bound what it can cost.
constexpr int MostSamplesInStep = 2000;
constexpr Real NoiseFloor = 1e-12;
constexpr Real ShortestAdvisedShareOfTimeScale = 1e-3;

constexpr Real ResolvedShare = 0.05; // The error of a witness's model, relative to its size.
constexpr Real RelativeWindow = 1e-12;

} // namespace

void EventLocator::start() {
    witnesses_.clear();
    triggered_.clear();
    instanceVersion_ = 0;
    crossing_ = {};
}

void EventLocator::describeWitnesses() {
    instanceVersion_ = ode_->state().getStageVersion(Stage::Instance);
    ode_->system().calcEventTriggerInfo(ode_->state(), infos_);
    witnesses_.resize(infos_.size());
    for (int i = 0; i < count(); ++i) witnesses_[i].info = infos_[i];
    values_.resize(count(), ColumnCount);
}

void EventLocator::transfer(Archive& archive) {
    bool isDescribed = instanceVersion_ == ode_->state().getStageVersion(Stage::Instance);
    archive(isDescribed);
    const std::size_t saved = archive.count(witnesses_.size());
    if (archive.isRestoring()) {
        instanceVersion_ = 0;
        witnesses_.assign(saved, {});
        values_.resize(count(), ColumnCount);
        if (isDescribed) describeWitnesses();
        archive.require(witnesses_.size() == saved);
    }
    for (int i = 0; Witness & w : witnesses_)
        archive(w.sideAtStart.sign, w.sideAtStart.level, w.sideAtStart.isReturning, w.overshoot,
                w.signBeforeTrigger, w.reboundStart, w.peak, w.deadBand, w.isHandlingRecorded,
                w.guard, w.roughness, values_(i++, StartColumn));
    archive(crossing_.window, crossing_.ids, crossing_.times);
    crossing_.transitions.resize(archive.count(crossing_.transitions.size()));
    for (Event::Trigger& transition : crossing_.transitions)
        transferEnum(archive, transition, Event::NoEventTrigger, Event::AnySignChange);
    archive(triggered_, equationCount_);
    for (const int i : triggered_) archive.require(i >= 0 && i < count());
}

void EventLocator::restart() {
    const State& state = ode_->state();
    if (instanceVersion_ != state.getStageVersion(Stage::Instance)) describeWitnesses();
    updateDeadBands(state);
    const Sample now = store(state.getTime(), StartColumn, state.getEventTriggers());
    for (int i = 0; i < count(); ++i) {
        Witness& witness = witnesses_[i];
        const Real value = values_(i, now.column);
        witness.sideAtStart = {.sign = sign(value)};
        // Such a witness measures something else after each event.
        if (witness.info.mayAccumulate()) witness.roughness = {};
        const int before = witness.signBeforeTrigger;
        const bool wasJustHandled = !std::exchange(witness.isHandlingRecorded, true);
        const bool isWithinOvershoot =
            before * value <= 0 && std::abs(value) <= std::abs(witness.overshoot);
        if (!wasJustHandled && !isWithinOvershoot) continue;

        const bool isHeld = witness.deadBand > 0 && value == 0;
        const int direction = isHeld ? 0 : directionAtStart(i, now.time);
        const bool isTurnedBack = direction == before;
        if (direction != -before && isWithinOvershoot && !isHeld)
            witness.sideAtStart = {direction, value, true};
        if (isTurnedBack && wasJustHandled) witness.reboundStart = now.time;
        if (wasJustHandled &&
            witness.guard.record(now.time, minimumEventInterval(), witness.info.mayAccumulate()))
            failAccumulation(
                i, fmt::format("the last two were {:.1e} s apart", witness.guard.lastGap()));
    }
}

void EventLocator::updateDeadBands(const State& state) {
    const int added = state.getNUErr() - std::exchange(equationCount_, state.getNUErr());
    for (Witness& witness : witnesses_) {
        if (added < 0) witness.deadBand = 0;
        if (added > 0 && !witness.isHandlingRecorded)
            witness.deadBand =
                std::min(10 * ode_->settings().constraintToleranceInUse(), 1e-3 * witness.peak);
    }
}

/// Looks further ahead for as long as the change is lost in the rounding of the witness.
int EventLocator::directionAtStart(int i, Real time) {
    for (const Real share : {1e-5, 1e-3, 1e-1}) {
        const Real interval =
            std::max(share * ode_->system().getDefaultTimeScale(), 1e3 * Eps * std::abs(time));
        if (const int direction =
                sign(probe_->witnessesAlongSlope(interval)[i] - values_(i, StartColumn)))
            return direction;
    }
    return 0;
}

bool EventLocator::search(Real t0, Real t1, const Vector& valuesAtEnd) {
    triggered_.clear();
    advisedStepSize_ = Infinity;
    if (count() == 0) return false;

    Real share = Infinity;
    for (Witness& witness : witnesses_) {
        witness.side = witness.sideAtStart;
        share = std::min(share, witness.info.getRequiredLocalizationTimeWindow());
    }
    window_ = std::max(share * ode_->settings().accuracy * ode_->system().getDefaultTimeScale(),
                       16 * Eps * std::max(std::abs(t0), std::abs(t1)));
    stepEnd_ = t1;
    samplesLeft_ = MostSamplesInStep;
    last_ = store(t1, EndColumn, valuesAtEnd);
    return scan({t0, StartColumn}, Sample(last_), 0);
}

bool EventLocator::testEnd(Real t1, const Vector& valuesAtEnd) {
    triggered_.clear();
    for (Witness& witness : witnesses_) witness.side = witness.sideAtStart;
    const Sample end = last_ = store(t1, EndColumn, valuesAtEnd);
    if (triggersAt(end)) recordCrossing(end, end);
    else pass(end);
    return !triggered_.empty();
}

bool EventLocator::wasStepTooLong(Real size) const {
    return count() > 0 && samplesLeft_ <= 0 &&
           size > 16 * ShortestAdvisedShareOfTimeScale * ode_->system().getDefaultTimeScale();
}

void EventLocator::discardCrossing() {
    for (const int i : triggered_) {
        witnesses_[i].overshoot = NaN;
        witnesses_[i].isHandlingRecorded = true;
    }
}

void EventLocator::acceptStep() {
    for (int i = 0; i < count(); ++i) {
        Witness& witness = witnesses_[i];
        witness.peak = std::max(witness.peak, std::abs(values_(i, StartColumn)));
        values_(i, StartColumn) = values_(i, last_.column);
        if (values_(i, StartColumn) != 0) witness.deadBand = 0;
        witness.sideAtStart = witness.side;
        witness.isHandlingRecorded = true;
        if (!witness.side.isReturning) witness.overshoot = NaN;
    }
    for (std::size_t k = 0; k < triggered_.size(); ++k) {
        Witness& witness = witnesses_[triggered_[k]];
        witness.overshoot = ode_->state().getEventTriggers()[triggered_[k]];
        witness.signBeforeTrigger = crossing_.transitions[k] == Event::Falling ? 1 : -1;
        witness.sideAtStart = {.sign = sign(values_(triggered_[k], StartColumn))};
        witness.reboundStart = NaN;
        witness.isHandlingRecorded = false;
    }
}

EventLocator::Sample EventLocator::store(Real time, int column, const Vector& values) {
    for (int i = 0; i < count(); ++i)
        values_(i, column) = std::abs(values[i]) < witnesses_[i].deadBand ? 0 : values[i];
    return {time, column};
}

Event::Trigger EventLocator::transition(int i, const Sample& at) const {
    const Witness& witness = witnesses_[i];
    const int now = sign(offsetValue(i, at));
    if (witness.side.isReturning && now == 0) return Event::NoEventTrigger; // It has not moved yet.
    return Event::maskTransition(Event::classifyTransition(witness.side.sign, now),
                                 witness.info.calcTransitionMask());
}

bool EventLocator::triggersAt(const Sample& at) const {
    for (int i = 0; i < count(); ++i)
        if (transition(i, at) != Event::NoEventTrigger) return true;
    return false;
}

/// Moves the search on to a sample at which nothing triggers.
void EventLocator::pass(const Sample& at) {
    for (int i = 0; i < count(); ++i) {
        Side& side = witnesses_[i].side;
        const Real value = values_(i, at.column);
        // From rest, an interpolant may dip where the solution does not, so only a step's end
        // counts.
        const int before = witnesses_[i].signBeforeTrigger;
        const bool hasSunk =
            side.sign == 0 && at.column == EndColumn && before * value < before * side.level;
        const bool isClear = sign(value) == before || hasSunk;
        if (!side.isReturning || isClear) side = {.sign = sign(value)};
    }
}

// NOLINTNEXTLINE(misc-no-recursion): DeepestScan bounds it.
bool EventLocator::scan(const Sample& first, const Sample& last, int depth) {
    const Real length = last.time - first.time;
    const auto inner = [&](int k) {
        return sample(first.time + WitnessCubic::Nodes[k] * length, ScanColumn + 2 * depth + k - 1);
    };
    const std::array<Sample, 4> samples{first, inner(1), inner(2), last};
    samplesLeft_ -= 2;
    if (depth == 0) adviseStepSize(samples);

    std::array<bool, 3> isDoubtful{};
    for (int i = 0; i < count(); ++i) {
        if (witnesses_[i].info.calcTransitionMask() == Event::NoEventTrigger) continue;
        const WitnessCubic cubic({offsetValue(i, samples[0]), offsetValue(i, samples[1]),
                                  offsetValue(i, samples[2]), offsetValue(i, samples[3])});
        Roughness& roughness = witnesses_[i].roughness;
        if (cubic.cubicError() > NoiseFloor * std::max(1.0, cubic.scale()))
            roughness.learn(cubic.cubicError(), length, depth == 0);
        else roughness.learn(0, length, false);
        for (int k = 0; k < 3; ++k)
            isDoubtful[k] =
                isDoubtful[k] ||
                cubic.mayHideCrossing(k, roughness.error(length), roughness.unboundedError(length));
    }

    for (int k = 0; k < 3; ++k) {
        const Sample &from = samples[k], &to = samples[k + 1];
        if (isDoubtful[k] && to.time - from.time > window_ && depth < DeepestScan &&
            samplesLeft_ > 0) {
            if (scan(from, to, depth + 1)) return true;
        } else if (triggersAt(to)) {
            narrow(from, to);
            return true;
        } else {
            pass(to);
        }
    }
    return false;
}

void EventLocator::adviseStepSize(const std::array<Sample, 4>& samples) {
    Real worstShare = 0;
    for (int i = 0; i < count(); ++i) {
        const auto at = [&](int k) { return values_(i, samples[k].column); };
        const WitnessCubic cubic({at(0), at(1), at(2), at(3)});
        if (cubic.error() > NoiseFloor)
            worstShare = std::max(worstShare, cubic.error() / cubic.scale());
    }
    if (worstShare == 0) return;
    const Real factor = clamp(0.3, std::sqrt(std::sqrt(ResolvedShare / worstShare)), 1e3);
    advisedStepSize_ =
        std::max(factor * (samples[3].time - samples[0].time),
                 ShortestAdvisedShareOfTimeScale * ode_->system().getDefaultTimeScale());
}

// The Illinois form of regula falsi (Dowell and Jarratt, 1971), on whichever witness crosses first,
// with bisection when that is slow. It converges so fast that the window is made far narrower than
// required, and the overshoot is then too small to matter.
void EventLocator::narrow(Sample before, Sample after) {
    const Real timeScale = ode_->system().getDefaultTimeScale();
    const Real tolerance =
        std::min(window_, RelativeWindow * std::max(std::abs(after.time), timeScale)) / 2;
    const auto spareColumn = [&] {
        int column = NarrowingColumn;
        while (column == before.column || column == after.column) ++column;
        return column;
    };

    Real weightOfAfter = 1, widthToHalve = after.time - before.time;
    int lastMoved = 0, slowIterations = 0;
    while (after.time - before.time > tolerance) {
        const Real width = after.time - before.time;
        Real fraction = 1;
        for (int i = 0; i < count(); ++i)
            if (transition(i, after) != Event::NoEventTrigger)
                fraction = std::fmin(
                    fraction, offsetValue(i, before) /
                                  (offsetValue(i, before) - weightOfAfter * offsetValue(i, after)));
        if (width <= widthToHalve / 2) {
            widthToHalve = width;
            slowIterations = 0;
        }
        if (++slowIterations > 3) fraction = 0.5;

        const Real margin = tolerance / 2;
        const Sample middle =
            sample(clamp(before.time + margin, before.time + fraction * width, after.time - margin),
                   spareColumn());
        const int moved = triggersAt(middle) ? 1 : -1;
        weightOfAfter = moved != lastMoved ? 1 : weightOfAfter * (moved > 0 ? 2 : 0.5);
        lastMoved = moved;
        if (moved > 0) {
            after = middle;
        } else {
            pass(middle);
            before = middle;
        }
    }

    // Crossings that differ only by rounding belong together.
    const Sample later = after.time + tolerance >= stepEnd_
                             ? Sample{stepEnd_, EndColumn}
                             : sample(after.time + tolerance, spareColumn());
    recordCrossing(before, triggersAt(later) ? later : after);
}

void EventLocator::recordCrossing(const Sample& before, const Sample& after) {
    crossing_.window = {before.time, after.time};
    crossing_.ids.clear();
    crossing_.times.clear();
    crossing_.transitions.clear();
    for (int i = 0; i < count(); ++i) {
        const Event::Trigger seen = transition(i, after);
        if (seen == Event::NoEventTrigger) continue;
        triggered_.push_back(i);
        crossing_.ids.push_back(witnesses_[i].info.getEventId());
        crossing_.times.push_back((before.time + after.time) / 2);
        crossing_.transitions.push_back(seen);
    }
    pass(after);
    last_ = after;
}

Real EventLocator::shortestRebound() const {
    Real shortest = Infinity;
    for (const int i : triggered_)
        shortest = std::fmin(shortest, crossing_.window[1] - witnesses_[i].reboundStart);
    return shortest;
}

Real EventLocator::expectedRebound(Real t) const {
    Real shortest = Infinity;
    for (const Witness& witness : witnesses_)
        if (!isNaN(witness.reboundStart))
            shortest =
                std::fmin(shortest, std::max(witness.guard.lastGap(), t - witness.reboundStart));
    return shortest;
}

void EventLocator::requireNoLostRebound(Real shortest) const {
    if (minimumEventInterval() == 0) return;
    for (const int i : triggered_)
        if (!witnesses_[i].info.mayAccumulate() &&
            (witnesses_[i].side.isReturning ||
             crossing_.window[1] - witnesses_[i].reboundStart < shortest))
            failAccumulation(i, "its handler turned the witness back, but too weakly for a step to "
                                "follow the rebound");
}

Real EventLocator::minimumEventInterval() const {
    const Real given = ode_->settings().minimumEventInterval;
    return given >= 0 ? given : 1e-4 * ode_->system().getDefaultTimeScale();
}

void EventLocator::failAccumulation(int i, const std::string& symptom) const {
    fail<EventsAccumulate>("The occurrences of {} accumulate at t = {}: {}. Have the handler end "
                           "the sequence, for instance by bringing the body to rest; or, if the "
                           "rate is intended, lower setMinimumEventInterval ({} s).",
                           ode_->describeWitness(ode_->state(), i), Shown{crossing_.window[1]},
                           symptom, Shown{minimumEventInterval()});
}

} // namespace carom::detail
