// The frames and events of a run, within a limit on their size. Any thread may use it.
#pragma once

#include "SimTKcommon/events/RunObserver.h"
#include "Simbody/visualizer/detail/ViewSettings.h"

#include <mutex>
#include <unordered_map>

namespace carom::detail {

/// A reference that holds a lock.
template <class T> class Locked {
public:
    Locked(std::mutex& mutex, T& value) : lock_(mutex), value_(&value) {}
    T* operator->() const { return value_; }
    T& operator*() const { return *value_; }

private:
    std::unique_lock<std::mutex> lock_;
    T* value_;
};

struct Mark {
    Real time;
    long long serial; ///< Of the frame before it.
    int label;
};

/// How much of a recording a page has already.
struct Cursor {
    long long epoch = -1; ///< It changes when anything is thinned.
    long long serial = -1;
    long long markCount = 0;
    PartId part = 0;
};

/// What is new since a Cursor, or everything.
struct Excerpt {
    Cursor from, to;
    ViewSettings settings;
    std::vector<std::shared_ptr<const Frame>> frames;
    std::vector<Mark> marks;
    std::vector<std::string> labels, notes;
    std::string failure;
    long long reportedCount = 0, keptCount = 0, stride = 1, eventCount = 0;
    std::size_t sizeLimit = 0;
    bool hasEnded = false;
};

class Recording final : public RunObserver {
public:
    static constexpr std::size_t MostMarks = 200'000, MostLabels = 10'000, MostNotes = 20;

    explicit Recording(const System& system) : system_(&system) {}

    void add(Frame frame);
    void noteEvent(const System& system, Real time, const std::string& label) override;
    void noteFailure(const System& system, Real time, const std::string& label) override;
    /// For an error that ends the program.
    void setFailure(const std::string& message);
    void markEnded();
    /// For the reader of the page. Returns whether it is new.
    bool addNote(const std::string& note);
    void setSizeLimit(std::size_t bytes);

    Locked<const ViewSettings> settings() const { return {mutex_, settings_}; }
    Locked<ViewSettings> updSettings();

    Excerpt excerptSince(const Cursor& cursor) const;
    long long keptCount() const;
    /// It grows with each change.
    long long revision() const;

private:
    void addMark(Real time, const std::string& label);
    void thinFrames();
    void thinMarks();

    const System* system_; // Only ever compared: the recording may outlive it.
    mutable std::mutex mutex_;
    ViewSettings settings_;
    long long revision_ = 0, epoch_ = 0;

    std::vector<std::shared_ptr<const Frame>> frames_; // Those whose serial the stride divides.
    std::shared_ptr<const Frame> latest_;
    long long reportedCount_ = 0, stride_ = 1;
    std::size_t size_ = 0, sizeLimit_ = 16'000'000;

    /// The events of one label, which are thinned as frames are.
    struct Kind {
        std::string label;
        long long count = 0, stride = 1;
    };
    std::vector<Mark> marks_;
    std::vector<Kind> kinds_;
    std::unordered_map<std::string, int> kindOfLabel_;
    long long eventCount_ = 0;
    std::vector<std::string> notes_;
    std::string failure_;
    bool hasEnded_ = false;
};

} // namespace carom::detail
