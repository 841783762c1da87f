// Each round takes a projected gradient step at the contact nodes, which chooses the active rows,
// and then minimizes roughly along them. At first it lets that pass through the other rows, so that
// a round adds and drops many: a primal-dual active set. If the choices cycle, it stops at the
// first row in the way instead, and holds that too. Then every round lowers the energy: a primal
// active set.
#include "Nonsmooth/solvers/elastic/ElasticContact.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/elastic/detail/FilteredCg.h"

#include <set>

namespace carom {

namespace detail {

namespace {

class ElasticActiveSet {
    using enum FilteredCg::Name;

public:
    ElasticActiveSet(const ElasticContactProblem& problem, const ElasticMethod& method,
                     Monitor& monitor, Backend& backend, WorkerPool& pool)
        : problem_(&problem), monitor_(&monitor), rows_(problem),
          cg_(problem, method, rows_, backend, pool), iterate_(monitor.best()),
          loads_(safeNorm(problem.f())), gradientStep_(findSafeGradientStep()) {
        cg_.write(Displacement, iterate_.data());
        cg_.noteNewRows();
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
        constexpr std::size_t MostBoldRounds = 40;
        cg_.noteNewRows();
        if (!isCareful_)
            isCareful_ =
                !choices_.insert(rows_.active()).second || choices_.size() > MostBoldRounds;
    }

    /// Returns the row that stopped it, or -1.
    int takeStep(const DenseVector& start, const FilteredCg::Outcome& outcome) {
        constexpr Real NearlyFlat = 1e-9;
        const bool isFalling =
            outcome.isFlat || outcome.curvature < NearlyFlat; // It lacks supports.
        ElasticRows::Obstacle obstacle;
        if (isCareful_ || isFalling) {
            const DenseVector step = cg_.gather(Step);
            obstacle = rows_.findObstacle(
                start, step, (isFalling ? 1e-6 : 1e-13) * step.lpNorm<Eigen::Infinity>());
        }
        cg_.advance(std::min(obstacle.room, 1.0), Step);
        return obstacle.room < 1 ? obstacle.row : outcome.isFlat ? fall() : -1;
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
    std::set<std::vector<int>> choices_;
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
