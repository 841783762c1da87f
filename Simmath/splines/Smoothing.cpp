// How much to smooth. See Craven and Wahba, Numerische Mathematik 31, 1979, for the criteria, and
// Hutchinson and de Hoog, 47, 1985, for their evaluation in linear time.
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/splines/Spline.h"

#include <vector>

namespace carom::detail {

namespace {

// The condition of the equations grows as the smoothed length, in points, to the power 2 m.
using Wide = long double;

/// The upper band of a matrix.
class UpperBand {
public:
    UpperBand(int rows, int width) : width_(width), entries_(std::size_t(rows) * width) {}
    Wide& operator()(int i, int j) { return entries_[std::size_t(i) * width_ + (j - i)]; }
    Wide operator()(int i, int j) const { return entries_[std::size_t(i) * width_ + (j - i)]; }

private:
    int width_;
    std::vector<Wide> entries_;
};

/// Reinsch's form of the fit: the residuals are p Q c, where (R + p ~Q Q) c = ~Q y. Q holds the
/// divided differences of order m, and R the integrals of the products of their Peano kernels.
class ReinschSystem {
public:
    ReinschSystem(const NaturalSplineBasis& basis, const Matrix& y)
        : m_((basis.degree() + 1) / 2), size_(y.nrow() - m_), y_(y), Qt_(size_, m_ + 1),
          R_(size_, m_ + 1), QtQ_(size_, m_ + 1) {
        const Vector& x = basis.knots();
        for (int i = 0; i < size_; ++i)
            for (int k = i; k <= i + m_; ++k) {
                Qt_(i, k) = 1;
                for (int other = i; other <= i + m_; ++other)
                    if (other != k) Qt_(i, k) /= Wide(x[k]) - x[other];
            }
        // R(i, j) is the two divided differences of (s - t)^(2m - 1) / (2m - 1)!, where s > t.
        const Wide scale = (m_ % 2 == 0 ? 1 : -1) / std::tgamma(Wide(2 * m_));
        for (int i = 0; i < size_; ++i)
            for (int j = i; j <= lastOf(i); ++j)
                for (int k = j; k <= i + m_; ++k) {
                    QtQ_(i, j) += Qt_(i, k) * Qt_(j, k);
                    for (int l = j; l < k; ++l)
                        R_(i, j) +=
                            scale * Qt_(i, k) * Qt_(j, l) * std::pow(Wide(x[k]) - x[l], 2 * m_ - 1);
                }
    }

    int mostFreedom() const { return size_; }
    /// The parameters from which on, and up to which, smoothing makes a difference that can be
    /// computed.
    std::pair<Real, Real> usefulRange() const {
        Real least = Infinity, most = 0;
        for (int i = 0; i < size_; ++i) {
            least = std::min(least, Real(R_(i, i) / QtQ_(i, i)));
            most = std::max(most, Real(R_(i, i) / QtQ_(i, i)));
        }
        return {1e-10 * least, std::min(1e8 * most * std::pow(size_, 2 * m_), 1e16 * least)};
    }

    struct Residuals {
        Real meanSquare, freedom;
    };
    Residuals at(Real p) const {
        const UpperBand factors = factor(p);
        Wide squares = 0;
        for (int column = 0; column < y_.ncol(); ++column) squares += sumSquares(factors, column);
        return {Real(squares * p * p / y_.nelt()), Real(p * traceOfInverseTimesQtQ(factors))};
    }

private:
    int lastOf(int row) const { return std::min(row + m_, size_ - 1); }

