// A text file of words and numbers, line by line.
#pragma once

#include "SimTKcommon/errors/detail/Fail.h"

#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

namespace carom::detail {

/// It takes ASCII, UTF-8 and UTF-16, any line ending, and any white space between words. Letters
/// come out in lower case, unless keepCase() is called.
class WordReader {
public:
    static constexpr std::size_t maxLineLength = 1 << 20;

    explicit WordReader(const std::filesystem::path& path);
    /// From now on, this character hides the rest of its line.
    void skipCommentsFrom(char mark) { commentMark_ = mark; }
    void keepCase() { keepsCase_ = true; }

    /// Goes to the next line that has words. False at the end of the file.
    bool nextLine();
    int count() const { return static_cast<int>(words_.size()); }
    std::string_view word(int index) const { return words_[index]; }
    /// Does the file end within this line?
    bool isLineOpen() const { return isLineOpen_; }
    /// The word as it can stand in a message: short, and without control characters.
    std::string shown(int index) const;
    long long integer(int index) const;
    /// It is finite. The exponent may be marked with Fortran's D.
    Real real(int index) const;
    /// For binary data that starts on the next line. False if the file ends first. If the line
    /// ended with CR LF, the data's line ends are taken to have been converted too, and are undone.
    bool readBytes(std::span<char> bytes);

    std::string place() const {
        return fmt::format("{}, line {}", name_, std::max(lineNumber_, 1L));
    }
    template <class... Args>
    [[noreturn]] void fail(fmt::format_string<const Args&...> format, const Args&... args) const {
        detail::fail("{}: {}", place(), fmt::format(format, args...));
    }

private:
    enum class Encoding { Bytes, Utf16Little, Utf16Big };

    int nextCharacter();
    bool readLine();

    std::string name_;
    std::filebuf file_;
    Encoding encoding_ = Encoding::Bytes;
    char commentMark_ = '\n';
    bool keepsCase_ = false;
    bool afterReturn_ = false;
    bool isLineOpen_ = false;
    bool hasConvertedEnds_ = false;
    long lineNumber_ = 0;
    std::string line_;
    std::vector<std::string_view> words_;
};

} // namespace carom::detail
