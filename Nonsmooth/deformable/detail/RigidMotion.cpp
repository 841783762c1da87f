#include "Nonsmooth/deformable/detail/RigidMotion.h"

#include "Nonsmooth/schemes/detail/Unconverged.h"
#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

void RigidMotion::begin(Real duration) {
    const State& state = ode_.state();
    startTime_ = state.getTime();
    duration_ = duration;
    firstOfMeshes_ = owner_.findStart(state);
    endOfMeshes_ = firstOfMeshes_ + owner_.getNZ(state);
    start_ = middle_ = next_ = state.getY();
    qDot_ = state.getQDot();
    kick_ = push_ = nudge_ = Vector(ode_.nu(), 0.0);
    drifts_.clear();
    for (const auto& [body, geometry, X_BS] : owner_.surfaces().obstacles)
        drifts_.push_back(duration * owner_.matter()
                                         .getMobilizedBody(MobilizedBodyIndex(body))
                                         .findFrameVelocityInGround(state, X_BS));
}

/// One step of a fixed-point iteration. Returns its change, relative to the speeds.
Real RigidMotion::iterate(Vector& y) {
    const int nq = ode_.nq(), nu = ode_.nu();
    const Real h = duration_;
    for (int i = 0; i < nq; ++i) middle_[i] = start_[i] + h / 2 * qDot_[i];
    for (int i = nq; i < y.size(); ++i) middle_[i] = (start_[i] + y[i]) / 2;
    for (int i = 0; i < nu; ++i) middle_[nq + i] += kick_[i] / (2 * h);
    const Vector& slope = ode_.evaluate(startTime_ + h / 2, middle_);

    const auto forEachSpeed = [&](auto visit) {
        for (int i = nq; i < firstOfMeshes_; ++i) visit(i);
        for (int i = endOfMeshes_; i < y.size(); ++i) visit(i);
    };
    forEachSpeed([&](int i) { next_[i] = start_[i] + h * slope[i]; });
    for (int i = 0; i < nu; ++i) next_[nq + i] += (kick_[i] + 2 * push_[i]) / h;
    Real size = TinyReal, change = 0;
    forEachSpeed(
        [&](int i) { size = std::max({size, std::abs(start_[i]), std::abs(h * slope[i])}); });
    solveLaws_(start_.data() + nq, next_.data() + nq);

    Vector meanSpeeds(nu), qDot;
    for (int i = 0; i < nu; ++i)
        meanSpeeds[i] = (start_[nq + i] + kick_[i] / h + next_[nq + i]) / 2;
    ode_.system().multiplyByN(ode_.state(), meanSpeeds, qDot);
    const auto replace = [&](Real& old, Real value) {
        change = std::max(change, std::abs(value - std::exchange(old, value)));
        size = std::max(size, std::abs(value));
    };
    forEachSpeed([&](int i) { replace(y[i], next_[i]); });
    for (int i = 0; i < nq; ++i) replace(qDot_[i], qDot[i]);
    return change / size;
}

void RigidMotion::finish(Real tolerance, Vector& y) {
    constexpr int MostIterations = 50;
    if (y.size() > endOfMeshes_ - firstOfMeshes_) {
        Real change = Infinity;
        for (int count = 0; change > tolerance; ++count) {
            if (count == MostIterations || (count > 3 && change > 0.5))
                fail<Unconverged>(
                    "The iteration on the rigid bodies did not converge: it still "
                    "changes their speeds by a share of {:.3g}. A spring or a damper is "
                    "too stiff for the step. Shorten the step.",
                    change);
            change = iterate(y);
        }
        Vector nudged;
        ode_.system().multiplyByN(ode_.state(), nudge_, nudged);
        for (int i = 0; i < ode_.nq(); ++i) y[i] = start_[i] + duration_ * qDot_[i] + nudged[i];
    }
    ode_.load(startTime_ + duration_, y);
    ode_.settle(ode_.state(), Stage::Velocity, Ode::Settling::Drift);
}

