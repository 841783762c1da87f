// Reading decks.
#include "tests/Simbody/analyses/Support.h"
#include "tests/support/ScratchFolder.h"

namespace carom::test {

namespace {

const std::string SampleDeck = R"(<?xml version="1.0" encoding="UTF-8"?>
<MultiBodySystem>
  <Command>
    <Param_Simulation constr_tol="1E-10" implicit_diff_tol="1E-9"
                      nr_converg_ratio="0.09" linsolver="HARWELL"/>
    <Param_Transient integrator_type="VSTIFF" integr_tol="1E-8" h_max="0.01"/>
    <Simulate analysis_type="Transient" end_time="1" num_step="100"/>
    <Param_Transient integrator_type="DSTIFF" dae_constr_tol="1E-8"/>
    <Simulate analysis_type="Transient" duration="1" print_interval="0.01"/>
  </Command>
</MultiBodySystem>
)";

/// The time and the two variables at each output.
std::vector<Vec3> runSampleModel(const Deck& deck) {
    World world;
    const auto first =
        addExplicitEquation(world.system, {}, [](const State&, Real y) { return 2 * (1 - y); });
    const auto second =
        addImplicitEquation(world.system, {.initialValue = 1},
                            [](const State&, Real y, Real rate) { return rate + y * y; });
    State state = world.system.realizeTopology();
    std::vector<Vec3> rows;
    runDeck(deck, world.system, state, {.observer = [&](const State& s) {
                rows.emplace_back(s.getTime(), first.getValue(s), second.getValue(s));
            }});
    return rows;
}

std::string replacing(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

std::string inUtf16(const std::string& text, bool isBigEndian) {
    std::string bytes;
    for (const char c : text) bytes += isBigEndian ? std::string{0, c} : std::string{c, 0};
    return bytes;
}

/// The same text, saved in other ways.
std::vector<std::string> savedForms(const std::string& text) {
    const std::string windows = replacing(text, "\n", "\r\n");
    return {text,
            "\xEF\xBB\xBF" + windows,
            replacing(text, "\n", "\r"),
            "\xFF\xFE" + inUtf16(windows, false),
            "\xFE\xFF" + inUtf16(text, true),
            inUtf16(text, false)};
}

} // namespace

TEST(DeckFile, TheSampleRuns) {
    const Deck deck = parseDeck(SampleDeck);
    EXPECT_THAT(deck.notices, testing::IsEmpty());
    const std::vector<Vec3> rows = runSampleModel(deck);
    ASSERT_EQ(rows.size(), 202U);
    for (const Vec3& row : rows)
        EXPECT_CLOSE(row, Vec3(row[0], 1 - exp(-2 * row[0]), 1 / (1 + row[0])), 1e-6);
    EXPECT_EQ(rows[100][0], 1);
    EXPECT_EQ(rows.back()[0], 2);
}

TEST(DeckFile, RunsTheSameHoweverItIsSavedOrTyped) {
    std::vector<std::string> forms = savedForms(SampleDeck);
    forms.push_back(inLowerCase(SampleDeck));
    forms.push_back("\n  " + replacing(replacing(SampleDeck, "=\"", " = \" "), "\"/>", "\t\" />"));
    forms.push_back(replacing(SampleDeck, "<Simulate", "<!-- <Control_Diff/> \xE9 --> <SIMULATE"));
    forms.push_back(
        replacing(replacing(SampleDeck, "converg_", "converge_"), "num_step", "Num_Steps"));
    forms.push_back(replacing(replacing(SampleDeck, "\"1E-", "\"+1.0d-0"), "\"100\"", "'100.'"));
    const ScratchFolder folder;
    const std::vector<Vec3> clean = runSampleModel(parseDeck(SampleDeck));
    for (const std::string& form : forms) {
        const Deck deck = readDeck(folder.write("deck.xml", form));
        EXPECT_THAT(deck.notices, testing::IsEmpty());
        EXPECT_EQ(runSampleModel(deck), clean) << form;
    }
}

TEST(DeckFile, AWrongValueNamesTheAttributeItsLineAndTheChoices) {
    for (const std::string& form : savedForms(replacing(SampleDeck, "HARWELL", "MA48")))
        EXPECT_ERROR(parseDeck(form, "run.xml"), "run.xml, line 5", "linsolver", "MA48", "HARWELL");
    const auto parseWith = [](const char* from, const char* to) {
        parseDeck(replacing(SampleDeck, from, to));
    };
    EXPECT_ERROR(parseWith("DSTIFF", "CSTIFF"), "line 8", "integrator_type",
                 "ABAM, VSTIFF, MSTIFF, DSTIFF");
    for (const char* bad : {"-0.01", "0,01", "", "nan", "1e999", "0.01 s"})
        EXPECT_ERROR(parseWith("0.09", bad), "line 5", "nr_converg_ratio", "above zero");
    EXPECT_ERROR(parseWith("\"100\"", "'2.5'"), "line 7", "num_step", "whole number");
    EXPECT_ERROR(parseWith("linsolver=", "nr_converge_ratio='1' linsolver="), "line 5", "twice");
    EXPECT_ERROR(parseWith("\"VSTIFF\"", "VSTIFF"), "line 6", "XML");
    EXPECT_ERROR(parseWith("<Command>", "<Command><Control_Diff id='1'/>"), "line 3", "C++");
    EXPECT_ERROR(parseWith("<Simulate", "<Simulat"), "no Simulate");
    EXPECT_ERROR(parseDeck(std::string((16 << 20) + 1, ' ')), "limit");
    EXPECT_ERROR(readDeck("/no/such.xml"), "/no/such.xml");
}

TEST(DeckFile, WhatHasNoEffectIsReported) {
    const Deck deck =
        parseDeck("<Model><Body_Rigid id='1'/>\n<Param_Transient hht_alpha='0'/></Model>\n"
                  "<Simulate analysis_type='Linear' end_time='1'/><Param_Static/>");
    EXPECT_THAT(deck.notices,
                testing::ElementsAre(
                    "deck, line 1: the element Body_Rigid has no effect.",
                    "deck, line 2: the attribute hht_alpha of Param_Transient has no effect.",
                    "deck, line 3: the attribute end_time of Simulate has no effect.",
                    "deck, line 3: with no Simulate after it, Param_Static has no effect."));
}

TEST(DeckFile, DamageGivesAnErrorOrADeck) {
    Draw draw(8);
    int refused = 0;
    for (int round = 0; round < 500; ++round) {
        std::string text = savedForms(SampleDeck)[draw.below(6)];
        const int size = static_cast<int>(text.size());
        text[draw.below(size)] = static_cast<char>(draw.below(256));
        if (round % 5 == 0) text.resize(draw.below(size));
        const std::string error = errorOf([&] { parseDeck(text, "run.xml"); });
        refused += error.empty() ? 0 : 1;
        EXPECT_TRUE(error.empty() || mentions(error, {"run.xml"}));
    }
    EXPECT_GT(refused, 100);
}

} // namespace carom::test
