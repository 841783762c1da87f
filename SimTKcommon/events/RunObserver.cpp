#include "SimTKcommon/events/RunObserver.h"

#include <algorithm>
#include <vector>

namespace carom::detail {

namespace {

std::vector<std::weak_ptr<RunObserver>>& observersOfThisThread() {
    static thread_local std::vector<std::weak_ptr<RunObserver>> observers;
    return observers;
}

} // namespace

void RunObserver::attach(const std::shared_ptr<RunObserver>& observer) {
    auto& observers = observersOfThisThread();
    std::erase_if(observers,
                  [&](const auto& other) { return other.expired() || other.lock() == observer; });
    observers.push_back(observer);
    attachedCount = observers.size();
}

template <class Tell> void RunObserver::tellAll(Tell tell) {
    if (!isAnyAttached()) return;
    auto& observers = observersOfThisThread();
    std::erase_if(observers, [](const auto& observer) { return observer.expired(); });
    attachedCount = observers.size();
    for (const auto& observer : observers)
        if (const auto alive = observer.lock()) tell(*alive);
}

void RunObserver::announceEvent(const System& system, Real time, const std::string& label) {
    tellAll([&](RunObserver& observer) { observer.noteEvent(system, time, label); });
}

void RunObserver::announceFailure(const System& system, Real time, const std::string& label) {
    tellAll([&](RunObserver& observer) { observer.noteFailure(system, time, label); });
}

} // namespace carom::detail
