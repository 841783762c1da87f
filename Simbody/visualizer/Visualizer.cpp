#include "Simbody/visualizer/Visualizer.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/visualizer/detail/Scene.h"

#include <ostream>

namespace SimTK::inline carom_abi {

using carom::detail::failArgument;
using carom::detail::Shown;
using carom::detail::Slider;
using carom::detail::ViewSettings;

namespace {

template <class T> std::unique_ptr<T> adoptNonNull(T* added, const char* what) {
    if (!added) carom::detail::failEmptyHandle(what);
    return std::unique_ptr<T>(added);
}

Slider& requireSlider(ViewSettings& settings, int id) {
    Slider* const slider = settings.findSlider(id);
    if (!slider)
        failArgument("The Visualizer has no slider with the id {}. Add it with addSlider.", id);
    return *slider;
}

void setRange(Slider& slider, Real min, Real max) {
    if (!(isFinite(min) && isFinite(max) && min <= max))
        failArgument(
            "The range of the slider \"{}\" is {} to {}. Give finite numbers, the lower first.",
            slider.title, Shown{min}, Shown{max});
    slider.min = min;
    slider.max = max;
    slider.moveTo(slider.value);
}

} // namespace

Visualizer::Visualizer(const System& system)
    : scene_(std::make_shared<carom::detail::Scene>(system)) {}
Visualizer::Visualizer(const System& system, const Array_<String>&) : Visualizer(system) {}

const MultibodySystem& Visualizer::getSystem() const {
    return MultibodySystem::downcast(scene_->system);
}

void Visualizer::report(const State& state) const { scene_->report(*this, state); }
void Visualizer::shutdown() { scene_->close(); }
void Visualizer::dumpStats(std::ostream& out) const {
    out << "Visualizer: " << scene_->reportCount << " frames reported, and "
        << scene_->recording->keptCount() << " kept in all.\n";
}
void Visualizer::clearStats() { scene_->reportCount = 0; }

Visualizer& Visualizer::addPlot(const std::string& name, std::function<Real(const State&)> value,
                                const std::string& chart) {
    if (!value) failArgument("The plot \"{}\" has no function. Give it one.", name);
    scene_->frames.addPlot({chart.empty() ? name : chart, name}, std::move(value));
    return *this;
}

Visualizer& Visualizer::setReplayFile(const std::string& path) {
    if (path.empty())
        failArgument("The path of the replay is empty. Name a file, such as run.html.");
    if (scene_->page) scene_->page->setPath(path);
    return *this;
}

Visualizer& Visualizer::setReplaySizeLimit(std::size_t bytes) {
    scene_->recording->setSizeLimit(bytes);
    return *this;
}

std::string Visualizer::writeReplay() const { return scene_->page ? scene_->page->write() : ""; }
std::string Visualizer::getLiveAddress() const {
    return scene_->server ? scene_->server->address() : "";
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
    return scene_->generators.adopt(adoptNonNull(generator, "DecorationGenerator"));
}
int Visualizer::addFrameController(FrameController* controller) {
    return scene_->controllers.adopt(adoptNonNull(controller, "FrameController"));
}
int Visualizer::addInputListener(InputListener* listener) {
    return scene_->input->addListener(adoptNonNull(listener, "InputListener"));
}

int Visualizer::getNumDecorations() const { return scene_->decorations.size(); }
int Visualizer::getNumRubberBandLines() const { return scene_->rubberBands.size(); }
int Visualizer::getNumDecorationGenerators() const {
    return static_cast<int>(scene_->generators.all().size());
}
DecorativeGeometry& Visualizer::updDecoration(int i) const { return scene_->decorations.at(i); }
DecorativeLine& Visualizer::updRubberBandLine(int i) const {
    return scene_->rubberBands.at(i).line;
}
const DecorationGenerator& Visualizer::getDecorationGenerator(int i) const {
    return *scene_->generators.all().at(i);
}
DecorationGenerator& Visualizer::updDecorationGenerator(int i) {
    return *scene_->generators.all().at(i);
}
const Array_<Visualizer::FrameController*>& Visualizer::getFrameControllers() const {
    return scene_->controllers.all();
}
const Array_<Visualizer::InputListener*>& Visualizer::getInputListeners() const {
    return scene_->input->listeners();
}

Visualizer& Visualizer::setMode(Mode mode) {
    scene_->updSettings()->mode = mode;
    return *this;
}
Visualizer& Visualizer::setSystemUpDirection(CoordinateDirection up) {
    scene_->updSettings()->up = up;
    return *this;
}
Visualizer& Visualizer::setGroundHeight(Real height) {
    scene_->updSettings()->groundHeight =
        carom::detail::requireFinite("The height of the ground", height);
    return *this;
}
Visualizer& Visualizer::setRealTimeScale(Real scale) {
    scene_->updSettings()->realTimeScale = scale > 0 ? scale : 1;
    return *this;
}
Visualizer& Visualizer::setDesiredFrameRate(Real rate) {
    scene_->updSettings()->frameRate = rate > 0 ? rate : 30;
    return *this;
}
Visualizer& Visualizer::setDesiredBufferLengthInSec(Real length) {
    scene_->updSettings()->bufferLength = length;
    return *this;
}
Visualizer& Visualizer::setShutdownWhenDestructed(bool shuts) {
    scene_->updSettings()->shutsDown = shuts;
    return *this;
}
Visualizer::Mode Visualizer::getMode() const { return scene_->settings()->mode; }
CoordinateDirection Visualizer::getSystemUpDirection() const { return scene_->settings()->up; }
Real Visualizer::getGroundHeight() const { return scene_->settings()->groundHeight; }
Real Visualizer::getRealTimeScale() const { return scene_->settings()->realTimeScale; }
Real Visualizer::getDesiredFrameRate() const { return scene_->settings()->frameRate; }
Real Visualizer::getDesiredBufferLengthInSec() const { return scene_->settings()->bufferLength; }
bool Visualizer::getShutdownWhenDestructed() const { return scene_->settings()->shutsDown; }

Visualizer& Visualizer::addMenu(const String& title, int id,
                                const Array_<std::pair<String, int>>& items) {
    scene_->updSettings()->menus.push_back({title, id, {items.begin(), items.end()}});
    return *this;
}

Visualizer& Visualizer::addSlider(const String& title, int id, Real min, Real max, Real value) {
    Slider slider{.title = title,
                  .id = id,
                  .value = carom::detail::requireFinite("The value of a slider", value)};
    setRange(slider, min, max);
    const auto settings = scene_->updSettings();
    if (Slider* const old = settings->findSlider(id)) *old = slider;
    else settings->sliders.push_back(slider);
    return *this;
}

const Visualizer& Visualizer::setSliderValue(int slider, Real value) const {
    requireSlider(*scene_->updSettings(), slider)
        .moveTo(carom::detail::requireFinite("The value of a slider", value));
    return *this;
}

const Visualizer& Visualizer::setSliderRange(int slider, Real min, Real max) const {
    setRange(requireSlider(*scene_->updSettings(), slider), min, max);
    return *this;
}

const Visualizer& Visualizer::setWindowTitle(const String& title) const {
    scene_->updSettings()->title = title;
    return *this;
}
Visualizer& Visualizer::setBackgroundType(BackgroundType type) {
    scene_->updSettings()->showsGround = type == GroundAndSky;
    return *this;
}
const Visualizer& Visualizer::setBackgroundColor(const Vec3& color) const {
    scene_->updSettings()->background = color;
    return *this;
}

const Visualizer& Visualizer::setCameraTransform(const Transform& X_GC) const {
    scene_->updSettings()->camera = {.eye = X_GC.p(), .forward = -Vec3(X_GC.z()), .up = X_GC.y()};
    return *this;
}
const Visualizer& Visualizer::pointCameraAt(const Vec3& point, const Vec3& up) const {
    const auto settings = scene_->updSettings();
    settings->camera.target = point;
    settings->camera.up = up;
    return *this;
}
const Visualizer& Visualizer::zoomCameraToShowAllGeometry() const {
    const auto settings = scene_->updSettings();
    carom::detail::Camera& camera = settings->camera;
    if (camera.eye.isFinite() && camera.target.isFinite())
        camera.forward = camera.target - camera.eye;
    camera.eye = camera.target = Vec3(NaN);
    return *this;
}
const Visualizer& Visualizer::setCameraFieldOfView(Real angle) const {
    if (!(angle > 0 && angle < Pi))
        failArgument("The field of view is {}. Give an angle between 0 and pi radians.",
                     Shown{angle});
    scene_->updSettings()->fieldOfView = angle;
    return *this;
}

void Visualizer::BodyFollower::generateControls(const Visualizer& visualizer, const State& state,
                                                Array_<DecorativeGeometry>&) {
    const Vec3 target = body_.findStationLocationInGround(state, station_);
    const UnitVec3 up = up_.isNaN() ? UnitVec3(visualizer.getSystemUpDirection()) : up_;
    visualizer.setCameraTransform(target + (offset_.isNaN() ? Vec3(1) : offset_))
        .pointCameraAt(target, up);
}

Visualizer::Reporter::Reporter(const Visualizer& visualizer, Real interval)
    : PeriodicEventReporter(interval), visualizer_(visualizer) {}
Visualizer::Reporter::Reporter(const System& system, Real interval)
    : Reporter(Visualizer(system), interval) {}

void Visualizer::Reporter::handleEvent(const State& state) const { visualizer_.report(state); }

} // namespace SimTK::inline carom_abi

SimTK::Visualizer carom::recordReplay(System& system, Real interval) {
    detail::requireEventInterval(interval);
    const Visualizer visualizer(system);
    system.addEventReporter(new Visualizer::Reporter(visualizer, interval));
    return visualizer;
}
