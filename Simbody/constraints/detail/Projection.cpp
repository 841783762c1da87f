// Moves q and u onto the constraints, by Newton's method with steps of least weighted length.
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/constraints/detail/Equations.h"

#include <algorithm>

namespace carom::detail {

namespace {

/// What the projections of q and of u share.
class Projector {
protected:
    Projector(const Matter& matter, State& state, Stage stage, const ProjectOptions& options,
              ProjectResults& results)
        : at(matter, state), cache(at.cache.constraints), state(state), stage(stage),
          options(options), results(results), rowCount(at.plan.counts.at(stage)),
          accuracy(options.getRequiredAccuracy()) {}

    bool has(ProjectOptions::Option option) const { return options.isOptionSet(option); }
    const Vector& errors() const {
        return stage == Stage::Position ? at.matter.getQErr(state) : at.matter.getUErr(state);
    }
    const Vector& errorWeights() const {
        return stage == Stage::Position ? at.matter.getQErrWeights(state)
                                        : at.matter.getUErrWeights(state);
    }
    const Vector& variables() const {
        return stage == Stage::Position ? at.matter.getQ(state) : at.matter.getU(state);
    }
    Real* updVariables() {
        return (stage == Stage::Position ? at.matter.updQ(state) : at.matter.updU(state)).data();
    }
    void save(std::vector<Real>& to) const {
        to.assign(variables().data(), variables().data() + variables().size());
    }

    /// The norm of some of the weighted errors. Infinity stands for NaN.
    Real measure(int first, int end, int* worst = nullptr) const {
        const Real *const values = errors().data(), *const weights = errorWeights().data();
        Real sum = 0, peak = 0;
        for (int i = first; i < end; ++i) {
            const Real squared = square(values[i] * weights[i]);
            sum += squared;
            if (squared > peak && worst) *worst = i;
            peak = std::max(peak, squared);
        }
        if (isNaN(sum)) return Infinity;
        return std::sqrt(has(ProjectOptions::UseInfinityNorm) || sum == 0 ? peak
                                                                          : sum / (end - first));
    }
    Real realizeAndMeasure() const {
        at.matter.getSystem().realize(state, stage);
        return measure(0, rowCount);
    }
    Real restore(const std::vector<Real>& from) {
        std::ranges::copy(from, updVariables());
        return realizeAndMeasure();
    }

    /// Records the norm on entry. Returns false if that decides the outcome.
    bool begin(Real norm, int worst) {
        results.setNormOnEntrance(norm, worst).setNormOnExit(norm);
        if (norm > options.getProjectionLimit() || norm == Infinity) {
            results.setProjectionLimitExceeded(true).setExitStatus(
                ProjectResults::FailedToConverge);
            results.setConflict(describeErrors(at, stage, errors(), errorWeights(), accuracy));
            return false;
        }
        results.setExitStatus(ProjectResults::Succeeded);
        return norm > accuracy || (norm > 0 && has(ProjectOptions::ForceProjection));
    }
    /// Reports the errors as they stand, and takes the State back to where it started.
    void giveUp(Real norm) {
        results.setExitStatus(ProjectResults::FailedToAchieveAccuracy)
            .setNormOnExit(norm)
            .setAnyChangeMade(false);
        results.setConflict(
            describeErrors(at, stage, errors(), errorWeights(), std::max(accuracy, norm / 100)));
        restore(cache.original);
    }
    void countIteration() {
        results.setAnyChangeMade(true).setNumIterations(results.getNumIterations() + 1);
    }

    /// Puts in cache.change the diagonal times ~C times the solution for cache.byEquation.
    void solveForChange(GramFactor& factor, const Real* C, const Real* diagonal) {
        factor.solve(cache.byEquation.data());
        std::ranges::fill(cache.change, 0);
        at.plan.pattern.addTransposedProduct(C, cache.byEquation.data(), cache.change.data());
        for (int i = 0; i < at.tree.nu; ++i) cache.change[i] *= diagonal[i];
    }
    void loadErrors() {
        std::fill(std::copy_n(errors().data(), rowCount, cache.byEquation.begin()),
                  cache.byEquation.end(), 0);
    }
    /// The least change of the speeds, in the plain metric, that gives the errors.
    void findLeastChange() {
        loadErrors();
        solveForChange(cache.plainMetric, cache.G.data(), cache.plainWeights.data());
    }
    /// Leaves of a vector, laid out as u, only its part across the constraints.
    void keepNormalPart(std::vector<Real>& speeds) {
        factorWithWeights(at, stage, {});
        std::ranges::fill(cache.byEquation, 0);
        at.plan.pattern.addProduct(cache.G.data(), speeds.data(), cache.byEquation.data());
        solveForChange(cache.plainMetric, cache.G.data(), cache.plainWeights.data());
        speeds = cache.change;
    }

