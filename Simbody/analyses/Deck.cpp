#include "Simbody/analyses/Deck.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/equations/DifferentialEquation.h"

namespace carom {

using detail::failArgument;
using detail::Shown;

namespace {

using AnalysisType = Analysis::Type;

bool takesTime(const Analysis& analysis) {
    return analysis.type == AnalysisType::Transient ||
           (analysis.type == AnalysisType::Static && (analysis.endTime || analysis.duration));
}

Real findStart(const Analysis& analysis, Real now, bool isFirst) {
    const Real given = detail::requireFinite("start_time", analysis.startTime.value_or(now));
    return isFirst ? given : std::max(given, now);
}

int countIntervals(Real count) {
    if (!(count >= 1 && count <= Analysis::MaxOutputs))
        failArgument("It has {} output steps. Give num_step or print_interval for 1 to {}.",
                     Shown{count}, Analysis::MaxOutputs);
    return static_cast<int>(count);
}

std::vector<Real> listOutputTimes(const Analysis& analysis, Real start) {
    if (analysis.endTime.has_value() == analysis.duration.has_value())
        failArgument("It has {} end_time {} duration. Give one of them.",
                     analysis.endTime ? "both" : "neither", analysis.endTime ? "and" : "nor");
    const Real end = analysis.endTime.value_or(start + analysis.duration.value_or(0));
    if (!(end > start && isFinite(end)))
        failArgument(
            "It starts at t = {} and ends at t = {}. Give a later end_time, or a duration.",
            Shown{start}, Shown{end});
    if (!analysis.outputInterval)
        return divideTime(start, end, countIntervals(analysis.outputSteps.value_or(1)));
    if (analysis.outputSteps)
        failArgument("It has both num_step and print_interval. Give one of them.");
    const Real interval = detail::requirePositive("print_interval", *analysis.outputInterval);
    std::vector<Real> times(countIntervals(std::ceil((end - start) / interval * (1 - 1e-9))) + 1,
                            end);
    for (int i = 0; i + 1 < std::ssize(times); ++i) times[i] = start + i * interval;
    return times;
}

std::vector<Real> listFrequencies(const Analysis& analysis) {
    const Real first = analysis.startFrequency, last = analysis.endFrequency.value_or(NaN);
    if (!(first >= 0 && last > first && isFinite(last)) || (first == 0 && analysis.isLogarithmic))
        failArgument("Its frequencies run from {} to {}. Give a start_freq above zero, and an "
                     "end_freq above that.",
                     Shown{first}, Shown{last});
    const int intervals = countIntervals(analysis.outputSteps.value_or(100));
    if (!analysis.isLogarithmic) return divideTime(first, last, intervals);
    std::vector<Real> frequencies = divideTime(0, 1, intervals);
    for (Real& frequency : frequencies) frequency = first * std::pow(last / first, frequency);
    return frequencies;
}

/// Returns the time at which it will end.
Real checkAnalysis(const Analysis& analysis, const MultibodySystem& system, Real start,
                   const DeckHooks& hooks) {
    if (analysis.type == AnalysisType::Transient) {
        makeIntegrator(system, analysis.settings);
        if (analysis.settings.simulation.coSimulates && !hooks.coSimulation)
            failArgument("acusolve_cosim is TRUE, but the program has no partner. Set "
                         "DeckHooks::coSimulation, or make it FALSE.");
    }
    if (analysis.settings.simulation.coSimulates && analysis.type != AnalysisType::Transient &&
        analysis.type != AnalysisType::Assembly)
        failArgument(
            "acusolve_cosim is TRUE, but only a transient analysis can ask a partner. Make it "
            "FALSE first, to analyse the model without the partner's loads.");
    if (analysis.type == AnalysisType::FrequencyResponse) {
        listFrequencies(analysis);
        if (hooks.inputs.empty() || hooks.outputs.empty())
            failArgument("A frequency response needs inputs and outputs. Give them in DeckHooks.");
    }
    return takesTime(analysis) ? listOutputTimes(analysis, start).back() : start;
}

AnalysisResult runAnalysis(const Analysis& analysis, const MultibodySystem& system, State& state,
                           const DeckHooks& hooks) {
    const SolverSettings& settings = analysis.settings;
    setImplicitEquationTolerance(system, state, settings.simulation.implicitEquationTolerance);
    AnalysisResult result{analysis.type};
    const auto observe = [&] {
        system.realize(state, Stage::Acceleration);
        if (hooks.observer) hooks.observer(state);
    };
    switch (analysis.type) {
    case AnalysisType::Transient:
        result.transient =
            analyzeTransient(system, state, listOutputTimes(analysis, state.getTime()),
                             hooks.observer, settings, hooks.coSimulation, hooks.makeIntegrator);
        break;
    case AnalysisType::Static:
        if (takesTime(analysis))
            analyzeQuasiStatics(system, state, listOutputTimes(analysis, state.getTime()),
                                hooks.observer, settings.statics);
        result.equilibrium = findEquilibrium(system, state, settings.statics);
        if (!takesTime(analysis)) observe();
        break;
    case AnalysisType::Assembly:
        assemble(system, state, settings.simulation);
        observe();
        break;
    case AnalysisType::Linear:
        result.linearModel = linearize(system, state, hooks.inputs, hooks.outputs);
        result.modes = findModes(result.linearModel);
        break;
    case AnalysisType::FrequencyResponse:
        result.linearModel = linearize(system, state, hooks.inputs, hooks.outputs);
        for (const Real frequency : listFrequencies(analysis))
            result.responses.push_back(calcFrequencyResponse(result.linearModel, frequency));
        break;
    }
    return result;
}

/// Calls `work` for each analysis until it returns false, and adds their places to its errors.
template <class Work> void forEachAnalysis(const Deck& deck, Work work) {
    for (int i = 0; i < std::ssize(deck.analyses); ++i) {
        const Analysis& analysis = deck.analyses[i];
        try {
            if (!work(analysis, i == 0)) return;
        } catch (const Exception::Base& error) {
            detail::fail("{}: {}",
                         analysis.place.empty() ? fmt::format("Analysis {}", i + 1)
                                                : analysis.place,
                         error.what());
        }
    }
}

} // namespace

std::vector<AnalysisResult> runDeck(const Deck& deck, const MultibodySystem& system, State& state,
                                    const DeckHooks& hooks) {
    system.realizeModel(state);
    Real time = state.getTime();
    forEachAnalysis(deck, [&](const Analysis& analysis, bool isFirst) {
        time = checkAnalysis(analysis, system, findStart(analysis, time, isFirst), hooks);
        return true;
    });

    std::vector<AnalysisResult> results;
    forEachAnalysis(deck, [&](const Analysis& analysis, bool isFirst) {
        state.setTime(findStart(analysis, state.getTime(), isFirst));
        results.push_back(runAnalysis(analysis, system, state, hooks));
        if (hooks.onResult) hooks.onResult(results.back());
        return !results.back().transient.wasStopped;
    });
    return results;
}

} // namespace carom
