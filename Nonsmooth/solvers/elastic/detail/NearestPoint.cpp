#include "Nonsmooth/solvers/elastic/detail/NearestPoint.h"

#include "Nonsmooth/solvers/complementarity/ComplementaritySolvers.h"

namespace carom::detail {

namespace {

/// Newton's step for the rows that push, cut back until it lowers the dual objective with no push
/// below zero (More and Toraldo, SIAM J. Optim. 1, 1991).
void stepOnFace(const CsrMatrix& C, const DenseVector& bounds, DenseVector& x,
                DenseVector& pushes) {
    std::vector<int> rows;
    for (int i = 0; i < pushes.size(); ++i)
        if (pushes[i] > 0) rows.push_back(i);
    if (rows.empty()) return;
    const CsrMatrix face = chooseRows(C, rows);
    GramOfRows gram;
    gram.factor(face);
    const DenseVector lacking = bounds(rows) - face * x, own = pushes(rows);
    DenseVector step = gram.solve(lacking);
    for (int halving = 0; halving < 60; ++halving, step /= 2) {
        const DenseVector change = step.cwiseMax(-own), move = face.transpose() * change;
        if (!(move.squaredNorm() < 1.99 * change.dot(lacking))) continue;
        pushes(rows) += change;
        x += move;
        return;
    }
}

} // namespace

CsrMatrix chooseRows(const CsrMatrix& C, std::span<const int> rows) {
    CsrMatrix chosen(std::ssize(rows), C.cols());
    for (int k = 0; const int row : rows) {
        chosen.startVec(k);
        for (CsrMatrix::InnerIterator entry(C, row); entry; ++entry)
            chosen.insertBack(k, entry.index()) = entry.value();
        ++k;
    }
    chosen.finalize();
    return chosen;
}

bool sweepToNearest(const CsrMatrix& C, const DenseVector& bounds, DenseVector& x,
                    DenseVector& pushes, int mostSweeps) {
    const int *const starts = C.outerIndexPtr(), *const columns = C.innerIndexPtr();
    const Real* const values = C.valuePtr();
    const Real noise =
        1e-14 * std::max(x.lpNorm<Eigen::Infinity>(), pushes.lpNorm<Eigen::Infinity>());
    for (int sweep = 0; sweep < mostSweeps; ++sweep) {
        Real largest = 0;
        for (int i = 0; i < C.rows(); ++i) {
            Real lacking = bounds[i];
            for (int k = starts[i]; k < starts[i + 1]; ++k) lacking -= values[k] * x[columns[k]];
            const Real change = std::max(lacking, -pushes[i]);
            if (change == 0) continue;
            pushes[i] += change;
            for (int k = starts[i]; k < starts[i + 1]; ++k) x[columns[k]] += change * values[k];
            largest = std::max(largest, std::abs(change));
        }
        if (largest <= std::max(noise, 1e-14 * x.lpNorm<Eigen::Infinity>())) return true;
    }
    return false;
}

// The sweeps choose the rows that push, and are enough unless some are nearly dependent.
bool findNearest(const CsrMatrix& C, const DenseVector& bounds, DenseVector& x, DenseVector& pushes,
                 Monitor& monitor) {
    constexpr int FirstSweeps = 40, LaterSweeps = 10, MostSteps = 40;
    const DenseVector start = x;
    x += C.transpose() * pushes;
    // A bound far below, such as -1e20 for none, says nothing of the scale.
    const Real size =
        std::max(start.lpNorm<Eigen::Infinity>(), bounds.cwiseMax(0).lpNorm<Eigen::Infinity>());
    // Pushes that grow without end show rows that contradict each other.
    for (int step = 0; step < MostSteps && pushes.lpNorm<Eigen::Infinity>() <= 1e4 * size; ++step) {
        if (sweepToNearest(C, bounds, x, pushes, step == 0 ? FirstSweeps : LaterSweeps))
            return true;
        stepOnFace(C, bounds, x, pushes);
    }
    if (pushes.lpNorm<Eigen::Infinity>() > 1e4 * size) pushes.setZero();

    const CsrMatrix gram = C * C.transpose();
    const SolveReport report =
        solveLcp(LcpProblem(gram, DenseVector(C * start - bounds).cwiseMin(1e4 * size)),
                 {.tolerance = 1e-13,
                  .maxIterations = 2000,
                  .start = pushes,
                  .progress = [&](const SolveProgress&) { return !monitor.interrupted(); }});
    if (report.error > 1e-9) return false;
    pushes = report.solution.cwiseMax(0);
    x = start + C.transpose() * pushes;
    return DenseVector(bounds - C * x).maxCoeff() <= 1e-8 * size;
}

} // namespace carom::detail