    Instant at;
    ConstraintCache& cache;
    State& state;
    Stage stage;
    const ProjectOptions& options;
    ProjectResults& results;
    int rowCount;
    Real accuracy;
};

class PositionProjector : Projector {
public:
    PositionProjector(const Matter& matter, State& state, const ProjectOptions& options,
                      ProjectResults& results)
        : Projector(matter, state, Stage::Position, options, results),
          isLocal_(has(ProjectOptions::LocalOnly)) {}

    void project(Vector& errorEstimate, std::span<const char> isFrozen) {
        int worst = -1, worstQuaternion = -1;
        const Real norm = measure(0, rowCount, &worst),
                   quaternionNorm = measure(rowCount, errors().size(), &worstQuaternion);
        if (!begin(std::max(norm, quaternionNorm),
                   norm >= quaternionNorm ? worst : worstQuaternion))
            return;
        if (errorEstimate.size() > 0)
            requireSize("The error estimate given to projectQ", errorEstimate.size(),
                        state.getNQ());

        if (!at.plan.choice.drives.empty() && !areDrivenQuaternionsUnit()) return;

        if (rowCount > 0) save(cache.original);
        if (quaternionNorm > 0) {
            normalizeQuaternions(at, updVariables());
            countIteration();
        }
        results.setNormOnExit(0);
        if (rowCount > 0) {
            weighSpeeds(isFrozen);
            Real reached = iterate(realizeAndMeasure());
            if (reached > accuracy && !isLocal_) reached = descend(restore(cache.original));
            if (reached > accuracy) {
                giveUp(reached);
                return;
            }
            results.setNormOnExit(reached);
        }
        if (errorEstimate.size() > 0) projectEstimate(errorEstimate);
    }

private:
    static constexpr int MostNewtonSteps = 20;
    static constexpr int MostDampedSteps = 300;

    /// A projection cannot change them, so it has failed if they are not.
    bool areDrivenQuaternionsUnit() {
        if (at.q.usesEulerAngles) return true;
        for (int row = rowCount; const int b : at.tree.quaternionJoints) {
            const Real error = errors()[row++];
            if (at.plan.freedoms[b] != Freedom::None || std::abs(error) <= accuracy) continue;
            results.setExitStatus(ProjectResults::FailedToAchieveAccuracy);
            results.setConflict(
                fmt::format("the lock or Motion of {} gives a quaternion of length {}, not 1",
                            at.tree.joints[b].mobilizer->describe(), Shown{1 + error}));
            return false;
        }
        return true;
    }

    /// Near a singular pose a step may ask for many turns, which would wind the joints up.
    void limitTurning() {
        Real turn = 0;
        for (int i = 0; i < at.tree.nu; ++i)
            turn = std::max(turn, square(cache.change[i]) * at.cache.pos.H[i][0].normSqr());
        if (turn <= square(Pi)) return;
        for (Real& change : cache.change) change /= std::sqrt(turn);
    }

    /// The metric is that of q, in which a quaternion moves half as far as the angle that it turns.
    void weighSpeeds(std::span<const char> isFrozen) {
        const Real* const weights = at.matter.getUWeights(state).data();
        for (int b = 1; b < at.tree.size(); ++b) {
            const Joint& joint = at.tree.joints[b];
            const int turns = at.q.usesEulerAngles ? 0 : joint.turningSpeeds();
            for (int i = joint.u; i < joint.u + joint.nu; ++i) {
                const bool moves =
                    at.plan.freedoms[b] != Freedom::None && (isFrozen.empty() || isFrozen[i] == 0);
                cache.plainWeights[i] =
                    moves ? (i < joint.u + turns ? 4 : 1) / std::max(square(weights[i]), TinyReal)
                          : 0;
            }
        }
    }

