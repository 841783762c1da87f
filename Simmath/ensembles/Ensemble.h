// Many runs of one study, on threads. EnsembleOverMpi.h spreads them over machines. See
// docs/ensembles.md.
#pragma once

#include "SimTKcommon/Namespaces.h"

#include <functional>
#include <string>
#include <vector>

namespace carom {

struct RunOutcome {
    enum class Status { NotRun, Succeeded, Failed };

    bool operator==(const RunOutcome&) const = default;

    Status status = Status::NotRun;
    std::vector<Real> values = {};
    std::string error = {}; ///< What a failed run threw.
};

/// Gives the results of one run. It is called on several threads at once, so it may share a System
/// but not a State, and must take any random numbers from a seed that the index gives.
using EnsembleRun = std::function<std::vector<Real>(int index)>;

struct EnsembleOptions {
    int threads = 1;
    /// A file to which each outcome is added. A study goes on from it, and may have grown.
    std::string journal = {};
    /// What the runs depend on, in any words. A journal that was written under others is refused.
    std::string study = {};
    bool showsProgress = true; ///< Only if standard error is a terminal.
    /// Gets the number of runs that are done, on one thread at a time. Returning false starts no
    /// more.
    std::function<bool(int done)> progress = {};
};

/// The processes that share a study.
struct EnsembleTeam {
    int rank = 0, size = 1;
    /// Each gives some bytes, and all get everyone's, in the order of their ranks.
    std::function<std::vector<std::string>(const std::string&)> exchange = {};
};

/// The outcomes are in the order of their indices, whatever the number of workers. In a team every
/// process gets them all, and only the first keeps the journal and shows progress.
std::vector<RunOutcome> runEnsemble(int count, const EnsembleRun& run,
                                    const EnsembleOptions& options = {},
                                    const EnsembleTeam& team = {});

} // namespace carom
