// A System's share of a checkpoint.
#include "SimTKcommon/checkpoints/detail/CheckpointFile.h"
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/system/System.h"

namespace SimTK::inline carom_abi {

using carom::Archive;

namespace {

void transferFixedSize(Archive& archive, const char* what, const Vector& numbers) {
    archive.requireSame(fmt::format("the number of {}", what), std::to_string(numbers.size()));
    // Saving must not count as a change, and what is restored has not been realized yet.
    for (Real& number : const_cast<Vector&>(numbers)) archive(number);
}

} // namespace

void System::transferStructure(Archive& archive) const {
    const State& state = getDefaultState();
    std::string names;
    for (const auto& subsystem : guts().subsystems_)
        names += fmt::format("{}{}", names.empty() ? "" : ", ", subsystem->getName().c_str());
    archive.requireSame("the list of subsystems", names);
    archive.requireSame("the count of q, u and z",
                        fmt::format("({}, {}, {})", state.getNQ(), state.getNU(), state.getNZ()));
    for (const auto& subsystem : guts().subsystems_)
        archive.requireSame(fmt::format("the hash of how the parts of subsystem \"{}\" are joined",
                                        subsystem->getName().c_str()),
                            fmt::format("{:x}", subsystem->hashStructureImpl()));
}

void System::transferMembers(Archive& archive) const {
    for (const auto& subsystem : guts().subsystems_)
        archive.section(fmt::format("subsystem \"{}\"", subsystem->getName().c_str()),
                        [&] { subsystem->transferImpl(archive); });
}

/// Those that stage Model depends on, or all the others.
void System::transferDiscrete(Archive& archive, const State& state, bool ofStageModel) {
    for (SubsystemIndex i(0); i < state.getNumSubsystems(); ++i) {
        const auto& layout = state.layoutOf(i);
        if (!ofStageModel)
            archive.requireSame(fmt::format("the number of discrete variables of subsystem \"{}\"",
                                            layout.name.c_str()),
                                std::to_string(layout.discrete.size()));
        for (std::size_t k = 0; k < layout.discrete.size(); ++k) {
            if ((layout.discrete[k].invalidates <= Stage::Model) != ofStageModel) continue;
            AbstractValue& value = *state.subsystems_[i].discrete[k];
            archive.section(fmt::format("discrete variable {} of subsystem \"{}\" (a {})", k,
                                        layout.name.c_str(), value.getTypeName().c_str()),
                            [&] { value.transfer(archive); });
        }
    }
}

void System::transferVariables(Archive& archive, State& state) const {
    if (archive.isRestoring()) {
        state = getDefaultState();
        state.invalidateAll(Stage::Model);
    }
    transferDiscrete(archive, state, true);
    realizeModel(state);
    transferDiscrete(archive, state, false);
    archive(state.time_);
    transferFixedSize(archive, "continuous variables", state.getY());
    transferFixedSize(archive, "speeds", state.getUWeights());
    transferFixedSize(archive, "auxiliary variables", state.getZWeights());
    if (archive.isRestoring()) state.noteChange(carom::detail::Part::Y, Stage::Instance);
    realize(state, Stage::Instance);
    transferFixedSize(archive, "position constraints", state.getQErrWeights());
    transferFixedSize(archive, "velocity constraints", state.getUErrWeights());
}

std::vector<Real> System::listParameters() const {
    // The defaults of parameters that live in the State, which a checkpoint would override unseen.
    Archive defaults;
    for (const bool ofStageModel : {true, false})
        transferDiscrete(defaults, getDefaultState(), ofStageModel);
    const std::uint32_t checksum = carom::detail::checksumOf(defaults.bytes());
    std::vector<Real> numbers{Real(checksum >> 16U), Real(checksum & 0xFFFFU)};
    for (const auto& subsystem : guts().subsystems_) subsystem->appendParametersImpl(numbers);
    return numbers;
}

std::vector<Real> System::calcResults(const State& state) const {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it is realized.
    const State copy = state;
    std::vector<Real> numbers;
    realize(copy, std::max<Stage>(Stage::Acceleration, copy.getEventTriggerStage()));
    for (const Vector* results : {&copy.getYDot(), &copy.getYErr(), &copy.getEventTriggers()})
        numbers.insert(numbers.end(), results->begin(), results->end());
    return numbers;
}

} // namespace SimTK::inline carom_abi
