// Keeps the page of a recording on disk.
#pragma once

#include "Simbody/visualizer/detail/Recording.h"

#include <atomic>
#include <condition_variable>
#include <filesystem>
#include <thread>

namespace carom::detail {

std::string programName();

/// A thread of its own rewrites the page now and then, so that a run that is killed, or that never
/// ends, has one too.
class PageWriter {
public:
    explicit PageWriter(std::shared_ptr<const Recording> recording);
    PageWriter(const PageWriter&) = delete;
    PageWriter& operator=(const PageWriter&) = delete;
    ~PageWriter() { close(); }

    void setPath(const std::filesystem::path& path);
    /// Starts the thread, unless it has been started.
    void keepUpToDate();
    /// Returns the path. It writes nothing if the page is up to date, and throws if it fails.
    std::string write();
    /// Stops the thread, and writes the page. A failure is told on standard error.
    void close() noexcept;

private:
    void writeOrTell() noexcept;
    void writeAtIntervals();

    std::shared_ptr<const Recording> recording_;
    std::filesystem::path folder_; // The working directory at the start.

    std::mutex fileMutex_;
    std::filesystem::path path_, announced_;
    long long writtenRevision_ = -1;
    std::atomic<bool> hasFallenBack_ = false;

    std::mutex threadMutex_;
    std::condition_variable closing_;
    bool isClosed_ = false;
    std::thread thread_;
};

} // namespace carom::detail
