#include "Simbody/visualizer/detail/ExitHook.h"

#include <cstdlib>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include <unistd.h>

namespace carom::detail {

namespace {

struct HookRegistry {
    std::recursive_mutex mutex;
    std::vector<ExitHook*> hooks;
    std::terminate_handler nextHandler = nullptr;
};

HookRegistry& hookRegistry() {
    static auto* const registry = new HookRegistry; // Static owners may outlast any destructor.
    return *registry;
}

std::string describeUncaught() {
    try {
        if (const std::exception_ptr error = std::current_exception())
            std::rethrow_exception(error);
    } catch (const std::exception& error) {
        return error.what();
    } catch (...) {
        return "The program threw something that is no std::exception.";
    }
    return "The program called std::terminate.";
}

} // namespace

ExitHook::ExitHook(std::function<void(const std::string&)> function)
    : function_(std::move(function)), process_(getpid()) {
    HookRegistry& registry = hookRegistry();
    const std::scoped_lock lock(registry.mutex);
    static std::once_flag installed;
    std::call_once(installed, [&] {
        std::atexit([] { runAll(""); });
        registry.nextHandler = std::set_terminate(onTerminate);
    });
    registry.hooks.push_back(this);
}

ExitHook::~ExitHook() {
    const std::scoped_lock lock(hookRegistry().mutex);
    std::erase(hookRegistry().hooks, this);
}

bool ExitHook::isInForkedChild() const { return getpid() != process_; }

void ExitHook::runAll(const std::string& failure) {
    const std::scoped_lock lock(hookRegistry().mutex);
    for (const ExitHook* hook : std::exchange(hookRegistry().hooks, {}))
        if (!hook->isInForkedChild()) hook->function_(failure);
}

void ExitHook::onTerminate() {
    runAll(describeUncaught());
    if (const std::terminate_handler next = hookRegistry().nextHandler) next();
    std::abort(); // As the language requires of this handler.
}

} // namespace carom::detail
