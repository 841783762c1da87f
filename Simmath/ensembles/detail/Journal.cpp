#include "Simmath/ensembles/detail/Journal.h"

#include "SimTKcommon/checkpoints/Archive.h"
#include "SimTKcommon/checkpoints/detail/CheckpointFile.h"
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Bytes.h"
#include "SimTKcommon/files/detail/WholeFile.h"

namespace carom::detail {

namespace {

constexpr std::string_view JournalTitle = "Carom ensemble journal 1\n";
constexpr std::size_t RecordHeader = 12;

std::string wrapRecord(const std::string& body) {
    std::string record;
    appendLittleEndian(record, body.size(), 8);
    appendLittleEndian(record, checksumOf(body, checksumOf(record, 0)), 4);
    return record + body;
}

/// Takes the first one off, unless it is cut off or damaged.
bool takeRecord(std::string_view& records, std::string_view& body) {
    if (records.size() < RecordHeader) return false;
    const std::string_view length = records.substr(0, 8);
    body = records.substr(RecordHeader, readLittleEndian(length));
    if (body.size() != readLittleEndian(length) ||
        checksumOf(body, checksumOf(length, 0)) != readLittleEndian(records.substr(8, 4)))
        return false;
    records.remove_prefix(RecordHeader + body.size());
    return true;
}

} // namespace

std::string makeRecord(int index, RunOutcome outcome) {
    Archive archive;
    archive(index, outcome.status, outcome.values, outcome.error);
    return wrapRecord(archive.bytes());
}

void readRecords(std::string_view records, std::vector<RunOutcome>& outcomes) {
    for (std::string_view body; takeRecord(records, body);) {
        Archive archive{std::string(body)};
        int index = 0;
        RunOutcome outcome;
        archive(index, outcome.status, outcome.values, outcome.error);
        if (index >= 0 && index < std::ssize(outcomes)) outcomes[index] = std::move(outcome);
    }
}

std::string EnsembleJournal::open(const std::string& path, const std::string& study) {
    constexpr std::size_t Largest = 2'000'000'000;
    path_ = path;
    std::error_code error;
    if (!std::filesystem::exists(path, error) || std::filesystem::is_empty(path, error))
        replaceFile(path, [&](std::ostream& out) { out << JournalTitle << wrapRecord(study); });
    if (readStartOfFile(path, JournalTitle.size()) != JournalTitle)
        fail("{} is no journal of an ensemble, or is of a later version. Name another file.", path);
    if (std::filesystem::file_size(path, error) > Largest)
        fail("The journal {} is past the limit of {} bytes. Return fewer numbers from each run.",
             path, Largest);
    const std::string bytes = readStartOfFile(path, Largest);
    std::string_view rest = std::string_view(bytes).substr(JournalTitle.size()), body;
    if (!takeRecord(rest, body) || body != study)
        fail("The journal {} is of the study \"{}\", and not \"{}\". Name another file, or remove "
             "it to start afresh.",
             path, printable(body), printable(study));
    const std::string_view records = rest;
    while (takeRecord(rest, body)) {
    }
    std::filesystem::resize_file(path, bytes.size() - rest.size(), error);
    if (!error) file_.open(path, std::ios::binary | std::ios::app);
    if (!file_.is_open())
        fail("Cannot write the journal {}. Name a file that can be written.", path);
    return std::string(records.substr(0, records.size() - rest.size()));
}

void EnsembleJournal::append(const std::string& records) {
    if (file_.is_open() && !file_.write(records.data(), std::ssize(records)).flush())
        fail("Cannot add to the journal {}. Make room on the disk, and start the study again to go "
             "on.",
             path_);
}

} // namespace carom::detail
