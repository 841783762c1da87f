#include "SimTKcommon/files/detail/WordReader.h"

#include "SimTKcommon/files/detail/Bytes.h"
#include "SimTKcommon/files/detail/WholeFile.h"
#include "SimTKcommon/files/detail/Words.h"

#include <algorithm>
#include <utility>

namespace carom::detail {

WordReader::WordReader(const std::filesystem::path& path) : name_(path.string()) {
    openForReading(path, file_);
    const int first = file_.sgetc();
    if (first == 0x1F) fail("the file is compressed. Unpack it with gunzip.");
    if (first != 0xEF && first != 0xFF && first != 0xFE) return;
    if (first != 0xEF) encoding_ = first == 0xFF ? Encoding::Utf16Little : Encoding::Utf16Big;
    for (int length = first == 0xEF ? 3 : 2; length > 0; --length) file_.sbumpc(); // The BOM.
}

int WordReader::nextCharacter() {
    constexpr int noBreakSpace = 0xA0;
    const int first = file_.sbumpc();
    if (first == EOF) return EOF;
    if (encoding_ == Encoding::Bytes) {
        if (first != 0xC2 || file_.sgetc() != noBreakSpace) return first;
        file_.sbumpc();
        return ' ';
    }
    const int second = file_.sbumpc();
    if (second == EOF) fail("the file is cut off within a character. Save it again.");
    const int unit =
        encoding_ == Encoding::Utf16Little ? first + 256 * second : 256 * first + second;
    return unit == noBreakSpace ? ' ' : std::min(unit, 0xFF);
}

bool WordReader::readLine() {
    line_.clear();
    int c = nextCharacter();
    if (afterReturn_ && c == '\n') c = nextCharacter();
    if (c == EOF) return false;
    ++lineNumber_;
    for (; c != EOF && c != '\n' && c != '\r'; c = nextCharacter()) {
        if (line_.size() == maxLineLength)
            fail("the line is past the limit of {} characters. Give a text file with one entry on "
                 "each line.",
                 maxLineLength);
        line_ += static_cast<char>(c >= 'A' && c <= 'Z' && !keepsCase_ ? c - 'A' + 'a' : c);
    }
    afterReturn_ = c == '\r';
    isLineOpen_ = c == EOF;
    return true;
}

bool WordReader::nextLine() {
    constexpr std::string_view spaces = " \t\f\v\x1A"; // The last ends a file in DOS.
    words_.clear();
    while (words_.empty() && readLine())
        forEachWord(std::string_view(line_).substr(0, line_.find(commentMark_)), spaces,
                    [this](std::string_view word) { words_.push_back(word); });
    return !words_.empty();
}

bool WordReader::readBytes(std::span<char> bytes) {
    if (std::exchange(afterReturn_, false) && file_.sgetc() == '\n') {
        file_.sbumpc();
        hasConvertedEnds_ = true;
    }
    for (char& byte : bytes) {
        int c = file_.sbumpc();
        if (hasConvertedEnds_ && c == '\r' && file_.sgetc() == '\n') c = file_.sbumpc();
        if (c == EOF) return false;
        byte = static_cast<char>(c);
    }
    return true;
}

std::string WordReader::shown(int index) const { return printable(word(index), 40); }

long long WordReader::integer(int index) const {
    // Tools that hold a whole table as reals write indices as 1.000e+00.
    const Real value = real(index);
    if (value != std::floor(value)) fail("\"{}\" is no whole number. Give one.", shown(index));
    if (std::abs(value) > 1e15)
        fail("{} is past the limit on sizes and indices. Correct it.", shown(index));
    return static_cast<long long>(value);
}

Real WordReader::real(int index) const {
    std::string text(word(index));
    std::ranges::replace(text, 'd', 'e');
    Real value = 0;
    const std::errc error = convertWord(text, value);
    if (error == std::errc::invalid_argument)
        fail("\"{}\" is not a number. Write numbers as in -1.5e-3, with spaces between them.",
             shown(index));
    const bool underflows = text.find("e-") != std::string::npos;
    if (std::isnan(value)) fail("the value is NaN. Give a finite number.");
    if (std::isinf(value) || (error == std::errc::result_out_of_range && !underflows))
        fail("the value {} is infinite. Give a finite number.", shown(index));
    return value;
}

} // namespace carom::detail
