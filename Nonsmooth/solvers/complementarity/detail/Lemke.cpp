// Lemke's complementary pivoting: Cottle, Pang and Stone (1992), sections 4.4 and 4.9.
#include "Nonsmooth/solvers/complementarity/detail/BoxMethods.h"

#include <algorithm>
#include <numeric>

namespace carom::detail {
namespace {

/// The variables that start basic are numbered from 0, their complements from n, and the artificial
/// one is 2n. The columns are the nonbasic variables, and then the constants.
class LemkeTableau {
public:
    LemkeTableau(const StandardLcp& lcp, const DenseVector& basis, const DenseVector& covering,
                 Monitor& monitor)
        : n_(lcp.size()), tableau_(n_, n_ + 2), basic_(n_), columnOf_(2 * n_ + 1, -1),
          swapped_(n_) {
        tableau_ << lcp.M(), covering, lcp.q();
        for (int i = 0; i < n_ && !monitor.interrupted(); ++i) {
            if (!(basis[i] > 0)) continue;
            const Real largest = std::max(tableau_.col(i).lpNorm<Eigen::Infinity>(), 1e-3);
            swapped_[i] = std::abs(tableau_(i, i)) > 1e-5 * largest;
            if (swapped_[i]) exchangeVariables(tableau_, i, i);
        }
        tableau_.col(n_) = covering;
        std::iota(basic_.begin(), basic_.end(), 0);
        std::iota(columnOf_.begin() + n_, columnOf_.end(), 0);
        negligible_ = 1e-15 * constants().lpNorm<Eigen::Infinity>();
    }

    /// True if the path ends at a solution.
    bool follow(Monitor& monitor, int pivots) {
        const int artificial = 2 * n_;
        if (n_ == 0 || constants().minCoeff() >= -negligible_) return true;
        for (int entering = artificial; pivots-- > 0 && monitor.next();) {
            const int column = columnOf_[entering];
            const int row = entering == artificial ? mostInfeasibleRow() : blockingRow(column);
            if (row < 0) return false; // A secondary ray.
            exchangeVariables(tableau_, row, column);
            const int leaving = std::exchange(basic_[row], entering);
            columnOf_[leaving] = std::exchange(columnOf_[entering], -1);
            if (entering == artificial) artificialRow_ = row;
            if (leaving == artificial || constants()[artificialRow_] <= negligible_) return true;
            entering = leaving < n_ ? leaving + n_ : leaving - n_;
        }
        return false;
    }

    DenseVector point() const {
        DenseVector x = DenseVector::Zero(n_);
        for (int row = 0; row < n_; ++row) {
            const int variable = basic_[row];
            if (variable < 2 * n_ && (variable >= n_) != swapped_[variable % n_])
                x[variable % n_] = std::max(constants()[row], 0.0);
        }
        return x;
    }

private:
    DenseMatrix::ConstColXpr constants() const { return tableau_.col(n_ + 1); }

    /// Of equal rows the last is the least in lexicographic order.
    int mostInfeasibleRow() const {
        const DenseVector ratios = constants().cwiseQuotient(tableau_.col(n_));
        int row = 0;
        for (int i = 1; i < n_; ++i)
            if (ratios[i] <= ratios[row]) row = i;
        return row;
    }

    /// The ratio test. Ties are broken as if each constant k had gained epsilon^k, which rules out
    /// cycling.
    int blockingRow(int column) {
        const auto slopes = tableau_.col(column);
        const Real least = 1e-12 * slopes.lpNorm<Eigen::Infinity>();
        ties_.clear();
        for (int i = 0; i < n_; ++i)
            if (slopes[i] < -least) ties_.push_back(i);
        keepLeast(column, negligible_, [&](int i) { return std::max(constants()[i], 0.0); });
        if (std::ranges::find(ties_, artificialRow_) != ties_.end()) return artificialRow_;
        for (int k = 0; k < n_ && ties_.size() > 1; ++k)
            keepLeast(column, 1e-13, [&](int i) {
                return columnOf_[k] < 0 ? Real(basic_[i] == k) : -tableau_(i, columnOf_[k]);
            });
        return ties_.empty() ? -1 : ties_.front();
    }

    /// Keeps the rows whose ratio could be the least, if the numerators may be off by `slack`.
    template <class Numerator> void keepLeast(int column, Real slack, const Numerator& numerator) {
        Real bound = Unbounded;
        for (const int i : ties_) {
            const Real value = numerator(i);
            bound =
                std::min(bound, (value + slack + 1e-13 * std::abs(value)) / -tableau_(i, column));
        }
        std::erase_if(ties_,
                      [&](int i) { return !(numerator(i) / -tableau_(i, column) <= bound); });
    }

    int n_;
    DenseMatrix tableau_;
    std::vector<int> basic_, columnOf_, ties_;
    std::vector<bool> swapped_; // Whether x, and not w, starts basic.
    int artificialRow_ = -1;
    Real negligible_;
};

} // namespace

void followLemkePath(const StandardLcp& lcp, Monitor& monitor, const DenseVector& basis,
                     const DenseVector& covering, int pivots) {
    if (!monitor.running()) return;
    LemkeTableau tableau(lcp, basis, covering, monitor);
    const bool solved = tableau.follow(monitor, pivots);
    lcp.offer(tableau.point(), solved, monitor);
}

void runLemke(const StandardLcp& lcp, Monitor& monitor, int pivots) {
    const DenseVector basis = lcp.basisOf(monitor.best()), ones = DenseVector::Ones(lcp.size());
    if (!basis.isZero(0)) followLemkePath(lcp, monitor, basis, ones, pivots);
    followLemkePath(lcp, monitor, DenseVector::Zero(lcp.size()), ones, pivots);
}

} // namespace carom::detail
