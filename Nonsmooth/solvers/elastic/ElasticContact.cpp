// Each round takes a projected gradient step at the contact nodes, which chooses the active rows,
// and then minimizes roughly along them. At first it lets that pass through the other rows, so that
// a round adds and drops many: a primal-dual active set. That is Newton's method for a convex
// and smooth function, the forward-backward envelope (Patrinos, Stella and Bemporad, 2014). So if
// the choices start to cycle, a search along each step for the least of that function ends it.
#include "Nonsmooth/solvers/elastic/ElasticContact.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/elastic/detail/FilteredCg.h"

namespace carom {

namespace detail {

namespace {

class ElasticActiveSet {
    using enum FilteredCg::Name;

public:
    ElasticActiveSet(const ElasticContactProblem& problem, const ElasticMethod& method,
                     Monitor& monitor, Backend& backend, WorkerPool& pool)
        : problem_(&problem), monitor_(&monitor), rows_(problem, monitor),
          cg_(problem, method, rows_, backend, pool), iterate_(monitor.best()),
          loads_(safeNorm(problem.f())), gradientStep_(findSafeGradientStep()) {
        cg_.write(Displacement, iterate_.data());
        cg_.noteNewRows();
        const DenseVector forces = iterate_.tail(problem.constraints());
        rows_.guessPushes(gradientStep_ * forces);
        isCareful_ = !forces.isZero(0); // A bold step would throw a warm start away.
    }

    void run() {
        constexpr Real RoughReduction = 0.2;
        const int patience = 60 + 3 * problem_->constraints();
        Real reduction = RoughReduction;
        for (int idle = 0, obstacle = -1; idle < patience && monitor_->running();) {
            const std::vector<int> before = rows_.active();
            DenseVector local = cg_.gather(Displacement);
            if (obstacle >= 0) rows_.hold(obstacle, local);
            else local += gradientStep_ * cg_.findLocalResidual();
            if (!local.allFinite() || (obstacle < 0 && !rows_.project(local))) return;
            cg_.scatter(Displacement, local);

            const Real best = monitor_->bestError(), scale = offerIterate();
            if (!monitor_->running()) return;
            const bool hasChanged = rows_.active() != before;
            // A round with the same rows that gains nothing has met round-off.
            idle = monitor_->bestError() < best ? 0 : idle + (hasChanged ? 1 : patience / 30);
            if (hasChanged) noteNewRows();
            reduction = hasChanged ? RoughReduction : std::max(reduction * reduction, 1e-8);
            const int iterations = monitor_->iterations();
            obstacle =
                takeStep(local, cg_.solve(reduction, 0.5 * monitor_->options().tolerance * scale,
                                          *monitor_));
            if (monitor_->iterations() == iterations) monitor_->next();
        }
    }

private:
    /// The inverse of Gershgorin's bound on K, at the contact nodes.
    Real findSafeGradientStep() const {
        const BlockSparseMatrix& K = problem_->K();
        Real bound = 0;
        for (const int i : rows_.nodes()) {
            Eigen::Vector3d sums = Eigen::Vector3d::Zero();
            for (int k = K.rowStarts()[i]; k < K.rowStarts()[i + 1]; ++k)
                sums += K.block(k).cwiseAbs().rowwise().sum();
            bound = std::max(bound, sums.maxCoeff());
        }
        return bound > 0 ? 1 / bound : 0;
    }

    /// The iterate meets every row. Returns the scale of the forces.
    Real offerIterate() {
        DenseVector local;
        const Real elsewhere = cg_.findResidual(local);
        const DenseVector unbalanced = local;
        iterate_.tail(problem_->constraints()) = rows_.balance(local);
        const Real scale = forceScale(loads_, (local - unbalanced).norm());
        cg_.read(Displacement, iterate_.data());
        monitor_->offer(iterate_, relativeError(std::sqrt(elsewhere + local.squaredNorm()), scale));
        return scale;
    }

    void noteNewRows() {
        constexpr int MostFruitlessRounds = 6;
        cg_.noteNewRows();
        fruitlessRounds_ = monitor_->bestError() < 0.5 * milestone_ ? 0 : fruitlessRounds_ + 1;
        if (fruitlessRounds_ == 0) milestone_ = monitor_->bestError();
        isCareful_ = isCareful_ || fruitlessRounds_ > MostFruitlessRounds;
    }

