#include "Simbody/visualizer/detail/PageWriter.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/WholeFile.h"
#include "SimTKcommon/utilities/Timing.h"
#include "Simbody/visualizer/detail/Notice.h"
#include "Simbody/visualizer/detail/Page.h"

#include <cerrno>
#include <random>

namespace carom::detail {

namespace fs = std::filesystem;

namespace {

/// Is it a file that Carom did not write?
bool isForeign(const fs::path& path) {
    std::error_code ignored;
    if (!fs::exists(fs::symlink_status(path, ignored))) return false;
    if (!fs::is_regular_file(path, ignored)) return true;
    std::string start(256, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    return start.find(R"(<meta name="generator" content="Carom">)") == std::string::npos;
}

/// NAME.html for a program's first page, then NAME-2.html, and so on.
fs::path chooseDefaultPath(const fs::path& folder) {
    static std::atomic<int> pageCount = 0;
    while (true) {
        const int number = ++pageCount;
        fs::path path = folder / fmt::format("{}{}.html", programName(),
                                             number > 1 ? fmt::format("-{}", number) : "");
        if (!isForeign(path)) return path;
    }
}

} // namespace

std::string programName() {
    const std::string name = program_invocation_short_name;
    return name.empty() ? "replay" : name;
}

PageWriter::PageWriter(std::shared_ptr<const Recording> recording)
    : recording_(std::move(recording)) {
    std::error_code ignored;
    folder_ = fs::current_path(ignored);
}

void PageWriter::setPath(const fs::path& path) {
    const std::scoped_lock lock(fileMutex_);
    path_ = fs::absolute(path);
    writtenRevision_ = -1;
}

std::string PageWriter::write() {
    const std::scoped_lock lock(fileMutex_);
    if (path_.empty()) path_ = chooseDefaultPath(folder_);
    const long long revision = recording_->revision();
    // A run without frames, such as one whose checkpoint was refused, leaves an earlier page alone.
    if (revision == writtenRevision_ ||
        (recording_->keptCount() == 0 && fs::is_regular_file(path_)))
        return path_.string();
    replaceFile(path_,
                [this](std::ostream& out) { writePage(out, recording_->excerptSince({}), false); });
    writtenRevision_ = revision;
    if (std::exchange(announced_, path_) != path_)
        printNotice("the replay is in " + path_.string());
    return path_.string();
}

// The frames are the only record of the run, so they go to the folder for temporary files before
// they are given up.
void PageWriter::writeOrTell() noexcept {
    const auto attempt = [this](bool isFallback) {
        try {
            if (isFallback)
                setPath(fs::temp_directory_path() /
                        fmt::format("{}-{:08x}.html", programName(), std::random_device()()));
            write();
            return true;
        } catch (const std::exception& error) {
            printNotice(error.what());
            return false;
        }
    };
    if (!attempt(false) && !hasFallenBack_.exchange(true)) attempt(true);
}

void PageWriter::keepUpToDate() {
    const std::scoped_lock lock(threadMutex_);
    if (!isClosed_ && !thread_.joinable()) thread_ = std::thread([this] { writeAtIntervals(); });
}

void PageWriter::writeAtIntervals() {
    std::unique_lock lock(threadMutex_);
    for (Real pause = 1; !closing_.wait_for(lock, std::chrono::duration<Real>(pause),
                                            [this] { return isClosed_; });) {
        lock.unlock();
        const Real start = realTime();
        writeOrTell();
        // Ever more rarely, to spare the disk, and never for more than 2% of the time.
        pause = std::max(std::min(1.5 * pause, 60.0), 50 * (realTime() - start));
        lock.lock();
    }
}

void PageWriter::close() noexcept {
    std::thread thread;
    {
        const std::scoped_lock lock(threadMutex_);
        isClosed_ = true;
        thread = std::move(thread_);
    }
    closing_.notify_all();
    writeOrTell();
    if (thread.joinable()) thread.join();
}

} // namespace carom::detail
