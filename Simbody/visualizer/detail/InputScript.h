// Input that is written down beforehand. docs/viewing.md gives the format.
#pragma once

#include "Simbody/visualizer/InputListener.h"

#include <deque>
#include <optional>

namespace carom::detail {

struct UserInput {
    enum class Kind { Key, Menu, Slider };
    Kind kind = Kind::Key;
    int id = 0;     ///< The key, the menu or the slider.
    Real value = 0; ///< The modifiers, the item or the position.
};

struct ScriptLine {
    UserInput input;
    Real time = -Infinity;  ///< Of the run, at which it is due.
    bool needsWait = false; ///< It is held back until the program waits.
    std::string place;
};

std::deque<ScriptLine> readInputScript(const std::string& path);

/// A printable ASCII character, or a name as in a script.
std::optional<UserInput> findKey(std::string_view name, unsigned modifiers);

} // namespace carom::detail
