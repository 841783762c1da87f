#include "Nonsmooth/solvers/elastic/detail/ElasticRows.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/utilities/detail/IndexSets.h"

namespace carom::detail {

ElasticRows::ElasticRows(const ElasticContactProblem& problem, Monitor& monitor)
    : monitor_(&monitor), C_(problem.C().pruned()), bounds_(problem.g()), lengths_(bounds_.size()),
      pushes_(DenseVector::Zero(bounds_.size())) {
    const std::span<const int> columns(C_.innerIndexPtr(), C_.nonZeros());
    for (const int column : columns) nodes_.push_back(column / 3);
    sortWithoutRepeats(nodes_);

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
    if (!findNearest(C_, bounds_, local, pushes_, *monitor_)) {
        if (!monitor_->running()) return false;
        // The pushes then grow steadily, on just the rows that are at odds.
        local = start + C_.transpose() * pushes_;
        sweepToNearest(C_, bounds_, local, pushes_, 1000);
        const DenseVector before = pushes_;
        sweepToNearest(C_, bounds_, local, pushes_, 100);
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

DenseVector ElasticRows::findPush(const DenseVector& local) {
    DenseVector nearest = local;
    findNearest(C_, bounds_, nearest, pushes_, *monitor_);
    return C_.transpose() * pushes_;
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

void ElasticRows::activate(std::vector<int> rows) {
    active_ = std::move(rows);
    activeC_ = chooseRows(C_, active_);
    activeBounds_ = bounds_(active_);
    if (!active_.empty()) gram_.factor(activeC_);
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
    findNearest(activeC_, DenseVector::Zero(own.size()), residual, own, *monitor_);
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
    const int count = static_cast<int>(nodes_.size());
    // Calls visit(block, row, entry). Each node's blocks count from 0, in the order of their use.
    std::vector<int> blockOf(count);
    const auto forEachEntry = [&](auto visit) {
        std::ranges::fill(blockOf, -1);
        for (int row = 0, first = 0, next = 0; row < product.rows(); ++row) {
            if (row % 3 == 0) first = next;
            for (CsrMatrix::InnerIterator entry(product, row); entry; ++entry) {
                int& block = blockOf[entry.index() / 3];
                if (block < first) block = next++;
                visit(block - first, row, entry);
            }
        }
    };
    forEachEntry([&](int block, int row, const auto&) {
        int& length = term.starts[nodes_[row / 3] + 1];
        length = std::max(length, block + 1);
    });
    term.allocateRows();
    for (int k = 0; k < term.starts.back(); ++k) std::fill_n(term.block(k), 9, 0.0F);
    forEachEntry([&](int block, int row, const auto& entry) {
        const int k = term.starts[nodes_[row / 3]] + block;
        term.columns[k] = nodes_[entry.index() / 3];
        term.block(k)[3 * (entry.index() % 3) + row % 3] = static_cast<float>(entry.value());
    });
    return term;
}

} // namespace carom::detail
