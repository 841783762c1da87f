// What the contacts do to the speeds and the positions in one step. Each solve poses other laws on
// the same ContactSet:
//
//     land       gap / horizon + rate >= 0, with friction. The positions follow these speeds.
//     rebound    Newton's restitution, in the islands where bodies have struck each other.
//     separate   without friction, the least displacement that removes what overlap there is.
#pragma once

#include "Nonsmooth/rigid/RigidContactIntegrator.h"
#include "Nonsmooth/rigid/detail/ConeSolver.h"
#include "Nonsmooth/rigid/detail/ContactSet.h"
#include "Nonsmooth/rigid/detail/SpeedResponse.h"
#include "Nonsmooth/schemes/detail/Unconverged.h"

namespace carom::detail {

/// What holds for a whole step.
struct StepSetting {
    const RigidContactOptions& options;
    WorkerPool& pool;
    Assembler& path;
    ContactMemory& listedMemory;    ///< Of the last step, and then of this.
    const ShapeMemory& shapeMemory; ///< Of the last step.
    Real duration;
    Real nominalStep; ///< The next one is no longer.
};

class Kick {
public:
    void start(const ShapeModel& model) { contacts_.start(model); }

    /// For a first half-step that no kick has foreseen. Makes the least change to its displacement
    /// that leaves no overlap. If the State is new, throws for shapes that overlap deeply.
    void guard(const Instant& at, const StepSetting& setting, bool isNew, Real* displacement);

    /// Finds the contacts, and the speeds that follow from `before` and `free`.
    void begin(const Instant& at, const StepSetting& setting);
    /// The same for a `free` that has changed a little.
    void repeat(const Instant& at, const StepSetting& setting);
    /// Adds the displacement that removes overlap, and writes the results of the step.
    void finish(const Instant& at, const StepSetting& setting, Real* displacement,
                ShapeMemory& memory);

    SpeedField before, free; ///< At the start of the step, and at its end without impulses.
    const std::vector<Real>& landing() const { return landing_.u; }
    const std::vector<Real>& after() const { return hasRebound_ ? after_.u : landing_.u; }
    bool hasRebound() const { return hasRebound_; }
    Real error() const { return error_; }

private:
    enum class Separation : std::uint8_t { Ahead, Behind }; // Of the kick.

    /// How much of the time before a short step counts towards its mean force.
    static Real borrowedTimeOf(const StepSetting& setting) {
        return std::min(setting.nominalStep - setting.duration, setting.shapeMemory.forceSpan);
    }
    /// From the middle of this step to that of the next.
    static Real horizonOf(const StepSetting& setting) {
        return (setting.duration + setting.nominalStep) / 2;
    }
    /// A gap of less than a billionth of the contact is round-off. In the law it would tilt a face
    /// that lies flat.
    static Real openGapOf(const ContactTerms& terms) {
        return terms.gap > 1e-9 * terms.size ? terms.gap : 0;
    }
    void prepare(const Instant& at, const StepSetting& setting);
    void build(const Instant& at, const StepSetting& setting);
    void land(const Instant& at, const StepSetting& setting, bool isFirst);
    void poseLanding(const StepSetting& setting, bool isFirst);
    void spreadFalls();
    void rebound(const Instant& at, const StepSetting& setting);
    bool rebounds(int contact, const StepSetting& setting) const;
    void calcAppliedAccelerations(const Instant& at, WorkerPool& pool);
    Real calcReboundSpeed(int contact, const StepSetting& setting) const;
    void separate(const Instant& at, const StepSetting& setting, Separation when,
                  Real* displacement);
    void refuseDeepOverlaps(const StepSetting& setting) const;
    void refuseIfForced(int contact, const StepSetting& setting) const;
    void solve(const StepSetting& setting, int leastSweeps, std::span<const char> isChosen,
               std::vector<ConeLaw>& laws, std::vector<Real>& w);
    [[noreturn]] void failIn(int island, const Instant& at, const StepSetting& setting);
    template <class Test> bool chooseIslands(WorkerPool& pool, Test test);
    int islandOf(int contact) const {
        return solver_.islands().islandOf(contacts_.problem().contacts[contact].sides[0].node);
    }
    ContactOutcome outcomeOf(int contact, const StepSetting& setting) const;

    ContactSet contacts_;
    ConeSolver solver_;
    SpeedField landing_, after_;
    SpeedField applied_; // Accelerations.
    SpeedResponse response_;
    std::vector<SpatialVec> bodyForces_;
    bool hasRebound_ = false;
    Real error_ = 0;
    // By contact.
    std::vector<Vec3> ratesBefore_;
    std::vector<ConeLaw> laws_, otherLaws_;
    std::vector<char> isChosen_, marks_; // By island, and by contact.
    // A fall is the most that the forces add in the step to a speed of approach in an island.
    std::vector<Real> fallOfIsland_, falls_;
    std::vector<Real> w_, otherW_;
    std::vector<ContactOutcome> outcomes_;
};

/// Chooses the islands that have a contact which passes the test. Returns false if none has.
template <class Test> bool Kick::chooseIslands(WorkerPool& pool, Test test) {
    marks_.resize(contacts_.size());
    pool.forRanges(contacts_.size(), [&](int begin, int end) {
        for (int c = begin; c < end; ++c) marks_[c] = char(test(c));
    });
    if (std::ranges::count(marks_, 1) == 0) return false;
    isChosen_.assign(solver_.islands().size(), 0);
    for (int c = 0; c < contacts_.size(); ++c)
        if (marks_[c] != 0) isChosen_[islandOf(c)] = 1;
    return true;
}

} // namespace carom::detail
