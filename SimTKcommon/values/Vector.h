// Column and row vectors of run-time size, and views of them.
#pragma once

#include "SimTKcommon/values/MatrixBase.h"
#include "SimTKcommon/values/Vec.h"

#include <initializer_list>
#include <iterator>

// Clang takes `const auto` for a scalar return type, on which const would have no effect.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-qualifiers"

namespace SimTK::inline carom_abi {
template <class Elt = Real> class Vector_;
template <class Elt = Real> class RowVector_;
} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// A window on part of a vector or matrix. It is not derived from its Owner type, because only a
/// conversion lets a temporary view bind to `Vector&`, as in `matter.multiplyByM(s, v, m(j))`.
/// Copying a view makes another view; assigning to one writes the elements.
template <class Base, class Owner> class View : public Base {
public:
    explicit View(const typename Base::Window& window) : Base(window), asOwner_(window) {}
    View(const View& other) : View(other.window()) { this->shareStorageWith(other); }
    ~View() = default;

    using Base::operator=;
    View& operator=(const View& other) { // NOLINT(bugprone-unhandled-self-assignment)
        this->assign(other);
        return *this;
    }

    operator const Owner&() const { return asOwner_; }
    operator Owner&() { return asOwner_; }

private:
    Owner asOwner_;
};

template <class Elt> class StridedIterator {
public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = std::remove_const_t<Elt>;
    using difference_type = std::ptrdiff_t;
    using pointer = Elt*;
    using reference = Elt&;

    StridedIterator() = default;
    StridedIterator(Elt* first, difference_type step, difference_type index)
        : first_(first), step_(step), index_(index) {}

    Elt& operator[](difference_type n) const { return first_[(index_ + n) * step_]; }
    Elt& operator*() const { return (*this)[0]; }
    Elt* operator->() const { return &**this; }
    StridedIterator& operator+=(difference_type n) {
        index_ += n;
        return *this;
    }
    StridedIterator& operator-=(difference_type n) { return *this += -n; }
    StridedIterator& operator++() { return *this += 1; }
    StridedIterator& operator--() { return *this -= 1; }
    StridedIterator operator++(int) { return {first_, step_, index_++}; }
    StridedIterator operator--(int) { return {first_, step_, index_--}; }
    StridedIterator operator+(difference_type n) const { return {first_, step_, index_ + n}; }
    StridedIterator operator-(difference_type n) const { return *this + -n; }
    friend StridedIterator operator+(difference_type n, StridedIterator it) { return it + n; }
    difference_type operator-(const StridedIterator& other) const { return index_ - other.index_; }
    auto operator<=>(const StridedIterator&) const = default;

private:
    Elt* first_ = nullptr;
    difference_type step_ = 1;
    difference_type index_ = 0;
};

