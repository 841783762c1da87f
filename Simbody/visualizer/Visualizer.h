// Simbody's Visualizer, without a window: it keeps what it is told, draws nothing and never waits.
#pragma once

#include "Simbody/visualizer/DecorationSubsystem.h"

namespace SimTK::inline carom_abi {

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

    explicit Visualizer(const MultibodySystem& system, const Array_<String>& searchPath = {});

    const MultibodySystem& getSystem() const { return *scene_->system; }
    int getRefCount() const { return static_cast<int>(scene_.use_count()); }

    void report(const State& state) const;
    void drawFrameNow(const State& state) const { report(state); }
    void flushFrames() const {}
    void shutdown() {}
    void dumpStats(std::ostream& out) const;
    void clearStats() { scene_->frames = 0; }

    // Each of these returns the index of what it adds.
    int addDecoration(MobilizedBodyIndex body, const Transform& X_BD,
                      const DecorativeGeometry& geometry);
    int addRubberBandLine(MobilizedBodyIndex body1, const Vec3& station1, MobilizedBodyIndex body2,
                          const Vec3& station2, const DecorativeLine& line);
    int addDecorationGenerator(DecorationGenerator* generator);
    int addFrameController(FrameController* controller);
    int addInputListener(InputListener* listener);
    int getNumDecorations() const { return scene_->decorations.size(); }
    int getNumRubberBandLines() const { return scene_->rubberBands.size(); }
    int getNumDecorationGenerators() const { return scene_->generators.size(); }
    int getNumFrameControllers() const { return scene_->controllers.size(); }
    int getNumInputListeners() const { return scene_->listeners.size(); }
    const DecorativeGeometry& getDecoration(int i) const { return updDecoration(i); }
    DecorativeGeometry& updDecoration(int i) const { return scene_->decorations.at(i); }
    const DecorativeLine& getRubberBandLine(int i) const { return updRubberBandLine(i); }
    DecorativeLine& updRubberBandLine(int i) const { return scene_->rubberBands.at(i).line; }
    const DecorationGenerator& getDecorationGenerator(int i) const {
        return *scene_->generators.at(i);
    }
    DecorationGenerator& updDecorationGenerator(int i) { return *scene_->generators.at(i); }
    const FrameController& getFrameController(int i) const { return *scene_->controllers.at(i); }
    FrameController& updFrameController(int i) { return *scene_->controllers.at(i); }
    const InputListener& getInputListener(int i) const { return *scene_->listeners.at(i); }
    InputListener& updInputListener(int i) { return *scene_->listeners.at(i); }

    const Array_<FrameController*>& getFrameControllers() const {
        return scene_->controllerPointers;
    }
    const Array_<InputListener*>& getInputListeners() const { return scene_->listenerPointers; }

    Visualizer& setMode(Mode mode) {
        scene_->mode = mode;
        return *this;
    }
    Visualizer& setSystemUpDirection(CoordinateDirection up) {
        scene_->up = up;
        return *this;
    }
    Visualizer& setGroundHeight(Real height) {
        scene_->groundHeight = height;
        return *this;
    }
    Visualizer& setDesiredFrameRate(Real rate) {
        scene_->frameRate = rate > 0 ? rate : 30;
        return *this;
    }
    Visualizer& setRealTimeScale(Real scale) {
        scene_->realTimeScale = scale > 0 ? scale : 1;
        return *this;
    }
    Visualizer& setDesiredBufferLengthInSec(Real length) {
        scene_->bufferLength = length;
        return *this;
    }
    Visualizer& setShutdownWhenDestructed(bool shuts) {
        scene_->shutsDown = shuts;
        return *this;
    }
    Mode getMode() const { return scene_->mode; }
    CoordinateDirection getSystemUpDirection() const { return scene_->up; }
    Real getGroundHeight() const { return scene_->groundHeight; }
    Real getDesiredFrameRate() const { return scene_->frameRate; }
    Real getRealTimeScale() const { return scene_->realTimeScale; }
    Real getDesiredBufferLengthInSec() const { return scene_->bufferLength; }
    Real getActualBufferLengthInSec() const { return 0; }
    int getActualBufferLengthInFrames() const { return 0; }
    bool getShutdownWhenDestructed() const { return scene_->shutsDown; }

    // These concern only a window, and have no effect.
    Visualizer& addMenu(const String& /*title*/, int /*id*/,
                        const Array_<std::pair<String, int>>& /*items*/) {
        return *this;
    }
    Visualizer& addSlider(const String& /*title*/, int /*id*/, Real /*min*/, Real /*max*/,
                          Real /*value*/) {
        return *this;
    }
    Visualizer& setBackgroundType(BackgroundType) { return *this; }
    const Visualizer& setBackgroundColor(const Vec3&) const { return *this; }
    const Visualizer& setShowShadows(bool) const { return *this; }
    const Visualizer& setShowFrameRate(bool) const { return *this; }
    const Visualizer& setShowSimTime(bool) const { return *this; }
    const Visualizer& setShowFrameNumber(bool) const { return *this; }
    const Visualizer& setWindowTitle(const String&) const { return *this; }
    const Visualizer& setSliderValue(int /*slider*/, Real) const { return *this; }
    const Visualizer& setSliderRange(int /*slider*/, Real /*min*/, Real /*max*/) const {
        return *this;
    }
    const Visualizer& setCameraTransform(const Transform&) const { return *this; }
    const Visualizer& setCameraFieldOfView(Real) const { return *this; }
    const Visualizer& setCameraClippingPlanes(Real /*near*/, Real /*far*/) const { return *this; }
    const Visualizer& pointCameraAt(const Vec3& /*point*/, const Vec3& /*up*/) const {
        return *this;
    }
    const Visualizer& zoomCameraToShowAllGeometry() const { return *this; }

private:
    struct Scene {
        const MultibodySystem* system = nullptr;
        Array_<DecorativeGeometry, int> decorations;
        Array_<carom::detail::RubberBand, int> rubberBands;
        Array_<std::shared_ptr<DecorationGenerator>, int> generators;
        Array_<std::shared_ptr<FrameController>, int> controllers;
        Array_<std::shared_ptr<InputListener>, int> listeners;
        Array_<FrameController*> controllerPointers;
        Array_<InputListener*> listenerPointers;
        Mode mode = PassThrough;
        CoordinateDirection up = YAxis;
        Real groundHeight = 0;
        Real frameRate = 30;
        Real realTimeScale = 1;
        Real bufferLength = 0.15;
        bool shutsDown = false;
        long long frames = 0;
    };
    std::shared_ptr<Scene> scene_;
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
    explicit Reporter(const Visualizer& visualizer, Real interval = Infinity)
        : PeriodicEventReporter(interval), visualizer_(visualizer) {}
    explicit Reporter(const MultibodySystem& system, Real interval = Infinity)
        : Reporter(Visualizer(system), interval) {}
    const Visualizer& getVisualizer() const { return visualizer_; }
    void handleEvent(const State& state) const override { visualizer_.report(state); }

private:
    Visualizer visualizer_;
};

} // namespace SimTK::inline carom_abi
