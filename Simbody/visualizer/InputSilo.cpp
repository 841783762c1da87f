#include "Simbody/visualizer/detail/Input.h"

#include <condition_variable>
#include <deque>

namespace SimTK::inline carom_abi {

namespace {

template <class A, class B> auto takerOf(std::deque<std::pair<A, B>>& queue, A& first, B& second) {
    return [&] {
        if (queue.empty()) return false;
        std::tie(first, second) = queue.front();
        queue.pop_front();
        return true;
    };
}

} // namespace

struct Visualizer::InputSilo::Queues {
    template <class Change> bool add(Change change) {
        const std::scoped_lock lock(mutex);
        change();
        arrival.notify_all();
        return true;
    }
    template <class Take> bool tryTo(Take take) {
        const std::scoped_lock lock(mutex);
        return take();
    }
    bool hasAny() const { return !keys.empty() || !picks.empty() || !moves.empty(); }

    std::mutex mutex;
    std::condition_variable arrival;
    std::deque<std::pair<unsigned, unsigned>> keys;
    std::deque<std::pair<int, int>> picks;
    std::deque<std::pair<int, Real>> moves;
};

Visualizer::InputSilo::InputSilo() : queues_(std::make_unique<Queues>()) {}
Visualizer::InputSilo::~InputSilo() = default;

bool Visualizer::InputSilo::keyPressed(unsigned key, unsigned modifiers) {
    return queues_->add([&] { queues_->keys.emplace_back(key, modifiers); });
}

bool Visualizer::InputSilo::menuSelected(int menu, int item) {
    return queues_->add([&] { queues_->picks.emplace_back(menu, item); });
}

bool Visualizer::InputSilo::sliderMoved(int slider, Real value) {
    return queues_->add([&] {
        auto& moves = queues_->moves;
        if (!moves.empty() && moves.back().first == slider) moves.pop_back();
        moves.emplace_back(slider, value);
    });
}

template <class Take> bool Visualizer::InputSilo::poll(Take take) const {
    return queues_->tryTo(take) || (source_ && source_->answerPoll() && queues_->tryTo(take));
}

template <class Take> void Visualizer::InputSilo::wait(const char* awaited, Take take) const {
    while (!queues_->tryTo(take)) {
        if (!source_) carom::detail::Input::failNone(awaited);
        if (source_->answerWait(awaited)) continue;
        // It looks again now and then, in case the live view has ended.
        std::unique_lock lock(queues_->mutex);
        if (queues_->arrival.wait_for(lock, std::chrono::milliseconds(200), take)) return;
    }
}

bool Visualizer::InputSilo::isAnyUserInput() const {
    return poll([this] { return queues_->hasAny(); });
}
bool Visualizer::InputSilo::takeKeyHit(unsigned& key, unsigned& modifiers) {
    return poll(takerOf(queues_->keys, key, modifiers));
}
bool Visualizer::InputSilo::takeMenuPick(int& menu, int& item) {
    return poll(takerOf(queues_->picks, menu, item));
}
bool Visualizer::InputSilo::takeSliderMove(int& slider, Real& value) {
    return poll(takerOf(queues_->moves, slider, value));
}

void Visualizer::InputSilo::waitForAnyUserInput() const {
    wait("any input", [this] { return queues_->hasAny(); });
}
void Visualizer::InputSilo::waitForKeyHit(unsigned& key, unsigned& modifiers) {
    wait("a key", takerOf(queues_->keys, key, modifiers));
}
void Visualizer::InputSilo::waitForMenuPick(int& menu, int& item) {
    wait("a menu pick", takerOf(queues_->picks, menu, item));
}
void Visualizer::InputSilo::waitForSliderMove(int& slider, Real& value) {
    wait("a slider", takerOf(queues_->moves, slider, value));
}

void Visualizer::InputSilo::clear() {
    const std::scoped_lock lock(queues_->mutex);
    queues_->keys.clear();
    queues_->picks.clear();
    queues_->moves.clear();
}

} // namespace SimTK::inline carom_abi
