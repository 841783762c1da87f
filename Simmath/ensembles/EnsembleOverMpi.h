// Ensembles over the processes that mpirun starts. A program that includes this links MPI itself.
#pragma once

#include "Simmath/ensembles/Ensemble.h"

#include <mpi.h>

#include <limits>
#include <numeric>
#include <stdexcept>

namespace carom {

/// Starts MPI and ends it, unless the program has started it. Make just one, in main.
class MpiSession {
public:
    MpiSession() {
        int isStarted = 0, level = 0;
        check(MPI_Initialized(&isStarted));
        startsMpi_ = isStarted == 0;
        if (startsMpi_) check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level));
        if (startsMpi_ && level < MPI_THREAD_FUNNELED) {
            MPI_Finalize();
            throw std::runtime_error("This MPI was built without support for threads, which an "
                                     "ensemble uses. Link one that has MPI_THREAD_FUNNELED.");
        }
        check(MPI_Comm_rank(MPI_COMM_WORLD, &rank_));
        check(MPI_Comm_size(MPI_COMM_WORLD, &size_));
    }
    MpiSession(const MpiSession&) = delete;
    MpiSession& operator=(const MpiSession&) = delete;
    ~MpiSession() {
        if (startsMpi_) MPI_Finalize();
    }

    bool isFirst() const { return rank_ == 0; }
    /// For runEnsemble, which every process must call alike.
    EnsembleTeam team() const {
        return {rank_, size_,
                [size = size_](const std::string& own) { return exchange(own, size); }};
    }

private:
    static void check(int status) {
        if (status != MPI_SUCCESS)
            throw std::runtime_error(
                "MPI failed with the code " + std::to_string(status) +
                ". Start the program with the mpirun of the MPI that it links.");
    }

    static std::vector<std::string> exchange(const std::string& own, int size) {
        const auto length = static_cast<long long>(own.size());
        std::vector<long long> lengths(size);
        check(MPI_Allgather(&length, 1, MPI_LONG_LONG, lengths.data(), 1, MPI_LONG_LONG,
                            MPI_COMM_WORLD));
        const long long total = std::accumulate(lengths.begin(), lengths.end(), 0LL);
        if (total > std::numeric_limits<int>::max())
            throw std::length_error("The results of an ensemble pass MPI's limit of 2 GB. Return "
                                    "fewer numbers from each run.");
        const std::vector<int> counts(lengths.begin(), lengths.end());
        std::vector<int> starts(size);
        std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
        std::string all(total, '\0');
        check(MPI_Allgatherv(own.data(), static_cast<int>(length), MPI_CHAR, all.data(),
                             counts.data(), starts.data(), MPI_CHAR, MPI_COMM_WORLD));
        std::vector<std::string> parts(size);
        for (int rank = 0; rank < size; ++rank)
            parts[rank] = all.substr(starts[rank], counts[rank]);
        return parts;
    }

    bool startsMpi_ = false;
    int rank_ = 0, size_ = 1;
};

} // namespace carom