/// What vectors, row vectors and their views share. A scalar stands for every element.
template <class Elt, bool IsRow> class LineBase : public MatrixBase<Elt> {
    using Base = MatrixBase<Elt>;

public:
    using Owner = std::conditional_t<IsRow, RowVector_<Elt>, Vector_<Elt>>;
    using Part = View<LineBase, Owner>;
    using value_type = Elt;

    int size() const { return IsRow ? this->ncol() : this->nrow(); }
    CAROM_INLINE const Elt& operator[](int i) const {
        return IsRow ? this->getElt(0, i) : this->getElt(i, 0);
    }
    CAROM_INLINE Elt& operator[](int i) { return IsRow ? this->updElt(0, i) : this->updElt(i, 0); }
    const Elt& operator()(int i) const { return (*this)[i]; }
    Elt& operator()(int i) { return (*this)[i]; }
    const Elt& get(int i) const { return (*this)[i]; }
    void set(int i, const Elt& value) { (*this)[i] = value; }

    Part operator()(int start, int length) { return part(start, length); }
    const Part operator()(int start, int length) const { return part(start, length); }
    auto operator~() { return flipped(); }
    const auto operator~() const { return flipped(); }
    const auto transpose() const { return flipped(); }
    auto updTranspose() { return flipped(); }

    Owner getAsVector() const
        requires(!IsRow)
    {
        return *this;
    }
    Part updAsVector()
        requires(!IsRow)
    {
        return part(0, size());
    }
    Owner getAsRowVector() const
        requires IsRow
    {
        return *this;
    }
    Part updAsRowVector()
        requires IsRow
    {
        return part(0, size());
    }

    StridedIterator<const Elt> begin() const { return {this->data(), step(), 0}; }
    StridedIterator<const Elt> end() const { return begin() + size(); }
    StridedIterator<Elt> begin() { return {this->data(), step(), 0}; }
    StridedIterator<Elt> end() { return begin() + size(); }

    void resize(int n) { this->reshape(IsRow ? 1 : n, IsRow ? n : 1); }
    void resizeKeep(int n) { this->reshapeKeeping(IsRow ? 1 : n, IsRow ? n : 1); }
    void clear() { resize(0); }

    LineBase& operator=(const LineBase& other) { // NOLINT(bugprone-unhandled-self-assignment)
        this->assign(other);
        return *this;
    }
    LineBase& operator=(const Elt& value) {
        this->setTo(value);
        return *this;
    }
    LineBase& operator+=(const LineBase& other) {
        this->add(other);
        return *this;
    }
    LineBase& operator-=(const LineBase& other) {
        this->subtract(other);
        return *this;
    }
    LineBase& operator+=(const Elt& value) {
        this->forEach([value](Elt& x) { x += value; });
        return *this;
    }
    LineBase& operator-=(const Elt& value) { return *this += -value; }
    LineBase& operator*=(Real x) {
        this->scale(x);
        return *this;
    }
    LineBase& operator/=(Real x) {
        this->divide(x);
        return *this;
    }

    std::string toString() const {
        std::ostringstream text;
        text << *this;
        return text.str();
    }
    Elt sum() const {
        Elt total(0);
        this->forEach([&](const Elt& x) { total += x; });
        return total;
    }
    /// The largest magnitude, or NaN if there is one.
    Real normInf(int* worst = nullptr) const {
        int found = size() > 0 ? 0 : -1;
        for (int i = 1; i < size(); ++i)
            if (std::abs((*this)[i]) > std::abs((*this)[found]) || std::isnan((*this)[i]))
                found = i;
        if (worst) *worst = found;
        return found < 0 ? 0 : std::abs((*this)[found]);
    }
    using Base::normRMS;
    Real normRMS(int* worst) const {
        normInf(worst);
        return normRMS();
    }
    Real weightedNormRMS(const LineBase& weights, int* worst = nullptr) const {
        return elementwiseMultiply(weights).normRMS(worst);
    }
    Real weightedNormInf(const LineBase& weights, int* worst = nullptr) const {
        return elementwiseMultiply(weights).normInf(worst);
    }

    /// A copy with function(x) in place of each element x.
    template <class Function> Owner map(Function function) const {
        Owner result(*this);
        result.forEach([&](Elt& x) { x = function(x); });
        return result;
    }
    Owner abs() const {
        return map([](const Elt& x) { return absolute(x); });
    }
    Owner elementwiseInvert() const {
        return map([](Real x) { return 1 / x; });
    }
    Owner elementwiseMultiply(const LineBase& other) const {
        Owner result(*this);
        result.combine("elementwiseMultiply", other, [](Elt& x, const Elt& y) { x *= y; });
        return result;
    }
    Owner elementwiseDivide(const LineBase& other) const {
        Owner result(*this);
        result.combine("elementwiseDivide", other, [](Elt& x, const Elt& y) { x /= y; });
        return result;
    }
    Owner operator-() const {
        return map([](const Elt& x) { return -x; });
    }

    ~LineBase() = default;

protected:
    explicit LineBase(int n) : Base(IsRow ? 1 : n, IsRow ? n : 1) {}
    explicit LineBase(const typename Base::Window& window) : Base(window) {}
    LineBase(const LineBase&) = default;

private:
    std::ptrdiff_t step() const {
        return IsRow ? this->window().columnStep : this->window().rowStep;
    }
    Part part(int start, int length) const {
        return this->template viewOf<Part>(IsRow ? this->blockWindow(0, start, 1, length)
                                                 : this->blockWindow(start, 0, length, 1));
    }
    auto flipped() const {
        using Flipped = typename LineBase<Transposed<Elt>, !IsRow>::Part;
        return this->template viewOf<Flipped>(this->transposedWindow());
    }
};

