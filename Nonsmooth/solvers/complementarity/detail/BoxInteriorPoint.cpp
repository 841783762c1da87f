// Mehrotra's predictor and corrector, for M z + q = push - pull, where the push is complementary to
// the room above the lower bounds and the pull to that below the upper ones. Newton's method moves
// the edge of a region of contact by a few rows in a step, whereas this takes about as many steps
// at any size.
#include "Nonsmooth/solvers/complementarity/detail/BoxMethods.h"
#include "Nonsmooth/solvers/core/detail/Patience.h"
#include "Nonsmooth/solvers/factorization/detail/CheckedLu.h"

namespace carom::detail {
namespace {

class BoxPath {
public:
    BoxPath(const BoxProblem& problem, Monitor& monitor, Real stretch)
        : problem_(problem), lu_(monitor), z_(monitor.best()), diagonal_(problem.size()) {
        const auto& [lower, upper] = problem.bounds();
        const DenseVector w = problem.M() * z_ + problem.q();
        // The better the start, the nearer to it the path begins.
        const Real force =
            std::max(w.lpNorm<Eigen::Infinity>(), problem.q().lpNorm<Eigen::Infinity>()) *
            std::sqrt(std::min(monitor.bestError(), 1.0));
        for (int i = 0; i < problem.size(); ++i) {
            const Real length = problem.M().row(i).norm(),
                       depth = stretch * force / (length > 0 ? length : 1);
            const Real margin = std::min(depth, (upper[i] - lower[i]) / 2);
            z_[i] = std::max(lower[i] + margin, std::min(z_[i], upper[i] - margin));
            diagonal_[i] = 1e-12 * force / depth; // It keeps dependent equations solvable.
            if (isFixed(i)) continue;
            if (lower[i] > -Unbounded)
                sides_.push_back({i, 1, z_[i] - lower[i], force + std::max(w[i], 0.0)});
            if (upper[i] < Unbounded)
                sides_.push_back({i, -1, upper[i] - z_[i], force + std::max(-w[i], 0.0)});
        }
    }

    const DenseVector& z() const { return z_; }
    Real meanProduct(Real length) const {
        Real sum = 0;
        for (const Side& side : sides_)
            sum += (side.room + length * side.dRoom) * (side.force + length * side.dForce);
        return sum / Real(sides_.size());
    }

    /// False if there is no way on.
    bool step() {
        const Real mean = meanProduct(0);
        if (!(mean > 0)) return false;
        linearize();
        const Real reach = std::min(findDirection(0, 0), 1.0), fall = meanProduct(reach) / mean;
        if (!(reach > 0)) return false;
        const Real length = std::min(0.99 * findDirection(fall * fall * mean, reach), 1.0);
        if (!(length > 0)) return false;
        z_ += length * dz_;
        for (Side& side : sides_) {
            side.room += length * side.dRoom;
            side.force += length * side.dForce;
        }
        return true;
    }

private:
    struct Side {
        int row;
        Real sign, room, force;
        Real dRoom = 0, dForce = 0, aim = 0;
    };

    bool isFixed(int i) const { return problem_.bounds().lower[i] == problem_.bounds().upper[i]; }

    void linearize() {
        TripletMatrix matrix{problem_.size(), problem_.size()};
        for (int i = 0; i < problem_.size(); ++i) {
            matrix.entries.emplace_back(i, i, isFixed(i) ? 1 : diagonal_[i]);
            for (CsrMatrix::InnerIterator entry(problem_.M(), i); entry && !isFixed(i); ++entry)
                matrix.entries.emplace_back(i, entry.index(), entry.value());
        }
        for (const Side& side : sides_)
            matrix.entries.emplace_back(side.row, side.row, side.force / side.room);
        lu_.setMatrix(matrix);
    }

    /// Returns the length of the step that first brings a room or a force to zero.
    Real findDirection(Real centre, Real correction) {
        dz_ = -(problem_.M() * z_ + problem_.q());
        for (int i = 0; i < problem_.size(); ++i)
            if (isFixed(i)) dz_[i] = 0;
        for (Side& side : sides_) {
            side.aim = (centre - correction * side.dRoom * side.dForce) / side.room;
            dz_[side.row] += side.sign * side.aim;
        }
        if (!lu_.solve(dz_)) return 0;
        Real inverseReach = 0;
        for (Side& side : sides_) {
            side.dRoom = side.sign * dz_[side.row];
            side.dForce = side.aim - side.force * (1 + side.dRoom / side.room);
            inverseReach =
                std::max({inverseReach, -side.dRoom / side.room, -side.dForce / side.force});
        }
        return 1 / inverseReach;
    }

    const BoxProblem& problem_;
    CheckedLu lu_;
    DenseVector z_, dz_, diagonal_;
    std::vector<Side> sides_;
};

} // namespace

void runInteriorPoint(const BoxProblem& problem, Monitor& monitor) {
    // A path that starts far smaller than the solution crawls. An ill-conditioned M has large
    // solutions.
    for (const Real stretch : {1.0, 1e4, 1e8}) {
        if (!monitor.running()) return;
        BoxPath path(problem, monitor, stretch);
        const Real end = 1e-24 * path.meanProduct(0) / stretch;
        for (Patience patience(15, 0.5); patience.remains() && monitor.next() && path.step();) {
            monitor.offer(path.z());
            patience.record(path.meanProduct(0));
            if (path.meanProduct(0) < end) break;
        }
        runNewton(problem, monitor, path.z(), 10);
    }
}

} // namespace carom::detail
