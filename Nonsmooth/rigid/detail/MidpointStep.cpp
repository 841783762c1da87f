#include "Nonsmooth/rigid/detail/MidpointStep.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/mechanics/detail/QuaternionProduct.h"
#include "Simbody/constraints/detail/Equations.h"

namespace carom::detail {

namespace {

Vec4 inverseOf(const Vec4& q) { return Vec4(q[0], -q[1], -q[2], -q[3]) / q.normSqr(); }

} // namespace

void MidpointStep::advance(Ode& ode, const Matter& matter, const StepSetting& setting, bool follows,
                           Vector& y1, ShapeMemory& memory) {
    const Instant at(matter, ode.state());
    const int nq = ode.nq(), nu = ode.nu();
    const Real h = setting.duration;
    middleTime_ = at.state.getTime() + h / 2;
    start_ = at.state.getQ();
    middle_ = at.state.getY();
    kick_.before.u.assign(middle_.data() + nq, middle_.data() + middle_.size());
    momenta_.read(at, setting.pool);
    driftToMiddle(at, setting, follows);

    calcFreeSpeeds(ode, ode.evaluate(middleTime_, middle_), h, kick_.free.u);
    kick_.begin(at, setting);
    const bool isCurved = settleForces(ode, at, setting);

    const std::vector<Real>&landing = kick_.landing(), &after = kick_.after();
    Real* const displacement = displacement_.data();
    for (int i = 0; i < nu; ++i) displacement[i] += h / 2 * landing[i];
    spendLag(setting);
    kick_.finish(at, setting, displacement, memory);
    move(at, setting.pool, y1);
    normalizeQuaternions(at, y1.data());
    std::ranges::transform(after, remainder_, y1.data() + nq, std::plus());
    if (isCurved) {
        momenta_.addImpulses(at, h, kick_.before.u.data(), y1.data() + nq);
        ode.evaluateQDot(middleTime_ + h / 2, y1);
        momenta_.fitSpeeds(at, y1.data() + nq);
    }

    memory.longestStep = (1 + 1e-5) * setting.nominalStep;
    keepLag(setting, memory);
}

/// Adds the last step's lag to the displacement, for at most half a step.
void MidpointStep::spendLag(const StepSetting& setting) {
    if (lagTime_ == 0) return;
    const Real time = std::min(lagTime_, setting.duration / 2);
    for (int i = 0; i < displacement_.size(); ++i)
        displacement_[i] += time * setting.shapeMemory.lag[i];
    lagTime_ = lagTime_ - time > 1e-5 * setting.nominalStep ? lagTime_ - time : 0;
}

/// What short steps have left of an earlier lag is spread over the time of a new one.
void MidpointStep::keepLag(const StepSetting& setting, ShapeMemory& memory) const {
    memory.lagTime = kick_.hasRebound() ? setting.nominalStep / 2 : lagTime_;
    memory.lag.assign(memory.lagTime > 0 ? displacement_.size() : 0, 0);
    for (std::size_t i = 0; i < memory.lag.size(); ++i) {
        memory.lag[i] = kick_.landing()[i] - kick_.after()[i];
        if (lagTime_ > 0) memory.lag[i] += lagTime_ / memory.lagTime * setting.shapeMemory.lag[i];
    }
}

void MidpointStep::driftToMiddle(const Instant& at, const StepSetting& setting, bool follows) {
    const ShapeMemory& last = setting.shapeMemory;
    const Real half = setting.duration / 2;
    const int nu = at.tree.nu;
    displacement_.resize(nu);
    Real* const displacement = displacement_.data();
    for (int i = 0; i < nu; ++i) displacement[i] = half * kick_.before.u[i];
    if (!follows || setting.duration > last.longestStep)
        kick_.guard(at, setting, !follows, displacement);
    lagTime_ = follows && std::ssize(last.lag) == nu ? last.lagTime : 0;
    spendLag(setting);
    move(at, setting.pool, middle_);
}

/// Writes the q to which the displacement leads from the start, with the N of the State.
void MidpointStep::move(const Instant& at, WorkerPool& pool, Vector& y) {
    Real* const q = y.data();
    calcQDot(at.tree, at.q, displacement_.data(), q, &pool);
    // A quaternion's change is carried from the middle to the start in the body's axes. That is
    // Cayley's turn, with which a free body keeps its angular momentum as well as its energy (Simo
    // and Wong 1991).
    const std::vector<int>& turning = at.tree.quaternionJoints;
    if (!at.q.usesEulerAngles && at.state.getTime() == middleTime_)
        pool.forRanges(static_cast<int>(turning.size()), [&](int begin, int end) {
            for (int k = begin; k < end; ++k) {
                const int first = at.tree.joints[turning[k]].q;
                Vec4& change = Vec4::updAs(q + first);
                change = productOf(Vec4::getAs(start_.data() + first),
                                   productOf(inverseOf(Vec4::getAs(at.q.q + first)), change));
            }
        });
    std::transform(start_.data(), start_.data() + start_.size(), q, q, std::plus());
}

void MidpointStep::calcFreeSpeeds(Ode& ode, const Vector& yDot, Real duration,
                                  std::vector<Real>& free) {
    ++ode.statistics().iterations;
    const Real* const slope = yDot.data() + ode.nq();
    free.resize(kick_.before.u.size());
    for (std::size_t i = 0; i < free.size(); ++i) free[i] = kick_.before.u[i] + duration * slope[i];
}

// A fixed-point iteration, with Aitken's relaxation (Irons and Tuck 1969). It leaves in remainder_
// a change in the free speeds that is too small to matter to the contacts.
bool MidpointStep::settleForces(Ode& ode, const Instant& at, const StepSetting& setting) {
    const RigidContactOptions& options = setting.options;
    const std::vector<Real>& before = kick_.before.u;
    std::vector<Real>& free = kick_.free.u;
    const std::size_t count = before.size();
    Real added = 0, fastest = 0, changed = 0;
    for (std::size_t i = 0; i < count; ++i) {
        added = std::max(added, std::abs(free[i] - before[i]));
        fastest = std::max(fastest, std::abs(before[i]));
        changed = std::max(changed, std::abs(kick_.after()[i] - before[i]));
    }
    remainder_.assign(count, 0);
    if (changed <= options.forceTolerance * added) return false; // At rest.

    Real relaxation = 1, first = Infinity, last = Infinity;
    for (int round = 1;; ++round) {
        Real* const mean = middle_.data() + ode.nq();
        const std::vector<Real>& after = kick_.after();
        for (std::size_t i = 0; i < count; ++i) mean[i] = (before[i] + after[i]) / 2;
        calcFreeSpeeds(ode, ode.reevaluate(middle_), setting.duration, nextFree_);
        Real along = 0, length = 0, change = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const Real earlier = std::exchange(remainder_[i], nextFree_[i] - free[i]);
            along += earlier * (remainder_[i] - earlier);
            length += square(remainder_[i] - earlier);
            change = std::max(change, std::abs(remainder_[i]));
        }
        if (round == 1) {
            first = change;
            added = std::max(added, change);
        }
        // Redundant friction has many solutions, and a large island has only a rough one.
        const bool hasStalled = change > 0.7 * std::exchange(last, change);
        const Real tolerance =
            std::max(options.forceTolerance, hasStalled ? 1e-3 + kick_.error() : kick_.error());
        if (change <= tolerance * added + 16 * Eps * (fastest + changed)) return round > 1;
        if (round >= options.maxForceIterations || (round > 2 && change > 2 * first))
            throw Unconverged(fmt::format(
                "The iteration on the forces did not converge: after {} rounds it still changes "
                "them by a share of {:.3g}. A damper is too stiff for the step, or a body spins "
                "too fast. Shorten the step.",
                round, change / added));
        if (round > 1) relaxation = along < 0 ? std::min(-relaxation * along / length, 1.0) : 0.5;
        for (std::size_t i = 0; i < count; ++i) free[i] += relaxation * remainder_[i];
        kick_.repeat(at, setting);
    }
}

} // namespace carom::detail
