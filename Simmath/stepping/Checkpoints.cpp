// How a TimeStepper saves a run, and restores it.
#include "SimTKcommon/checkpoints/detail/CheckpointFile.h"
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/utilities/Timing.h"
#include "Simmath/stepping/TimeStepper.h"

#include <algorithm>
#include <filesystem>

namespace SimTK::inline carom_abi {

using carom::Archive;
using carom::ModelMatch;
using carom::detail::fail;

namespace {

/// Returns whether the numbers are those that were saved, allowing for the round-off of another
/// machine or compiler.
bool transferFingerprint(Archive& archive, const std::vector<Real>& found, ModelMatch match) {
    std::vector<Real> saved = found;
    archive(saved);
    const bool areAlike = std::ranges::equal(saved, found, [](Real a, Real b) {
        return a == b || (isNaN(a) && isNaN(b)) ||
               std::abs(a - b) <= 1e-7 * std::max(1.0, std::abs(a));
    });
    if (!areAlike && match == ModelMatch::Whole)
        fail("it is of another model: the structure is the same, but a mass, a force or another "
             "parameter differs. If the "
             "program changed one during the run, set it likewise before restoring. To go on with "
             "other parameters, pass "
             "carom::ModelMatch::StructureOnly to restoreCheckpoint, or as "
             "CheckpointOptions::match.");
    return areAlike;
}

} // namespace

void TimeStepper::saveCheckpoint(const std::string& path) {
    if (isStepping_) deferredSaves_.push_back(path);
    else writeCheckpoint(path);
}

void TimeStepper::restoreCheckpoint(const std::string& path, ModelMatch match) {
    readCheckpoint(path, match, nullptr);
}

bool TimeStepper::initializeOrResume(const State& state, const carom::CheckpointOptions& options) {
    if (options.path.empty())
        carom::detail::failArgument("The path of the checkpoint is empty. Name a file.");
    carom::detail::requireNonNegative("The interval between checkpoints", options.interval);
    std::error_code ignored;
    const bool resumes = std::filesystem::exists(options.path, ignored);
    if (resumes) {
        readCheckpoint(options.path, options.match, &state);
    } else {
        // Saving at once shows a bad path, or a value that cannot be saved, before the work is
        // done.
        const unsigned origin = checksumOf(state);
        initialize(state);
        origin_ = origin;
        writeCheckpoint(options.path);
    }
    checkpoints_ = options;
    nextSave_ = realTime() + options.interval;
    return resumes;
}

unsigned TimeStepper::checksumOf(const State& initial) const {
    system_->requireUsable(initial);
    State copy = initial;
    Archive archive;
    try {
        system_->transferVariables(archive, copy);
    } catch (const Exception::ErrorCheck& error) {
        fail("The run cannot have checkpoints: {}", error.what());
    }
    return carom::detail::checksumOf(archive.bytes());
}

void TimeStepper::writeCheckpoint(const std::string& path) {
    requireOwnIntegrator();
    requireInitialized();
    Archive archive;
    try {
        transfer(archive, ModelMatch::Whole, nullptr);
    } catch (const Exception::ErrorCheck& error) {
        fail("Cannot save the checkpoint {}: {}", path, error.what());
    }
    carom::detail::writeCheckpointFile(path, archive.bytes());
}

void TimeStepper::readCheckpoint(const std::string& path, ModelMatch match, const State* initial) {
    requireOwnIntegrator();
    if (isStepping_)
        fail("The checkpoint {} cannot be restored by a handler or reporter. Do it once stepTo has "
             "returned.",
             path);
    system_->realizeTopology();
    Archive archive(carom::detail::readCheckpointFile(path));
    try {
        transfer(archive, match, initial);
    } catch (const Exception::ErrorCheck& error) {
        fail("Cannot restore the checkpoint {}: {}", path, error.what());
    }
}

// Whatever can be checked without touching the program comes first. The derivatives may depend on
// the members of handlers, so those are put back if that check fails. The integrator comes last.
void TimeStepper::transfer(Archive& archive, ModelMatch match, const State* initial) {
    const bool isRestoring = archive.isRestoring();
    system_->transferStructure(archive);
    archive.requireSame("the integrator", integrator_->getMethodName());
    State restored;
    State& state = isRestoring ? restored : integrator_->updAdvancedState();
    archive.section("the State", [&] { system_->transferVariables(archive, state); });
    bool isSameModel = transferFingerprint(archive, system_->listParameters(), match);
    unsigned origin = origin_;
    archive(origin);
    if (initial && match == ModelMatch::Whole && origin != checksumOf(*initial))
        fail("it is not of a run from this initial State. Remove it to start afresh, or use "
             "restoreCheckpoint to go on from it.");

    Archive members;
    if (isRestoring) system_->transferMembers(members);
    try {
        system_->transferMembers(archive);
        isSameModel =
            transferFingerprint(archive, system_->calcResults(state), match) && isSameModel;
    } catch (...) {
        Archive undo(members.bytes());
        if (isRestoring) system_->transferMembers(undo);
        throw;
    }

    if (isRestoring) {
        isInitialized_ = false;
        integrator_->updAdvancedState() = std::move(restored);
    }
    archive.section("the integrator", [&] { integrator_->transfer(archive); });
    archive.section("the schedule", [&] { archive(reports_, events_); });
    if (!isRestoring) return;
    archive.require(archive.isAtEnd());
    if (!isSameModel) integrator_->updAdvancedState().invalidateAllCacheAtOrAbove(Stage::Dynamics);
    origin_ = origin;
    isInitialized_ = true;
}

} // namespace SimTK::inline carom_abi
