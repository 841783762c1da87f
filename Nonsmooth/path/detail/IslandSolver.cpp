// The error is that of Alart and Curnier: the distance from x to the projection of x - y, first of
// each normal on its bounds, and then of its tangents on the disc that this leaves them.
#include "Nonsmooth/path/detail/IslandSolver.h"

#include "Nonsmooth/path/detail/LibrarySolvers.h"

#include <array>

namespace carom::detail {

namespace {

/// Errors that are only just small enough would come again in step after step, and add up. So these
/// shares of the tolerance are asked of the first tries, and of Newton's later steps.
constexpr Real Strictly = 1e-4, Closely = 1e-2;

using Tangent = std::array<Real, 2>;

Real lengthOf(const Tangent& t) { return std::sqrt(t[0] * t[0] + t[1] * t[1]); }

Tangent onDisc(const Tangent& t, Real radius) {
    const Real length = lengthOf(t), factor = length > radius ? radius / length : 1;
    return {factor * t[0], factor * t[1]};
}

Real radiusOf(const ImpulseBounds& bounds, Real normal) {
    return bounds.friction * std::max(normal, 0.0);
}

void projectOnBounds(const Island& island, std::vector<Real>& x) {
    for (int i = 0; i < island.size(); i += 1 + island.bounds[i].tangents) {
        const ImpulseBounds& bounds = island.bounds[i];
        x[i] = std::clamp(x[i], bounds.lower, bounds.upper);
        Tangent t{};
        std::copy_n(&x[i] + 1, bounds.tangents, t.begin());
        std::copy_n(onDisc(t, radiusOf(bounds, x[i])).begin(), bounds.tangents, &x[i] + 1);
    }
}

} // namespace

bool IslandSolver::solve(const Island& island, const ImpulseSolverOptions& options,
                         std::vector<Real>& x) {
    island_ = &island;
    x_.assign(island.size(), 0);
    y_ = island.b;
    scale_ = calcError();
    largestB_ = scale_;
    for (const Real b : island.b) largestB_ = std::max(largestB_, std::abs(b));
    tolerated_ = options.tolerance * scale_;
    allowed_ = Closely * tolerated_ + island.noise;
    bestError_ = scale_;
    best_ = x_;
    iterationsLeft_ = options.maxIterations;

    if (scale_ > allowed_) {
        x_ = x;
        projectOnBounds(island, x_);
        if (!judge(Strictly) && !search(options)) {
            x_ = best_;
            judge();
            return false;
        }
    }
    projectOnBounds(island, x_);
    x = x_;
    return true;
}

bool IslandSolver::search(const ImpulseSolverOptions& options) {
    if (!options.solver.empty() || options.ownSolver) return runLibrary(options);
    // A shift lets redundant contacts share their load. A larger one takes more steps, but
    // magnifies round-off less, and tames conditions that disagree.
    const bool usesNewton = isNewtonAffordable();
    if (usesNewton && island_->needsSmoothShares && runNewton(5, 1e-6)) return true;
    if (usesNewton && runNewton(10, 1e-11)) return true;
    x_ = best_;
    if (judge() || runSweeps(20)) return true;
    if (usesNewton && runNewton(10, 1e-5)) return true;
    if (runLibrary(options) || (usesNewton && runNewton(5, 1e-11))) return true;
    x_ = best_;
    return judge();
}

Real IslandSolver::calcError() {
    Real error = 0;
    const auto count = [&](int row, Real distance) {
        if (std::abs(distance) <= error) return;
        error = isNaN(distance) ? Infinity : std::abs(distance);
        worstRow_ = row;
    };
    // x - (x - y) would lose a small y beside a large x.
    for (int i = 0; i < island_->size(); i += 1 + island_->bounds[i].tangents) {
        const ImpulseBounds& bounds = island_->bounds[i];
        const Real distance = std::clamp(y_[i], x_[i] - bounds.upper, x_[i] - bounds.lower);
        count(i, distance);
        if (bounds.tangents == 0) continue;
        Tangent trial{};
        for (int k = 0; k < bounds.tangents; ++k) trial[k] = x_[i + 1 + k] - y_[i + 1 + k];
        const Tangent nearest = onDisc(trial, radiusOf(bounds, x_[i] - distance));
        for (int k = 0; k < bounds.tangents; ++k)
            count(i, nearest == trial ? y_[i + 1 + k] : x_[i + 1 + k] - nearest[k]);
    }
    return error;
}

bool IslandSolver::judge(Real shareOfTolerance) {
    Real largestX = 0;
    for (int i = 0; i < island_->size(); ++i) {
        y_[i] = island_->b[i] + dotRow(island_->W[i], x_.data());
        largestX = std::max(largestX, std::abs(x_[i]));
    }
    const Real error = calcError();
    // The allowance for round-off has a cap, so that a diverged x cannot pass by its size.
    if (error <= shareOfTolerance * tolerated_ + island_->noise +
                     std::min(32 * Eps * largestX, 1e-6 * largestB_))
        return true;
    if (error < bestError_) {
        bestError_ = error;
        best_ = x_;
    }
    return false;
}

bool IslandSolver::isNewtonAffordable() {
    const Island& island = *island_;
    firsts_.resize(island.size());
    for (int i = 0; i < island.size(); ++i) firsts_[i] = i;
    for (int i = 0; i < island.size(); i += 1 + island.bounds[i].tangents) {
        // The rows of a contact are mixed with each other, so they share their envelope.
        const int last = i + island.bounds[i].tangents;
        int first = i;
        for (int row = i; row <= last; ++row)
            for (const SparseEntry& entry : island.W[row]) {
                first = std::min(first, entry.index);
                firsts_[entry.index] = std::min(firsts_[entry.index], i);
            }
        for (int row = i; row <= last; ++row) firsts_[row] = std::min(firsts_[row], first);
    }
    Real stored = 0;
    for (int i = 0; i < island.size(); ++i) stored += i - firsts_[i];
    const Real cost = square(stored) / island.size();
    return cost <= 1e5 + 50 * Real(island.W.entries().size());
}

bool IslandSolver::runNewton(int steps, Real shift) {
    const Island& island = *island_;
    step_.resize(island.size());
    for (int step = 0; step < steps && iterationsLeft_ > 0; ++step, --iterationsLeft_) {
        lu_.reset(firsts_);
        for (int i = 0; i < island.size(); i += 1 + island.bounds[i].tangents)
            loadNewtonRows(i, shift);
        if (!isFinite(lu_.factor())) break;
        lu_.solve(step_.data());
        for (int i = 0; i < island.size(); ++i) x_[i] += step_[i];
        if (judge(step == 0 ? Strictly : Closely)) return true;
    }
    return false;
}

void IslandSolver::loadNewtonRows(int i, Real shift) {
    const ImpulseBounds& bounds = island_->bounds[i];
    const auto addRowOfW = [&](int row, Real factor, int source) {
        for (const SparseEntry& entry : island_->W[source])
            lu_(row, entry.index) += factor * entry.value;
    };
    const auto makeYZero = [&](int row) {
        addRowOfW(row, 1, row);
        lu_(row, row) += shift;
        step_[row] = -y_[row];
    };

    // A row that is just at its bound is taken to be free. A load then reaches through a whole
    // stack in one step, and not by one contact a step.
    const Real trial = x_[i] - y_[i], normal = std::clamp(trial, bounds.lower, bounds.upper);
    const bool isFree = std::abs(trial - normal) <= allowed_ && bounds.lower < bounds.upper;
    if (isFree) {
        makeYZero(i);
    } else {
        lu_(i, i) = 1;
        step_[i] = normal - x_[i];
    }

    Tangent slip{};
    for (int k = 0; k < bounds.tangents; ++k) slip[k] = x_[i + 1 + k] - y_[i + 1 + k];
    const Real radius = radiusOf(bounds, normal), length = lengthOf(slip);
    const bool canGrip = bounds.friction > 0 && (isFree || radius > 0);
    for (int k = 0; k < bounds.tangents; ++k) {
        const int row = i + 1 + k;
        if (canGrip && length <= radius + allowed_) {
            makeYZero(row);
            continue;
        }
        lu_(row, row) += 1;
        step_[row] = -x_[row];
        if (!canGrip) continue;
        step_[row] += radius * slip[k] / length;
        const auto subtractTrial = [&](Real slope, int source) {
            lu_(row, source) -= slope;
            addRowOfW(row, slope, source);
        };
        if (isFree) subtractTrial(bounds.friction * slip[k] / length, i);
        if (bounds.tangents == 2)
            for (int j = 0; j < 2; ++j)
                subtractTrial(radius / length *
                                  ((j == k ? 1 : 0) - slip[k] * slip[j] / square(length)),
                              i + 1 + j);
    }
}

bool IslandSolver::runSweeps(int sweeps) {
    const Island& island = *island_;
    const auto trial = [&](int i) { return x_[i] - island.b[i] - dotRow(island.W[i], x_.data()); };
    for (; sweeps > 0 && iterationsLeft_ > 0; --sweeps, --iterationsLeft_)
        for (int i = 0; i < island.size(); i += 1 + island.bounds[i].tangents) {
            const ImpulseBounds& bounds = island.bounds[i];
            x_[i] = std::clamp(trial(i), bounds.lower, bounds.upper);
            Tangent t{};
            for (int k = 0; k < bounds.tangents; ++k) t[k] = trial(i + 1 + k);
            std::copy_n(onDisc(t, radiusOf(bounds, x_[i])).begin(), bounds.tangents, &x_[i] + 1);
        }
    return judge();
}

// The library has error measures of its own, so it is asked for more until this one is met.
bool IslandSolver::runLibrary(const ImpulseSolverOptions& options) {
    x_ = best_;
    if (judge()) return true;
    Real tolerance = (tolerated_ / 3 + island_->noise) / largestB_;
    for (int round = 0; round < 3 && iterationsLeft_ > 0; ++round, tolerance /= 30) {
        const LibraryOutcome outcome = solveInLibrary(
            *island_,
            {std::max(tolerance, 1e-15), iterationsLeft_, options.solver, options.ownSolver}, x_);
        iterationsLeft_ -= outcome.iterations;
        if (judge()) return true;
        if (!outcome.converged) break;
    }
    return false;
}

} // namespace carom::detail
