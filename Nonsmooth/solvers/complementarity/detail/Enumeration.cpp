#include "Nonsmooth/solvers/complementarity/detail/BoxMethods.h"

namespace carom::detail {
namespace {

/// Solves for the unknowns in `basic` by complete pivoting. Those that a singular block leaves
/// undetermined are zero.
DenseVector solveBasic(const StandardLcp& lcp, const std::vector<int>& basic) {
    const int size = static_cast<int>(basic.size());
    DenseMatrix tableau(size, size + 1);
    tableau << lcp.M()(basic, basic), lcp.q()(basic);
    std::vector<int> columnOfRow(size, -1);
    for (int step = 0; step < size; ++step) {
        Real largest = 1e-13;
        int row = -1, column = -1;
        for (int j = 0; j < size; ++j)
            for (int i = 0; i < size; ++i)
                if (columnOfRow[i] < 0 && std::abs(tableau(i, j)) > largest) {
                    largest = std::abs(tableau(i, j));
                    row = i;
                    column = j;
                }
        if (row < 0) break;
        exchangeVariables(tableau, row, column);
        tableau.col(column).setZero(); // It now stands for a w, which is zero.
        columnOfRow[row] = column;
    }
    DenseVector x = DenseVector::Zero(lcp.size());
    for (int row = 0; row < size; ++row)
        if (columnOfRow[row] >= 0) x[basic[columnOfRow[row]]] = tableau(row, size);
    return x;
}

} // namespace

void enumerate(const StandardLcp& lcp, Monitor& monitor) {
    const int n = lcp.size();
    const DenseVector guess = lcp.basisOf(monitor.best());
    const Real roundOff = n > 0 ? 1e-9 * lcp.q().lpNorm<Eigen::Infinity>() : 0;
    std::vector<bool> flipped(n); // A binary counter of the departures from the guess.
    std::vector<int> basic;
    for (Real least = Unbounded; monitor.next();) {
        basic.clear();
        for (int i = 0; i < n; ++i)
            if ((guess[i] > 0) != flipped[i]) basic.push_back(i);
        const DenseVector x = solveBasic(lcp, basic);
        const Real residual = x.cwiseMin(lcp.M() * x + lcp.q()).norm();
        if (residual < least || residual <= roundOff) lcp.offer(x, residual <= roundOff, monitor);
        least = std::min(least, residual);

        int digit = 0;
        for (; digit < n && flipped[digit]; ++digit) flipped[digit] = false;
        if (digit == n) return;
        flipped[digit] = true;
    }
}

} // namespace carom::detail
