// Matrices of run-time size, and views of them.
#pragma once

#include "SimTKcommon/values/Mat.h"
#include "SimTKcommon/values/Vector.h"

// Clang takes `const auto` for a scalar return type, on which const would have no effect.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-qualifiers"

namespace SimTK::inline carom_abi {
template <class Elt = Real> class Matrix_;
} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// product = a * b, by Eigen. The product is contiguous and has the right size.
void multiply(const Window<Real>& a, const Window<Real>& b, Real* product);

/// What matrices and their views share. A scalar stands for that multiple of the identity.
template <class Elt> class GridBase : public MatrixBase<Elt> {
    using Base = MatrixBase<Elt>;
    using Owner = Matrix_<Elt>;

public:
    using Part = View<GridBase, Owner>;

    CAROM_INLINE const Elt& operator()(int i, int j) const { return this->getElt(i, j); }
    CAROM_INLINE Elt& operator()(int i, int j) { return this->updElt(i, j); }
    const Elt& get(int i, int j) const { return this->getElt(i, j); }
    void set(int i, int j, const Elt& value) { this->updElt(i, j) = value; }

    const RowVectorView_<Elt> row(int i) const {
        return this->template viewOf<RowVectorView_<Elt>>(this->blockWindow(i, 0, 1, this->ncol()));
    }
    const VectorView_<Elt> col(int j) const {
        return this->template viewOf<VectorView_<Elt>>(this->blockWindow(0, j, this->nrow(), 1));
    }
    const Part block(int i, int j, int rows, int columns) const {
        return this->template viewOf<Part>(this->blockWindow(i, j, rows, columns));
    }
    const VectorView_<Elt> diag() const {
        const auto& w = this->window();
        return this->template viewOf<VectorView_<Elt>>(
            Window<Elt>{w.data, w.nrow < w.ncol ? w.nrow : w.ncol, 1, w.rowStep + w.columnStep, 0});
    }
    const auto transpose() const {
        using Flipped = typename GridBase<Transposed<Elt>>::Part;
        return this->template viewOf<Flipped>(this->transposedWindow());
    }
    RowVectorView_<Elt> row(int i) { return std::as_const(*this).row(i); }
    VectorView_<Elt> col(int j) { return std::as_const(*this).col(j); }
    Part block(int i, int j, int m, int n) { return std::as_const(*this).block(i, j, m, n); }
    VectorView_<Elt> diag() { return std::as_const(*this).diag(); }
    RowVectorView_<Elt> updRow(int i) { return row(i); }
    VectorView_<Elt> updCol(int j) { return col(j); }
    Part updBlock(int i, int j, int rows, int columns) { return block(i, j, rows, columns); }
    VectorView_<Elt> updDiag() { return diag(); }
    auto updTranspose() { return transpose(); }

    const RowVectorView_<Elt> operator[](int i) const { return row(i); }
    RowVectorView_<Elt> operator[](int i) { return row(i); }
    const VectorView_<Elt> operator()(int j) const { return col(j); }
    VectorView_<Elt> operator()(int j) { return col(j); }
    const Part operator()(int i, int j, int m, int n) const { return block(i, j, m, n); }
    Part operator()(int i, int j, int m, int n) { return block(i, j, m, n); }
    const auto operator~() const { return transpose(); }
    auto operator~() { return transpose(); }

    const VectorView_<Elt> getAsVector() const {
        requireSize("The columns of a matrix seen as a vector", this->ncol(), 1);
        return col(0);
    }
    VectorView_<Elt> updAsVector() { return getAsVector(); }
    const RowVectorView_<Elt> getAsRowVector() const {
        requireSize("The rows of a matrix seen as a row vector", this->nrow(), 1);
        return row(0);
    }

    void resize(int rows, int columns) { this->reshape(rows, columns); }
    void resizeKeep(int rows, int columns) { this->reshapeKeeping(rows, columns); }
    void clear() { resize(0, 0); }

    GridBase& operator=(const GridBase& other) { // NOLINT(bugprone-unhandled-self-assignment)
        this->assign(other);
        return *this;
    }
    GridBase& operator=(const Base& other) {
        this->assign(other);
        return *this;
    }
    GridBase& operator=(const Elt& diagonal) {
        const Elt value = diagonal;
        this->setToZero();
        updDiag() = value;
        return *this;
    }
    GridBase& operator+=(const Base& other) {
        this->add(other);
        return *this;
    }
    GridBase& operator-=(const Base& other) {
        this->subtract(other);
        return *this;
    }
    GridBase& operator+=(const Elt& diagonal) {
        updDiag() += diagonal;
        return *this;
    }
    GridBase& operator-=(const Elt& diagonal) {
        updDiag() -= diagonal;
        return *this;
    }
    GridBase& operator*=(Real x) {
        this->scale(x);
        return *this;
    }
    GridBase& operator/=(Real x) {
        this->divide(x);
        return *this;
    }
    Owner operator-() const { return *this * -1; }

    Owner abs() const {
        Owner result(*this);
        result.forEach([](Elt& x) { x = absolute(x); });
        return result;
    }
    Owner elementwiseMultiply(const Base& other) const {
        Owner result(*this);
        result.combine("elementwiseMultiply", other, [](Elt& x, const Elt& y) { x *= y; });
        return result;
    }
    Owner rowScale(const VectorBase<Real>& factors) const {
        requireSize("The factors of rowScale or colScale", factors.size(), this->nrow());
        Owner result(*this);
        for (int i = 0; i < this->nrow(); ++i) result[i] *= factors[i];
        return result;
    }
    Owner colScale(const VectorBase<Real>& factors) const { return ~transpose().rowScale(factors); }
    RowVector_<Elt> colSum() const {
        RowVector_<Elt> sums(this->ncol());
        for (int j = 0; j < this->ncol(); ++j) sums[j] = col(j).sum();
        return sums;
    }
    RowVector_<Elt> sum() const { return colSum(); }
    Vector_<Elt> rowSum() const { return ~transpose().colSum(); }

    /// Throws if the matrix is exactly singular.
    Owner invert() const {
        requireSize("The columns of a matrix to invert", this->ncol(), this->nrow());
        Owner inverse(*this);
        carom::detail::invertInPlace(inverse.data(), this->nrow());
        return inverse;
    }
    void invertInPlace() { *this = invert(); }

    ~GridBase() = default;

protected:
    GridBase(int rows, int columns) : Base(rows, columns) {}
    explicit GridBase(const typename Base::Window& window) : Base(window) {}
    explicit GridBase(const Base& other) : Base(other) {}
    GridBase(const GridBase&) = default;
};

