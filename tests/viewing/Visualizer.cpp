// Where the page goes, and what becomes of input. tests/browser has what the page shows.
#include "Simbody/visualizer/detail/Recording.h"
#include "tests/viewing/Support.h"

namespace carom::test {

namespace {

using Key = Visualizer::InputListener;
using testing::ElementsAre;
using testing::HasSubstr;

void recordSwing(const std::function<void(Visualizer&)>& adjust = {}) {
    Pendulum pendulum;
    Visualizer view = recordReplay(pendulum.system, 0.1);
    if (adjust) adjust(view);
    simulate(pendulum.system, pendulum.stateAt(1), 1);
}

/// A program with a silo, whose input comes from a script.
struct Scripted {
    explicit Scripted(const std::string& text)
        : script("CAROM_INPUT", folder.write("script", text)) {
        view.addSlider("Gain", 4, -1, 1, 0).addMenu("Run", 2, {{"Go", 7}}).addInputListener(silo);
    }

    ScratchFolder folder;
    Setting off{"CAROM_VIEW", "off"}, script;
    Pendulum pendulum;
    Visualizer view = recordReplay(pendulum.system, 0.1);
    Visualizer::InputSilo* silo = new Visualizer::InputSilo;
    unsigned key = 0, modifiers = 0;
};

} // namespace

TEST(ReplayFile, IsNamedAfterTheProgramAndReplacesOnlyAReplay) {
    if (Child::isThis()) return recordSwing(), recordSwing();
    const Setting usual("CAROM_VIEW", "");
    const ScratchFolder folder;
    folder.write("child-2.html", "my notes");
    for (int again = 0; again < 2; ++again) {
        EXPECT_EQ(Child(folder).wait(), 0);
        EXPECT_THAT(filesIn(folder),
                    ElementsAre("child-2.html", "child-3.html", "child.html", "errors"));
    }
    EXPECT_EQ(folder.read("child-2.html"), "my notes");
    EXPECT_THAT(folder.read("child.html"), HasSubstr("\"reportedCount\":11,"));
    EXPECT_TRUE(mentions(folder.read("errors"), {"/child.html\n", "/child-3.html\n"}));
}

TEST(ReplayFile, IsNotReplacedByARunWithoutFrames) {
    const ScratchFolder folder;
    const Setting usual("CAROM_VIEW", "");
    recordSwing([&](Visualizer& view) { view.setReplayFile(folder / "page.html"); });
    Visualizer(Pendulum().system).setReplayFile(folder / "page.html");
    EXPECT_THAT(folder.read("page.html"), HasSubstr("\"reportedCount\":11,"));
}

TEST(ReplayFile, IsNotWrittenIfTheViewIsOff) {
    if (Child::isThis())
        return recordSwing([](Visualizer& view) {
            view.addPlot("never asked",
                         [](const State&) -> Real { throw std::logic_error("asked"); });
            EXPECT_EQ(view.writeReplay(), "");
        });
    const Setting off("CAROM_VIEW", "OFF");
    const ScratchFolder folder;
    EXPECT_EQ(Child(folder).wait(), 0);
    EXPECT_THAT(filesIn(folder), ElementsAre("errors"));
    EXPECT_EQ(folder.read("errors"), "");
}

TEST(ReplayFile, IsLeftByAProgramThatCallsExit) {
    if (Child::isThis())
        return recordSwing([](Visualizer& view) {
            view.addPlot("exit", [](const State& s) {
                return s.getTime() > 0.45 ? std::exit(0), 0.0 : 0.0;
            });
        });
    const Setting usual("CAROM_VIEW", "");
    const ScratchFolder folder;
    Child(folder).wait();
    EXPECT_THAT(folder.read("child.html"), HasSubstr("\"reportedCount\":5,"));
}

TEST(ReplayFile, IsLeftByARunThatIsKilled) {
    if (Child::isThis())
        return recordSwing([](Visualizer& view) {
            view.addPlot("stall", [](const State& s) { return s.getTime() > 0.25 ? pause() : 0; });
        });
    const Setting usual("CAROM_VIEW", "");
    const ScratchFolder folder;
    const Child child(folder);
    EXPECT_TRUE(eventually([&] {
        return folder.read("child.html").find("\"reportedCount\":3,") != std::string::npos;
    }));
}

TEST(ReplayFile, GoesElsewhereIfItsFolderCannotBeWritten) {
    const ScratchFolder folder;
    const Setting usual("CAROM_VIEW", ""), temporary("TMPDIR", folder / "");
    recordSwing([&](Visualizer& view) {
        view.setReplayFile(folder / "no/such.html");
        EXPECT_ERROR(view.writeReplay(), "no/such.html", "Cannot write");
    });
    ASSERT_EQ(filesIn(folder).size(), 1U);
    EXPECT_THAT(folder.read(filesIn(folder)[0]), HasSubstr("\"reportedCount\":11,"));
}

TEST(Visualizer, RefusesBadArguments) {
    const ScratchFolder folder;
    const Setting usual("CAROM_VIEW", "");
    Pendulum pendulum;
    Visualizer view(pendulum.system);
    view.setReplayFile(folder / "page.html");
    EXPECT_ERROR(view.addSlider("Gain", 1, 2, 1, 0), "Gain", "2 to 1");
    EXPECT_ERROR(view.setSliderValue(9, 0), "slider", "9");
    EXPECT_ERROR(view.addPlot("empty", {}), "empty", "function");
    EXPECT_ERROR(view.setCameraFieldOfView(45), "45", "radians");
    view.addDecoration(MobilizedBodyIndex(5), Transform(), DecorativeSphere());
    EXPECT_ERROR(view.report(pendulum.stateAt(0)), "body 5", "0 to 1");
    const Setting wrong("CAROM_VIEW", "window");
    EXPECT_ERROR(Visualizer(pendulum.system).flushFrames(), "window", "replay, live or off");
}

TEST(Recording, StaysWithinItsSizeAndKeepsItsEndsAndRareEvents) {
    const Pendulum pendulum;
    Draw draw(4);
    for (int round = 0; round < 10; ++round) {
        detail::Recording recording(pendulum.system);
        const std::size_t limit = 20'000 + draw.below(100'000);
        recording.setSizeLimit(limit);
        detail::Frame frame;
        frame.fixed = frame.moving = std::make_shared<detail::Layer>();
        frame.values.resize(draw.below(100));
        const int count = 2000 + draw.below(5000), floodInFrame = round == 0 ? 120 : 0;
        for (int k = 0; k < count; ++k) {
            frame.time = k;
            recording.add(frame);
            if (k % 1000 == 1) recording.noteEvent(pendulum.system, k, "rare");
            for (int i = 0; i < floodInFrame; ++i) recording.noteEvent(pendulum.system, k, "flood");
        }

        const detail::Excerpt kept = recording.excerptSince({});
        const std::size_t size =
            kept.keptCount * (sizeof frame + frame.values.size() * sizeof(Real));
        EXPECT_TRUE(size <= limit && size > limit / 2) << size << " of " << limit;
        for (long long i = 0; i < kept.keptCount; ++i)
            ASSERT_EQ(kept.frames[i]->time, i * kept.stride);
        EXPECT_EQ(kept.frames.back()->time, count - 1);
        EXPECT_LE(kept.marks.size(), detail::Recording::MostMarks);
        EXPECT_EQ(std::ranges::count_if(
                      kept.marks,
                      [&](const detail::Mark& mark) { return kept.labels[mark.label] == "rare"; }),
                  (count + 998) / 1000);
    }
}

