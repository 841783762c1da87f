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

bool Input::isInteractive() const {
    const std::scoped_lock lock(mutex_);
    return !listeners_.all().empty();
}

void Input::tellOfUnusedScript() {
    const std::scoped_lock lock(mutex_);
    if (script_.empty()) return;
    const ScriptLine& next = script_.front();
    printNotice(fmt::format("{}: this input and any after it went unused, because {}.", next.place,
                            listeners_.all().empty() ? "the program has no InputListener"
                            : next.time > time_      ? "no frame was that late"
                                                     : "the program did not wait"));
    script_.clear();
}

// A listener may wait for a lock that the program holds, so mutex_ must be free meanwhile.
bool Input::deliver(UserInput input, std::unique_lock<std::mutex>& lock) {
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
    const Array_<Visualizer::InputListener*> listeners = listeners_.all();
    lock.unlock();
    for (Visualizer::InputListener* listener : listeners)
        if (input.kind == Key    ? listener->keyPressed(input.id, unsigned(input.value))
            : input.kind == Menu ? listener->menuSelected(input.id, int(input.value))
                                 : listener->sliderMoved(input.id, input.value))
            break;
    lock.lock();
    return true;
}

bool Input::receiveFromPage(const UserInput& input) {
    const std::scoped_lock turn(deliveryMutex_);
    try {
        std::unique_lock lock(mutex_);
        return !liveAddress_.empty() && deliver(input, lock);
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        thrown_ = std::current_exception();
        return true;
    }
}

bool Input::playScript(bool isWaiting, std::unique_lock<std::mutex>& lock) {
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
    bool hasGiven = false;
    while (!script_.empty() && !listeners_.all().empty()) {
        const bool isDue = script_.front().time <= time_ || isSameTime(script_.front().time, time_);
        if (!isDue || (script_.front().needsWait && (!isWaiting || hasGiven))) break;
        const std::unique_lock turn(deliveryMutex_, std::try_to_lock);
        if (!turn) break; // The page's input is being delivered.
        const ScriptLine line = std::move(script_.front());
        script_.pop_front();
        if (!deliver(line.input, lock))
            fail("{}: the program has no {}. Give an id that it has added by then.", line.place,
                 line.input.kind == UserInput::Kind::Menu
                     ? fmt::format("menu {} with the item {}", line.input.id, line.input.value)
                     : fmt::format("slider {}", line.input.id));
        hasGiven = true;
    }
    if (hasGiven) idling_.polls = 0;
    return hasGiven;
}

void Input::noteFrame(const State& state) {
    std::unique_lock lock(mutex_);
    time_ = state.getTime();
    if (listeners_.all().empty()) return;
    const Real sum = time_ + state.getQ().sum();
    if (std::exchange(shownSum_, sum) != sum) ++newFrameCount_;
    if (hintTime_ < Infinity && realTime() > hintTime_) {
        hintTime_ = Infinity;
        printNotice("this program listens for keys, menus or sliders. To give it some, run it with "
                    "CAROM_VIEW=live or CAROM_INPUT=SCRIPT.");
    }
    skipMissedWaits();
    playScript(false, lock);
}

// They would otherwise hold back for ever the line that ends the run.
void Input::skipMissedWaits() {
    if (script_.empty() || !script_.front().needsWait) return;
    const auto timed = std::find_if(script_.begin() + 1, script_.end(),
                                    [](const ScriptLine& line) { return line.time > -Infinity; });
    if (timed == script_.end() || timed->time >= time_) return;
    printNotice(
        fmt::format("{}: this input is skipped, because the program did not wait before t = {}.",
                    script_.front().place, Shown{timed->time}));
    script_.erase(script_.begin(), timed);
}

void Input::hintLater() {
    constexpr Real patience = 5;
    const std::scoped_lock lock(mutex_);
    if (script_.empty() && liveAddress_.empty()) hintTime_ = realTime() + patience;
}

bool Input::answerPoll() {
    std::unique_lock lock(mutex_);
    if (playScript(false, lock)) return true;
    const unsigned long long progress = RunObserver::stepCount + newFrameCount_;
    if (progress != idling_.progress) idling_ = {progress};
    if (++idling_.polls < PollsThatWait) return false;
    if (idling_.polls == PollsThatWait) {
        idling_.start = realTime();
        idling_.cpuAtStart = cpuTime();
    }
    const Real duration = realTime() - idling_.start;
    if (duration < SecondsThatWait) return false;
    if (playScript(true, lock)) return true;
    if (liveAddress_.empty() && duration > SecondsThatFail && idling_.polls > 2 * PollsThatWait &&
        cpuTime() - idling_.cpuAtStart < MostIdleCpuPerPoll * Real(idling_.polls)) {
        idling_.polls = 0;
        failWaiting("input, by polling its InputSilo");
    }
    return false;
}

bool Input::answerWait(const char* awaited) {
    std::unique_lock lock(mutex_);
    if (playScript(true, lock)) return true;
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
