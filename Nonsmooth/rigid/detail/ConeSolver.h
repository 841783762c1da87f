// Solves a ConeProblem island by island, each by the method that suits its size.
#pragma once

#include "Nonsmooth/path/detail/ImpulseProblem.h"
#include "Nonsmooth/rigid/detail/ConeNewton.h"
#include "Nonsmooth/rigid/detail/WideSweeps.h"

namespace carom::detail {

class ConeSolver {
public:
    /// Errors are speeds, relative to that of the island's fastest approach without impulses.
    struct Goal {
        Real tolerance;      ///< Of the worst contact of a small island.
        Real looseTolerance; ///< Of the root mean square, in a large island.
        /// By island, or none: the speed of approach that the forces alone give it when at rest.
        std::span<const Real> falls = {};
        /// The errors are relative to at least so many falls. A short step inherits those of a
        /// whole one.
        Real inheritedFalls = 0;
        int leastSweeps = 0; ///< Of a large island, unless it meets the first tolerance.
        int mostSweeps;
        /// Otherwise it leaves a large island as it is after those sweeps.
        bool insists = true;

        Real fallOf(int island) const { return falls.empty() ? 0 : falls[island]; }
    };

    /// The problem must stay as it is while it is solved, for any number of laws.
    void prepare(const ConeProblem& problem, int mostInSmallIsland);
    const ContactIslands& islands() const { return islands_; }
    /// A tower or a row of any length counts as small, since its matrix is narrow.
    bool isLarge(int island) const {
        return std::ssize(islands_[island].nodes) > mostInSmall_ &&
               4 * islands_[island].width > mostInSmall_;
    }
    /// Writes the impulses and w. Islands that are not chosen get no w; none chosen means all.
    void solve(const Goal& goal, std::span<const char> isChosen, std::vector<ConeLaw>& laws,
               std::vector<Real>& w, WorkerPool& pool);
    /// Of the last solve, by island.
    std::span<const Real> errors() const { return errors_; }

private:
    struct Worker {
        ConeNewton newton;
        ImpulseProblem library;
    };

    Real solveSmall(const IslandTask& task, const Goal& goal, Real fall, Worker& worker) const;
    Real solveLarge(const IslandTask& task, const Goal& goal, int index, WorkerPool& pool);

    const ConeProblem* problem_ = nullptr;
    int mostInSmall_ = 0;
    ContactIslands islands_;
    std::vector<int> small_, large_;
    std::vector<WideSweeps> sweeps_; // By large island. It only grows.
    std::vector<char> isPacked_;
    std::vector<Worker> workers_;
    std::vector<Real> errors_;
};

} // namespace carom::detail
