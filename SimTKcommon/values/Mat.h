// Matrices of fixed size, stored by columns.
#pragma once

#include "SimTKcommon/values/Vec.h"

// Clang takes `const auto` for a scalar return type, on which const would have no effect.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-qualifiers"

namespace carom::detail {
// Dense square matrices of order n, stored by columns.
Real determinant(const Real* matrix, int n);
void invertInPlace(Real* matrix, int n);
[[noreturn, gnu::cold]] void failSingularMatrix(int n);
} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// ColumnSpacing is above M only for a block that is addressed in place in a larger Mat.
/// A scalar stands for that multiple of the identity, in constructors, sums and assignments.
template <int M, int N, class Elt = Real, int ColumnSpacing = M> class Mat {
    static constexpr int DiagonalSize = M < N ? M : N;
    using Packed = Mat<M, N, Elt>;
    template <int S> using Spaced = Mat<M, N, Elt, S>;

public:
    using TRow = Row<N, Elt, ColumnSpacing>;
    using TCol = Vec<M, Elt>;
    using TDiag = Vec<DiagonalSize, Elt, ColumnSpacing + 1>;

    Mat() = default;
    ~Mat() = default;
    CAROM_INLINE Mat(const Mat& other) { assign(other); }
    template <int S> CAROM_INLINE Mat(const Spaced<S>& other) { assign(other); }
    CAROM_INLINE explicit Mat(const Elt& diagonal) { *this = diagonal; }
    explicit Mat(Real diagonal)
        requires(!carom::detail::Number<Elt>)
        : Mat(Elt(diagonal)) {}
    /// Reads M * N elements, row by row.
    template <std::same_as<Elt> T> explicit Mat(const T* byRows) {
        CAROM_FOR_UNROLLED(k, M * N) (*this)(k / N, k % N) = byRows[k];
    }
    template <std::convertible_to<Elt>... Values>
        requires(M* N > 1 && sizeof...(Values) == M * N)
    CAROM_INLINE Mat(const Values&... byRows) {
        int k = 0;
        (((*this)(k / N, k % N) = static_cast<Elt>(byRows), ++k), ...);
    }
    template <int... S>
        requires(sizeof...(S) == M)
    CAROM_INLINE explicit(M == 1) Mat(const Row<N, Elt, S>&... rows) {
        int i = 0;
        ((row(i++) = rows), ...);
    }
    template <int... S>
        requires(sizeof...(S) == N)
    CAROM_INLINE explicit(N == 1) Mat(const Vec<M, Elt, S>&... columns) {
        int j = 0;
        ((col(j++) = columns), ...);
    }

    // NOLINTNEXTLINE(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)
    CAROM_INLINE Mat& operator=(const Mat& other) { return assign(other); }
    template <int S> CAROM_INLINE Mat& operator=(const Spaced<S>& other) {
        assign(other);
        return *this;
    }
    CAROM_INLINE Mat& operator=(const Elt& diagonal) {
        setToZero();
        updDiag() = diagonal;
        return *this;
    }
    Mat& operator=(Real diagonal)
        requires(!carom::detail::Number<Elt>)
    {
        *this = Elt(diagonal);
        return *this;
    }

    static constexpr int nrow() { return M; }
    static constexpr int ncol() { return N; }
    static constexpr int size() { return M * N; }

    CAROM_INLINE const Elt& operator()(int i, int j) const { return *(elements_ + offset(i, j)); }
    CAROM_INLINE Elt& operator()(int i, int j) { return *(elements_ + offset(i, j)); }
    CAROM_INLINE const TRow& row(int i) const { return TRow::getAs(&(*this)(i, 0)); }
    CAROM_INLINE TRow& row(int i) { return TRow::updAs(&(*this)(i, 0)); }
    CAROM_INLINE const TCol& col(int j) const { return TCol::getAs(&(*this)(0, j)); }
    CAROM_INLINE TCol& col(int j) { return TCol::updAs(&(*this)(0, j)); }
    CAROM_INLINE const TRow& operator[](int i) const { return row(i); }
    CAROM_INLINE TRow& operator[](int i) { return row(i); }
    CAROM_INLINE const TCol& operator()(int j) const { return col(j); }
    CAROM_INLINE TCol& operator()(int j) { return col(j); }
    const TDiag& diag() const { return TDiag::getAs(elements_); }
    TDiag& diag() { return updDiag(); }
    CAROM_INLINE TDiag& updDiag() { return TDiag::updAs(elements_); }
    const Elt& get(int i, int j) const { return (*this)(i, j); }
    void set(int i, int j, const Elt& value) { (*this)(i, j) = value; }

    static const Mat& getAs(const Elt* p) { return *reinterpret_cast<const Mat*>(p); }
    static Mat& updAs(Elt* p) { return *reinterpret_cast<Mat*>(p); }
    template <int P, int Q> const Mat<P, Q, Elt, ColumnSpacing>& getSubMat(int i, int j) const {
        (void)offset(i + P - 1, j + Q - 1);
        return Mat<P, Q, Elt, ColumnSpacing>::getAs(&(*this)(i, j));
    }
    template <int P, int Q> Mat<P, Q, Elt, ColumnSpacing>& updSubMat(int i, int j) {
        (void)offset(i + P - 1, j + Q - 1);
        return Mat<P, Q, Elt, ColumnSpacing>::updAs(&(*this)(i, j));
    }

    template <int S> CAROM_INLINE Mat& operator+=(const Spaced<S>& other) {
        CAROM_FOR_UNROLLED(j, N) col(j) += other.col(j);
        return *this;
    }
    template <int S> CAROM_INLINE Mat& operator-=(const Spaced<S>& other) {
        CAROM_FOR_UNROLLED(j, N) col(j) -= other.col(j);
        return *this;
    }
    Mat& operator+=(Real x) {
        updDiag() += x;
        return *this;
    }
    Mat& operator-=(Real x) { return *this += -x; }
    CAROM_INLINE Mat& operator*=(Real x) {
        CAROM_FOR_UNROLLED(j, N) col(j) *= x;
        return *this;
    }
    Mat& operator/=(Real x) {
        CAROM_FOR_UNROLLED(j, N) col(j) /= x;
        return *this;
    }
    template <int S> Mat& operator*=(const Mat<N, N, Elt, S>& other) {
        return *this = *this * other;
    }
    CAROM_INLINE Packed operator-() const { return Packed(*this) *= -1; }
    Packed operator+() const { return *this; }

    /// The result is const so that a write to it, which would be lost, does not compile.
    CAROM_INLINE const auto operator~() const {
        Mat<N, M, carom::detail::Transposed<Elt>> result;
        CAROM_FOR_UNROLLED(i, M) result.col(i) = ~row(i);
        return result;
    }
    auto transpose() const { return ~*this; }

    auto dropCol(int dropped) const {
        Mat<M, N - 1, Elt> result;
        for (int i = 0; i < M; ++i) result.row(i) = row(i).drop1(dropped);
        return result;
    }
    auto dropRow(int dropped) const { return ~(~*this).dropCol(dropped); }
    auto appendCol(const Vec<M, Elt>& added) const {
        Mat<M, N + 1, Elt> result;
        for (int i = 0; i < M; ++i) result.row(i) = row(i).append1(added[i]);
        return result;
    }
    auto appendRow(const Row<N, Elt>& added) const { return ~(~*this).appendCol(~added); }
    bool isExactlySymmetric() const { return *this == ~*this; }

    Elt trace() const { return diag().sum(); }
    Real normSqr() const {
        Real total = 0;
        CAROM_FOR_UNROLLED(j, N) total += col(j).normSqr();
        return total;
    }
    Real norm() const { return std::sqrt(normSqr()); }
    Packed abs() const {
        Packed result;
        CAROM_FOR_UNROLLED(j, N) result.col(j) = col(j).abs();
        return result;
    }
    template <int S> Packed elementwiseMultiply(const Spaced<S>& other) const {
        Packed result;
        CAROM_FOR_UNROLLED(j, N) result.col(j) = col(j).elementwiseMultiply(other.col(j));
        return result;
    }
    Row<N, Elt> colSum() const {
        Row<N, Elt> result;
        CAROM_FOR_UNROLLED(j, N) result[j] = col(j).sum();
        return result;
    }
    Row<N, Elt> sum() const { return colSum(); }
    Vec<M, Elt> rowSum() const { return ~(~*this).colSum(); }

    /// Throws if the matrix is exactly singular.
    Packed invert() const
        requires(M == N && carom::detail::Number<Elt>)
    {
        Packed inverse;
        if constexpr (N == 3) {
            const Packed adjugate(~(col(1) % col(2)), ~(col(2) % col(0)), ~(col(0) % col(1)));
            const Real determinant = adjugate.row(0) * col(0);
            if (determinant == 0) carom::detail::failSingularMatrix(N);
            inverse = adjugate / determinant;
        } else {
            inverse = *this;
            carom::detail::invertInPlace(&inverse(0, 0), N);
        }
        return inverse;
    }

    bool isNaN() const {
        return !allColumns([&](int j) { return !col(j).isNaN(); });
    }
    bool isFinite() const {
        return allColumns([&](int j) { return col(j).isFinite(); });
    }
    template <int S>
    bool isNumericallyEqual(const Spaced<S>& other, Real tolerance = SignificantReal) const {
        return allColumns(
            [&](int j) { return col(j).isNumericallyEqual(other.col(j), tolerance); });
    }
    bool isNumericallySymmetric(Real tolerance = SignificantReal) const {
        return isNumericallyEqual(~*this, tolerance);
    }
    template <int S> bool operator==(const Spaced<S>& other) const {
        return allColumns([&](int j) { return col(j) == other.col(j); });
    }

    CAROM_INLINE void setToZero() {
        CAROM_FOR_UNROLLED(j, N) col(j) = Elt(0);
    }
    void setToNaN() {
        CAROM_FOR_UNROLLED(j, N) col(j).setToNaN();
    }
    static Packed getNaN() {
        Packed result;
        result.setToNaN();
        return result;
    }
    void transfer(carom::Archive& archive) {
        for (int j = 0; j < N; ++j)
            for (int i = 0; i < M; ++i) archive(elements_[offset(i, j)]);
    }

private:
    CAROM_INLINE static int offset(int i, int j) {
        carom::detail::checkElementIndex(i, M);
        carom::detail::checkElementIndex(j, N);
        return i + j * ColumnSpacing;
    }
    template <class Other> CAROM_INLINE Mat& assign(const Other& other) {
        CAROM_FOR_UNROLLED(j, N) col(j) = other.col(j);
        return *this;
    }
    template <class Holds> static bool allColumns(Holds holds) {
        for (int j = 0; j < N; ++j)
            if (!holds(j)) return false;
        return true;
    }

    Elt elements_[(N - 1) * ColumnSpacing + M];
};