/// The constructors of Vector_ and RowVector_. A copy always owns its elements.
template <class Elt, bool IsRow> class Line : public LineBase<Elt, IsRow> {
    using Base = LineBase<Elt, IsRow>;
    template <int N, int S> using Small = std::conditional_t<IsRow, Row<N, Elt, S>, Vec<N, Elt, S>>;

public:
    Line() : Base(0) {}
    explicit Line(int n) : Base(n) {}
    Line(int n, const Elt& value) : Base(n) { this->setTo(value); }
    /// A template, so that Vector(n, 0) fills.
    template <std::same_as<Elt> T> Line(int n, const T* values) : Base(n) {
        for (int i = 0; i < n; ++i) (*this)[i] = values[i];
    }
    /// A window on the caller's memory.
    Line(int n, Elt* shared, bool) : Base(windowOn(shared, n)) {}
    template <template <int, class, int> class Kind, int N, int S>
    explicit Line(const SmallVector<Kind, N, Elt, S>& values) : Base(N) {
        for (int i = 0; i < N; ++i) (*this)[i] = values[i];
    }
    explicit Line(const typename Base::Window& window) : Base(window) {}
    Line(const Base& other) : Base(other) {}
    Line(const Line&) = default;
    // Moving from a window must copy, so neither of these can promise not to throw.
    // NOLINTBEGIN(performance-noexcept-move-constructor,bugprone-exception-escape)
    Line(Line&& other) : Base(0) { this->moveAssign(other); }
    Line& operator=(Line&& other) {
        this->moveAssign(other);
        return *this;
    }
    // NOLINTEND(performance-noexcept-move-constructor,bugprone-exception-escape)
    Line& operator=(const Line&) = default;
    using Base::operator=;
    ~Line() = default;

    /// Makes this a window on n elements of the caller's memory.
    void rebind(Elt* shared, int n) { this->pointAt(windowOn(shared, n)); }

private:
    static typename Base::Window windowOn(Elt* data, int n) {
        return {data, IsRow ? 1 : n, IsRow ? n : 1, 1, IsRow ? 1 : n};
    }
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

// NOLINTNEXTLINE(bugprone-exception-escape): moving from a window copies.
template <class Elt> class Vector_ : public carom::detail::Line<Elt, false> {
    using Base = carom::detail::Line<Elt, false>;

public:
    using Base::Base;
    using Base::operator=;
    Vector_() = default;
    Vector_(const carom::detail::LineBase<Elt, false>& other) : Base(other) {}
};

template <class Elt> class RowVector_ : public carom::detail::Line<Elt, true> {
    using Base = carom::detail::Line<Elt, true>;

public:
    using Base::Base;
    using Base::operator=;
    RowVector_() = default;
    RowVector_(const carom::detail::LineBase<Elt, true>& other) : Base(other) {}
};

template <class Elt> using VectorBase = carom::detail::LineBase<Elt, false>;
template <class Elt> using RowVectorBase = carom::detail::LineBase<Elt, true>;
template <class Elt> using VectorView_ = carom::detail::View<VectorBase<Elt>, Vector_<Elt>>;
template <class Elt>
using RowVectorView_ = carom::detail::View<RowVectorBase<Elt>, RowVector_<Elt>>;
using Vector = Vector_<Real>;
using RowVector = RowVector_<Real>;
using VectorView = VectorView_<Real>;
using RowVectorView = RowVectorView_<Real>;

#define CAROM_LINE const carom::detail::LineBase<Elt, IsRow>&
#define CAROM_ELEMENT const std::type_identity_t<Elt>&

template <class Elt, bool IsRow> auto operator+(CAROM_LINE a, CAROM_LINE b) {
    typename carom::detail::LineBase<Elt, IsRow>::Owner result(a);
    result += b;
    return result;
}
template <class Elt, bool IsRow> auto operator-(CAROM_LINE a, CAROM_LINE b) {
    typename carom::detail::LineBase<Elt, IsRow>::Owner result(a);
    result -= b;
    return result;
}
template <class Elt, bool IsRow> auto operator*(CAROM_LINE a, Real s) {
    return a.map([s](const Elt& x) { return x * s; });
}
template <class Elt, bool IsRow> auto operator*(Real s, CAROM_LINE a) { return a * s; }
template <class Elt, bool IsRow> auto operator/(CAROM_LINE a, Real s) {
    return a.map([s](const Elt& x) { return x / s; });
}
template <class Elt, bool IsRow> auto operator+(CAROM_LINE a, CAROM_ELEMENT value) {
    return a.map([&](const Elt& x) { return x + value; });
}
template <class Elt, bool IsRow> auto operator+(CAROM_ELEMENT value, CAROM_LINE a) {
    return a + value;
}
template <class Elt, bool IsRow> auto operator-(CAROM_LINE a, CAROM_ELEMENT value) {
    return a.map([&](const Elt& x) { return x - value; });
}
template <class Elt, bool IsRow> auto operator-(CAROM_ELEMENT value, CAROM_LINE a) {
    return a.map([&](const Elt& x) { return value - x; });
}

template <class A, class B>
auto operator*(const RowVectorBase<A>& row, const VectorBase<B>& column) {
    carom::detail::requireSize("The right factor of a dot product", column.size(), row.size());
    carom::detail::Product<A, B> total(0);
    for (int i = 0; i < row.size(); ++i) total += row[i] * column[i];
    return total;
}

template <class Elt, bool IsRow> auto abs(CAROM_LINE a) { return a.abs(); }
template <class Elt, bool IsRow> Elt sum(CAROM_LINE a) { return a.sum(); }
template <class Elt, bool IsRow> Elt mean(CAROM_LINE a) { return a.sum() / a.size(); }
template <class Elt, bool IsRow> Elt min(CAROM_LINE a) {
    Elt least = Infinity;
    a.forEach([&](Elt x) { least = x < least || std::isnan(x) ? x : least; });
    return least;
}
template <class Elt, bool IsRow> Elt max(CAROM_LINE a) { return -min(-a); }

#define CAROM_DEFINE_ELEMENTWISE(function)                                                         \
    template <class Elt, bool IsRow> auto function(CAROM_LINE a) {                                 \
        return a.map([](Elt x) { return std::function(x); });                                      \
    }
CAROM_DEFINE_ELEMENTWISE(sqrt)
CAROM_DEFINE_ELEMENTWISE(exp)
CAROM_DEFINE_ELEMENTWISE(log)
CAROM_DEFINE_ELEMENTWISE(sin)
CAROM_DEFINE_ELEMENTWISE(cos)
CAROM_DEFINE_ELEMENTWISE(tan)
CAROM_DEFINE_ELEMENTWISE(tanh)
#undef CAROM_DEFINE_ELEMENTWISE

Vector sort(const VectorBase<Real>& values);
RowVector sort(const RowVectorBase<Real>& values);

/// Of an even number of elements, the mean of the middle two.
template <bool IsRow> Real median(const carom::detail::LineBase<Real, IsRow>& values) {
    const auto sorted = sort(values);
    const int n = sorted.size();
    return n == 0 || isNaN(sorted[n - 1]) ? NaN : (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
}

template <class Elt, bool IsRow> std::ostream& operator<<(std::ostream& out, CAROM_LINE a) {
    out << (IsRow ? "[" : "~[");
    for (int i = 0; i < a.size(); ++i) out << (i > 0 ? " " : "") << a[i];
    return out << ']';
}

#undef CAROM_ELEMENT
#undef CAROM_LINE

// Declaring the functions above would otherwise hide those for plain numbers from code that is
// written in this namespace, or in carom.
using std::abs, std::sqrt, std::exp, std::log, std::sin, std::cos, std::tan, std::tanh;

} // namespace SimTK::inline carom_abi

#pragma GCC diagnostic pop
