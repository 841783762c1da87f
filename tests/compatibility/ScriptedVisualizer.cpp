// Linked into Simbody's examples when they are built against Simbody itself, whose Visualizer needs
// a display. These definitions take the place of the library's. They write each frame's time and q
// to frames.txt, and give the input that CAROM_INPUT names.
#include "Simbody.h"

#include <deque>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace SimTK {

namespace {

struct Input {
    Real time; ///< NaN for one that answers a wait.
    std::string kind, first;
    Real second;
};

std::deque<Input>& pendingInputs() {
    static std::deque<Input> inputs = [] {
        std::deque<Input> read;
        std::ifstream script(std::getenv("CAROM_INPUT"));
        for (std::string line, when; std::getline(script, line);) {
            Input& input = read.emplace_back(Input{NaN, "", "", 0});
            std::istringstream words(line);
            if (words >> when && when == "at") words >> input.time;
            words >> input.kind >> input.first >> input.second;
        }
        return read;
    }();
    return inputs;
}

std::vector<Visualizer::InputListener*> listeners;

void giveNextInput() {
    if (pendingInputs().empty()) throw std::runtime_error("The script has no more input.");
    const auto [time, kind, first, second] = pendingInputs().front();
    pendingInputs().pop_front();
    for (Visualizer::InputListener* listener : listeners)
        if (kind == "key"    ? listener->keyPressed(first == "esc" ? listener->KeyEsc : first[0], 0)
            : kind == "menu" ? listener->menuSelected(std::stoi(first), int(second))
                             : listener->sliderMoved(std::stoi(first), second))
            break;
}

} // namespace

void Visualizer::report(const State& state) const {
    static std::ofstream frames("frames.txt");
    frames << std::setprecision(17) << state.getTime();
    for (int i = 0; i < state.getNQ(); ++i) frames << ' ' << state.getQ()[i];
    frames << std::endl;
    while (!pendingInputs().empty() && pendingInputs().front().time <= state.getTime())
        giveNextInput();
}

int Visualizer::addInputListener(InputListener* listener) {
    listeners.push_back(listener);
    return int(listeners.size()) - 1;
}

void Visualizer::InputSilo::waitForAnyUserInput() const {
    while (!isAnyUserInput()) giveNextInput();
}
void Visualizer::InputSilo::waitForMenuPick(int& menu, int& item) {
    while (!takeMenuPick(menu, item)) giveNextInput();
}

class Visualizer::Reporter::Impl {
public:
    Visualizer visualizer;
};
Visualizer::Reporter::Reporter(const Visualizer& visualizer, Real interval)
    : PeriodicEventReporter(interval), impl(new Impl{visualizer}) {}
Visualizer::Reporter::Reporter(const MultibodySystem& system, Real interval)
    : Reporter(Visualizer(system), interval) {}
Visualizer::Reporter::~Reporter() { delete impl; }
const Visualizer& Visualizer::Reporter::getVisualizer() const { return impl->visualizer; }
void Visualizer::Reporter::handleEvent(const State& state) const { getVisualizer().report(state); }

// The rest only change the picture.
Visualizer::Visualizer(const MultibodySystem&) : impl(nullptr) {}
Visualizer::Visualizer(const Visualizer&) : impl(nullptr) {}
Visualizer::~Visualizer() = default;
Visualizer::Mode Visualizer::getMode() const { return PassThrough; }
void Visualizer::dumpStats(std::ostream&) const {}
int Visualizer::addFrameController(FrameController*) { return 0; }
int Visualizer::addDecorationGenerator(DecorationGenerator*) { return 0; }
int Visualizer::addDecoration(MobilizedBodyIndex, const Transform&, const DecorativeGeometry&) {
    return 0;
}
int Visualizer::addRubberBandLine(MobilizedBodyIndex, const Vec3&, MobilizedBodyIndex, const Vec3&,
                                  const DecorativeLine&) {
    return 0;
}

#define IGNORE(...)                                                                                \
    Visualizer& Visualizer::__VA_ARGS__ { return *this; }
#define IGNORE_CONST(...)                                                                          \
    const Visualizer& Visualizer::__VA_ARGS__ const { return *this; }
IGNORE(addMenu(const String&, int, const Array_<std::pair<String, int>>&));
IGNORE(addSlider(const String&, int, Real, Real, Real));
IGNORE(setBackgroundType(BackgroundType));
IGNORE(setDesiredBufferLengthInSec(Real));
IGNORE(setDesiredFrameRate(Real));
IGNORE(setGroundHeight(Real));
IGNORE(setMode(Mode));
IGNORE(setRealTimeScale(Real));
IGNORE(setShutdownWhenDestructed(bool));
IGNORE(setSystemUpDirection(const CoordinateDirection&));
IGNORE_CONST(pointCameraAt(const Vec3&, const Vec3&));
IGNORE_CONST(setBackgroundColor(const Vec3&));
IGNORE_CONST(setCameraClippingPlanes(Real, Real));
IGNORE_CONST(setCameraTransform(const Transform&));
IGNORE_CONST(setShowFrameNumber(bool));
IGNORE_CONST(setShowFrameRate(bool));
IGNORE_CONST(setShowShadows(bool));
IGNORE_CONST(setShowSimTime(bool));
IGNORE_CONST(setSliderRange(int, Real, Real));
IGNORE_CONST(setSliderValue(int, Real));
IGNORE_CONST(setWindowTitle(const String&));

} // namespace SimTK
