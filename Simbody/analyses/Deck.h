// A series of analyses with their settings, and how to run it on a model.
#pragma once

#include "Simbody/analyses/Linearization.h"
#include "Simbody/analyses/Statics.h"
#include "Simbody/analyses/Transient.h"

#include <optional>

namespace carom {

/// A Simulate command, with the settings that are in force for it.
struct Analysis {
    enum class Type { Transient, Static, Linear, Assembly, FrequencyResponse };
    static constexpr int MaxOutputs = 10'000'000;

    Type type = Type::Transient;             ///< analysis_type
    std::optional<Real> startTime = {};      ///< start_time
    std::optional<Real> endTime = {};        ///< end_time
    std::optional<Real> duration = {};       ///< duration
    std::optional<int> outputSteps = {};     ///< num_step
    std::optional<Real> outputInterval = {}; ///< print_interval
    Real startFrequency = 1;                 ///< start_freq, in Hz
    std::optional<Real> endFrequency = {};   ///< end_freq, in Hz
    bool isLogarithmic = false;              ///< incr_type
    SolverSettings settings = {};
    std::string place = {}; ///< Where it was written, for messages.
};

struct Deck {
    std::vector<Analysis> analyses = {};
    /// A sentence for each attribute or element of the file that has no effect. Show them.
    std::vector<std::string> notices = {};
};

struct AnalysisResult {
    Analysis::Type type;
    TransientResult transient = {};
    Equilibrium equilibrium = {};
    LinearModel linearModel = {};
    std::vector<Mode> modes = {};
    std::vector<FrequencyResponse> responses = {};
};

/// What the program adds to a deck.
struct DeckHooks {
    /// Gets the State at every output time, and after an assembly or a static analysis.
    Observer observer = {};
    /// Gets each result as soon as it is known, so that a later failure loses none.
    std::function<void(const AnalysisResult&)> onResult = {};
    std::vector<LinearInput> inputs = {};
    std::vector<LinearOutput> outputs = {};
    CoSimulation* coSimulation = nullptr;
    /// Replaces the integrator that the deck describes, for a model that needs its own.
    IntegratorMaker makeIntegrator = {};
};

/// Each analysis goes on from the State that the last one left. All are checked before any runs. A
/// handler that stops the run ends the deck.
std::vector<AnalysisResult> runDeck(const Deck& deck, const MultibodySystem& system, State& state,
                                    const DeckHooks& hooks = {});

} // namespace carom
