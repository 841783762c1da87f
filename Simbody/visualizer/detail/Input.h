// Brings input from the live view, or from a script, to a program's listeners.
#pragma once

#include "Simbody/visualizer/detail/InputScript.h"
#include "Simbody/visualizer/detail/OwnedList.h"
#include "Simbody/visualizer/detail/Recording.h"

namespace carom::detail {

/// Any thread may use it. Listeners are called one at a time.
class Input {
public:
    Input(std::shared_ptr<Recording> recording, std::deque<ScriptLine> script)
        : recording_(std::move(recording)), script_(std::move(script)) {}

    int addListener(std::unique_ptr<Visualizer::InputListener> listener);
    const Array_<Visualizer::InputListener*>& listeners() const { return listeners_.all(); }

    bool isInteractive() const;
    /// If the program still runs after some seconds, and can get no input, the user is told how.
    void hintLater();
    void tellOfUnusedScript();

    /// An empty address says that the live view has ended.
    void setLiveAddress(const std::string& address);
    /// Returns false if the program has no such slider or menu item. What a listener throws is
    /// thrown again on the program's own thread.
    bool receiveFromPage(const UserInput& input);

    /// Gives the script's input that is due by the time of this State.
    void noteFrame(const State& state);
    /// For a silo that has been found empty. Returns whether it gave any input.
    bool answerPoll();
    /// The same, for a silo that is being waited on. Throws if no input can ever come.
    bool answerWait(const char* awaited);
    [[noreturn]] static void failNone(const char* awaited);

private:
    bool deliver(UserInput input, std::unique_lock<std::mutex>& lock);
    void skipMissedWaits();
    bool playScript(bool isWaiting, std::unique_lock<std::mutex>& lock);
    [[noreturn]] void failWaiting(const char* awaited) const;

    /// A spell in which the program has polled, and neither stepped nor shown anything new.
    struct Idling {
        unsigned long long progress = 0;
        long long polls = 0;
        Real start = 0, cpuAtStart = 0;
    };

    std::shared_ptr<Recording> recording_;
    std::recursive_mutex
        deliveryMutex_;        // Held while listeners run. The program never waits for it.
    mutable std::mutex mutex_; // For all that follows.
    OwnedList<Visualizer::InputListener> listeners_;
    std::deque<ScriptLine> script_;
    std::string liveAddress_;
    bool hasToldOfWait_ = false;
    Real hintTime_ = Infinity; // By the wall clock.
    std::exception_ptr thrown_;
    Real time_ = -Infinity, shownSum_ = 0;
    unsigned long long newFrameCount_ = 0;
    Idling idling_;
};

} // namespace carom::detail