template <class Result, class A, class B>
void multiplyInto(Result& product, const MatrixBase<A>& a, const MatrixBase<B>& b) {
    requireSize("The rows of the right factor of a product", b.nrow(), a.ncol());
    if constexpr (Number<A> && Number<B>) {
        multiply(a.window(), b.window(), product.data());
    } else {
        product.setToZero();
        for (int j = 0; j < b.ncol(); ++j)
            for (int k = 0; k < a.ncol(); ++k)
                for (int i = 0; i < a.nrow(); ++i)
                    product.updElt(i, j) += a.getElt(i, k) * b.getElt(k, j);
    }
}

} // namespace carom::detail

namespace SimTK::inline carom_abi {

template <class Elt> class Matrix_ : public carom::detail::GridBase<Elt> {
    using Base = carom::detail::GridBase<Elt>;

public:
    Matrix_() : Base(0, 0) {}
    Matrix_(int rows, int columns) : Base(rows, columns) {}
    /// Fills every element, unlike the assignment of a scalar.
    Matrix_(int rows, int columns, const Elt& value) : Base(rows, columns) { this->setTo(value); }
    template <std::same_as<Elt> T>
    Matrix_(int rows, int columns, const T* byRows) : Base(rows, columns) {
        for (int i = 0; i < rows; ++i)
            for (int j = 0; j < columns; ++j) (*this)(i, j) = *byRows++;
    }
    template <int M, int N, int S> explicit Matrix_(const Mat<M, N, Elt, S>& m) : Base(M, N) {
        for (int j = 0; j < N; ++j)
            for (int i = 0; i < M; ++i) (*this)(i, j) = m(i, j);
    }
    explicit Matrix_(const typename Base::Window& window) : Base(window) {}
    Matrix_(const MatrixBase<Elt>& other) : Base(other) {}
    Matrix_(const Matrix_&) = default;
    // Moving from a window must copy, so neither of these can promise not to throw.
    // NOLINTBEGIN(performance-noexcept-move-constructor,bugprone-exception-escape)
    Matrix_(Matrix_&& other) : Base(0, 0) { this->moveAssign(other); }
    Matrix_& operator=(Matrix_&& other) {
        this->moveAssign(other);
        return *this;
    }
    // NOLINTEND(performance-noexcept-move-constructor,bugprone-exception-escape)
    Matrix_& operator=(const Matrix_&) = default;
    using Base::operator=;
    ~Matrix_() = default;
};

template <class Elt>
using MatrixView_ = carom::detail::View<carom::detail::GridBase<Elt>, Matrix_<Elt>>;
using Matrix = Matrix_<Real>;
using MatrixView = MatrixView_<Real>;

#define CAROM_GRID(Elt) const carom::detail::GridBase<Elt>&

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and types.
#define CAROM_DEFINE_FROM_COMPOUND(op, Right)                                                      \
    template <class Elt> Matrix_<Elt> operator op(CAROM_GRID(Elt) a, Right b) {                    \
        Matrix_<Elt> result(a);                                                                    \
        result op## = b;                                                                           \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
CAROM_DEFINE_FROM_COMPOUND(+, CAROM_GRID(Elt))
CAROM_DEFINE_FROM_COMPOUND(-, CAROM_GRID(Elt))
CAROM_DEFINE_FROM_COMPOUND(+, Real)
CAROM_DEFINE_FROM_COMPOUND(-, Real)
CAROM_DEFINE_FROM_COMPOUND(*, Real)
CAROM_DEFINE_FROM_COMPOUND(/, Real)
#undef CAROM_DEFINE_FROM_COMPOUND

template <class Elt> Matrix_<Elt> operator*(Real x, CAROM_GRID(Elt) a) { return a * x; }
template <class Elt> Matrix_<Elt> operator+(Real x, CAROM_GRID(Elt) a) { return a + x; }
template <class Elt> Matrix_<Elt> operator-(Real x, CAROM_GRID(Elt) a) { return -a + x; }
template <class Elt> Matrix_<Elt> abs(CAROM_GRID(Elt) a) { return a.abs(); }
// Each of these works down the columns.
template <class Elt> RowVector_<Elt> sum(CAROM_GRID(Elt) a) { return a.sum(); }
template <class Elt> RowVector_<Elt> mean(CAROM_GRID(Elt) a) { return a.sum() / a.nrow(); }
template <class Elt> RowVector_<Elt> min(CAROM_GRID(Elt) a) {
    RowVector_<Elt> least(a.ncol());
    for (int j = 0; j < a.ncol(); ++j) least[j] = min(a(j));
    return least;
}
template <class Elt> RowVector_<Elt> max(CAROM_GRID(Elt) a) { return -min(-a); }
template <class Elt> Matrix_<Elt> sort(CAROM_GRID(Elt) a) {
    Matrix_<Elt> sorted(a);
    for (int j = 0; j < a.ncol(); ++j) sorted(j) = sort(a(j));
    return sorted;
}

template <class A, class B> auto operator*(CAROM_GRID(A) a, CAROM_GRID(B) b) {
    Matrix_<carom::detail::Product<A, B>> product(a.nrow(), b.ncol());
    carom::detail::multiplyInto(product, a, b);
    return product;
}
template <class A, class B> auto operator*(CAROM_GRID(A) a, const VectorBase<B>& b) {
    Vector_<carom::detail::Product<A, B>> product(a.nrow());
    carom::detail::multiplyInto(product, a, b);
    return product;
}
template <class A, class B> auto operator*(const RowVectorBase<A>& a, CAROM_GRID(B) b) {
    RowVector_<carom::detail::Product<A, B>> product(b.ncol());
    carom::detail::multiplyInto(product, a, b);
    return product;
}
template <class A, class B> auto operator*(const VectorBase<A>& a, const RowVectorBase<B>& b) {
    Matrix_<carom::detail::Product<A, B>> product(a.nrow(), b.ncol());
    carom::detail::multiplyInto(product, a, b);
    return product;
}

template <class Elt> std::ostream& operator<<(std::ostream& out, CAROM_GRID(Elt) m) {
    for (int i = 0; i < m.nrow(); ++i) out << '\n' << m.row(i);
    return m.nrow() > 0 ? out << '\n' : out;
}

#undef CAROM_GRID

} // namespace SimTK::inline carom_abi

#pragma GCC diagnostic pop
