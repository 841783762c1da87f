#include "Simbody/visualizer/detail/InputScript.h"

#include "SimTKcommon/files/detail/WordReader.h"

namespace carom::detail {

namespace {

using Listener = Visualizer::InputListener;

constexpr std::size_t MostScriptLines = 100'000;

/// Takes the words of a line one by one.
class LineParser {
public:
    explicit LineParser(const WordReader& reader) : reader_(reader) {}

    ScriptLine parse() {
        ScriptLine line;
        line.place = reader_.place();
        if (accept("at")) line.time = reader_.real(take("a time"));
        line.needsWait = accept("wait");
        if (accept("key")) line.input = parseKey();
        else if (accept("menu"))
            line.input = {UserInput::Kind::Menu, takeId("the id of a menu"),
                          Real(takeId("the id of an item"))};
        else if (accept("slider"))
            line.input = {UserInput::Kind::Slider, takeId("the id of a slider"),
                          reader_.real(take("a value"))};
        else
            reader_.fail(
                "\"{}\" is no input. Write key, menu or slider, which at TIME or wait may precede.",
                reader_.shown(take("an input")));
        if (next_ < reader_.count())
            reader_.fail("\"{}\" is a word too many. Write one input on each line.",
                         reader_.shown(next_));
        return line;
    }

private:
    bool accept(const char* word) {
        const bool isThere =
            next_ < reader_.count() && String::toLower(std::string(reader_.word(next_))) == word;
        if (isThere) ++next_;
        return isThere;
    }
    int take(const char* what) {
        if (next_ == reader_.count()) reader_.fail("the line ends too soon. Add {}.", what);
        return next_++;
    }
    int takeId(const char* what) {
        const long long id = reader_.integer(take(what));
        if (!std::in_range<int>(id)) reader_.fail("{} is too large for {}. Correct it.", id, what);
        return static_cast<int>(id);
    }
    UserInput parseKey() {
        const int name = take("a key");
        unsigned modifiers = 0;
        while (true) {
            if (accept("shift")) modifiers |= Listener::ShiftIsDown;
            else if (accept("control")) modifiers |= Listener::ControlIsDown;
            else if (accept("alt")) modifiers |= Listener::AltIsDown;
            else break;
        }
        const std::optional<UserInput> key = findKey(reader_.word(name), modifiers);
        if (!key)
            reader_.fail("\"{}\" is no key. Write one ASCII character, or a name such as esc, "
                         "enter, space, left or f1.",
                         reader_.shown(name));
        return *key;
    }

    const WordReader& reader_;
    int next_ = 0;
};

int codeOfKey(std::string_view name) {
    if (name.size() == 1) return name[0] >= ' ' && name[0] <= '~' ? name[0] : 0;
    // clang-format off
    constexpr std::pair<std::string_view, int> named[] = {
        {"space", ' '}, {"hash", '#'}, {"esc", Listener::KeyEsc}, {"enter", Listener::KeyEnter},
        {"tab", Listener::KeyTab}, {"backspace", Listener::KeyBackspace},
        {"delete", Listener::KeyDelete}, {"insert", Listener::KeyInsert},
        {"left", Listener::KeyLeftArrow}, {"right", Listener::KeyRightArrow},
        {"up", Listener::KeyUpArrow}, {"down", Listener::KeyDownArrow},
        {"pageup", Listener::KeyPageUp}, {"pagedown", Listener::KeyPageDown},
        {"home", Listener::KeyHome}, {"end", Listener::KeyEnd}};
    // clang-format on
    const std::string lower = String::toLower(std::string(name));
    for (const auto& [known, code] : named)
        if (lower == known) return code;
    for (int k = 0; k < 12; ++k)
        if (lower == fmt::format("f{}", k + 1)) return Listener::KeyF1 + k;
    return 0;
}

} // namespace

std::optional<UserInput> findKey(std::string_view name, unsigned modifiers) {
    const int code = codeOfKey(name);
    if (code == 0) return std::nullopt;
    if (code > int(Listener::SpecialKeyOffset)) modifiers |= Listener::IsSpecialKey;
    return UserInput{UserInput::Kind::Key, code, Real(modifiers)};
}

std::deque<ScriptLine> readInputScript(const std::string& path) {
    WordReader reader(path);
    reader.skipCommentsFrom('#');
    reader.keepCase();
    std::deque<ScriptLine> lines;
    while (reader.nextLine()) {
        if (lines.size() == MostScriptLines)
            reader.fail("the script is past the limit of {} inputs. Shorten it.", MostScriptLines);
        lines.push_back(LineParser(reader).parse());
    }
    return lines;
}

} // namespace carom::detail
