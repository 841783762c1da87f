#include "Nonsmooth/path/detail/LibrarySolvers.h"

#include "Nonsmooth/solvers/complementarity/ComplementaritySolvers.h"
#include "Nonsmooth/solvers/friction/FrictionSolvers.h"
#include "SimTKcommon/errors/detail/Fail.h"

#include <algorithm>

namespace carom::detail {

namespace {

using MappedVector = Eigen::Map<DenseVector>;

SolveOptions libraryOptions(const ImpulseSolverOptions& options, DenseVector start) {
    // The clock would make a run depend on the machine.
    return {.tolerance = options.tolerance,
            .maxIterations = options.maxIterations,
            .timeLimit = Unbounded,
            .start = std::move(start)};
}

LibraryOutcome solveAsBoxes(const Island& island, const ImpulseSolverOptions& options,
                            std::vector<Real>& x) {
    const int n = island.size();
    TripletMatrix W{n, n};
    Bounds bounds{DenseVector(n), DenseVector(n)};
    for (int i = 0; i < n; ++i) {
        for (const SparseEntry& entry : island.W[i])
            W.entries.emplace_back(i, entry.index, entry.value);
        bounds.lower[i] = island.bounds[i].lower;
        bounds.upper[i] = island.bounds[i].upper;
    }
    const BoxProblem problem(W, DenseVector::Map(island.b.data(), n), std::move(bounds));
    const auto& solver =
        options.solver.empty() ? lcpSolvers().front() : findLcpSolver(options.solver);
    const SolveReport report =
        solver.solve(problem, libraryOptions(options, MappedVector(x.data(), n)));
    MappedVector(x.data(), n) = report.solution;
    return {report.converged(), report.iterations};
}

/// Writes every row as Coulomb contacts, so that x = origin + P r, and the contacts' velocities are
/// ~P y.
///
/// One bound makes a contact without friction, and none makes two that oppose each other. An
/// interval, or a disc of fixed radius, is the friction of a contact whose normal is tied to
/// nothing but a load.
class ContactEmbedding {
public:
    ContactEmbedding(const Island& island, const std::vector<Real>& guess)
        : island_(island), origin_(island.size(), 0.0) {
        for (const ImpulseBounds& bounds : island.bounds)
            dimension_ = std::max(dimension_, 1 + bounds.tangents);
        for (int i = 0; i < island.size(); i += 1 + island.bounds[i].tangents) embed(i, guess);
        P_.transpose(columns_, island.size());
    }

    LibraryOutcome solve(const ImpulseSolverOptions& options, std::vector<Real>& x) {
        const int n = columns_.size();
        TripletMatrix W{n, n};
        DenseVector q = DenseVector::Zero(n);
        for (const SparseEntry& load : loads_) {
            W.entries.emplace_back(load.index, load.index, 1);
            q[load.index] = -load.value;
        }
        for (int i = 0; i < island_.size(); ++i)
            for (const SparseEntry& row : P_[i]) {
                q[row.index] += row.value * (island_.b[i] + dotRow(island_.W[i], origin_.data()));
                for (const SparseEntry& entry : island_.W[i])
                    for (const SparseEntry& column : P_[entry.index])
                        W.entries.emplace_back(row.index, column.index,
                                               row.value * entry.value * column.value);
            }
        x = origin_;
        if (n == 0) return {true, 0};

        const FrictionProblem problem(dimension_, W, std::move(q),
                                      MappedVector(mu_.data(), n / dimension_));
        const auto& solver =
            options.solver.empty() ? frictionSolvers().front() : findFrictionSolver(options.solver);
        const SolveOptions given = libraryOptions(options, MappedVector(start_.data(), n));
        const SolveReport report =
            options.ownSolver ? options.ownSolver(problem, given) : solver.solve(problem, given);
        if (report.solution.size() != n || !report.solution.allFinite())
            fail("ImpulseSolverOptions::ownSolver gave {} numbers for a problem of size {}. Return "
                 "that many, and all finite.",
                 report.solution.size(), n);
        for (int i = 0; i < island_.size(); ++i) x[i] += dotRow(P_[i], report.solution.data());
        return {report.converged(), report.iterations};
    }

private:
    void embed(int i, const std::vector<Real>& guess) {
        const auto [lower, upper, tangents, friction] = island_.bounds[i];
        if (tangents > 0) {
            origin_[i] = lower;
            if (lower < upper)
                addContact({i, 1}, guess[i] - lower, friction, i + 1, tangents, guess);
            if (lower * friction > 0) addLoadedContact(lower * friction, i + 1, tangents, guess);
        } else if (std::isfinite(lower) && std::isfinite(upper)) {
            origin_[i] = (lower + upper) / 2;
            if (lower < upper) addLoadedContact((upper - lower) / 2, i, 1, guess);
        } else {
            origin_[i] = std::isfinite(lower) ? lower : std::isfinite(upper) ? upper : 0;
            if (upper == Unbounded) addContact({i, 1}, guess[i] - origin_[i], 0, 0, 0, guess);
            if (lower == -Unbounded) addContact({i, -1}, origin_[i] - guess[i], 0, 0, 0, guess);
        }
    }

