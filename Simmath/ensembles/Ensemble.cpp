#include "Simmath/ensembles/Ensemble.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/utilities/ProgressBar.h"
#include "SimTKcommon/utilities/detail/WorkerPool.h"
#include "Simmath/ensembles/detail/Journal.h"

#include <span>

namespace carom {

namespace detail {
namespace {

class EnsembleStudy {
    using Status = RunOutcome::Status;

public:
    EnsembleStudy(int count, const EnsembleRun& run, const EnsembleOptions& options)
        : run_(run), options_(options), outcomes_(count), pool_(options.threads) {}

    std::vector<RunOutcome> runAlone() {
        readRecords(openJournal(), outcomes_);
        runEach(listPending(), [this](const std::string& record) { note(record, 1); });
        return std::move(outcomes_);
    }

    // The runs are dealt out in rounds, long enough to even out their lengths, and short enough
    // that a crash loses little.
    std::vector<RunOutcome> runInTeam(const EnsembleTeam& team) {
        constexpr std::size_t RunsInRound = 32; // For each thread.
        readRecords(askFirst(team, [this] { return openJournal(); }), outcomes_);
        const std::vector<int> pending = listPending();
        const std::size_t round =
            RunsInRound * team.size *
            std::stoul(askFirst(team, [this] { return std::to_string(options_.threads); }));
        for (std::size_t first = 0; first < pending.size(); first += round) {
            const std::size_t end = std::min(first + round, pending.size());
            std::vector<int> own;
            for (std::size_t k = first + team.rank; k < end; k += team.size)
                own.push_back(pending[k]);
            std::string records, all;
            runEach(own, [&](const std::string& record) { records += record; });
            for (const std::string& part : team.exchange(records)) all += part;
            readRecords(all, outcomes_);
            const auto noteRound = [&] {
                note(all, static_cast<int>(end - first));
                return isStopped_ ? "stop" : "";
            };
            if (!askFirst(team, noteRound).empty()) break;
        }
        return std::move(outcomes_);
    }

private:
    std::string openJournal() {
        return options_.journal.empty() ? "" : journal_.open(options_.journal, options_.study);
    }

    std::vector<int> listPending() {
        std::vector<int> pending;
        for (int index = 0; index < std::ssize(outcomes_); ++index)
            if (outcomes_[index].status == Status::NotRun) pending.push_back(index);
        done_ = resumed_ = static_cast<int>(outcomes_.size() - pending.size());
        return pending;
    }

    /// If the first process throws, all do, so that none waits for ever.
    static std::string askFirst(const EnsembleTeam& team,
                                const std::function<std::string()>& answer) {
        std::string message;
        try {
            if (team.rank == 0) message = '+' + answer();
        } catch (const std::exception& error) {
            message = std::string("-") + error.what();
        }
        message = team.exchange(message).at(0);
        if (!message.starts_with('+')) fail("{}", message.substr(1));
        return message.substr(1);
    }

    RunOutcome attempt(int index) const {
        try {
            return {Status::Succeeded, run_(index)};
        } catch (const std::exception& error) {
            return {Status::Failed, {}, error.what()};
        } catch (...) {
            return {Status::Failed, {}, "It threw something that is no std::exception."};
        }
    }

    /// Calls keep(record) on one thread at a time.
    template <class Keep> void runEach(std::span<const int> indices, Keep keep) {
        std::mutex mutex;
        std::atomic<std::size_t> next = 0;
        pool_.forEach(pool_.size(), [&](int, int) {
            for (std::size_t k = 0; !isStopped_ && (k = next++) < indices.size();) {
                const RunOutcome& outcome = outcomes_[indices[k]] = attempt(indices[k]);
                const std::string record = makeRecord(indices[k], outcome);
                const std::scoped_lock lock(mutex);
                keep(record);
            }
        });
    }

    void note(const std::string& records, int count) try {
        journal_.append(records);
        done_ += count;
        if (options_.showsProgress && bar_.isDue())
            bar_.draw(Real(done_ - resumed_) / Real(std::ssize(outcomes_) - resumed_),
                      fmt::format("{} of {} runs", done_, outcomes_.size()));
        if (options_.progress && !options_.progress(done_)) isStopped_ = true;
    } catch (...) {
        isStopped_ = true;
        throw;
    }

    const EnsembleRun& run_;
    const EnsembleOptions& options_;
    std::vector<RunOutcome> outcomes_;
    WorkerPool pool_;
    EnsembleJournal journal_;
    ProgressBar bar_;
    int done_ = 0, resumed_ = 0;
    std::atomic<bool> isStopped_ = false;
};

} // namespace
} // namespace detail

std::vector<RunOutcome> runEnsemble(int count, const EnsembleRun& run,
                                    const EnsembleOptions& options, const EnsembleTeam& team) {
    constexpr int MostThreads = 1024;
    if (count < 0) detail::failArgument("An ensemble has {} runs. Give zero or more.", count);
    if (!run)
        detail::failArgument("The function of an ensemble is empty. Give one that makes a run.");
    if (options.threads < 1 || options.threads > MostThreads)
        detail::failArgument("An ensemble has {} threads. Give from 1 to {}.", options.threads,
                             MostThreads);
    if (team.rank < 0 || team.rank >= team.size || (team.size > 1 && !team.exchange))
        detail::failArgument(
            "An EnsembleTeam has the rank {} of {}, or no exchange. Take one from MpiSession.",
            team.rank, team.size);
    detail::EnsembleStudy study(count, run, options);
    return team.size == 1 ? study.runAlone() : study.runInTeam(team);
}

} // namespace carom