template <int M, int N, class Elt, int S, int T>
CAROM_INLINE Mat<M, N, Elt> operator+(const Mat<M, N, Elt, S>& a, const Mat<M, N, Elt, T>& b) {
    return Mat<M, N, Elt>(a) += b;
}
template <int M, int N, class Elt, int S, int T>
CAROM_INLINE Mat<M, N, Elt> operator-(const Mat<M, N, Elt, S>& a, const Mat<M, N, Elt, T>& b) {
    return Mat<M, N, Elt>(a) -= b;
}
template <int M, int N, class Elt, int S>
CAROM_INLINE Mat<M, N, Elt> operator*(const Mat<M, N, Elt, S>& a, Real x) {
    return Mat<M, N, Elt>(a) *= x;
}
template <int M, int N, class Elt, int S>
CAROM_INLINE Mat<M, N, Elt> operator*(Real x, const Mat<M, N, Elt, S>& a) {
    return a * x;
}
template <int M, int N, class Elt, int S>
Mat<M, N, Elt> operator/(const Mat<M, N, Elt, S>& a, Real x) {
    return Mat<M, N, Elt>(a) /= x;
}
template <int M, int N, class Elt, int S>
Mat<M, N, Elt> operator+(const Mat<M, N, Elt, S>& a, Real x) {
    return Mat<M, N, Elt>(a) += x;
}
template <int M, int N, class Elt, int S>
Mat<M, N, Elt> operator+(Real x, const Mat<M, N, Elt, S>& a) {
    return a + x;
}
template <int M, int N, class Elt, int S>
Mat<M, N, Elt> operator-(const Mat<M, N, Elt, S>& a, Real x) {
    return a + -x;
}
template <int M, int N, class Elt, int S>
Mat<M, N, Elt> operator-(Real x, const Mat<M, N, Elt, S>& a) {
    return -a + x;
}

