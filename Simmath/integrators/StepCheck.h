// Lets a program stop runs whose integrator it cannot reach, such as those of an analysis.
#pragma once

#include <functional>
#include <utility>

namespace carom {

/// While it lives, every integrator on its thread calls the function before each step. What that
/// throws ends the run, which can go on later.
class StepCheck {
public:
    explicit StepCheck(std::function<void()> check)
        : check_(std::move(check)), outer_(std::exchange(innermost, this)) {}
    StepCheck(const StepCheck&) = delete;
    StepCheck& operator=(const StepCheck&) = delete;
    ~StepCheck() { innermost = outer_; }

    static void callAll() {
        for (const StepCheck* own = innermost; own; own = own->outer_) own->check_();
    }

private:
    static inline thread_local constinit const StepCheck* innermost = nullptr;
    std::function<void()> check_;
    const StepCheck* outer_;
};

} // namespace carom
