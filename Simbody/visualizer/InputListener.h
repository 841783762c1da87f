// Keys, menus and sliders.
#pragma once

#include "Simbody/visualizer/Visualizer.h"

namespace SimTK::inline carom_abi {

/// Each method returns whether it has dealt with the input.
class Visualizer::InputListener {
public:
    enum Modifier { ShiftIsDown = 1, ControlIsDown = 2, AltIsDown = 4, IsSpecialKey = 0xC0 };
    static constexpr unsigned SpecialKeyOffset = 0x100;
    // clang-format off
    enum KeyCode {
        KeyControlC = 3, KeyBeep = 7, KeyBackspace, KeyTab, KeyLF, KeyReturn = 13,
        KeyEnter = KeyReturn, KeyEsc = 27, KeyDelete = 127,
        KeyF1 = SpecialKeyOffset + 1, KeyF2, KeyF3, KeyF4, KeyF5, KeyF6, KeyF7, KeyF8, KeyF9,
        KeyF10, KeyF11, KeyF12,
        KeyLeftArrow = SpecialKeyOffset + 100, KeyUpArrow, KeyRightArrow, KeyDownArrow, KeyPageUp,
        KeyPageDown, KeyHome, KeyEnd, KeyInsert,
    };
    // clang-format on

    virtual ~InputListener() = default;
    virtual bool keyPressed(unsigned /*key*/, unsigned /*modifiers*/) { return false; }
    virtual bool menuSelected(int /*menu*/, int /*item*/) { return false; }
    virtual bool sliderMoved(int /*slider*/, Real /*value*/) { return false; }
};

/// Keeps input until the program takes it. With no window none arrives, except from the program
/// itself, so waiting for more throws.
class Visualizer::InputSilo : public InputListener {
public:
    bool keyPressed(unsigned key, unsigned modifiers) override {
        keys_.emplace_back(key, modifiers);
        return true;
    }
    bool menuSelected(int menu, int item) override {
        picks_.emplace_back(menu, item);
        return true;
    }
    bool sliderMoved(int slider, Real value) override {
        moves_.emplace_back(slider, value);
        return true;
    }

    bool isAnyUserInput() const { return !keys_.empty() || !picks_.empty() || !moves_.empty(); }
    bool takeKeyHit(unsigned& key, unsigned& modifiers) { return take(keys_, key, modifiers); }
    bool takeMenuPick(int& menu, int& item) { return take(picks_, menu, item); }
    bool takeSliderMove(int& slider, Real& value) { return take(moves_, slider, value); }
    void waitForAnyUserInput() const { requireInput(isAnyUserInput(), "any input"); }
    void waitForKeyHit(unsigned& key, unsigned& modifiers) {
        requireInput(takeKeyHit(key, modifiers), "a key");
    }
    void waitForMenuPick(int& menu, int& item) {
        requireInput(takeMenuPick(menu, item), "a menu pick");
    }
    void waitForSliderMove(int& slider, Real& value) {
        requireInput(takeSliderMove(slider, value), "a slider");
    }
    void clear() { keys_.clear(), picks_.clear(), moves_.clear(); }

private:
    template <class A, class B>
    static bool take(std::vector<std::pair<A, B>>& queue, A& first, B& second) {
        if (queue.empty()) return false;
        first = queue.front().first;
        second = queue.front().second;
        queue.erase(queue.begin());
        return true;
    }
    static void requireInput(bool hasArrived, const char* awaited) {
        if (!hasArrived)
            throw Exception::ErrorCheck(std::string("The program waits for ") + awaited +
                                        ", but this Visualizer has no window. Remove the wait, or "
                                        "give the InputSilo its input first.");
    }

    std::vector<std::pair<unsigned, unsigned>> keys_;
    std::vector<std::pair<int, int>> picks_;
    std::vector<std::pair<int, Real>> moves_;
};

} // namespace SimTK::inline carom_abi
