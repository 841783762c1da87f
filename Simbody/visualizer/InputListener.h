// Keys, menus and sliders.
#pragma once

#include "SimTKcommon/utilities/detail/Owned.h"
#include "Simbody/visualizer/Visualizer.h"

namespace carom::detail {
class Input;
} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// Each method returns whether it has dealt with the input. As in Simbody, input from the page
/// arrives on a thread other than the program's.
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

/// Keeps input until the program takes it. Of successive moves of one slider it keeps the last.
/// Waiting throws if neither a live view nor a script can give more, and so does polling for ten
/// seconds with nothing else to do.
class Visualizer::InputSilo : public InputListener {
public:
    InputSilo();
    InputSilo(const InputSilo&) = delete;
    InputSilo& operator=(const InputSilo&) = delete;
    ~InputSilo() override;

    bool keyPressed(unsigned key, unsigned modifiers) override;
    bool menuSelected(int menu, int item) override;
    bool sliderMoved(int slider, Real value) override;

    bool isAnyUserInput() const;
    bool takeKeyHit(unsigned& key, unsigned& modifiers);
    bool takeMenuPick(int& menu, int& item);
    bool takeSliderMove(int& slider, Real& value);
    void waitForAnyUserInput() const;
    void waitForKeyHit(unsigned& key, unsigned& modifiers);
    void waitForMenuPick(int& menu, int& item);
    void waitForSliderMove(int& slider, Real& value);
    void clear();

private:
    friend class carom::detail::Input;
    struct Queues;
    template <class Take> bool poll(Take take) const;
    template <class Take> void wait(const char* awaited, Take take) const;

    carom::detail::Owned<Queues> queues_;
    carom::detail::Input* source_ = nullptr; // Its owner.
};

} // namespace SimTK::inline carom_abi
