// The outcomes of an ensemble as records, for its file and for the other processes.
//
// A journal is the line "Carom ensemble journal 1", a record of the study's words, and a record for
// each outcome. A record is its length in 8 bytes, its checksum in 4, and what an Archive makes of
// it.
#pragma once

#include "Simmath/ensembles/Ensemble.h"

#include <fstream>
#include <string_view>

namespace carom::detail {

std::string makeRecord(int index, RunOutcome outcome);
/// Those that are past the end of the outcomes are left out.
void readRecords(std::string_view records, std::vector<RunOutcome>& outcomes);

class EnsembleJournal {
public:
    /// Returns the outcomes' records that it has. It drops a last one that a crash has cut off.
    std::string open(const std::string& path, const std::string& study);
    void append(const std::string& records);

private:
    std::string path_;
    std::ofstream file_;
};

} // namespace carom::detail
