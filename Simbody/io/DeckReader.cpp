#include "Simbody/io/DeckReader.h"

#include "SimTKcommon/files/detail/Bytes.h"
#include "SimTKcommon/files/detail/WholeFile.h"
#include "Simbody/io/detail/AttributeReader.h"

namespace carom {

namespace {

using detail::AttributeReader;
using detail::printable;
using NumberRange = AttributeReader::Range;

constexpr std::size_t LargestDeck = 16U << 20U, MostNotices = 100, MostCommands = 10'000;

void readParameters(AttributeReader& in, SimulationSettings& settings) {
    in.read({"constr_tol"}, settings.constraintTolerance);
    in.read({"implicit_diff_tol"}, settings.implicitEquationTolerance);
    in.read({"nr_converg_ratio", "nr_converge_ratio"}, settings.convergenceRatio);
    in.readChoice({"acusolve_cosim"}, settings.coSimulates, {{"TRUE", true}, {"FALSE", false}});
    bool isSparse = true; // The one choice stands for SparseLu, which has the same three phases.
    in.readChoice({"linsolver"}, isSparse, {{"HARWELL", true}});
}

void readParameters(AttributeReader& in, TransientSettings& settings) {
    using enum TransientSettings::Method;
    in.readChoice({"integrator_type"}, settings.method,
                  {{"ABAM", Abam}, {"VSTIFF", Vstiff}, {"MSTIFF", Mstiff}, {"DSTIFF", Dstiff}});
    in.read({"integr_tol"}, settings.tolerance);
    in.read({"h_max"}, settings.maximumStep);
    in.read({"h_min"}, settings.minimumStep, NumberRange::NotNegative);
    in.read({"h0_max"}, settings.maximumFirstStep);
    in.readInteger({"max_order"}, settings.maximumOrder, 1, 12);
    in.read({"dae_constr_tol"}, settings.daeConstraintTolerance);
    in.readInteger({"dae_index"}, settings.daeIndex, 1, 3);
}

void readParameters(AttributeReader& in, StaticSettings& settings) {
    using enum StaticSettings::Method;
    in.readChoice({"method"}, settings.method,
                  {{"FIM_D", ForceImbalance},
                   {"FIM_S", ForceImbalanceAtOutputs},
                   {"MKEAM", KineticEnergyAttrition}});
    in.readInteger({"max_num_iter"}, settings.maximumIterations, 1, 1'000'000);
    in.read({"max_error"}, settings.maximumError);
    in.read({"max_imbalance"}, settings.maximumImbalance);
    in.read({"stability"}, settings.stability, NumberRange::NotNegative);
    in.read({"max_ke_tol"}, settings.maximumKineticEnergy);
    in.read({"max_dq_tol"}, settings.maximumChange);
}

/// What the type of analysis does not use stays unread.
void readSimulate(AttributeReader& in, Analysis& analysis) {
    using enum Analysis::Type;
    in.readChoice({"analysis_type"}, analysis.type,
                  {{"Static", Static},
                   {"Transient", Transient},
                   {"Linear", Linear},
                   {"Assembly", Assembly},
                   {"Frequency Response", FrequencyResponse}});
    in.read({"start_time"}, analysis.startTime, NumberRange::Any);
    if (analysis.type == Transient || analysis.type == Static) {
        in.read({"end_time"}, analysis.endTime, NumberRange::Any);
        in.read({"duration"}, analysis.duration);
    }
    const bool hasTimes = analysis.endTime || analysis.duration;
    if (hasTimes) in.read({"print_interval"}, analysis.outputInterval);
    if (hasTimes || analysis.type == FrequencyResponse)
        in.readInteger({"num_step", "num_steps"}, analysis.outputSteps, 1, Analysis::MaxOutputs);
    if (analysis.type != FrequencyResponse) return;
    in.read({"start_freq"}, analysis.startFrequency, NumberRange::NotNegative);
    in.read({"end_freq"}, analysis.endFrequency);
    in.readChoice({"incr_type"}, analysis.isLogarithmic, {{"Linear", false}, {"Log", true}});
}

class DeckBuilder {
public:
    explicit DeckBuilder(const detail::XmlFile& file) : file_(&file) {}

    void add(pugi::xml_node element) {
        const std::string name = detail::foldKeyword(element.name());
        AttributeReader attributes(*file_, element);
        if (name == "paramsimulation") readParameters(attributes, settings_.simulation);
        else if (name == "paramtransient") readParameters(attributes, settings_.transient);
        else if (name == "paramstatic") readParameters(attributes, settings_.statics);
        else if (name == "simulate") addAnalysis(element, attributes);
        else if (name == "controldiff")
            detail::fail("{}: a deck cannot hold a Control_Diff. Write the equation in C++, with "
                         "addExplicitEquation or addImplicitEquation, and remove it here.",
                         file_->placeOf(element.name()));
        else if (name != "multibodysystem" && name != "command" && name != "model")
            return notice(element.name(), "the element", {});
        if (name.starts_with("param")) unusedSettings_.push_back(element);
        for (const pugi::xml_attribute attribute : attributes.unread())
            notice(attribute.name(), "the attribute", element);
        if (!element.text().empty()) notice(element.name(), "the text within", {});
    }

    Deck finish() {
        for (const pugi::xml_node element : unusedSettings_)
            notice(element.name(), "with no Simulate after it,", {});
        if (noticeCount_ > MostNotices)
            deck_.notices.push_back(
                fmt::format("{} more things have no effect.", noticeCount_ - MostNotices));
        return std::move(deck_);
    }

private:
    void addAnalysis(pugi::xml_node element, AttributeReader& attributes) {
        const std::string place = file_->placeOf(element.name());
        if (deck_.analyses.size() == MostCommands)
            detail::fail("{}: the deck has over {} Simulate commands. Split it.", place,
                         MostCommands);
        unusedSettings_.clear();
        readSimulate(attributes,
                     deck_.analyses.emplace_back(Analysis{.settings = settings_, .place = place}));
    }
    void notice(const char* name, const char* kind, pugi::xml_node owner) {
        if (++noticeCount_ > MostNotices) return;
        deck_.notices.push_back(fmt::format("{}: {} {}{}{} has no effect.", file_->placeOf(name),
                                            kind, printable(name, 60), owner ? " of " : "",
                                            printable(owner.name(), 60)));
    }

    const detail::XmlFile* file_;
    SolverSettings settings_;
    std::vector<pugi::xml_node> unusedSettings_;
    Deck deck_;
    std::size_t noticeCount_ = 0;
};

} // namespace

Deck parseDeck(std::string_view bytes, const std::string& name) {
    if (bytes.size() > LargestDeck)
        detail::fail("{} is past the limit of {} bytes for a deck. Leave only its commands in it.",
                     name, LargestDeck);
    const detail::XmlFile file(bytes, name);
    DeckBuilder builder(file);
    for (const pugi::xml_node element : file.elements()) builder.add(element);
    Deck deck = builder.finish();
    if (deck.analyses.empty())
        detail::fail("{} has no Simulate command, so it would do nothing. Add one, such as "
                     "<Simulate analysis_type=\"Transient\" end_time=\"1\"/>.",
                     name);
    return deck;
}

Deck readDeck(const std::string& path) {
    return parseDeck(detail::readStartOfFile(path, LargestDeck + 1), path);
}

} // namespace carom