template <int M, int N, class A, int S, class B, int T>
CAROM_INLINE auto operator*(const Mat<M, N, A, S>& a, const Vec<N, B, T>& v) {
    Vec<M, carom::detail::Product<A, B>> result;
    CAROM_FOR_UNROLLED(i, M) result[i] = a.row(i) * v;
    return result;
}
template <int M, int N, class A, int S, class B, int T>
CAROM_INLINE auto operator*(const Row<M, A, S>& row, const Mat<M, N, B, T>& b) {
    Row<N, carom::detail::Product<A, B>> result;
    CAROM_FOR_UNROLLED(j, N) result[j] = row * b.col(j);
    return result;
}
template <int M, int K, int N, class A, int S, class B, int T>
CAROM_INLINE auto operator*(const Mat<M, K, A, S>& a, const Mat<K, N, B, T>& b) {
    Mat<M, N, carom::detail::Product<A, B>> result;
    CAROM_FOR_UNROLLED(j, N) result.col(j) = a * b.col(j);
    return result;
}
template <int M, int N, class A, int S, class B, int T>
CAROM_INLINE auto operator*(const Vec<M, A, S>& column, const Row<N, B, T>& row) {
    Mat<M, N, carom::detail::Product<A, B>> result;
    CAROM_FOR_UNROLLED(j, N) {
        CAROM_FOR_UNROLLED(i, M) result(i, j) = column[i] * row[j];
    }
    return result;
}
template <int M, int N, class Elt, int S, int T>
CAROM_INLINE auto outer(const Vec<M, Elt, S>& a, const Vec<N, Elt, T>& b) {
    return a * ~b;
}