    /// As ~U D U, with D on the diagonal.
    UpperBand factor(Real p) const {
        UpperBand U(size_, m_ + 1);
        for (int i = 0; i < size_; ++i)
            for (int j = i; j <= lastOf(i); ++j) {
                U(i, j) = R_(i, j) + p * QtQ_(i, j);
                for (int k = std::max(0, j - m_); k < i; ++k)
                    U(i, j) -= U(k, i) * U(k, k) * U(k, j);
                if (j > i) U(i, j) /= U(i, i);
            }
        return U;
    }
    /// Of Q c.
    Wide sumSquares(const UpperBand& U, int column) const {
        std::vector<Wide> c(size_), Qc(y_.nrow());
        for (int i = 0; i < size_; ++i) {
            for (int k = i; k <= i + m_; ++k) c[i] += Qt_(i, k) * y_(k, column);
            for (int j = i + 1; j <= lastOf(i); ++j) c[j] -= U(i, j) * c[i];
        }
        for (int i = size_ - 1; i >= 0; --i) {
            c[i] /= U(i, i);
            for (int j = i + 1; j <= lastOf(i); ++j) c[i] -= U(i, j) * c[j];
            for (int k = i; k <= i + m_; ++k) Qc[k] += Qt_(i, k) * c[i];
        }
        Wide total = 0;
        for (const Wide residual : Qc) total += residual * residual;
        return total;
    }
    /// The band of the inverse follows from that of the factors alone.
    Wide traceOfInverseTimesQtQ(const UpperBand& U) const {
        UpperBand inverse(size_, m_ + 1);
        Wide trace = 0;
        for (int i = size_ - 1; i >= 0; --i)
            for (int j = lastOf(i); j >= i; --j) {
                inverse(i, j) = i == j ? 1 / U(i, i) : 0;
                for (int k = i + 1; k <= lastOf(i); ++k)
                    inverse(i, j) -= U(i, k) * inverse(std::min(j, k), std::max(j, k));
                trace += (i == j ? 1 : 2) * inverse(i, j) * QtQ_(i, j);
            }
        return trace;
    }

    int m_, size_;
    const Matrix& y_;
    UpperBand Qt_, R_, QtQ_;
};

/// The best of a geometric grid, refined by golden sections.
Real minimizeOverDecades(std::pair<Real, Real> range, const std::function<Real(Real)>& costOf) {
    const Real first = std::log(range.first), last = std::log(range.second);
    Real best = first, lowest = Infinity;
    const auto consider = [&](Real exponent) {
        const Real cost = costOf(std::exp(exponent));
        if (!(cost < lowest)) return false;
        best = exponent;
        lowest = cost;
        return true;
    };
    for (int i = 0; first + i < last + 1; ++i) consider(std::min(first + i, last));
    for (Real low = std::max(first, best - 1), high = std::min(last, best + 1);
         high - low > 1e-8;) {
        const Real before = best,
                   trial = best + 0.381966 * (high - best > best - low ? high - best : low - best);
        if (consider(trial)) (trial > before ? low : high) = before;
        else (trial > before ? high : low) = trial;
    }
    return std::exp(best);
}

} // namespace

Smoothing chooseSmoothing(const NaturalSplineBasis& basis, const Matrix& y, SmoothingRule rule,
                          Real value) {
    using enum SmoothingRule;
    requireSize("The y of a spline", y.nrow(), basis.knots().size());
    if (!y.isFinite()) failArgument("A spline's y holds NaN or infinity. Give finite numbers.");
    const char* const what = rule == Given     ? "A spline's smoothing parameter"
                             : rule == Freedom ? "A spline's degrees of freedom"
                                               : "The variance of a spline's data";
    requireNonNegative(what, requireFinite(what, value));
    if (value == 0 && rule != CrossValidation) return {};

    const ReinschSystem system(basis, y);
    if (rule == Freedom && value > system.mostFreedom())
        failArgument("{} are {}. With these points, give at most {}.", what, Shown{value},
                     system.mostFreedom());
    const Real n = y.nrow();
    const auto costOf = [&](Real p) {
        const auto [meanSquare, freedom] = system.at(p);
        return rule == CrossValidation ? meanSquare / square(freedom)
               : rule == Freedom       ? std::abs(freedom - value)
                                       : meanSquare - value * (2 * freedom / n - 1);
    };
    const Real p = rule == Given ? value : minimizeOverDecades(system.usefulRange(), costOf);
    const auto [meanSquare, freedom] = system.at(p);
    if (rule == Freedom && std::abs(freedom - value) > 0.01)
        fail("A spline of degree {} on these points reaches {} degrees of freedom, not {}: more "
             "would be lost in rounding. "
             "Lower the degree, or use fewer points.",
             basis.degree(), Shown{freedom}, Shown{value});
    return {p, freedom, rule == KnownVariance ? costOf(p) : meanSquare * (n / freedom - 1)};
}

} // namespace carom::detail