// Gram and Schmidt's method, in the metric of the mass matrix. The responses already satisfy the
// constraints, locks and Motions.
void RigidMotion::addPort(const Instant& at, const Vector& force) {
    for (int i = 0; i < force.size(); ++i) ports_.add(i, force[i]);
    ports_.endRow();
    const SparseRow port = ports_[ports_.size() - 1];
    if (port.empty()) return;
    Vector mode = force, unconstrained;
    std::vector<SpatialVec> byBody(at.tree.size(), SpatialVec(Vec3(0)));
    response_.solve(at, byBody.data(), mode.data());
    mode *= square(duration_) / 2;
    for (const Vector& earlier : basis_)
        if (const Real along = dotRow(port, earlier.data()); along != 0) mode -= along * earlier;
    owner_.matter().multiplyByMInv(at.state, force, unconstrained);
    const Real mobility = dotRow(port, mode.data());
    if (mobility > 1e-10 * square(duration_) * dotRow(port, unconstrained.data()) && mobility > 0)
        basis_.push_back(mode / std::sqrt(mobility));
}

void RigidMotion::findModes(const std::vector<MoveRow>& rows, ObstacleModes& modes) {
    const std::vector<GivenObstacle>& obstacles = owner_.surfaces().obstacles;
    std::set<int> touched;
    for (const MoveRow& row : rows)
        if (row.gradient.obstacle >= 0 && obstacles[row.gradient.obstacle].body != 0)
            touched.insert(row.gradient.obstacle);
    ports_.clear();
    basis_.clear();
    modes = {0, decltype(modes.motions)(obstacles.size())};
    pushes_.assign(obstacles.size(), SpatialVec(Vec3(0)));
    if (touched.empty() || ode_.nu() == 0) return;

    const SimbodyMatterSubsystem& matter = owner_.matter();
    ode_.evaluateQDot(startTime_ + duration_ / 2, middle_);
    const Instant at(Matter::of(matter), ode_.state());
    Vector_<SpatialVec> loads(matter.getNumBodies(), SpatialVec(Vec3(0)));
    Vector force;
    for (const int index : touched) {
        const auto& [body, geometry, X_BS] = obstacles[index];
        const Vec3 lever = matter.getMobilizedBody(MobilizedBodyIndex(body))
                               .expressVectorInGroundFrame(at.state, X_BS.p());
        for (int k = 0; k < 6; ++k) {
            SpatialVec unit(Vec3(0));
            unit[k / 3][k % 3] = 1;
            loads[body] = shiftForceBy(unit, -lever);
            matter.multiplyBySystemJacobianTranspose(at.state, loads, force);
            addPort(at, force);
        }
        loads[body] = SpatialVec(Vec3(0));
    }

    modes.count = static_cast<int>(basis_.size());
    for (int first = 0; const int index : touched) {
        const auto motionFor = [&](const Vector& u) {
            SpatialVec motion;
            for (int k = 0; k < 6; ++k) motion[k / 3][k % 3] = dotRow(ports_[first + k], u.data());
            return motion;
        };
        pushes_[index] = motionFor(push_);
        for (int mode = 0; mode < modes.count; ++mode)
            if (const SpatialVec motion = motionFor(basis_[mode]); dot(motion, motion) > 0)
                modes.motions[index].emplace_back(mode, motion);
        first += 6;
    }
}

Vector RigidMotion::combineModes(std::span<const Real> amounts) const {
    Vector sum(ode_.nu(), 0.0);
    for (std::size_t mode = 0; mode < amounts.size(); ++mode) sum += amounts[mode] * basis_[mode];
    return sum;
}

void RigidMotion::kick(std::span<const Real> amounts) { kick_ = combineModes(amounts); }
void RigidMotion::push(std::span<const Real> amounts, Real share) {
    push_ += share * (combineModes(amounts) - push_);
}
void RigidMotion::nudge(std::span<const Real> amounts) { nudge_ += combineModes(amounts); }

} // namespace carom::detail
