// A supernodal factorization A = L D ~L that pivots on the diagonal within each supernode, and
// leaves a zero in D for each row that depends on those before it.
//
// That alone gives a solution in which the dependent rows carry nothing. The shortest solution also
// needs the projector onto the null space of A. That space is spanned by the columns of inverse(~L)
// at the zeros of D. Those columns of L multiply zeros, so they are free to be chosen, and
// orthogonalizeNullSpace chooses them to make the basis orthogonal. It carries the metric
// inverse(L) * inverse(~L) through the elimination, where it fills in exactly as A does, so it
// costs about two more factorizations however many rows are dependent, and the basis is never
// formed.
#include "Simmath/linear/detail/GramFactor.h"

#include "SimTKcommon/values/Scalar.h"
#include "Simmath/linear/detail/OuterProduct.h"

#include <algorithm>

#include <utility>

namespace carom::detail {

namespace {

using Panel = GramPattern::Panel;

/// The round-off in a pivot, relative to the squares of its multipliers times their rows'
/// diagonals.
constexpr Real PivotRoundOff = 64 * Eps;

/// Wide supernodes are taken this many columns at a time, which stay in the cache while they are
/// used.
constexpr int BlockWidth = 24;

/// Adds the lower triangle of a product, whose rows are a panel's, to a matrix laid out as L.
void scatterProduct(const GramPattern& pattern, const Panel& panel, const OuterProduct& product,
                    Real* target) {
    for (const GramPattern::Scatter& scatter : pattern.scatters(panel)) {
        const int* const places = pattern.places(scatter);
        const auto place = [&](int i) { return places[i - scatter.first]; };
        const int last = panel.height - 1;
        for (int k = 0; k < product.width; k += BlockWidth) {
            const OuterProduct block = product.terms(k, std::min(k + BlockWidth, product.width));
            for (int c = scatter.first; c < scatter.end; ++c) {
                Real* const column =
                    target + scatter.values + std::ptrdiff_t(place(c)) * scatter.height;
                // The places ascend, so this finds whether they have gaps.
                if (last - c >= LongColumn && place(last) - place(c) == last - c)
                    addLongColumn(block, c, c, panel.height, column + place(c));
                else addColumn(block, c, c, panel.height, place, column);
            }
        }
    }
}

/// Exchanges places k and p > k, as rows and as columns, in the lower triangle of a panel.
void exchange(Real* panel, std::ptrdiff_t height, int k, int p) {
    const auto at = [=](int i, int j) -> Real& { return panel[j * height + i]; };
    for (int j = 0; j < k; ++j) std::swap(at(k, j), at(p, j));
    std::swap(at(k, k), at(p, p));
    for (int i = k + 1; i < p; ++i) std::swap(at(i, k), at(p, i));
    for (int i = p + 1; i < height; ++i) std::swap(at(i, k), at(i, p));
}

} // namespace

void GramFactor::reserve(const GramPattern& pattern) {
    const std::vector<Panel>& supernodes = pattern.supernodes();
    const int rowsEnd = supernodes.empty() ? 0 : supernodes.back().rows + supernodes.back().height;
    rows_.resize(rowsEnd);
    swaps_.resize(rowsEnd);
    ranks_.resize(supernodes.size());
    L_.resize(pattern.factorSize());
    metric_.reserve(pattern.factorSize());
    for (std::vector<Real>* byRow :
         {&inversePivots_, &inverseNullNorms_, &floors_, &weights_, &work_})
        byRow->resize(pattern.rowCount());
}

void GramFactor::factor(const GramPattern& pattern, const Real* C, const Real* weights,
                        const Real* rowSizes, const Options& options) {
    const std::vector<Panel>& supernodes = pattern.supernodes();
    reserve(pattern);
    pattern_ = &pattern;
    tolerance_ = options.tolerance;
    std::copy_n(pattern.rows().begin(), rows_.size(), rows_.begin());
    std::ranges::fill(L_, 0);
    std::ranges::fill(inversePivots_, 0);

    for (const Panel& bundle : pattern.bundles()) {
        const Real* const own = C + bundle.values;
        scatterProduct(pattern, bundle,
                       {own, own, weights + bundle.firstColumn, bundle.height, bundle.width},
                       L_.data());
    }
    int negligibleCount = 0;
    for (const Panel& supernode : supernodes)
        for (int k = 0; k < supernode.width; ++k) {
            const int row = rows_[supernode.rows + k];
            Real& diagonal = L_[supernode.values + std::ptrdiff_t(k) * (supernode.height + 1)];
            diagonal += options.damping;
            const bool isNegligible = rowSizes[row] <= DefaultTolerance;
            floors_[row] =
                isNegligible ? Infinity : tolerance_ * std::abs(diagonal) / rowSizes[row];
            negligibleCount += isNegligible ? 1 : 0;
        }

    rank_ = 0;
    margin_ = 1;
    for (std::size_t s = 0; s < supernodes.size(); ++s) {
        eliminate(supernodes[s], ranks_[s]);
        rank_ += ranks_[s];
    }

    hasSharedNullSpace_ = rank_ + negligibleCount < pattern.rowCount();
    if (!hasSharedNullSpace_) return;
    std::ranges::fill(inverseNullNorms_, 0);
    metric_.assign(L_.size(), 0);
    for (const Panel& supernode : supernodes)
        for (int k = 0; k < supernode.width; ++k)
            metric_[supernode.values + std::ptrdiff_t(k) * (supernode.height + 1)] = 1;
    for (std::size_t s = 0; s < supernodes.size(); ++s)
        orthogonalizeNullSpace(supernodes[s], ranks_[s]);
}

// The diagonal is kept up to date, to choose pivots from. The rest of a column is brought up to
// date when its turn comes.
void GramFactor::eliminate(const Panel& supernode, int& rank) {
    const int width = supernode.width, height = supernode.height;
    Real* const panel = L_.data() + supernode.values;
    int* const rows = rows_.data() + supernode.rows;
    const auto diagonal = [=](int i) -> Real& { return panel[std::ptrdiff_t(i) * (height + 1)]; };

    const OuterProduct product{panel, panel, weights_.data(), height, width};
    int k = 0;
    for (; k < width; ++k) {
        int best = -1;
        Real bar = 1;
        for (int i = k; i < width; ++i)
            if (std::abs(diagonal(i)) > bar * floors_[rows[i]]) {
                best = i;
                // A rival must be clearly better, so that round-off does not choose between equals.
                bar = 2 * std::abs(diagonal(i)) / floors_[rows[i]];
            }
        if (best < 0) break;
        margin_ = std::min(margin_, tolerance_ * bar / 2);
        swaps_[supernode.rows + k] = best;
        if (best != k) {
            exchange(panel, height, k, best);
            std::swap(rows[k], rows[best]);
        }

        Real* const column = panel + std::ptrdiff_t(k) * height;
        addColumn(product.terms(k - k % BlockWidth, k), k, k + 1, height, column);
        const Real pivot = column[k], inverse = 1 / pivot;
        inversePivots_[rows[k]] = inverse;
        weights_[k] = -pivot;
        for (int i = k + 1; i < width; ++i) {
            diagonal(i) -= square(column[i]) * inverse;
            column[i] *= inverse;
        }
        // Later supernodes cannot pivot ahead of this one, so they allow for what it amplifies.
        const Real roundOff = floors_[rows[k]] * (PivotRoundOff / tolerance_);
        for (int i = width; i < height; ++i) {
            column[i] *= inverse;
            floors_[rows[i]] += roundOff * square(column[i]);
        }
        if ((k + 1) % BlockWidth != 0) continue;
        for (int c = k + 1; c < width; ++c)
            addColumn(product.terms(k + 1 - BlockWidth, k + 1), c, c + 1, height,
                      panel + std::ptrdiff_t(c) * height);
    }
    rank = k;
    scatterProduct(*pattern_, supernode, product.terms(0, rank), L_.data());
}

// Eliminating a column l turns the metric [m ~s; s S] into S + v ~l + l ~v, with v = m l / 2 - s.
// The choice l = s / m leaves no part of s, which makes that column's null vector orthogonal to all
// that follow.
void GramFactor::orthogonalizeNullSpace(const Panel& supernode, int rank) {
    const int width = supernode.width, height = supernode.height;
    Real *const L = L_.data() + supernode.values, *const V = metric_.data() + supernode.values;
    for (int k = 0; k < rank; ++k)
        if (const int other = swaps_[supernode.rows + k]; other != k) exchange(V, height, k, other);
    std::fill_n(weights_.begin(), width, 1);
    const std::array<OuterProduct, 2> products{
        {{L, V, weights_.data(), height, width}, {V, L, weights_.data(), height, width}}};
    const auto update = [&](int c, int first, int end) {
        for (const OuterProduct& product : products)
            addColumn(product.terms(first, end), c, c, height, V + std::ptrdiff_t(c) * height);
    };

    for (int k = 0; k < width; ++k) {
        Real *const l = L + std::ptrdiff_t(k) * height, *const s = V + std::ptrdiff_t(k) * height;
        update(k, k - k % BlockWidth, k);
        const Real normSquared = std::max<Real>(s[k], 1); // Only round-off can make it less.
        if (k >= rank) {
            inverseNullNorms_[rows_[supernode.rows + k]] = 1 / normSquared;
            for (int i = k + 1; i < height; ++i) l[i] = s[i] / normSquared;
        }
        for (int i = k + 1; i < height; ++i) s[i] = normSquared / 2 * l[i] - s[i];
        if ((k + 1) % BlockWidth != 0) continue;
        for (int c = k + 1; c < width; ++c) update(c, k + 1 - BlockWidth, k + 1);
    }
    for (const OuterProduct& product : products)
        scatterProduct(*pattern_, supernode, product, metric_.data());
}

void GramFactor::substitute(const std::vector<Real>& diagonal, Real* x) const {
    const std::vector<Panel>& supernodes = pattern_->supernodes();
    const auto columnsInUse = [&](std::size_t s) {
        return hasSharedNullSpace_ ? supernodes[s].width : ranks_[s];
    };
    for (std::size_t s = 0; s < supernodes.size(); ++s) {
        const Panel& supernode = supernodes[s];
        const int* const rows = rows_.data() + supernode.rows;
        const Real* column = L_.data() + supernode.values;
        for (int k = 0, end = columnsInUse(s); k < end; ++k, column += supernode.height) {
            const Real known = x[rows[k]];
            for (int i = k + 1; i < supernode.height; ++i) x[rows[i]] -= column[i] * known;
        }
    }
    for (std::size_t row = 0; row < diagonal.size(); ++row) x[row] *= diagonal[row];
    for (std::size_t s = supernodes.size(); s-- > 0;) {
        const Panel& supernode = supernodes[s];
        const int* const rows = rows_.data() + supernode.rows;
        for (int k = columnsInUse(s) - 1; k >= 0; --k) {
            const Real* const column =
                L_.data() + supernode.values + std::ptrdiff_t(k) * supernode.height;
            Real sum = 0;
            for (int i = supernode.height - 1; i > k; --i) sum += column[i] * x[rows[i]];
            x[rows[k]] -= sum;
        }
    }
}

void GramFactor::removeNullPart(Real* x) {
    std::copy_n(x, work_.size(), work_.begin());
    substitute(inverseNullNorms_, work_.data());
    for (std::size_t row = 0; row < work_.size(); ++row) x[row] -= work_[row];
}

void GramFactor::solve(Real* b) {
    if (hasSharedNullSpace_) removeNullPart(b);
    substitute(inversePivots_, b);
    if (hasSharedNullSpace_) removeNullPart(b);
}

} // namespace carom::detail
