// Runs a function if the program ends without destroying its owner.
#pragma once

#include <functional>
#include <string>

namespace carom::detail {

/// That happens with exit(), with an owner that is leaked, and with an exception that nothing
/// catches, whose message the function then gets.
class ExitHook {
public:
    explicit ExitHook(std::function<void(const std::string& failure)> function);
    ExitHook(const ExitHook&) = delete;
    ExitHook& operator=(const ExitHook&) = delete;
    ~ExitHook();

    /// A forked child has none of its parent's threads, and must leave its page alone.
    bool isInForkedChild() const;

private:
    static void runAll(const std::string& failure);
    static void onTerminate();

    std::function<void(const std::string&)> function_;
    int process_;
};

} // namespace carom::detail
