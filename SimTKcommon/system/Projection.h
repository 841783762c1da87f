// What is asked of, and learned from, a projection onto the constraints.
#pragma once

#include "SimTKcommon/values/Scalar.h"

#include <string>

namespace carom {

/// How nearly the constraint equations repeat each other, at one State.
struct ConstraintRank {
    int redundantCount = 0;
    /// About the square of the least angle between one of the others and the rest. It falls to zero
    /// towards a singular pose.
    Real margin = 1;
};

} // namespace carom

namespace SimTK::inline carom_abi {

class ProjectOptions {
public:
    enum Option {
        None = 0,
        LocalOnly = 1,
        DontThrow = 2,
        UseInfinityNorm = 4,
        ForceProjection = 8,
        ForceFullNewton = 16,
        /// projectU changes the speeds as an impulse would, and not by the least amount.
        ConserveMomentum = 32
    };

    ProjectOptions() = default;
    explicit ProjectOptions(Real accuracy) { setRequiredAccuracy(accuracy); }
    explicit ProjectOptions(Option option) : options_(option) {}

    ProjectOptions& clear() { return *this = {}; }
    /// A value that is not positive selects the default.
    ProjectOptions& setRequiredAccuracy(Real accuracy) {
        accuracy_ = accuracy > 0 ? accuracy : getDefaultRequiredAccuracy();
        return *this;
    }
    /// A projection aims at this fraction of the required accuracy.
    ProjectOptions& setOvershootFactor(Real factor) {
        overshoot_ = factor;
        return *this;
    }
    /// An error above this limit fails at once.
    ProjectOptions& setProjectionLimit(Real limit) {
        limit_ = limit;
        return *this;
    }
    /// projectU leaves out the equations whose margin is less (see ConstraintRank), whatever their
    /// errors.
    ProjectOptions& setLeastMargin(Real margin) {
        leastMargin_ = margin;
        return *this;
    }
    ProjectOptions& setOption(Option option) {
        options_ |= option;
        return *this;
    }
    ProjectOptions& clearOption(Option option) {
        options_ &= ~option;
        return *this;
    }

    Real getRequiredAccuracy() const { return accuracy_; }
    Real getOvershootFactor() const { return overshoot_; }
    Real getProjectionLimit() const { return limit_; }
    Real getLeastMargin() const { return leastMargin_; }
    bool isOptionSet(Option option) const { return (options_ & option) != 0; }
    static constexpr Real getDefaultRequiredAccuracy() { return 1e-4; }

private:
    Real accuracy_ = getDefaultRequiredAccuracy();
    Real overshoot_ = 0.1;
    Real limit_ = Infinity;
    Real leastMargin_ = 0;
    int options_ = None;
};

class ProjectResults {
public:
    enum Status { Invalid = -1, Succeeded, FailedToAchieveAccuracy, FailedToConverge };

    ProjectResults& clear() { return *this = {}; }
    ProjectResults& setExitStatus(Status status) {
        status_ = status;
        return *this;
    }
    ProjectResults& setAnyChangeMade(bool changed) {
        changed_ = changed;
        return *this;
    }
    ProjectResults& setProjectionLimitExceeded(bool exceeded) {
        limitExceeded_ = exceeded;
        return *this;
    }
    ProjectResults& setNumIterations(int count) {
        iterations_ = count;
        return *this;
    }
    ProjectResults& setNormOnEntrance(Real norm, int worst) {
        normOnEntrance_ = norm;
        worst_ = worst;
        return *this;
    }
    ProjectResults& setNormOnExit(Real norm) {
        normOnExit_ = norm;
        return *this;
    }

    /// Says which constraints failed, for an error message.
    ProjectResults& setConflict(std::string conflict) {
        conflict_ = std::move(conflict);
        return *this;
    }

    bool isValid() const { return status_ != Invalid; }
    Status getExitStatus() const { return status_; }
    bool getAnyChangeMade() const { return changed_; }
    bool getProjectionLimitExceeded() const { return limitExceeded_; }
    int getNumIterations() const { return iterations_; }
    Real getNormOnEntrance() const { return normOnEntrance_; }
    Real getNormOnExit() const { return normOnExit_; }
    int getWorstErrorOnEntrance() const { return worst_; }
    const std::string& getConflict() const { return conflict_; }

private:
    Status status_ = Invalid;
    bool changed_ = false;
    bool limitExceeded_ = false;
    int iterations_ = 0;
    int worst_ = -1;
    Real normOnEntrance_ = NaN;
    Real normOnExit_ = NaN;
    std::string conflict_;
};

} // namespace SimTK::inline carom_abi
