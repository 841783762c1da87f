#include "Simbody/visualizer/detail/Scene.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Bytes.h"
#include "SimTKcommon/files/detail/Words.h"
#include "SimTKcommon/utilities/Timing.h"
#include "Simbody/visualizer/detail/Notice.h"
#include "Simbody/visualizer/detail/Page.h"

namespace carom::detail {

namespace {

enum class Viewing { Replay, Live, Off };

std::string environmentValue(const char* name) {
    const char* const value = std::getenv(name);
    return value ? value : "";
}

Viewing chosenViewing() {
    const std::string given = environmentValue("CAROM_VIEW"), choice = String::toLower(given);
    if (choice == "off") return Viewing::Off;
    if (!choice.empty() && choice != "replay" && choice != "live")
        failArgument("CAROM_VIEW is \"{}\". Set it to replay, live or off.", printable(given));
    if (PageBeforeData.empty()) {
        printNotice("there is no replay, because Carom was built without its page. Install "
                    "libjs-three and libjs-dygraphs, and build it again.");
        return Viewing::Off;
    }
    return choice == "live" ? Viewing::Live : Viewing::Replay;
}

int chosenPort() {
    const std::string given = environmentValue("CAROM_PORT");
    std::uint16_t port = 0;
    if (!given.empty() && convertWord(given, port) != std::errc())
        failArgument("CAROM_PORT is \"{}\". Give a number up to 65535, or leave it unset.",
                     printable(given));
    return port;
}

std::deque<ScriptLine> chosenScript() {
    const std::string path = environmentValue("CAROM_INPUT");
    return path.empty() ? std::deque<ScriptLine>() : readInputScript(path);
}

} // namespace

Scene::Scene(const System& shown)
    : system(shown), recording(std::make_shared<Recording>(shown)),
      input(std::make_shared<Input>(recording, chosenScript())), frames(shown, *recording) {
    {
        const auto given = updSettings();
        given->title = programName();
        given->up = system.getUpDirection();
        given->showsGround = !system.getUseUniformBackground();
    }
    const Viewing viewing = chosenViewing();
    if (viewing == Viewing::Off) return;
    if (viewing == Viewing::Live) {
        server = std::make_unique<LiveServer>(recording, input, chosenPort());
        printNotice("the live view is at " + server->address());
    }
    page = std::make_unique<PageWriter>(recording);
    input->hintLater();
    RunObserver::attach(recording);
    exitHook_.emplace([this](const std::string& failure) {
        if (!failure.empty()) recording->setFailure(failure);
        close();
    });
}

Scene::~Scene() {
    if (exitHook_ && exitHook_->isInForkedChild()) {
        std::ignore = page.release();
        std::ignore = server.release();
        return;
    }
    exitHook_.reset();
    close();
}

// NOLINTNEXTLINE(readability-make-member-function-const): it ends what the scene owns.
void Scene::close() noexcept {
    input->tellOfUnusedScript();
    recording->markEnded();
    if (page) page->close();
    if (server) server->close();
}

void Scene::report(const Visualizer& visualizer, const State& state) {
    // Simbody realizes the State in order to draw it, and programs rely on that.
    system.realize(state, Stage::Position);
    ++reportCount;
    if (page) record(visualizer, state);
    input->noteFrame(state);
    if (server) sleepInSec(calcLeadOverClock(state.getTime()));
}

void Scene::record(const Visualizer& visualizer, const State& state) {
    const std::scoped_lock lock(recordingMutex_);
    RunObserver::attach(recording);
    page->keepUpToDate();
    Array_<DecorativeGeometry> geometry(decorations.begin(), decorations.end());
    for (const RubberBand& band : rubberBands)
        geometry.push_back(band.inGround(visualizer.getSystem().getMatterSubsystem(), state));
    for (DecorationGenerator* generator : generators.all())
        generator->generateDecorations(state, geometry);
    for (Visualizer::FrameController* controller : controllers.all())
        controller->generateControls(visualizer, state, geometry);
    recording->add(frames.make(state, geometry));
}

// A run that has fallen behind, or gone back, does not race to catch up.
Real Scene::calcLeadOverClock(Real time) {
    constexpr Real longestLag = 0.2;
    const bool isSteered = server->isWatched() && input->isInteractive();
    const std::scoped_lock lock(recordingMutex_);
    const auto given = settings();
    const Real pause = given->mode == Visualizer::RealTime
                           ? (time - pacedTime_) / given->realTimeScale
                       : given->mode == Visualizer::PassThrough && isSteered ? 1 / given->frameRate
                                                                             : 0;
    const Real now = realTime(), due = pacedClock_ + pause;
    pacedClock_ = pause > 0 && due > now - longestLag ? due : now;
    pacedTime_ = time;
    return std::max(pacedClock_ - now, 0.0);
}

} // namespace carom::detail
