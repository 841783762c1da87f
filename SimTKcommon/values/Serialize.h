// Values as text. Unformatted text has only numbers and white space; formatted text has the
// brackets that operator<< prints.
#pragma once

#include "SimTKcommon/values/Array.h"
#include "SimTKcommon/values/Matrix.h"
#include "SimTKcommon/values/String.h"
#include "SimTKcommon/values/SymMat.h"

namespace carom::detail {

template <class T> concept Grid = requires(const T& x) { x.diag(); };
template <class T> concept Sequence = requires(const T& x) {
    x.size();
    x[0];
} && !std::is_base_of_v<std::string, T> && !Grid<T>;
template <class T> concept Growable = Sequence<T> && requires(T x) { x.resize(0); };

/// Takes the character if it is the next after any white space.
bool skipCharacter(std::istream& in, char wanted);
bool isAtEnd(std::istream& in);
/// Up to the next white space, comma or bracket.
bool readListWord(std::istream& in, String& word);

template <class T> bool readListElement(std::istream& in, T& value) {
    if constexpr (Number<T> || std::is_base_of_v<std::string, T>) {
        String word;
        return readListWord(in, word) && word.tryConvertTo(value);
    } else {
        return static_cast<bool>(in >> value);
    }
}

/// Reads "~[1 2 3]", "(1,2,3)", "{1 2 3}" or, to the end of the stream, "1 2 3".
template <class T> std::istream& readList(std::istream& in, std::vector<T>& values) {
    skipCharacter(in, '~');
    const char closing = skipCharacter(in, '[')   ? ']'
                         : skipCharacter(in, '(') ? ')'
                         : skipCharacter(in, '{') ? '}'
                                                  : '\0';
    while (closing != '\0' ? !skipCharacter(in, closing) : !isAtEnd(in)) {
        if (!values.empty()) skipCharacter(in, ',');
        T value{};
        if (isAtEnd(in) || !readListElement(in, value)) {
            in.setstate(std::ios::failbit);
            break;
        }
        values.push_back(value);
    }
    return in;
}

/// False for a view of another size.
template <class List, class T> bool fillList(List& list, const std::vector<T>& values) {
    const int count = static_cast<int>(values.size());
    if constexpr (requires { list.isResizeable(); })
        if (!list.isResizeable() && list.size() != count) return false;
    list.resize(count);
    std::copy(values.begin(), values.end(), list.begin());
    return true;
}

template <class List> std::istream& readWholeList(std::istream& in, List& list) {
    std::vector<typename List::value_type> values;
    if (readList(in, values) && !fillList(list, values)) in.setstate(std::ios::failbit);
    return in;
}

} // namespace carom::detail

namespace SimTK::inline carom_abi {

template <class T, class X> std::istream& operator>>(std::istream& in, Array_<T, X>& array) {
    return carom::detail::readWholeList(in, array);
}
template <class Elt, bool IsRow>
std::istream& operator>>(std::istream& in, carom::detail::LineBase<Elt, IsRow>& vector) {
    return carom::detail::readWholeList(in, vector);
}

/// With enough digits to read the same numbers back. A matrix has a line for each row.
template <class T> void writeUnformatted(std::ostream& out, const T& value) {
    if constexpr (carom::detail::ComplexNumber<T>) {
        writeUnformatted(out, Vec2(value.real(), value.imag()));
    } else if constexpr (carom::detail::Grid<T>) {
        for (int i = 0; i < value.nrow(); ++i)
            for (int j = 0; j < value.ncol(); ++j)
                writeUnformatted(out << (j > 0 ? " " : i > 0 ? "\n" : ""), value(i, j));
    } else if constexpr (carom::detail::Sequence<T>) {
        for (int i = 0; i < static_cast<int>(value.size()); ++i)
            writeUnformatted(out << (i > 0 ? " " : ""), value[i]);
    } else {
        out << String(value);
    }
}

bool readOneTokenUnformatted(std::istream& in, String& token);

/// A vector or array takes the rest of the stream. A matrix keeps its size.
template <class T> bool readUnformatted(std::istream& in, T& value) {
    if constexpr (carom::detail::ComplexNumber<T>) {
        Vec2 parts;
        if (readUnformatted(in, parts)) value = T(parts[0], parts[1]);
    } else if constexpr (carom::detail::Grid<T>) {
        for (int i = 0; i < value.nrow(); ++i)
            for (int j = 0; j < value.ncol(); ++j) readUnformatted(in, value(i, j));
    } else if constexpr (carom::detail::Growable<T>) {
        std::vector<typename T::value_type> values;
        while (in && !carom::detail::isAtEnd(in)) readUnformatted(in, values.emplace_back());
        if (in && !carom::detail::fillList(value, values)) in.setstate(std::ios::failbit);
    } else if constexpr (carom::detail::Sequence<T>) {
        for (int i = 0; i < static_cast<int>(value.size()); ++i) readUnformatted(in, value[i]);
    } else {
        String token;
        if (readOneTokenUnformatted(in, token) && !token.tryConvertTo(value))
            in.setstate(std::ios::failbit);
    }
    return !in.fail();
}

template <class T> void writeFormatted(std::ostream& out, const T& value) { out << String(value); }

template <class T> bool readFormatted(std::istream& in, T& value) {
    if (!carom::detail::readListElement(in, value)) in.setstate(std::ios::failbit);
    return !in.fail();
}

} // namespace SimTK::inline carom_abi