    void addLoadedContact(Real load, int first, int count, const std::vector<Real>& guess) {
        loads_.push_back({columns_.size(), load});
        addContact({0, 0}, load, 1, first, count, guess);
    }

    /// Its tangents are `count` rows of the island from `first` on.
    void addContact(SparseEntry normal, Real normalGuess, Real mu, int first, int count,
                    const std::vector<Real>& guess) {
        mu_.push_back(mu);
        columns_.add(normal.index, normal.value);
        columns_.endRow();
        start_.push_back(std::max(normalGuess, 0.0));
        for (int k = 0; k < dimension_ - 1; ++k) {
            if (k < count) columns_.add(first + k, 1);
            else loads_.push_back({columns_.size(), 0}); // A tangent to spare.
            columns_.endRow();
            start_.push_back(k < count ? guess[first + k] - origin_[first + k] : 0);
        }
    }

    const Island& island_;
    int dimension_ = 2;
    std::vector<Real> origin_, mu_, start_;
    std::vector<SparseEntry> loads_; // The rows that stand for none of the island's, with their r.
    SparseRows columns_, P_;
};

} // namespace

LibraryOutcome solveInLibrary(const Island& island, const ImpulseSolverOptions& options,
                              std::vector<Real>& x) {
    const bool hasFriction = std::ranges::any_of(
        island.bounds, [](const ImpulseBounds& bounds) { return bounds.tangents > 0; });
    const bool isForBoxes =
        options.solver.empty() ||
        std::ranges::count(lcpSolvers(), options.solver, &NamedSolver<BoxProblem>::name) > 0;
    if (!hasFriction && isForBoxes && !options.ownSolver) return solveAsBoxes(island, options, x);
    return ContactEmbedding(island, x).solve(options, x);
}

void requireValid(const ImpulseSolverOptions& options) {
    if (!(options.tolerance > 0 && options.tolerance < 1))
        failArgument("The tolerance of the impulse solver is {}. Give a number between 0 and 1, "
                     "such as 1e-8.",
                     Shown{options.tolerance});
    if (options.maxIterations < 1)
        failArgument("The impulse solver may take {} iterations. Allow at least one.",
                     options.maxIterations);
    if (!options.solver.empty() && options.ownSolver)
        failArgument("The impulse solver is both \"{}\" and ownSolver. Give only one.",
                     options.solver);
    if (!options.solver.empty() &&
        std::ranges::count(lcpSolvers(), options.solver, &NamedSolver<BoxProblem>::name) +
                std::ranges::count(frictionSolvers(), options.solver,
                                   &NamedSolver<FrictionProblem>::name) ==
            0)
        failArgument(
            "There is no impulse solver \"{}\". Give a name that `carom solvers` lists, or none.",
            options.solver);
}

} // namespace carom::detail
