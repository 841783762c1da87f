#include "Nonsmooth/solvers/elastic/detail/ElasticRows.h"

#include "Nonsmooth/solvers/complementarity/ComplementaritySolvers.h"
#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

/// Hildreth's method for the nearest point with C x >= bounds, where x = start + C'pushes. It is
/// quick unless rows are nearly dependent. Returns false if it is not yet at round-off.
bool sweepToNearest(const CsrMatrix& C, const DenseVector& bounds, DenseVector& x,
                    DenseVector& pushes, int mostSweeps) {
    const Real before = x.lpNorm<Eigen::Infinity>();
    x += C.transpose() * pushes;
    for (int sweep = 0; sweep < mostSweeps; ++sweep) {
        Real largest = 0;
        for (int i = 0; i < C.rows(); ++i) {
            const Real change = std::max(bounds[i] - C.row(i).dot(x), -pushes[i]);
            if (change == 0) continue;
            pushes[i] += change;
            for (CsrMatrix::InnerIterator entry(C, i); entry; ++entry)
                x[entry.index()] += change * entry.value();
            largest = std::max(largest, std::abs(change));
        }
        if (largest <= 1e-14 * std::max(before, x.lpNorm<Eigen::Infinity>())) return true;
    }
    return false;
}

/// The same point, by the sweeps and then by the solver for LCPs.
bool findNearest(const CsrMatrix& C, const DenseVector& bounds, DenseVector& x,
                 DenseVector& pushes) {
    constexpr int MostSweeps = 300;
    const DenseVector start = x;
    if (sweepToNearest(C, bounds, x, pushes, MostSweeps)) return true;
    const CsrMatrix gram = C * C.transpose();
    const SolveReport report =
        solveLcp(LcpProblem(gram, C * start - bounds),
                 {.tolerance = 1e-13, .maxIterations = 10'000, .start = pushes});
    if (report.error > 1e-9) return false;
    pushes = report.solution.cwiseMax(0);
    x = start + C.transpose() * pushes;
    return true;
}

} // namespace

ElasticRows::ElasticRows(const ElasticContactProblem& problem)
    : C_(problem.C().pruned()), bounds_(problem.g()), lengths_(bounds_.size()),
      pushes_(DenseVector::Zero(bounds_.size())) {
    const std::span<const int> columns(C_.innerIndexPtr(), C_.nonZeros());
    for (const int column : columns) nodes_.push_back(column / 3);
    std::ranges::sort(nodes_);
    nodes_.erase(std::unique(nodes_.begin(), nodes_.end()), nodes_.end());

    std::vector<Eigen::Triplet<Real>> entries;
    for (int i = 0; i < C_.rows(); ++i) {
        const Real norm = C_.row(i).norm();
        if (norm == 0 && bounds_[i] > 0)
            fail("Row {} of C, counted from 0, is zero, and so can never reach its g of {}. Remove "
                 "it.",
                 i, Shown{bounds_[i]});
        lengths_[i] = norm > 0 ? norm : 1;
        bounds_[i] /= lengths_[i];
        for (CsrMatrix::InnerIterator entry(C_, i); entry; ++entry) {
            const auto node = std::ranges::lower_bound(nodes_, entry.index() / 3) - nodes_.begin();
            entries.emplace_back(i, 3 * node + entry.index() % 3, entry.value() / norm);
        }
    }
    C_.resize(C_.rows(), 3 * std::ssize(nodes_));
    C_.setFromTriplets(entries.begin(), entries.end());
    activeC_.resize(0, C_.cols());
}

bool ElasticRows::project(DenseVector& local) {
    const DenseVector start = local;
    if (!findNearest(C_, bounds_, local, pushes_)) {
        // The pushes then grow steadily, on just the rows that are at odds.
        sweepToNearest(C_, bounds_, local = start, pushes_, 1000);
        const DenseVector before = pushes_;
        sweepToNearest(C_, bounds_, local = start, pushes_, 100);
        requireNoContradiction((pushes_ - before).cwiseMax(0));
        return false;
    }
    std::vector<int> rows;
    for (int i = 0; i < pushes_.size(); ++i)
        if (pushes_[i] > 0) rows.push_back(i);
    if (rows != active_) activate(std::move(rows));
    moveOntoActive(local, true);
    return true;
}

// Farkas' lemma: a sum of rows that cancels cannot reach a positive bound.
void ElasticRows::requireNoContradiction(const DenseVector& growth) const {
    const Real size = growth.norm();
    if (!(bounds_.dot(growth) > 0 && (C_.transpose() * growth).norm() < 1e-6 * size)) return;
    std::vector<int> rows;
    for (int i = 0; i < growth.size(); ++i)
        if (growth[i] > 1e-3 * growth.maxCoeff()) rows.push_back(i);
    throw ContradictoryRows(std::move(rows));
}

// The shift lets dependent rows stay. What it adds to the multipliers, C' takes away again.
void ElasticRows::activate(std::vector<int> rows) {
    constexpr Real Shift = 1e-12;
    active_ = std::move(rows);
    CsrMatrix choice(std::ssize(active_), C_.rows());
    choice.reserve(Eigen::VectorXi::Ones(choice.rows()));
    for (int k = 0; const int row : active_) choice.insert(k++, row) = 1;
    activeC_ = choice * C_;
    activeBounds_ = choice * bounds_;
    if (active_.empty()) return;
    gram_.setShift(Shift);
    gram_.compute(CscMatrix(activeC_ * activeC_.transpose()));
}

// The second pass removes what the shift and round-off left.
void ElasticRows::moveOntoActive(DenseVector& local, bool meetsBounds) const {
    for (int pass = 0; pass < 2 && !active_.empty(); ++pass) {
        DenseVector excess = activeC_ * local;
        if (meetsBounds) excess -= activeBounds_;
        local -= activeC_.transpose() * gram_.solve(excess);
    }
}

// With dependent rows, least squares could pull where a push exists.
DenseVector ElasticRows::balance(DenseVector& residual) const {
    DenseVector forces = DenseVector::Zero(C_.rows());
    if (active_.empty()) return forces;
    DenseVector own = gram_.solve(DenseVector(-(activeC_ * residual))).cwiseMax(0);
    findNearest(activeC_, DenseVector::Zero(own.size()), residual, own);
    for (int k = 0; const int row : active_) forces[row] = own[k++] / lengths_[row];
    return forces;
}

void ElasticRows::hold(int row, DenseVector& local) {
    std::vector<int> rows = active_;
    rows.insert(std::ranges::lower_bound(rows, row), row);
    activate(std::move(rows));
    moveOntoActive(local, true);
}

ElasticRows::Obstacle ElasticRows::findObstacle(const DenseVector& local, const DenseVector& step,
                                                Real negligible) const {
    DenseVector rates = C_ * step;
    for (const int row : active_) rates[row] = 0;
    const DenseVector gaps = C_ * local - bounds_;
    Obstacle first;
    for (int i = 0; i < rates.size(); ++i)
        if (rates[i] < -negligible && std::max(gaps[i], 0.0) < first.room * -rates[i])
            first = {std::max(gaps[i], 0.0) / -rates[i], i};
    return first;
}

FloatBlocks<3, 3> ElasticRows::makeContactTerm(int nodeCount) const {
    FloatBlocks<3, 3> term(nodeCount, nodeCount);
    const CsrMatrix product = activeC_.transpose() * activeC_;
    std::vector<std::vector<int>> neighbours(nodes_.size());
    for (int row = 0; row < product.rows(); ++row)
        for (CsrMatrix::InnerIterator entry(product, row); entry; ++entry)
            if (auto& own = neighbours[row / 3]; std::ranges::count(own, entry.index() / 3) == 0)
                own.push_back(entry.index() / 3);
    for (std::size_t i = 0; i < nodes_.size(); ++i)
        term.starts[nodes_[i] + 1] = static_cast<int>(neighbours[i].size());
    term.allocateRows();
    for (int i = 0, k = 0; i < std::ssize(nodes_); ++i)
        for (const int j : neighbours[i]) {
            for (int e = 0; e < 9; ++e)
                term.block(k)[e] = static_cast<float>(product.coeff(3 * i + e % 3, 3 * j + e / 3));
            term.columns[k++] = nodes_[j];
        }
    return term;
}

} // namespace carom::detail