    /// Takes cache.change from the coordinates, and returns the norm of the errors there.
    Real step() {
        limitTurning();

        calcQDot(at.tree, at.q, cache.change.data(), cache.changeOfQ.data());
        save(cache.accepted);
        Real* const q = updVariables();
        for (int i = 0; i < at.tree.nq; ++i) q[i] -= cache.changeOfQ[i];
        normalizeQuaternions(at, q);
        countIteration();
        return realizeAndMeasure();
    }

    // At a distance d from the constraints, rows that are redundant on them are out of line by an
    // angle of about d. Solving for those would move along the constraints as far as towards them.
    // So when it is near, this first leaves out the rows whose angle is below the square root of d.
    Real iterate(Real norm) {
        const bool goesToRoundOff = !isLocal_ || has(ProjectOptions::ForceProjection);
        const Real target = goesToRoundOff ? 0 : options.getOvershootFactor() * accuracy;
        bool mayLeaveOut = true, mustFactor = true;
        for (int count = 0; count < MostNewtonSteps && norm > target; ++count) {
            const bool isWithin = norm <= accuracy,
                       leavesOut = mayLeaveOut && (isLocal_ || isWithin);
            const bool isFresh = mustFactor;
            if (mustFactor)
                factorWithWeights(at, stage,
                                  {.tolerance = std::clamp(leavesOut ? norm : 0,
                                                           GramFactor::DefaultTolerance, 1e-2)});
            findLeastChange();
            const Real length = Vector(at.tree.nu, cache.change.data(), true).normInf();
            if (!isFinite(length) || (isWithin && square(length) > accuracy)) break;

            const Real before = std::exchange(norm, step());
            if (norm >= before && (isLocal_ || isWithin)) norm = restore(cache.accepted);
            const bool isSlow = norm > before / 2;
            if (norm <= accuracy && (isSlow || length < 1e-10)) break;
            if (isLocal_ && norm >= before && isFresh && !leavesOut) break;
            if (isSlow && isFresh && leavesOut) mayLeaveOut = false;
            mustFactor = !isLocal_ || has(ProjectOptions::ForceFullNewton) || norm > before / 100;
        }
        return norm;
    }

    /// The method of Levenberg and Marquardt. Where no solution is near, it ends at the least
    /// errors.
    Real descend(Real norm) {
        const auto squares = [this] { return errors()(0, rowCount).normSqr(); };
        Real damping = squares();
        for (int count = 0; count < MostDampedSteps && norm > accuracy; ++count) {
            const Real before = squares();
            factorWithWeights(at, stage, {.damping = damping});
            findLeastChange();
            if (Vector(at.tree.nu, cache.change.data(), true).normInf() < 1e-10) break;
            norm = step();
            const bool isBetter = squares() < before;
            if (!isBetter) norm = restore(cache.accepted);
            damping *= isBetter ? 0.25 : 8;
        }
        return norm <= accuracy ? iterate(norm) : norm;
    }

    void projectEstimate(Vector& estimate) {
        Vector own = estimate(at.matter.getQStart(state), at.tree.nq);
        if (rowCount > 0) {
            std::vector<Real> speeds(at.tree.nu);
            Vector normal(at.tree.nq);
            multiplyByRateMap(at.tree, at.q, at.u, {RateMap::NInv}, own.data(), speeds.data());
            keepNormalPart(speeds);
            calcQDot(at.tree, at.q, speeds.data(), normal.data());
            own -= normal;
        }
        if (!at.q.usesEulerAngles)
            for (const int b : at.tree.quaternionJoints) {
                const Vec4& quaternion = Vec4::getAs(at.q.q + at.tree.joints[b].q);
                Vec4& error = Vec4::updAs(own.data() + at.tree.joints[b].q);
                error -= dot(error, quaternion) * quaternion;
            }
        estimate(at.matter.getQStart(state), at.tree.nq) = own;
    }

    bool isLocal_;
};

class VelocityProjector : Projector {
public:
    VelocityProjector(const Matter& matter, State& state, const ProjectOptions& options,
                      ProjectResults& results)
        : Projector(matter, state, Stage::Velocity, options, results) {}

