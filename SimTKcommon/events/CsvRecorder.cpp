#include "SimTKcommon/events/CsvRecorder.h"

#include "SimTKcommon/checkpoints/detail/CheckpointFile.h"
#include "SimTKcommon/errors/detail/Fail.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>

namespace carom {

namespace {

/// Quotes as RFC 4180 does. A leading apostrophe stops a spreadsheet from running a name as a
/// formula.
std::string asCsvText(const std::string& name) {
    const bool looksLikeFormula =
        !name.empty() && std::string_view("=+-@\t\r").find(name[0]) != std::string_view::npos;
    std::string text = fmt::format("{}{}", looksLikeFormula ? "'" : "", name);
    if (text.find_first_of(",;\"\r\n\t") == std::string::npos) return text;
    std::string quoted = "\"";
    for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

class CsvRecorder final : public PeriodicEventReporter {
public:
    CsvRecorder(const System& system, Real interval, std::vector<CsvColumn> columns)
        : PeriodicEventReporter(interval), system_(&system), columns_(std::move(columns)) {
        for (const CsvColumn& column : columns_)
            if (!column.value)
                detail::failArgument("The CSV column \"{}\" has no function. Give it one.",
                                     column.name);
    }

    void writeTo(std::ostream& out) { out_ = &out; }
    void writeTo(const std::string& path) {
        destination_ = fmt::format("the file \"{}\"", path);
        path_ = std::filesystem::absolute(path);
        file_.open(path, std::ios::binary | std::ios::app);
        if (!file_)
            detail::fail(
                "Cannot create {}: {}. Choose a path in a folder that exists and can be written.",
                destination_, std::generic_category().message(errno));
        out_ = &file_;
    }

    void handleEvent(const State& state) const override {
        text_.clear();
        const auto to = std::back_inserter(text_);
        if (std::exchange(mustCutFile_, false)) cutFile();
        if (length_ == 0) appendHeader(state);
        fmt::format_to(to, "{}", state.getTime());
        if (columns_.empty())
            for (const Real y : state.getY()) fmt::format_to(to, ",{}", y);
        else system_->realize(state, Stage::Acceleration);
        for (const CsvColumn& column : columns_) fmt::format_to(to, ",{}", column.value(state));
        text_ += '\n';

        errno = 0;
        if (!out_->write(text_.data(), std::ssize(text_)).flush()) failToWrite(state);
        length_ += text_.size();
        checksum_ = detail::checksumOf(text_, checksum_);
    }

    void transfer(Archive& archive) override {
        archive(length_, checksum_);
        if (!archive.isRestoring()) return;
        mustCutFile_ = true;
        if (!isInFile()) return;
        if (std::filesystem::is_empty(path_)) length_ = checksum_ = 0; // Another table starts.
        if (!hasOwnRows())
            detail::fail("{} no longer has the rows that the run had written. Put those back, or "
                         "remove it to go on in a new table.",
                         destination_);
    }

private:
    /// Half a row would read as other numbers, so the file goes back to its last whole one.
    [[noreturn]] void failToWrite(const State& state) const {
        const std::string reason =
            errno == 0 ? "it has failed" : std::generic_category().message(errno);
        if (isInFile()) {
            file_.close(); // It would otherwise write the rest of the row later.
            cutFile();
            file_.open(path_, std::ios::binary | std::ios::app);
        }
        detail::fail("Cannot write the CSV row for t = {} to {}: {}. Check that the disk has room.",
                     state.getTime(), destination_, reason);
    }

    bool isInFile() const {
        std::error_code ignored;
        return std::filesystem::is_regular_file(path_, ignored);
    }

    bool hasOwnRows() const {
        std::ifstream file(path_, std::ios::binary);
        std::uint32_t checksum = 0;
        std::string piece;
        for (std::uintmax_t left = length_; left > 0 && file; left -= piece.size()) {
            piece.resize(std::min<std::uintmax_t>(left, 65536));
            file.read(piece.data(), std::ssize(piece));
            checksum = detail::checksumOf(piece, checksum);
        }
        return file && checksum == checksum_;
    }

    /// Drops what is not of this run.
    void cutFile() const {
        std::error_code error;
        if (isInFile()) std::filesystem::resize_file(path_, length_, error);
        if (error)
            detail::fail("Cannot replace {}: {}. Choose another path.", destination_,
                         error.message());
    }

    void appendHeader(const State& state) const {
        text_ += "time";
        for (const CsvColumn& column : columns_)
            text_.append(1, ',').append(asCsvText(column.name));
        if (columns_.empty())
            for (const auto& [letter, count] :
                 {std::pair('q', state.getNQ()), {'u', state.getNU()}, {'z', state.getNZ()}})
                for (int i = 0; i < count; ++i) text_ += fmt::format(",{}{}", letter, i);
        text_ += '\n';
    }

    const System* system_;
    std::vector<CsvColumn> columns_;
    std::string destination_ = "its stream";
    mutable std::ofstream file_;
    std::ostream* out_ = nullptr;
    mutable std::string text_;
    std::filesystem::path path_;
    mutable std::uintmax_t length_ = 0; // Of all that it has written, in bytes.
    mutable std::uint32_t checksum_ = 0;
    mutable bool mustCutFile_ = true;
};

template <class Destination>
Observer makeWriterTo(const System& system, Destination& destination,
                      std::vector<CsvColumn> columns) {
    const auto recorder =
        std::make_shared<CsvRecorder>(system, 1, std::move(columns)); // Nothing schedules it.
    recorder->writeTo(destination);
    return [recorder](const State& state) { recorder->handleEvent(state); };
}

} // namespace

Observer makeCsvWriter(const System& system, std::ostream& out, std::vector<CsvColumn> columns) {
    return makeWriterTo(system, out, std::move(columns));
}

Observer makeCsvWriter(const System& system, const std::string& path,
                       std::vector<CsvColumn> columns) {
    return makeWriterTo(system, path, std::move(columns));
}

void recordCsv(System& system, std::ostream& out, Real interval, std::vector<CsvColumn> columns) {
    auto recorder = std::make_unique<CsvRecorder>(system, interval, std::move(columns));
    recorder->writeTo(out);
    system.addEventReporter(std::move(recorder));
}

void recordCsv(System& system, const std::string& path, Real interval,
               std::vector<CsvColumn> columns) {
    auto recorder = std::make_unique<CsvRecorder>(system, interval, std::move(columns));
    recorder->writeTo(path);
    system.addEventReporter(std::move(recorder));
}

} // namespace carom
