// Writes a run to a table.
#pragma once

#include "SimTKcommon/events/Callbacks.h"

#include <functional>
#include <string>
#include <vector>

namespace carom {

struct CsvColumn {
    std::string name;
    std::function<Real(const State&)> value; ///< Gets a State realized through Acceleration.
};

/// Adds a reporter that writes a header, and then one row at each multiple of the interval: the
/// time and the columns, or all of q, u and z if none are given. Numbers read back exactly. Each
/// row is flushed, and a failure to write throws. The stream must outlive the runs.
void recordCsv(System& system, std::ostream& out, Real interval,
               std::vector<CsvColumn> columns = {});

/// The same, to a file, which the first row replaces. A run that is restored from a checkpoint goes
/// on from the rows that the file had then.
void recordCsv(System& system, const std::string& path, Real interval,
               std::vector<CsvColumn> columns = {});

/// A function that writes the header and a row for each State that it is given, for times of one's
/// own.
Observer makeCsvWriter(const System& system, std::ostream& out,
                       std::vector<CsvColumn> columns = {});
Observer makeCsvWriter(const System& system, const std::string& path,
                       std::vector<CsvColumn> columns = {});

} // namespace carom
