#include "Nonsmooth/solvers/complementarity/detail/StandardLcp.h"

#include "Nonsmooth/solvers/complementarity/detail/BoxMethods.h"
#include "SimTKcommon/utilities/detail/Vectorized.h"

namespace carom::detail {

void exchangeVariables(DenseMatrix& tableau, int row, int column) {
    vectorized([&] {
        const Eigen::Index rows = tableau.rows();
        Real* __restrict entering = &tableau(0, column);
        const Real inverse = 1 / entering[row];
        for (int j = 0; j < tableau.cols(); ++j) {
            const Real factor = tableau(row, j) * inverse;
            if (j == column || factor == 0) continue;
            Real* __restrict other = &tableau(0, j);
            for (Eigen::Index i = 0; i < rows; ++i) other[i] -= factor * entering[i];
            other[row] = -factor;
        }
        for (Eigen::Index i = 0; i < rows; ++i) entering[i] *= inverse;
        entering[row] = inverse;
    });
}

int StandardLcp::orderBound(const BoxProblem& problem) {
    const auto& [lower, upper] = problem.bounds();
    return problem.size() + int((lower.array().isFinite() && upper.array().isFinite()).count());
}

StandardLcp::StandardLcp(const BoxProblem& problem, Monitor& monitor)
    : problem_(problem), tableau_(problem.size(), problem.size() + 1),
      origin_(DenseVector::Zero(problem.size())) {
    tableau_ << DenseMatrix(problem.M()), problem.q();
    equilibrate();
    const auto& [lower, upper] = problem.bounds();
    std::vector<int> freeRows;
    for (int i = 0; i < problem.size(); ++i) {
        const bool hasLower = lower[i] > -Unbounded, hasUpper = upper[i] < Unbounded;
        if (!hasLower && !hasUpper) {
            freeRows.push_back(i);
            continue;
        }
        origin_[i] = (hasLower ? lower[i] : upper[i]) / columnScale_[i];
        if (lower[i] == upper[i]) continue;
        if (hasLower && hasUpper) capped_.push_back(static_cast<int>(unknowns_.size()));
        unknowns_.push_back({i, i, hasLower ? 1.0 : -1.0});
    }
    std::vector<int> freeColumns = freeRows;
    eliminateFree(freeRows, freeColumns, monitor);
    if (monitor.interrupted()) return;
    for (std::size_t k = 0; k < freeRows.size(); ++k)
        for (const Real sign : {1.0, -1.0})
            unknowns_.push_back({freeRows[k], freeColumns[k], sign});
    assemble();
}

/// Ruiz's scaling, by powers of two so that nothing is rounded.
void StandardLcp::equilibrate() {
    const int n = problem_.size();
    const auto halfway = [](Real largest) {
        return largest > 0 ? std::ldexp(1.0, -std::ilogb(largest) / 2) : 1.0;
    };
    columnScale_.setOnes(n);
    for (int pass = 0; pass < 6; ++pass) {
        DenseVector rowScale = DenseVector::Zero(n);
        for (int j = 0; j < n; ++j) rowScale = rowScale.cwiseMax(tableau_.col(j).cwiseAbs());
        rowScale = rowScale.unaryExpr(halfway);
        for (int j = 0; j <= n; ++j) {
            const Real scale = j < n ? halfway(tableau_.col(j).lpNorm<Eigen::Infinity>()) : 1;
            tableau_.col(j).array() *= scale * rowScale.array();
            if (j < n) columnScale_[j] *= scale;
        }
    }
}

/// Gauss-Jordan elimination with complete pivoting. Leaves the rows and columns that it cannot use.
void StandardLcp::eliminateFree(std::vector<int>& rows, std::vector<int>& columns,
                                Monitor& monitor) {
    if (rows.empty()) return;
    // What remains of a dependent row is rounding error, on which Lemke's method must not pivot.
    DenseMatrix noise = 1e-12 * tableau_.cwiseAbs();
    while (!monitor.interrupted()) {
        Real largest = 1e-13;
        int row = -1, column = -1;
        for (const int j : columns)
            for (const int i : rows)
                if (std::abs(tableau_(i, j)) > largest) {
                    largest = std::abs(tableau_(i, j));
                    row = i;
                    column = j;
                }
        if (row < 0) return;
        exchangeVariables(tableau_, row, column);
        noise.row(row).setZero();
        noise.col(column).setZero();
        tableau_ = (tableau_.array().abs() < noise.array()).select(0, tableau_);
        noise = noise.cwiseMax(1e-12 * tableau_.cwiseAbs());
        eliminated_.push_back({row, column, 1});
        std::erase(rows, row);
        std::erase(columns, column);
    }
}

void StandardLcp::assemble() {
    const int n = problem_.size(), count = static_cast<int>(unknowns_.size());
    const int size = count + static_cast<int>(capped_.size());
    const DenseVector atOrigin = tableau_.leftCols(n) * origin_ + tableau_.col(n);
    M_.setZero(size, size);
    q_.resize(size);
    for (int j = 0; j < count; ++j) {
        const Unknown& own = unknowns_[j];
        q_[j] = own.sign * atOrigin[own.row];
        for (int i = 0; i < count; ++i)
            M_(i, j) = unknowns_[i].sign * own.sign * tableau_(unknowns_[i].row, own.column);
    }
    for (int multiplier = count; const int k : capped_) {
        const int column = unknowns_[k].column;
        M_(k, multiplier) = 1;
        M_(multiplier, k) = -1;
        q_[multiplier++] = problem_.bounds().upper[column] / columnScale_[column] - origin_[column];
    }
}

DenseVector StandardLcp::basisOf(const DenseVector& z) const {
    DenseVector basis = DenseVector::Zero(size());
    if (size() == 0 || z.isZero(0)) return basis;
    const DenseVector w = problem_.M() * z + problem_.q();
    for (int k = 0; const auto& [row, column, sign] : unknowns_) {
        const Real distance = sign * (z[column] - origin_[column] * columnScale_[column]);
        basis[k++] = distance > std::max(sign * w[row], 0.0);
    }
    for (auto multiplier = std::ssize(unknowns_); const int k : capped_) {
        const int i = unknowns_[k].column;
        basis[multiplier++] = problem_.bounds().upper[i] - z[i] < -w[i];
    }
    return basis;
}

void StandardLcp::offer(const DenseVector& x, bool isSolution, Monitor& monitor) const {
    const int n = problem_.size();
    DenseVector z = origin_;
    for (int k = 0; k < std::min<int>(size(), int(unknowns_.size())); ++k)
        z[unknowns_[k].column] += unknowns_[k].sign * x[k];
    if (!eliminated_.empty()) {
        const DenseVector rows = tableau_.leftCols(n) * z + tableau_.col(n);
        for (const Unknown& free : eliminated_) z[free.column] = rows[free.row];
    }
    z.array() *= columnScale_.array();
    monitor.offer(z);
    if (isSolution) runNewton(problem_, monitor, z, 5);
}

} // namespace carom::detail