    void project(Vector& errorEstimate) {
        int worst = -1;
        Real norm = measure(0, rowCount, &worst);
        if (!begin(norm, worst)) return;
        if (errorEstimate.size() > 0)
            requireSize("The error estimate given to projectU", errorEstimate.size(),
                        state.getNU());

        save(cache.original);
        weighSpeeds();
        const bool leavesOut = options.getLeastMargin() > 0,
                   isImpulsive = has(ProjectOptions::ConserveMomentum) && !leavesOut;
        if (isImpulsive) norm = iterate(norm, true);
        // An impulse does not move a joint whose udot is prescribed, and that may be the only way.
        if (norm > accuracy || !isImpulsive) norm = iterate(norm, false);
        if (norm > accuracy && !leavesOut) {
            giveUp(norm);
            return;
        }
        results.setNormOnExit(norm);
        if (errorEstimate.size() == 0) return;
        auto own = errorEstimate(at.matter.getUStart(state), at.tree.nu);
        std::vector<Real> normal(own.begin(), own.end());
        keepNormalPart(normal);
        own -= Vector(at.tree.nu, normal.data(), true);
    }

private:
    /// Only constraints that are not linear in u, and round-off, need more than one.
    static constexpr int MostSteps = 20;

    /// A change in a large speed counts relative to it, as its error does in an integrator.
    void weighSpeeds() {
        const Real* const weights = at.matter.getUWeights(state).data();
        for (int b = 1; b < at.tree.size(); ++b) {
            const Joint& joint = at.tree.joints[b];
            const bool moves = at.plan.freedoms[b] >= Freedom::PositionAndVelocity;
            for (int i = joint.u; i < joint.u + joint.nu; ++i)
                cache.plainWeights[i] =
                    moves ? std::max(square(at.u[i]), 1 / std::max(square(weights[i]), TinyReal))
                          : 0;
        }
    }

    /// The factor is the one that the accelerations will use.
    void findImpulsiveChange() {
        const MassFactor& mass = at.massFactor();
        GramFactor& factor = factorWithMass(at, stage);
        loadErrors();
        solveForChange(factor, cache.Y.data(), mass.inversePivots.data());

        expandAccelerations(at.tree, at.cache.pos, mass, cache.change.data(),
                            cache.changeOfBodies.data());
    }

    Real iterate(Real norm, bool isImpulsive) {
        const bool isNonlinear = at.plan.hasLateRows && at.plan.counts.velocity > 0;
        for (int count = 0; count < MostSteps; ++count) {
            if (isImpulsive) {
                findImpulsiveChange();
            } else {
                if (count == 0 || isNonlinear)
                    factorWithWeights(at, stage,
                                      {.tolerance = std::max(options.getLeastMargin(),
                                                             GramFactor::DefaultTolerance)});
                findLeastChange();
            }
            Real* const u = updVariables();
            for (int i = 0; i < at.tree.nu; ++i) u[i] -= cache.change[i];
            countIteration();
            const Real before = std::exchange(norm, realizeAndMeasure());
            const bool isSlow = norm > before / 2;
            if (norm <= options.getOvershootFactor() * accuracy || norm == Infinity ||
                (isSlow && (norm <= accuracy || !isNonlinear)))
                break;
        }
        return norm;
    }
};

} // namespace

void normalizeQuaternions(const Instant& at, Real* q) {
    if (at.q.usesEulerAngles) return;
    for (const int b : at.tree.quaternionJoints) {
        if (at.plan.freedoms[b] == Freedom::None) continue;
        Vec4& quaternion = Vec4::updAs(q + at.tree.joints[b].q);
        quaternion = quaternion.normalize();
    }
}

void projectPositions(const Matter& matter, State& state, Vector& errorEstimate,
                      const ProjectOptions& options, ProjectResults& results,
                      std::span<const char> isFrozen) {
    PositionProjector(matter, state, options, results).project(errorEstimate, isFrozen);
}

void projectVelocities(const Matter& matter, State& state, Vector& errorEstimate,
                       const ProjectOptions& options, ProjectResults& results) {
    VelocityProjector(matter, state, options, results).project(errorEstimate);
}

} // namespace carom::detail