    /// Returns the row that stopped it, or -1.
    int takeStep(const DenseVector& start, const FilteredCg::Outcome& outcome) {
        constexpr Real NearlyFlat = 1e-9;
        const bool isFalling =
            outcome.isFlat || outcome.curvature < NearlyFlat; // It lacks supports.
        if (!isFalling) {
            if (isCareful_) searchAlongStep(start, outcome.energy);
            else cg_.advance(1, Step);
            return -1;
        }
        const DenseVector step = cg_.gather(Step);
        const auto [room, row] =
            rows_.findObstacle(start, step, 1e-6 * step.lpNorm<Eigen::Infinity>());
        cg_.advance(std::min(room, 1.0), Step);
        return room < 1 ? row : outcome.isFlat ? fall() : -1;
    }

    /// Finds where the envelope's slope is about zero, by false position, halving the stale end.
    void searchAlongStep(const DenseVector& start, Real energy) {
        constexpr int MostTrials = 12;
        const DenseVector step = cg_.gather(Step), residual = cg_.findLocalResidual();
        cg_.advance(1, Step);
        const DenseVector change = cg_.findLocalResidual() - residual;
        const auto slopeAt = [&](Real share) {
            const DenseVector descent = gradientStep_ * (residual + share * change),
                              push = rows_.findPush(start + share * step + descent);
            return (share - 1) * energy - push.dot(step) / gradientStep_ -
                   (descent + push).dot(change);
        };
        std::array<Real, 2> shares{0, 1}, slopes{-energy, slopeAt(1)};
        Real share = 1, slope = slopes[1];
        for (int trial = 0;
             trial < MostTrials && (trial == 0 ? slope : std::abs(slope)) > 0.1 * energy; ++trial) {
            share = shares[0] +
                    std::max(slopes[0] / (slopes[0] - slopes[1]), 0.1) * (shares[1] - shares[0]);
            slope = slopeAt(share);
            const int side = slope > 0 ? 1 : 0;
            shares[side] = share;
            slopes[side] = slope;
            slopes[1 - side] /= 2;
        }
        cg_.advance(share - 1, Step);
    }

    /// Along the Direction, which has no stiffness, until a row stops it.
    int fall() {
        DenseVector direction(problem_->size());
        cg_.read(Direction, direction.data());
        Eigen::Index fastest = 0;
        const Real speed = direction.cwiseAbs().maxCoeff(&fastest);
        const auto [room, row] =
            rows_.findObstacle(cg_.gather(Displacement), cg_.gather(Direction), 1e-6 * speed);
        if (row >= 0) cg_.advance(room, Direction);
        else if (problem_->f().dot(direction) > 1e-9 * loads_ * direction.norm())
            throw UnheldBody(int(fastest / 3), int(fastest % 3));
        return row;
    }

    const ElasticContactProblem* problem_;
    Monitor* monitor_;
    ElasticRows rows_;
    FilteredCg cg_;
    DenseVector iterate_; // The displacements, then the contact forces.
    Real loads_;
    Real gradientStep_;
    Real milestone_ = Unbounded; // The error when it last halved.
    int fruitlessRounds_ = 0;
    bool isCareful_ = false;
};

} // namespace

} // namespace detail

SolveReport solveElasticContact(const ElasticContactProblem& problem, const SolveOptions& options,
                                const ElasticMethod& method) {
    const auto error = [&](const DenseVector& iterate) {
        return optimalityError(problem, iterate.head(problem.size()),
                               iterate.tail(problem.constraints()));
    };
    detail::Monitor monitor(options, problem.size(), {error}, problem.constraints());
    detail::WorkerPool pool(std::min(options.threads, 256));
    const auto backend = method.device == ElasticMethod::Device::Cuda
                             ? detail::makeCudaBackend()
                             : detail::makeCpuBackend(pool);
    if (!backend)
        detail::fail("There is no CUDA device, or Carom was built without CAROM_WITH_CUDA. Solve "
                     "on the CPU.");
    if (monitor.running()) detail::ElasticActiveSet(problem, method, monitor, *backend, pool).run();
    return monitor.finish();
}

bool hasCudaDevice() { return detail::makeCudaBackend() != nullptr; }

} // namespace carom
