#include "Simbody/visualizer/detail/Input.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/utilities/Timing.h"
#include "Simbody/visualizer/detail/Notice.h"

namespace carom::detail {

namespace {

// Polling counts as waiting after this many polls and seconds. An error takes longer, since it
// would end a program that was only slow.
constexpr long long PollsThatWait = 10;
constexpr Real SecondsThatWait = 0.1, SecondsThatFail = 10;
/// A program that computes for longer than this between polls is at work.
constexpr Real MostIdleCpuPerPoll = 1e-3;

} // namespace

int Input::addListener(std::unique_ptr<Visualizer::InputListener> listener) {
    const std::scoped_lock lock(mutex_);
    if (auto* const silo = dynamic_cast<Visualizer::InputSilo*>(listener.get()))
        silo->source_ = this;
    return listeners_.adopt(std::move(listener));
}

void Input::setLiveAddress(const std::string& address) {
    const std::scoped_lock lock(mutex_);
    liveAddress_ = address;
}

bool Input::deliver(UserInput input) {
    using enum UserInput::Kind;
    if (input.kind == Menu && !recording_->settings()->hasMenuItem(input.id, int(input.value)))
        return false;
    if (input.kind == Slider) {
        const auto settings = recording_->updSettings();
        auto* const slider = settings->findSlider(input.id);
        if (!slider) return false;
        slider->moveTo(input.value);
        input.value = slider->value;
    }
    for (Visualizer::InputListener* listener : Array_(listeners_.all())) // One may add another.
        if (input.kind == Key    ? listener->keyPressed(input.id, unsigned(input.value))
            : input.kind == Menu ? listener->menuSelected(input.id, int(input.value))
                                 : listener->sliderMoved(input.id, input.value))
            break;
    return true;
}

bool Input::receiveFromPage(const UserInput& input) {
    const std::scoped_lock lock(mutex_);
    try {
        return !liveAddress_.empty() && deliver(input);
    } catch (...) {
        thrown_ = std::current_exception();
        return true;
    }
}

bool Input::playScript(bool isWaiting) {
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
    bool hasGiven = false;
    while (!script_.empty() && !listeners_.all().empty()) {
        const bool isDue = script_.front().time <= time_ || isSameTime(script_.front().time, time_);
        if (!isDue || (script_.front().needsWait && (!isWaiting || hasGiven))) break;
        const ScriptLine line = std::move(script_.front());
        script_.pop_front();
        if (!deliver(line.input))
            fail("{}: the program has no {}. Give an id that it has added, or put \"wait\" before "
                 "the line if it adds that later.",
                 line.place,
                 line.input.kind == UserInput::Kind::Menu
                     ? fmt::format("menu {} with the item {}", line.input.id, line.input.value)
                     : fmt::format("slider {}", line.input.id));
        hasGiven = true;
    }
    if (hasGiven) idling_.polls = 0;
    return hasGiven;
}

void Input::noteFrame(const State& state) {
    const std::scoped_lock lock(mutex_);
    time_ = state.getTime();
    if (listeners_.all().empty()) return;
    const Real sum = time_ + state.getQ().sum();
    if (std::exchange(shownSum_, sum) != sum) ++newFrameCount_;
    playScript(false);
}

bool Input::answerPoll() {
    const std::scoped_lock lock(mutex_);
    if (playScript(false)) return true;
    const unsigned long long progress = RunObserver::stepCount + newFrameCount_;
    if (progress != idling_.progress) idling_ = {progress};
    if (++idling_.polls < PollsThatWait) return false;
    if (idling_.polls == PollsThatWait) {
        idling_.start = realTime();
        idling_.cpuAtStart = cpuTime();
    }
    const Real duration = realTime() - idling_.start;
    if (duration < SecondsThatWait) return false;
    if (playScript(true)) return true;
    if (liveAddress_.empty() && duration > SecondsThatFail && idling_.polls > 2 * PollsThatWait &&
        cpuTime() - idling_.cpuAtStart < MostIdleCpuPerPoll * Real(idling_.polls)) {
        idling_.polls = 0;
        failWaiting("input, by polling its InputSilo");
    }
    return false;
}

bool Input::answerWait(const char* awaited) {
    const std::scoped_lock lock(mutex_);
    if (playScript(true)) return true;
    if (liveAddress_.empty()) failWaiting(awaited);
    if (!std::exchange(hasToldOfWait_, true))
        printNotice(fmt::format("the program waits for {} from {}", awaited, liveAddress_));
    return false;
}

void Input::failWaiting(const char* awaited) const {
    if (script_.empty()) failNone(awaited);
    fail("{}: the program waits for {}, but this input is not due until t = {}. Add a line for the "
         "wait before it.",
         script_.front().place, awaited, Shown{script_.front().time});
}

void Input::failNone(const char* awaited) {
    fail("The program waits for {}, but none can come. Run it with CAROM_VIEW=live, or give "
         "CAROM_INPUT a script with a line for each wait, such as \"wait key enter\".",
         awaited);
}

} // namespace carom::detail
