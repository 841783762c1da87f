// Symmetric matrices of fixed size.
#pragma once

#include "SimTKcommon/values/Mat.h"

namespace SimTK::inline carom_abi {

/// Stores the diagonal, then the part below it by columns.
template <int N, class Elt = Real> class SymMat {
    static constexpr int Count = N * (N + 1) / 2;

public:
    SymMat() = default;
    CAROM_INLINE explicit SymMat(Real diagonal) : elements_(0) { updDiag() = diagonal; }
    template <std::convertible_to<Elt>... Values>
        requires(N > 1 && sizeof...(Values) == Count)
    CAROM_INLINE SymMat(const Values&... lowerByRows) {
        const Vec<Count, Elt> values(lowerByRows...);
        CAROM_FOR_UNROLLED(i, N) {
            CAROM_FOR_UNROLLED(j, N)
                if (j <= i) (*this)(i, j) = values[i * (i + 1) / 2 + j];
        }
    }
    template <std::same_as<Elt> T> explicit SymMat(const T* lowerByRows) {
        for (int i = 0; i < N; ++i)
            for (int j = 0; j <= i; ++j) (*this)(i, j) = *lowerByRows++;
    }
    /// Takes the lower triangle.
    template <int S> CAROM_INLINE explicit SymMat(const Mat<N, N, Elt, S>& m) { setFromLower(m); }

    template <int S> CAROM_INLINE SymMat& setFromLower(const Mat<N, N, Elt, S>& m) {
        CAROM_FOR_UNROLLED(i, N) {
            CAROM_FOR_UNROLLED(j, N)
                if (j <= i) (*this)(i, j) = m(i, j);
        }
        return *this;
    }
    template <int S> SymMat& setFromUpper(const Mat<N, N, Elt, S>& m) { return setFromLower(~m); }
    template <int S> SymMat& setFromSymmetric(const Mat<N, N, Elt, S>& m) {
        return setFromLower(m);
    }
    SymMat& operator=(Real diagonal) {
        *this = SymMat(diagonal);
        return *this;
    }

    CAROM_INLINE Mat<N, N, Elt> toMat() const {
        Mat<N, N, Elt> full;
        CAROM_FOR_UNROLLED(i, N) {
            CAROM_FOR_UNROLLED(j, N) full(i, j) = (*this)(i, j);
        }
        return full;
    }
    CAROM_INLINE operator Mat<N, N, Elt>() const { return toMat(); }

    static constexpr int nrow() { return N; }
    static constexpr int ncol() { return N; }
    CAROM_INLINE const Elt& operator()(int i, int j) const { return elements_[offset(i, j)]; }
    CAROM_INLINE Elt& operator()(int i, int j) { return elements_[offset(i, j)]; }
    const Elt& elt(int i, int j) const { return (*this)(i, j); }
    Row<N, Elt> row(int i) const { return toMat().row(i); }
    Vec<N, Elt> col(int j) const { return toMat().col(j); }
    CAROM_INLINE const Vec<N, Elt>& getDiag() const { return elements_.template getSubVec<N>(0); }
    CAROM_INLINE Vec<N, Elt>& updDiag() { return elements_.template updSubVec<N>(0); }
    const Vec<N, Elt>& diag() const { return getDiag(); }
    Vec<N, Elt>& diag() { return updDiag(); }
    decltype(auto) getLower() const { return elements_.template getSubVec<Count - N>(N); }
    decltype(auto) updLower() { return elements_.template updSubVec<Count - N>(N); }

    CAROM_INLINE SymMat& operator+=(const SymMat& b) {
        elements_ += b.elements_;
        return *this;
    }
    CAROM_INLINE SymMat& operator-=(const SymMat& b) {
        elements_ -= b.elements_;
        return *this;
    }
    CAROM_INLINE SymMat& operator*=(Real x) {
        elements_ *= x;
        return *this;
    }
    SymMat& operator/=(Real x) {
        elements_ /= x;
        return *this;
    }
    SymMat operator-() const { return *this * -1; }
    const SymMat& operator~() const { return *this; }
    bool operator==(const SymMat& other) const { return elements_ == other.elements_; }

    CAROM_INLINE friend SymMat operator+(SymMat a, const SymMat& b) { return a += b; }
    CAROM_INLINE friend SymMat operator-(SymMat a, const SymMat& b) { return a -= b; }
    CAROM_INLINE friend SymMat operator*(SymMat a, Real x) { return a *= x; }
    CAROM_INLINE friend SymMat operator*(Real x, SymMat a) { return a *= x; }
    friend SymMat operator+(SymMat a, Real x) { return a += SymMat(x); }
    friend SymMat operator-(SymMat a, Real x) { return a -= SymMat(x); }
    friend SymMat operator/(SymMat a, Real x) { return a /= x; }

    CAROM_INLINE Elt trace() const { return getDiag().sum(); }
    Real normSqr() const { return toMat().normSqr(); }
    Real norm() const { return toMat().norm(); }
    SymMat invert() const { return SymMat(toMat().invert()); }
    bool isNaN() const { return elements_.isNaN(); }
    bool isFinite() const { return elements_.isFinite(); }
    bool isNumericallyEqual(const SymMat& other, Real tolerance = SignificantReal) const {
        return elements_.isNumericallyEqual(other.elements_, tolerance);
    }
    void setToZero() { elements_.setToZero(); }
    void setToNaN() { elements_.setToNaN(); }
    void transfer(carom::Archive& archive) { archive(elements_); }

private:
    CAROM_INLINE static int offset(int i, int j) {
        carom::detail::checkElementIndex(i, N);
        carom::detail::checkElementIndex(j, N);
        const int row = i > j ? i : j, column = i > j ? j : i;
        return i == j ? i : N + column * (2 * N - column - 1) / 2 + row - column - 1;
    }

    Vec<Count, Elt> elements_;
};

template <int N, int S>
CAROM_INLINE Vec<N> operator*(const SymMat<N>& a, const Vec<N, Real, S>& v) {
    return a.toMat() * v;
}
template <int N, int S> Row<N> operator*(const Row<N, Real, S>& row, const SymMat<N>& a) {
    return row * a.toMat();
}
template <int N, int K, int S>
CAROM_INLINE Mat<N, K> operator*(const SymMat<N>& a, const Mat<N, K, Real, S>& b) {
    return a.toMat() * b;
}
template <int N, int K, int S>
CAROM_INLINE Mat<K, N> operator*(const Mat<K, N, Real, S>& a, const SymMat<N>& b) {
    return a * b.toMat();
}
template <int N> Mat<N, N> operator*(const SymMat<N>& a, const SymMat<N>& b) {
    return a.toMat() * b.toMat();
}
template <int N, int S> Mat<N, N> operator+(const Mat<N, N, Real, S>& a, const SymMat<N>& b) {
    return a + b.toMat();
}
template <int N, int S> Mat<N, N> operator+(const SymMat<N>& a, const Mat<N, N, Real, S>& b) {
    return a.toMat() + b;
}
template <int N, int S> Mat<N, N> operator-(const Mat<N, N, Real, S>& a, const SymMat<N>& b) {
    return a - b.toMat();
}
template <int N, int S> Mat<N, N> operator-(const SymMat<N>& a, const Mat<N, N, Real, S>& b) {
    return a.toMat() - b;
}
template <int N> Real det(const SymMat<N>& a) { return det(a.toMat()); }
template <int N> SymMat<N> inverse(const SymMat<N>& a) { return a.invert(); }

/// ~crossMat(v) * crossMat(v): the inertia of a unit mass at v.
template <int S> CAROM_INLINE SymMat<3> crossMatSq(const Vec<3, Real, S>& v) {
    const Real xx = v[0] * v[0], yy = v[1] * v[1], zz = v[2] * v[2];
    return {yy + zz, -v[0] * v[1], xx + zz, -v[0] * v[2], -v[1] * v[2], xx + yy};
}

template <int N> std::ostream& operator<<(std::ostream& out, const SymMat<N>& a) {
    for (int i = 0; i < N; ++i) {
        out << "\n[";
        for (int j = 0; j <= i; ++j) out << (j > 0 ? " " : "") << a(i, j);
        for (int j = i + 1; j < N; ++j) out << " *";
        out << ']';
    }
    return out << '\n';
}

using SymMat22 = SymMat<2>;
using SymMat33 = SymMat<3>;
using SymMat44 = SymMat<4>;
using SymMat55 = SymMat<5>;
using SymMat66 = SymMat<6>;

} // namespace SimTK::inline carom_abi
