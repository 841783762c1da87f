#include "Simbody/visualizer/Visualizer.h"

#include "Simbody/visualizer/InputListener.h"

#include <ostream>

namespace SimTK::inline carom_abi {

namespace {

template <class T>
int adoptInto(Array_<std::shared_ptr<T>, int>& list, T* added, const char* what) {
    if (!added) carom::detail::failEmptyHandle(what);
    list.push_back(std::shared_ptr<T>(added));
    return list.size() - 1;
}

} // namespace

Visualizer::Visualizer(const MultibodySystem& system, const Array_<String>&)
    : scene_(std::make_shared<Scene>()) {
    scene_->system = &system;
    scene_->up = system.getUpDirection();
}

// Simbody realizes the State in order to draw it, and programs rely on that.
void Visualizer::report(const State& state) const {
    getSystem().realize(state, Stage::Position);
    ++scene_->frames;
}

void Visualizer::dumpStats(std::ostream& out) const {
    out << "Visualizer: " << scene_->frames << " frames reported, and none drawn.\n";
}

int Visualizer::addDecoration(MobilizedBodyIndex body, const Transform& X_BD,
                              const DecorativeGeometry& geometry) {
    scene_->decorations.push_back(geometry.placedOn(body, X_BD));
    return getNumDecorations() - 1;
}

int Visualizer::addRubberBandLine(MobilizedBodyIndex body1, const Vec3& station1,
                                  MobilizedBodyIndex body2, const Vec3& station2,
                                  const DecorativeLine& line) {
    scene_->rubberBands.push_back({body1, station1, body2, station2, line});
    return getNumRubberBandLines() - 1;
}

int Visualizer::addDecorationGenerator(DecorationGenerator* generator) {
    return adoptInto(scene_->generators, generator, "DecorationGenerator");
}
int Visualizer::addFrameController(FrameController* controller) {
    const int index = adoptInto(scene_->controllers, controller, "FrameController");
    scene_->controllerPointers.push_back(controller);
    return index;
}
int Visualizer::addInputListener(InputListener* listener) {
    const int index = adoptInto(scene_->listeners, listener, "InputListener");
    scene_->listenerPointers.push_back(listener);
    return index;
}

void Visualizer::BodyFollower::generateControls(const Visualizer& visualizer, const State& state,
                                                Array_<DecorativeGeometry>&) {
    const Vec3 target = body_.findStationLocationInGround(state, station_);
    const UnitVec3 up = up_.isNaN() ? UnitVec3(visualizer.getSystemUpDirection()) : up_;
    visualizer.setCameraTransform(target + (offset_.isNaN() ? Vec3(1) : offset_))
        .pointCameraAt(target, up);
}

} // namespace SimTK::inline carom_abi
