// What the copies of a Visualizer share.
#pragma once

#include "Simbody/visualizer/detail/ExitHook.h"
#include "Simbody/visualizer/detail/FrameMaker.h"
#include "Simbody/visualizer/detail/LiveServer.h"
#include "Simbody/visualizer/detail/PageWriter.h"

namespace carom::detail {

/// A System's reporter may own it, so it never uses the System on its way out.
class Scene {
public:
    /// Reads CAROM_VIEW, CAROM_PORT and CAROM_INPUT.
    explicit Scene(const System& shown);
    Scene(const Scene&) = delete;
    Scene& operator=(const Scene&) = delete;
    ~Scene();

    void report(const Visualizer& visualizer, const State& state);
    void close() noexcept;

    Locked<const ViewSettings> settings() const { return recording->settings(); }
    Locked<ViewSettings> updSettings() const { return recording->updSettings(); }

    const System& system;
    const std::shared_ptr<Recording> recording;
    const std::shared_ptr<Input> input;
    FrameMaker frames;
    Array_<DecorativeGeometry, int> decorations;
    Array_<RubberBand, int> rubberBands;
    OwnedList<DecorationGenerator> generators;
    OwnedList<Visualizer::FrameController> controllers;
    std::atomic<long long> reportCount = 0;
    std::unique_ptr<PageWriter> page;   ///< Null if the view is off.
    std::unique_ptr<LiveServer> server; ///< Null unless it is live.

private:
    void record(const Visualizer& visualizer, const State& state);
    Real calcLeadOverClock(Real time);

    std::recursive_mutex recordingMutex_;
    Real pacedTime_ = NaN, pacedClock_ = NaN; // Of the last frame, as it was due.
    std::optional<ExitHook> exitHook_;
};

} // namespace carom::detail
