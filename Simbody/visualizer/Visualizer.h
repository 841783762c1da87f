// Simbody's Visualizer. Its window is a web page: see docs/viewing.md.
#pragma once

#include "Simbody/visualizer/DecorationSubsystem.h"

namespace carom::detail {
class Scene;
} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// It records the frames that it is given, and leaves a page that plays them. The environment
/// variable CAROM_VIEW may be `live`, to serve that page during the run, or `off`.
///
/// Copies share one scene, which lives as long as any of them. It adopts the pointers that it is
/// given.
class Visualizer {
public:
    class FrameController;
    class BodyFollower;
    class InputListener;
    class InputSilo;
    class Reporter;

    enum Mode { PassThrough = 1, Sampling, RealTime };
    enum BackgroundType { GroundAndSky = 1, SolidColor };
    enum PredefinedMenuIds { ViewMenuId = -1 };

    /// A System without bodies gets a page of plots. The search path has no effect.
    explicit Visualizer(const System& system);
    Visualizer(const System& system, const Array_<String>& searchPath);

    const MultibodySystem& getSystem() const;
    int getRefCount() const { return static_cast<int>(scene_.use_count()); }

    void report(const State& state) const;
    void drawFrameNow(const State& state) const { report(state); }
    void flushFrames() const {}
    /// Writes the page, and ends the live view.
    void shutdown();
    void dumpStats(std::ostream& out) const;
    void clearStats();

    // These are Carom's own.

    /// The function gets a State at stage Acceleration. Plots that name one chart share it.
    Visualizer& addPlot(const std::string& name, std::function<Real(const State&)> value,
                        const std::string& chart = "");
    /// The default is the program's name with ".html", in the working directory.
    Visualizer& setReplayFile(const std::string& path);
    /// Frames are thinned to fit this many bytes. The default is 16 million.
    Visualizer& setReplaySizeLimit(std::size_t bytes);
    /// Writes the page as it is now, and returns its path, which is empty if the view is off.
    std::string writeReplay() const;
    /// With its token. It is empty unless the view is live.
    std::string getLiveAddress() const;

    // Each of these returns the index of what it adds.
    int addDecoration(MobilizedBodyIndex body, const Transform& X_BD,
                      const DecorativeGeometry& geometry);
    int addRubberBandLine(MobilizedBodyIndex body1, const Vec3& station1, MobilizedBodyIndex body2,
                          const Vec3& station2, const DecorativeLine& line);
    int addDecorationGenerator(DecorationGenerator* generator);
    int addFrameController(FrameController* controller);
    int addInputListener(InputListener* listener);
    int getNumDecorations() const;
    int getNumRubberBandLines() const;
    int getNumDecorationGenerators() const;
    int getNumFrameControllers() const { return static_cast<int>(getFrameControllers().size()); }
    int getNumInputListeners() const { return static_cast<int>(getInputListeners().size()); }
    const DecorativeGeometry& getDecoration(int i) const { return updDecoration(i); }
    DecorativeGeometry& updDecoration(int i) const;
    const DecorativeLine& getRubberBandLine(int i) const { return updRubberBandLine(i); }
    DecorativeLine& updRubberBandLine(int i) const;
    const DecorationGenerator& getDecorationGenerator(int i) const;
    DecorationGenerator& updDecorationGenerator(int i);
    const FrameController& getFrameController(int i) const { return *getFrameControllers().at(i); }
    FrameController& updFrameController(int i) { return *getFrameControllers().at(i); }
    const InputListener& getInputListener(int i) const { return *getInputListeners().at(i); }
    InputListener& updInputListener(int i) { return *getInputListeners().at(i); }
    const Array_<FrameController*>& getFrameControllers() const;
    const Array_<InputListener*>& getInputListeners() const;

    /// In a live view, RealTime holds the run to the clock. PassThrough holds it to the frame rate
    /// if it has listeners, and a browser is watching. Nothing else makes the program wait.
    Visualizer& setMode(Mode mode);
    Visualizer& setSystemUpDirection(CoordinateDirection up);
    Visualizer& setGroundHeight(Real height);
    Visualizer& setRealTimeScale(Real scale);
    Visualizer& setDesiredFrameRate(Real rate);
    Mode getMode() const;
    Real getDesiredFrameRate() const;
    CoordinateDirection getSystemUpDirection() const;
    Real getGroundHeight() const;
    Real getRealTimeScale() const;

    // These are kept, and have no effect.
    Visualizer& setDesiredBufferLengthInSec(Real length);
    Visualizer& setShutdownWhenDestructed(bool shuts);
    Real getDesiredBufferLengthInSec() const;
    Real getActualBufferLengthInSec() const { return 0; }
    int getActualBufferLengthInFrames() const { return 0; }
    bool getShutdownWhenDestructed() const;

    Visualizer& addMenu(const String& title, int id, const Array_<std::pair<String, int>>& items);
    Visualizer& addSlider(const String& title, int id, Real min, Real max, Real value);
    const Visualizer& setSliderValue(int slider, Real value) const;
    const Visualizer& setSliderRange(int slider, Real min, Real max) const;

    const Visualizer& setWindowTitle(const String& title) const;
    Visualizer& setBackgroundType(BackgroundType type);
    const Visualizer& setBackgroundColor(const Vec3& color) const;
    // The page always shows the time and the frame, and never shadows or the rate.
    const Visualizer& setShowShadows(bool) const { return *this; }
    const Visualizer& setShowFrameRate(bool) const { return *this; }
    const Visualizer& setShowSimTime(bool) const { return *this; }
    const Visualizer& setShowFrameNumber(bool) const { return *this; }

    /// The camera looks along its -z, with y up.
    const Visualizer& setCameraTransform(const Transform& X_GC) const;
    const Visualizer& pointCameraAt(const Vec3& point, const Vec3& up) const;
    const Visualizer& zoomCameraToShowAllGeometry() const;
    /// Vertical, in radians.
    const Visualizer& setCameraFieldOfView(Real angle) const;
    /// It has no effect: the page fits the planes to the scene.
    const Visualizer& setCameraClippingPlanes(Real /*near*/, Real /*far*/) const { return *this; }

private:
    std::shared_ptr<carom::detail::Scene> scene_;
};

class Visualizer::FrameController {
public:
    virtual ~FrameController() = default;
    virtual void generateControls(const Visualizer& visualizer, const State& state,
                                  Array_<DecorativeGeometry>& geometry) = 0;
};

/// Keeps the camera pointed at a station.
class Visualizer::BodyFollower : public FrameController {
public:
    explicit BodyFollower(const MobilizedBody& body, const Vec3& station = Vec3(0),
                          const Vec3& offset = Vec3(NaN), const UnitVec3& up = UnitVec3())
        : body_(body), station_(station), offset_(offset), up_(up) {}
    void generateControls(const Visualizer& visualizer, const State& state,
                          Array_<DecorativeGeometry>& geometry) override;

private:
    MobilizedBody body_;
    Vec3 station_;
    Vec3 offset_;
    UnitVec3 up_;
};

class Visualizer::Reporter : public PeriodicEventReporter {
public:
    explicit Reporter(const Visualizer& visualizer, Real interval = Infinity);
    explicit Reporter(const System& system, Real interval = Infinity);
    const Visualizer& getVisualizer() const { return visualizer_; }
    void handleEvent(const State& state) const override;

private:
    Visualizer visualizer_;
};

} // namespace SimTK::inline carom_abi

namespace carom {

/// Adds a Visualizer that takes a frame at each multiple of the interval. Call it before
/// realizeTopology().
Visualizer recordReplay(System& system, Real interval = 1.0 / 30);

} // namespace carom
