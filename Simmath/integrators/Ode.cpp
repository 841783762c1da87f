#include "Simmath/integrators/Ode.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <algorithm>

namespace carom {

using detail::fail;
using detail::Shown;

namespace {

/// The index of the first entry that is not finite, or -1.
int findNonFinite(const Vector& values) {
    const Real* const first = values.data(); // They are the State's, and so contiguous.
    const int whole = values.size() / 8 * 8;
    Vec<8> zeros(0); // They stay so unless an entry is a NaN or an infinity.
    for (int i = 0; i < whole; i += 8) zeros += 0.0 * Vec<8>::getAs(first + i);
    for (int i = zeros.sum() == 0 ? whole : 0; i < values.size(); ++i)
        if (!isFinite(first[i])) return i;
    return -1;
}

} // namespace

void Ode::load(Real t, const Vector& y) {
    state_.setTime(t);
    state_.updY() = y;
    requireFinite(state_.getY(), "");
}

void Ode::requireFinite(const Vector& values, const char* what) const {
    if (const int i = findNonFinite(values); i >= 0)
        fail("{}{} is {} at t = {}. Look for a NaN or an overflow in the initial State and in the "
             "model's own functions.",
             what, system_->describeVariable(state_, i), Shown{values[i]}, Shown{state_.getTime()});
}

const Vector& Ode::evaluate(Real t, const Vector& y) {
    load(t, y);
    if (corrector_) corrector_->correct(state_, false);
    if (rankWatch_.needsExactStates()) settle(state_, Stage::Velocity, Settling::Exact);
    else system_->prescribe(state_);
    realizeAccelerations();
    requireFinite(state_.getYDot(), "The derivative of ");
    return state_.getYDot();
}

void Ode::returnTo(Real t, const Vector& y) {
    if (state_.getSystemStage() < Stage::Acceleration || state_.getTime() != t ||
        !std::equal(y.data(), y.data() + ny(), state_.getY().data()))
        evaluate(t, y);
}

const Vector& Ode::reevaluate(const Vector& y) {
    if (state_.getNUDotErr() > 0) return evaluate(state_.getTime(), y); // That may have moved q.
    std::copy_n(y.data() + nq(), nu(), state_.updU().data());
    std::copy_n(y.data() + nq() + nu(), state_.getNZ(), state_.updZ().data());
    system_->prescribeU(state_);
    realizeAccelerations();
    requireFinite(state_.getYDot(), "The derivative of ");
    return state_.getYDot();
}

const Vector& Ode::evaluateQDot(Real t, const Vector& y) {
    load(t, y);
    system_->prescribe(state_);
    system_->realize(state_, Stage::Velocity);
    return state_.getQDot();
}

void Ode::project(Real t, Vector& y) {
    load(t, y);
    if (corrector_) corrector_->correct(state_, true);
    // Spreading what a Corrector leaves would move the coordinates that it holds, driven ones too.
    settle(state_, state_.getNUErr() > 0 ? Stage::Velocity : Stage::Position,
           corrector_ ? Settling::Drift : Settling::Exact);
    y = state_.getY();
}

void Ode::realizeDerivatives() {
    const bool isRegular = realizeAccelerations();
    system_->realize(state_, state_.getEventTriggerStage());
    requireFinite(state_.getYDot(), "The derivative of ");
    if (isRegular && state_.getNUDotErr() > 0)
        system_->requireConsistentAccelerations(state_, settings_->constraintToleranceInUse());
    requireFiniteWitnesses(state_);
}

void Ode::requireFiniteWitnesses(const State& state) const {
    const Vector& values = state.getEventTriggers();
    for (int i = 0; i < values.size(); ++i)
        if (isNaN(values[i]))
            fail("The witness function of {} is NaN at t = {}. Make it return a number for every "
                 "State that the motion can reach.",
                 describeWitness(state, i), Shown{state.getTime()});
}

std::string Ode::describeWitness(const State& state, int index) const {
    Array_<EventTriggerInfo> infos;
    system_->calcEventTriggerInfo(state, infos);
    const EventId id = infos[index].getEventId();
    const std::string name = system_->getDefaultSubsystem().describeEvent(id);
    return name.empty() ? fmt::format("trigger {}", index)
                        : fmt::format("event {} ({})", int(id), name);
}

void Ode::transfer(Archive& archive) {
    Stage stage = state_.getSystemStage();
    archive(statistics_, weights_, rankWatch_, nearSum_, farSum_, stage);
    if (archive.isRestoring()) system_->realize(state_, stage);
    if (stage < Stage::Acceleration) return;
    // At a singular pose these are limits, and not what the System gives.
    for (Vector* rates : {&state_.updYDot(), &state_.updQDotDot()})
        for (Real& rate : *rates) archive(rate);
}

void Ode::updateWeights() {
    const Vector &y = state_.getY(), &uWeights = state_.getUWeights(),
                 &zWeights = state_.getZWeights();
    const int nq = this->nq(), nu = this->nu();
    weights_.resize(y.size());
    // Where q and u do not pair off, every q gets the strictest weight of any u.
    const Real strictest = nu > 0 && nq != nu ? uWeights.normInf() : 1;
    for (int i = 0; i < nq; ++i) weights_[i] = nq == nu ? uWeights[i] : strictest;
    for (int i = nq; i < y.size(); ++i) {
        const Real weight = i < nq + nu ? uWeights[i - nq] : zWeights[i - nq - nu];
        weights_[i] = weight * std::abs(y[i]) > 1 ? 1 / std::abs(y[i]) : weight;
    }
}

Real Ode::errorNorm(const Vector& error) const {
    const std::array<int, 4> bounds{0, nq(), nq() + nu(), ny()};
    Real largest = 0;
    for (int group = 0; group < 3; ++group) {
        Real sum = 0, peak = 0;
        for (int i = bounds[group]; i < bounds[group + 1]; ++i) {
            const Real squared = square(weights_[i] * error[i]);
            sum += squared;
            peak = std::max(peak, squared);
        }
        if (!isFinite(sum)) return Infinity;
        if (sum > 0)
            largest = std::max(largest, settings_->useInfinityNorm
                                            ? peak
                                            : sum / (bounds[group + 1] - bounds[group]));
    }
    return std::sqrt(largest);
}

int Ode::worstVariable(const Vector& error) const {
    int worst = 0;
    for (int i = 1; i < error.size(); ++i)
        if (weights_[i] * std::abs(error[i]) > weights_[worst] * std::abs(error[worst])) worst = i;
    return worst;
}

} // namespace carom