TEST(InputScript, GivesEachInputAtItsTime) {
    Scripted program("# first\r\nKEY A shift\r\n\r\nat 0.3 slider 4 2.5 # clamped\r\nat 0.65 menu "
                     "2 7\r\nkey Left alt\r\n");
    std::ostringstream log;
    handleEvery(program.pendulum.system, 0.1, [&](const State& state) {
        int id = 0, item = 0;
        Real value = 0;
        if (program.silo->takeSliderMove(id, value))
            log << state.getTime() << " slider " << id << ' ' << value << ';';
        if (program.silo->takeMenuPick(id, item))
            log << state.getTime() << " menu " << id << ' ' << item << ';';
        if (program.silo->takeKeyHit(program.key, program.modifiers))
            log << state.getTime() << " key " << program.key << ' ' << program.modifiers << ';';
    });
    simulate(program.pendulum.system, program.pendulum.stateAt(1), 1);
    EXPECT_EQ(log.str(), "0 key 65 1;0.3 slider 4 1;0.7 menu 2 7;0.7 key 356 196;");
}

TEST(InputScript, AnswersOneWaitWithEachWaitLine) {
    Scripted program("wait key enter\nwait key esc\nat 5 key q\n");
    program.view.report(program.pendulum.stateAt(0));
    EXPECT_FALSE(program.silo->isAnyUserInput());
    program.silo->waitForKeyHit(program.key, program.modifiers);
    EXPECT_EQ(program.key, Key::KeyEnter);
    EXPECT_FALSE(program.silo->isAnyUserInput());
    EXPECT_TRUE(
        eventually([&] { return program.silo->takeKeyHit(program.key, program.modifiers); }));
    EXPECT_EQ(program.key, Key::KeyEsc);
    EXPECT_ERROR(program.silo->waitForAnyUserInput(), "line 3", "t = 5");
}

TEST(InputScript, ALineThatGoesUnusedIsReported) {
    testing::internal::CaptureStderr();
    {
        Scripted program("key a\nwait key b\n");
        program.view.report(program.pendulum.stateAt(0));
    }
    EXPECT_TRUE(
        mentions(testing::internal::GetCapturedStderr(), {"line 2", "unused", "did not wait"}));
}

TEST(InputScript, AWaitThatNeverComesDoesNotHoldBackLaterTimes) {
    Scripted program("wait key a\nat 0.5 key b\n");
    simulate(program.pendulum.system, program.pendulum.stateAt(1), 1);
    EXPECT_TRUE(program.silo->takeKeyHit(program.key, program.modifiers));
    EXPECT_EQ(program.key, unsigned('b'));
}

TEST(InputScript, ABadLineIsNamed) {
    EXPECT_ERROR(Scripted("key a\nclick 3\n"), "line 2", "click", "key, menu or slider");
    EXPECT_ERROR(Scripted("key escape"), "escape", "esc");
    EXPECT_ERROR(Scripted("slider 4"), "value");
    EXPECT_ERROR(Scripted("at soon key a"), "soon", "number");
    EXPECT_ERROR(Scripted("menu 2 7 8"), "too many");
    EXPECT_ERROR(Scripted("slider 5 0").silo->isAnyUserInput(), "line 1", "no slider 5");
}

TEST(InputSilo, AProgramThatWaitsInVainIsTold) {
    Scripted program("");
    EXPECT_ERROR(program.silo->waitForKeyHit(program.key, program.modifiers), "a key",
                 "CAROM_VIEW=live", "CAROM_INPUT");
    EXPECT_ERROR(Visualizer::InputSilo().waitForAnyUserInput(), "none can come");
    EXPECT_ERROR(eventually([&] { return program.silo->isAnyUserInput(); }), "polling",
                 "none can come");
}

} // namespace carom::test
