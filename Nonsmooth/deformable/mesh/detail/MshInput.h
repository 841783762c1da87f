// The numbers of a .msh file, which are words or bytes.
#pragma once

#include "SimTKcommon/files/detail/WordReader.h"

#include <algorithm>
#include <bit>

namespace carom::detail {

class MshInput {
public:
    explicit MshInput(const std::string& path) : path_(path), words_(path) { words_.keepCase(); }

    /// Goes past the next line that starts with a dollar, and returns the rest of that word. It is
    /// empty at the end of the file.
    const std::string& openSection() {
        for (section_.clear(); section_.empty() && words_.nextLine(); next_ = words_.count()) {
            if (!words_.word(0).starts_with('$'))
                fail("\"{}\" stands where a section such as $MeshFormat should start. Give a .msh "
                     "file as Gmsh saves it.",
                     words_.shown(0));
            section_ = words_.shown(0).substr(1);
        }
        return section_;
    }
    void closeSection() {
        if (next_ == words_.count() && reachesEnd()) return;
        if (!words_.nextLine()) failCutOff();
        fail("${} goes on past what its counts announce. The file is damaged: save it again.",
             section_);
    }
    void skipSection() {
        while (!reachesEnd()) {
        }
    }

    /// Reads the number 1, which shows the order of the bytes.
    void startBinary(int bytesInSize) {
        isBinary_ = true;
        bytesInSize_ = bytesInSize;
        const auto one = binary<std::int32_t>();
        swapsBytes_ = one != 1;
        if (swapsBytes_ && one != 1 << 24)
            fail("the mark of the byte order is {}, and not 1. Save the file again.", one);
    }
    bool isBinary() const { return isBinary_; }

    // Both kinds of file have these as words.
    long long integerWord() { return words_.integer(nextWord()); }
    Real realWord() { return words_.real(nextWord()); }
    /// The rest of the line, without its quotes.
    std::string name() {
        const char* const first = words_.word(nextWord()).data();
        next_ = words_.count();
        const std::string_view last = words_.word(next_ - 1),
                               text(first, last.data() + last.size());
        const bool isQuoted = text.size() > 1 && text.starts_with('"') && text.ends_with('"');
        return std::string(isQuoted ? text.substr(1, text.size() - 2) : text);
    }

    // The format calls these int, size_t and double.
    long long integer() { return isBinary_ ? binary<std::int32_t>() : integerWord(); }
    long long size() { return isBinary_ && bytesInSize_ == 8 ? binary<std::int64_t>() : integer(); }
    Real real() { return isBinary_ ? binary<Real>() : realWord(); }

    template <class... Args>
    [[noreturn]] void fail(fmt::format_string<const Args&...> format, const Args&... args) const {
        detail::fail("{}: {}", isBinary_ ? path_ : words_.place(), fmt::format(format, args...));
    }

private:
    [[noreturn]] void failCutOff() const {
        fail("the file is cut off within ${}. Save or copy it again.", section_);
    }
    bool reachesEnd() {
        if (!words_.nextLine()) failCutOff();
        next_ = words_.count();
        return words_.word(0) == "$End" + section_;
    }
    int nextWord() {
        if (next_ < words_.count()) return next_++;
        if (!words_.nextLine() || words_.isLineOpen()) failCutOff();
        if (words_.word(0).starts_with('$'))
            fail(
                "${} ends before all that its counts announce. The file is damaged: save it again.",
                section_);
        next_ = 1;
        return 0;
    }
    template <class Number> Number binary() {
        std::array<char, sizeof(Number)> bytes{};
        if (!words_.readBytes(bytes)) failCutOff();
        if (swapsBytes_) std::ranges::reverse(bytes);
        return std::bit_cast<Number>(bytes);
    }

    std::string path_, section_;
    WordReader words_;
    int next_ = 0; // Among the words of the line.
    bool isBinary_ = false, swapsBytes_ = false;
    int bytesInSize_ = 0;
};

} // namespace carom::detail
