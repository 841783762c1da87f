// Column and row vectors of fixed size.
#pragma once

#include "SimTKcommon/checkpoints/Archive.h"
#include "SimTKcommon/values/detail/Element.h"

#include <algorithm>
#include <sstream>

// Clang takes `const auto` for a scalar return type, on which const would have no effect.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-qualifiers"

namespace SimTK::inline carom_abi {
template <int N, class Elt = Real, int Stride = 1> class Vec;
template <int N, class Elt = Real, int Stride = 1> class Row;
} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// What Vec and Row share. A stride above 1 makes a row or diagonal of a Mat addressable in place.
/// Copies go element by element, so memory that is seen through two such types (getAs, getSubVec)
/// is only ever accessed as numbers, and type-based alias analysis stays sound.
template <template <int, class, int> class Kind, int N, class Elt, int Stride> class SmallVector {
    template <int Size> using Sized = Kind<Size, Elt, 1>;
    using Packed = Sized<N>;
    using Self = Kind<N, Elt, Stride>;

public:
    SmallVector() = default;
    ~SmallVector() = default;
    CAROM_INLINE SmallVector(const SmallVector& other) { assign(other); }
    template <int S> CAROM_INLINE SmallVector(const SmallVector<Kind, N, Elt, S>& other) {
        assign(other);
    }
    CAROM_INLINE explicit SmallVector(const Elt& value) { fill(value); }
    CAROM_INLINE explicit SmallVector(Real value)
        requires(!Number<Elt>)
    {
        fill(Elt(value));
    }
    /// A template, so that Vec3(0) fills.
    template <std::same_as<Elt> T> CAROM_INLINE explicit SmallVector(const T* values) {
        CAROM_FOR_UNROLLED(i, N) at(i) = values[i];
    }
    template <std::convertible_to<Elt>... Values>
        requires(N > 1 && sizeof...(Values) == N)
    CAROM_INLINE constexpr SmallVector(const Values&... values) {
        int i = 0;
        ((at(i++) = static_cast<Elt>(values)), ...);
    }

    // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)
    CAROM_INLINE SmallVector& operator=(const SmallVector& other) { return assign(other); }
    template <int S> CAROM_INLINE Self& operator=(const SmallVector<Kind, N, Elt, S>& other) {
        return assign(other);
    }
    CAROM_INLINE Self& operator=(const Elt& value) { return fill(value); }
    Self& operator=(Real value)
        requires(!Number<Elt>)
    {
        return fill(Elt(value));
    }
    // NOLINTEND(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)

    void transfer(carom::Archive& archive) {
        for (int i = 0; i < N; ++i) archive(at(i));
    }

    static constexpr int size() { return N; }
    CAROM_INLINE const Elt& operator[](int i) const {
        checkElementIndex(i, N);
        return at(i);
    }
    CAROM_INLINE Elt& operator[](int i) {
        checkElementIndex(i, N);
        return at(i);
    }
    CAROM_INLINE const Elt& operator()(int i) const { return (*this)[i]; }
    CAROM_INLINE Elt& operator()(int i) { return (*this)[i]; }
    const Elt& get(int i) const { return (*this)[i]; }
    void set(int i, const Elt& value) { (*this)[i] = value; }

    template <int S> CAROM_INLINE Self& operator+=(const SmallVector<Kind, N, Elt, S>& other) {
        CAROM_FOR_UNROLLED(i, N) at(i) += other[i];
        return self();
    }
    template <int S> CAROM_INLINE Self& operator-=(const SmallVector<Kind, N, Elt, S>& other) {
        CAROM_FOR_UNROLLED(i, N) at(i) -= other[i];
        return self();
    }
    Self& operator+=(Real x) { return *this += Packed(x); }
    Self& operator-=(Real x) { return *this -= Packed(x); }
    CAROM_INLINE Self& operator*=(Real x) {
        CAROM_FOR_UNROLLED(i, N) at(i) *= x;
        return self();
    }
    CAROM_INLINE Self& operator/=(Real x) {
        CAROM_FOR_UNROLLED(i, N) at(i) /= x;
        return self();
    }
    CAROM_INLINE Packed operator-() const {
        Packed result;
        CAROM_FOR_UNROLLED(i, N) result[i] = -at(i);
        return result;
    }
    Packed operator+() const { return *this; }
    Packed negate() const { return -*this; }

    CAROM_INLINE Real normSqr() const {
        Real total = squaredNorm(at(0));
        CAROM_FOR_UNROLLED(i, N - 1) total += squaredNorm(at(i + 1));
        return total;
    }
    CAROM_INLINE Real norm() const { return std::sqrt(normSqr()); }
    Real scalarNormSqr() const { return normSqr(); }
    CAROM_INLINE Packed normalize() const { return Packed(*this) /= norm(); }
    Elt sum() const {
        Elt total = at(0);
        CAROM_FOR_UNROLLED(i, N - 1) total += at(i + 1);
        return total;
    }
    Packed abs() const {
        return generate([&](int i) { return absolute(at(i)); });
    }
    Packed sqrt() const {
        return generate([&](int i) { return std::sqrt(at(i)); });
    }
    template <int S> Packed elementwiseMultiply(const SmallVector<Kind, N, Elt, S>& other) const {
        return generate([&](int i) { return at(i) * other[i]; });
    }
    template <int S> Packed elementwiseDivide(const SmallVector<Kind, N, Elt, S>& other) const {
        return generate([&](int i) { return at(i) / other[i]; });
    }

    bool isNaN() const {
        return !all([&](int i) { return !hasNaN(at(i)); });
    }
    bool isFinite() const {
        return all([&](int i) { return allFinite(at(i)); });
    }
    bool isInf() const { return !isFinite() && !isNaN(); }
    template <int S>
    bool isNumericallyEqual(const SmallVector<Kind, N, Elt, S>& other,
                            Real tolerance = SignificantReal) const {
        return all([&](int i) { return nearlyEqual(at(i), other[i], tolerance); });
    }
    template <int S> bool operator==(const SmallVector<Kind, N, Elt, S>& other) const {
        return all([&](int i) { return at(i) == other[i]; });
    }
    bool operator==(Real x) const { return *this == Packed(x); }

    std::string toString() const {
        std::ostringstream text;
        text << *this;
        return text.str();
    }

    void setToZero() { fill(Elt(0)); }
    void setToNaN() { fill(notANumber<Elt>()); }
    static Packed getNaN() { return Packed(notANumber<Elt>()); }

    CAROM_INLINE static const Self& getAs(const Elt* p) {
        return *reinterpret_cast<const Self*>(p);
    }
    CAROM_INLINE static Self& updAs(Elt* p) { return *reinterpret_cast<Self*>(p); }
    template <int M> const Kind<M, Elt, Stride>& getSubVec(int start) const {
        checkElementIndex(start, N - M + 1);
        return Kind<M, Elt, Stride>::getAs(&at(start));
    }
    template <int M> Kind<M, Elt, Stride>& updSubVec(int start) {
        checkElementIndex(start, N - M + 1);
        return Kind<M, Elt, Stride>::updAs(&at(start));
    }

    auto insert1(int position, const Elt& value) const {
        checkElementIndex(position, N + 1);
        return generate<N + 1>(
            [&](int i) { return i == position ? value : at(i - (i > position)); });
    }
    auto append1(const Elt& value) const { return insert1(N, value); }
    auto drop1(int position) const {
        checkElementIndex(position, N);
        return generate<N - 1>([&](int i) { return at(i + (i >= position)); });
    }

private:
    CAROM_INLINE const Elt& at(int i) const { return *(elements_ + i * Stride); }
    CAROM_INLINE constexpr Elt& at(int i) { return *(elements_ + i * Stride); }
    CAROM_INLINE Self& self() { return static_cast<Self&>(*this); }

    template <class Other> CAROM_INLINE Self& assign(const Other& other) {
        CAROM_FOR_UNROLLED(i, N) at(i) = other[i];
        return self();
    }
    CAROM_INLINE Self& fill(const Elt& value) {
        CAROM_FOR_UNROLLED(i, N) at(i) = value;
        return self();
    }
    template <int Size = N, class ElementAt> static Sized<Size> generate(ElementAt elementAt) {
        Sized<Size> result;
        CAROM_FOR_UNROLLED(i, Size) result[i] = elementAt(i);
        return result;
    }
    template <class Holds> static bool all(Holds holds) {
        for (int i = 0; i < N; ++i)
            if (!holds(i)) return false;
        return true;
    }

    Elt elements_[(N - 1) * Stride + 1];
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

template <int N, class Elt, int Stride>
class Vec : public carom::detail::SmallVector<Vec, N, Elt, Stride> {
    using Base = carom::detail::SmallVector<Vec, N, Elt, Stride>;

public:
    using Base::Base;
    Vec() = default;
    /// An inherited constructor loses CAROM_INLINE, and GCC would call this one in large files.
    template <std::convertible_to<Elt>... Values>
        requires(N > 1 && sizeof...(Values) == N)
    CAROM_INLINE constexpr Vec(const Values&... values) : Base(values...) {}
    CAROM_INLINE Vec(const Base& other) : Base(other) {}
    /// Not a using-declaration, which would make `v = {1, 2, 3}` ambiguous.
    template <class Other>
        requires std::is_assignable_v<Base&, const Other&>
    CAROM_INLINE Vec& operator=(const Other& other) {
        Base::operator=(other);
        return *this;
    }

    static constexpr int nrow() { return N; }
    static constexpr int ncol() { return 1; }
    CAROM_INLINE Row<N, Elt, Stride>& operator~() &
        requires carom::detail::Number<Elt>
    {
        return Row<N, Elt, Stride>::updAs(&(*this)[0]);
    }
    /// The result is const so that a write to it, which would be lost, does not compile.
    CAROM_INLINE const auto operator~() const& {
        Row<N, carom::detail::Transposed<Elt>> result;
        CAROM_FOR_UNROLLED(i, N) result[i] = carom::detail::transposed((*this)[i]);
        return result;
    }
    auto transpose() const { return ~*this; }
    Row<N, Elt> positionalTranspose() const { return Row<N, Elt>(&Vec<N, Elt>(*this)[0]); }
};

template <int N, class Elt, int Stride>
class Row : public carom::detail::SmallVector<Row, N, Elt, Stride> {
    using Base = carom::detail::SmallVector<Row, N, Elt, Stride>;

public:
    using Base::Base;
    Row() = default;
    CAROM_INLINE Row(const Base& other) : Base(other) {}
    /// Not a using-declaration, which would make `v = {1, 2, 3}` ambiguous.
    template <class Other>
        requires std::is_assignable_v<Base&, const Other&>
    CAROM_INLINE Row& operator=(const Other& other) {
        Base::operator=(other);
        return *this;
    }

    static constexpr int nrow() { return 1; }
    static constexpr int ncol() { return N; }
    CAROM_INLINE Vec<N, Elt, Stride>& operator~() &
        requires carom::detail::Number<Elt>
    {
        return Vec<N, Elt, Stride>::updAs(&(*this)[0]);
    }
    /// The result is const so that a write to it, which would be lost, does not compile.
    CAROM_INLINE const auto operator~() const& {
        Vec<N, carom::detail::Transposed<Elt>> result;
        CAROM_FOR_UNROLLED(i, N) result[i] = carom::detail::transposed((*this)[i]);
        return result;
    }
    auto transpose() const { return ~*this; }
    template <int M> decltype(auto) getSubRow(int start) const {
        return this->template getSubVec<M>(start);
    }
    template <int M> decltype(auto) updSubRow(int start) {
        return this->template updSubVec<M>(start);
    }
};

#define CAROM_SMALL_VECTOR(S) const carom::detail::SmallVector<K, N, Elt, S>&
#define CAROM_FOR_SMALL_VECTORS(...)                                                               \
    template <template <int, class, int> class K, int N, class Elt, __VA_ARGS__>

CAROM_FOR_SMALL_VECTORS(int S, int T)
CAROM_INLINE K<N, Elt, 1> operator+(CAROM_SMALL_VECTOR(S) a, CAROM_SMALL_VECTOR(T) b) {
    return K<N, Elt, 1>(a) += b;
}
CAROM_FOR_SMALL_VECTORS(int S, int T)
CAROM_INLINE K<N, Elt, 1> operator-(CAROM_SMALL_VECTOR(S) a, CAROM_SMALL_VECTOR(T) b) {
    return K<N, Elt, 1>(a) -= b;
}
CAROM_FOR_SMALL_VECTORS(int S)
CAROM_INLINE K<N, Elt, 1> operator*(CAROM_SMALL_VECTOR(S) a, Real x) {
    return K<N, Elt, 1>(a) *= x;
}
CAROM_FOR_SMALL_VECTORS(int S)
CAROM_INLINE K<N, Elt, 1> operator*(Real x, CAROM_SMALL_VECTOR(S) a) { return a * x; }
CAROM_FOR_SMALL_VECTORS(int S)
CAROM_INLINE K<N, Elt, 1> operator/(CAROM_SMALL_VECTOR(S) a, Real x) {
    return K<N, Elt, 1>(a) /= x;
}
CAROM_FOR_SMALL_VECTORS(int S)
K<N, Elt, 1> operator+(CAROM_SMALL_VECTOR(S) a, Real x) { return K<N, Elt, 1>(a) += x; }
CAROM_FOR_SMALL_VECTORS(int S)
K<N, Elt, 1> operator+(Real x, CAROM_SMALL_VECTOR(S) a) { return a + x; }
CAROM_FOR_SMALL_VECTORS(int S)
K<N, Elt, 1> operator-(CAROM_SMALL_VECTOR(S) a, Real x) { return a + -x; }
CAROM_FOR_SMALL_VECTORS(int S)
K<N, Elt, 1> operator-(Real x, CAROM_SMALL_VECTOR(S) a) { return -a + x; }

// An ordering holds when it holds for every element.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define CAROM_DEFINE_ORDERING(op)                                                                  \
    CAROM_FOR_SMALL_VECTORS(int S, int T)                                                          \
    bool operator op(CAROM_SMALL_VECTOR(S) a, CAROM_SMALL_VECTOR(T) b) {                           \
        for (int i = 0; i < N; ++i)                                                                \
            if (!(a[i] op b[i])) return false;                                                     \
        return true;                                                                               \
    }                                                                                              \
    CAROM_FOR_SMALL_VECTORS(int S)                                                                 \
    bool operator op(CAROM_SMALL_VECTOR(S) a, Real x) { return a op K<N, Elt, 1>(x); }
// NOLINTEND(bugprone-macro-parentheses)
CAROM_DEFINE_ORDERING(<)
CAROM_DEFINE_ORDERING(<=)
CAROM_DEFINE_ORDERING(>)
CAROM_DEFINE_ORDERING(>=)
#undef CAROM_DEFINE_ORDERING

CAROM_FOR_SMALL_VECTORS(int S) K<N, Elt, 1> abs(CAROM_SMALL_VECTOR(S) a) { return a.abs(); }
CAROM_FOR_SMALL_VECTORS(int S) K<N, Elt, 1> sqrt(CAROM_SMALL_VECTOR(S) a) { return a.sqrt(); }
CAROM_FOR_SMALL_VECTORS(int S) K<N, Elt, 1> exp(CAROM_SMALL_VECTOR(S) a) {
    K<N, Elt, 1> result;
    for (int i = 0; i < N; ++i) result[i] = std::exp(a[i]);
    return result;
}
CAROM_FOR_SMALL_VECTORS(int S) K<N, Elt, 1> sort(CAROM_SMALL_VECTOR(S) a) {
    K<N, Elt, 1> sorted(a);
    std::sort(&sorted[0], &sorted[0] + N, carom::detail::sortsBefore);
    return sorted;
}
CAROM_FOR_SMALL_VECTORS(int S) Elt sum(CAROM_SMALL_VECTOR(S) a) { return a.sum(); }
CAROM_FOR_SMALL_VECTORS(int S) Elt mean(CAROM_SMALL_VECTOR(S) a) { return a.sum() / N; }
CAROM_FOR_SMALL_VECTORS(int S) Elt median(CAROM_SMALL_VECTOR(S) a) {
    const auto sorted = sort(a);
    return isNaN(sorted[N - 1]) ? NaN : (sorted[(N - 1) / 2] + sorted[N / 2]) / 2;
}
CAROM_FOR_SMALL_VECTORS(int S) Elt min(CAROM_SMALL_VECTOR(S) a) {
    Elt least = a[0];
    for (int i = 1; i < N; ++i) least = a[i] < least ? a[i] : least;
    return least;
}
CAROM_FOR_SMALL_VECTORS(int S) Elt max(CAROM_SMALL_VECTOR(S) a) { return -min(-a); }

CAROM_FOR_SMALL_VECTORS(int S, template <int, class, int> class L, int T)
CAROM_INLINE Real dot(CAROM_SMALL_VECTOR(S) a, const carom::detail::SmallVector<L, N, Elt, T>& b) {
    if constexpr (carom::detail::Number<Elt>) {
        Real total = a[0] * b[0];
        CAROM_FOR_UNROLLED(i, N - 1) total += a[i + 1] * b[i + 1];
        return total;
    } else {
        Real total = dot(a[0], b[0]);
        CAROM_FOR_UNROLLED(i, N - 1) total += dot(a[i + 1], b[i + 1]);
        return total;
    }
}

/// A vector in three dimensions, which is a Row if either factor is, and a scalar in two.
CAROM_FOR_SMALL_VECTORS(int S, template <int, class, int> class L, int T)
requires(N == 2 || N == 3) CAROM_INLINE
    auto cross(CAROM_SMALL_VECTOR(S) a, const carom::detail::SmallVector<L, N, Elt, T>& b) {
    if constexpr (N == 2) {
        return a[0] * b[1] - a[1] * b[0];
    } else {
        using Result = std::conditional_t<K<3, Elt, 1>::nrow() == 1, Row<3, Elt>, L<3, Elt, 1>>;
        return Result(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                      a[0] * b[1] - a[1] * b[0]);
    }
}
CAROM_FOR_SMALL_VECTORS(int S, template <int, class, int> class L, int T)
CAROM_INLINE auto operator%(CAROM_SMALL_VECTOR(S) a,
                            const carom::detail::SmallVector<L, N, Elt, T>& b) {
    return cross(a, b);
}

CAROM_FOR_SMALL_VECTORS(int S)
std::ostream& operator<<(std::ostream& out, CAROM_SMALL_VECTOR(S) a) {
    out << (std::is_same_v<K<N, Elt, 1>, Vec<N, Elt>> ? "~[" : "[");
    for (int i = 0; i < N; ++i) out << (i > 0 ? "," : "") << a[i];
    return out << ']';
}

/// Reads what operator<< prints. The tilde, brackets and commas are optional.
CAROM_FOR_SMALL_VECTORS(int S)
std::istream& operator>>(std::istream& in, carom::detail::SmallVector<K, N, Elt, S>& a) {
    const auto skip = [&in](char c) { return (in >> std::ws).peek() == c && in.ignore(); };
    skip('~');
    const char closing = skip('[') ? ']' : (skip('(') ? ')' : '\0');
    for (int i = 0; i < N; ++i) {
        if (i > 0) skip(',');
        in >> a[i];
    }
    if (closing != '\0' && !skip(closing)) in.setstate(std::ios::failbit);
    return in;
}

#undef CAROM_FOR_SMALL_VECTORS
#undef CAROM_SMALL_VECTOR

template <int N, class A, int S, class B, int T>
CAROM_INLINE auto operator*(const Row<N, A, S>& row, const Vec<N, B, T>& column) {
    auto total = row[0] * column[0];
    CAROM_FOR_UNROLLED(i, N - 1) total += row[i + 1] * column[i + 1];
    return total;
}

using Vec1 = Vec<1>;
using Vec2 = Vec<2>;
using Vec3 = Vec<3>;
using Vec4 = Vec<4>;
using Vec5 = Vec<5>;
using Vec6 = Vec<6>;
using Vec7 = Vec<7>;
using Vec8 = Vec<8>;
using Vec9 = Vec<9>;
using Row1 = Row<1>;
using Row2 = Row<2>;
using Row3 = Row<3>;
using Row4 = Row<4>;
using Row5 = Row<5>;
using Row6 = Row<6>;
using Row7 = Row<7>;
using Row8 = Row<8>;
using Row9 = Row<9>;

} // namespace SimTK::inline carom_abi

#pragma GCC diagnostic pop