/// The matrix that forms v % x from x.
template <int S> CAROM_INLINE Mat<3, 3> crossMat(const Vec<3, Real, S>& v) {
    return {0, -v[2], v[1], v[2], 0, -v[0], -v[1], v[0], 0};
}
/// crossMat(v) * m.
template <int S, int N, int T>
CAROM_INLINE Mat<3, N> operator%(const Vec<3, Real, S>& v, const Mat<3, N, Real, T>& m) {
    Mat<3, N> result;
    CAROM_FOR_UNROLLED(j, N) result.col(j) = v % m.col(j);
    return result;
}
/// m * crossMat(v).
template <int M, int T, int S>
CAROM_INLINE Mat<M, 3> operator%(const Mat<M, 3, Real, T>& m, const Vec<3, Real, S>& v) {
    Mat<M, 3> result;
    CAROM_FOR_UNROLLED(i, M) result.row(i) = m.row(i) % v;
    return result;
}

template <int N, int S> Real det(const Mat<N, N, Real, S>& m) {
    if constexpr (N == 2) return m(0) % m(1);
    else if constexpr (N == 3) return dot(m(0), m(1) % m(2));
    else return carom::detail::determinant(&Mat<N, N>(m)(0, 0), N);
}
template <int N, int S> Mat<N, N> operator/(Real x, const Mat<N, N, Real, S>& m) {
    return x * m.invert();
}
template <int M, int N, int S> Mat<M, N> abs(const Mat<M, N, Real, S>& m) { return m.abs(); }
// Each of these works down the columns.
template <int M, int N, int S> Row<N> sum(const Mat<M, N, Real, S>& m) { return m.colSum(); }
template <int M, int N, int S> Row<N> mean(const Mat<M, N, Real, S>& m) { return m.colSum() / M; }
template <int M, int N, int S> Row<N> min(const Mat<M, N, Real, S>& m) {
    Row<N> least;
    for (int j = 0; j < N; ++j) least[j] = min(m(j));
    return least;
}
template <int M, int N, int S> Row<N> max(const Mat<M, N, Real, S>& m) { return -min(-m); }
template <int N, int S> Mat<N, N> inverse(const Mat<N, N, Real, S>& m) { return m.invert(); }

template <int M, int N, class Elt, int S>
std::ostream& operator<<(std::ostream& out, const Mat<M, N, Elt, S>& m) {
    for (int i = 0; i < M; ++i) out << '\n' << m.row(i);
    return out << '\n';
}

#define CAROM_NAME_MATS(M)                                                                         \
    using Mat##M##1 = Mat<M, 1>;                                                                   \
    using Mat##M##2 = Mat<M, 2>;                                                                   \
    using Mat##M##3 = Mat<M, 3>;                                                                   \
    using Mat##M##4 = Mat<M, 4>;                                                                   \
    using Mat##M##5 = Mat<M, 5>;                                                                   \
    using Mat##M##6 = Mat<M, 6>
CAROM_NAME_MATS(1);
CAROM_NAME_MATS(2);
CAROM_NAME_MATS(3);
CAROM_NAME_MATS(4);
CAROM_NAME_MATS(5);
CAROM_NAME_MATS(6);
#undef CAROM_NAME_MATS

} // namespace SimTK::inline carom_abi

#pragma GCC diagnostic pop
