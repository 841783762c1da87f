// std::vector with typed indices, and views of its elements.
#pragma once

#include "SimTKcommon/checkpoints/Archive.h"
#include "SimTKcommon/errors/Checks.h"

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <ostream>
#include <type_traits>
#include <vector>

namespace carom::detail {

/// Keeps std::vector from packing bools into bits, which would leave no bool to refer to.
struct StoredBool {
    StoredBool(bool given = false) : value(given) {}
    bool value;

    void transfer(carom::Archive& archive) { archive(value); }
};

/// Element access for anything that has data() and size().
template <class Derived, class T, class X> class Elements {
public:
    using value_type = T;
    using index_type = X;
    using size_type = std::conditional_t<std::is_integral_v<X>, X, int>;
    using difference_type = std::ptrdiff_t;
    using iterator = T*;
    using const_iterator = const T*;
    using reference = T&;
    using const_reference = const T&;

    bool empty() const { return self().size() == 0; }
    auto begin() const { return self().data(); }
    auto begin() { return self().data(); }
    auto end() const { return begin() + self().size(); }
    auto end() { return begin() + self().size(); }
    const T* cbegin() const { return begin(); }
    const T* cend() const { return end(); }
    auto rbegin() const { return std::reverse_iterator(end()); }
    auto rbegin() { return std::reverse_iterator(end()); }
    auto rend() const { return std::reverse_iterator(begin()); }
    auto rend() { return std::reverse_iterator(begin()); }

    const T& operator[](X i) const {
        CAROM_DEBUG_ONLY(check(i));
        return begin()[size_type(i)];
    }
    auto& operator[](X i) {
        CAROM_DEBUG_ONLY(check(i));
        return begin()[size_type(i)];
    }
    const T& at(X i) const {
        check(i);
        return (*this)[i];
    }
    auto& at(X i) {
        check(i);
        return (*this)[i];
    }
    const T& getElt(X i) const { return (*this)[i]; }
    auto& updElt(X i) { return (*this)[i]; }
    const T& front() const { return at(X(0)); }
    auto& front() { return at(X(0)); }
    const T& back() const { return at(X(self().size() - 1)); }
    auto& back() { return at(X(self().size() - 1)); }

    void fill(const T& value) { std::fill(begin(), end(), value); }

    template <class D, class Y> bool operator==(const Elements<D, T, Y>& other) const {
        return std::equal(begin(), end(), other.begin(), other.end());
    }
    bool operator==(const std::vector<T>& other) const {
        return std::equal(begin(), end(), other.begin(), other.end());
    }
    template <class D, class Y> bool operator<(const Elements<D, T, Y>& other) const {
        return std::lexicographical_compare(begin(), end(), other.begin(), other.end());
    }

    friend std::ostream& operator<<(std::ostream& out, const Derived& array)
        requires requires(const T& x) { out << x; }
    {
        out << '(';
        for (const T& x : array) out << (&x == array.begin() ? "" : ",") << x;
        return out << ')';
    }

private:
    friend Derived;
    Elements() = default;

    const Derived& self() const { return static_cast<const Derived&>(*this); }
    Derived& self() { return static_cast<Derived&>(*this); }
    void check(X i) const { requireIndex("Array_", size_type(i), self().size()); }
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

template <class T, class X = unsigned>
class ArrayViewConst_ : public carom::detail::Elements<ArrayViewConst_<T, X>, T, X> {
public:
    ArrayViewConst_() = default;
    ArrayViewConst_(const T* first, const T* last) : first_(first), last_(last) {}
    template <class D>
    ArrayViewConst_(const carom::detail::Elements<D, T, X>& all)
        : ArrayViewConst_(all.begin(), all.end()) {}
    ArrayViewConst_(const std::vector<T>& all)
        : ArrayViewConst_(all.data(), all.data() + all.size()) {}

    const T* data() const { return first_; }
    auto size() const { return typename ArrayViewConst_::size_type(last_ - first_); }

private:
    const T* first_ = nullptr;
    const T* last_ = nullptr;
};

/// Assigning to a view writes its elements.
template <class T, class X = unsigned>
class ArrayView_ : public carom::detail::Elements<ArrayView_<T, X>, T, X> {
public:
    ArrayView_() = default;
    ArrayView_(T* first, const T* last) : first_(first), last_(last) {}
    ArrayView_(std::vector<T>& all) : ArrayView_(all.data(), all.data() + all.size()) {}
    ArrayView_(const ArrayView_&) = default;
    ~ArrayView_() = default;

    ArrayView_& operator=(const ArrayViewConst_<T, X>& values) {
        carom::detail::requireSize("Assignment to an ArrayView_", values.size(), size());
        if (values.data() > first_) std::copy(values.begin(), values.end(), first_);
        else std::copy_backward(values.begin(), values.end(), this->end());
        return *this;
    }
    ArrayView_& operator=(const ArrayView_& values) { // NOLINT(bugprone-unhandled-self-assignment)
        *this = ArrayViewConst_<T, X>(values);
        return *this;
    }
    ArrayView_& operator=(const T& value) {
        this->fill(value);
        return *this;
    }

    T* data() const { return first_; }
    auto size() const { return typename ArrayView_::size_type(last_ - first_); }

private:
    T* first_ = nullptr;
    const T* last_ = nullptr;
};

template <class T, class X = unsigned>
class Array_ : public carom::detail::Elements<Array_<T, X>, T, X> {
    using Stored = std::conditional_t<std::is_same_v<T, bool>, carom::detail::StoredBool, T>;

public:
    using size_type = typename carom::detail::Elements<Array_, T, X>::size_type;

    Array_() = default;
    explicit Array_(size_type n) : elements_(n) {}
    Array_(size_type n, const T& value) : elements_(n, value) {}
    Array_(std::initializer_list<T> values) : elements_(values.begin(), values.end()) {}
    template <std::input_iterator It>
    Array_(It first, It last) : elements_(std::move(first), std::move(last)) {}
    template <std::convertible_to<T> U>
    Array_(const std::vector<U>& values) : elements_(values.begin(), values.end()) {}
    template <class D, std::convertible_to<T> U, class Y>
    Array_(const carom::detail::Elements<D, U, Y>& values)
        : elements_(values.begin(), values.end()) {}

    const T* data() const { return reinterpret_cast<const T*>(elements_.data()); }
    T* data() { return reinterpret_cast<T*>(elements_.data()); }
    size_type size() const { return size_type(elements_.size()); }
    size_type capacity() const { return size_type(elements_.capacity()); }

    void clear() { elements_.clear(); }
    void reserve(size_type n) { elements_.reserve(n); }
    void shrink_to_fit() { elements_.shrink_to_fit(); }
    void resize(size_type n) { elements_.resize(n); }
    void resize(size_type n, const T& value) { elements_.resize(n, value); }
    void assign(size_type n, const T& value) { elements_.assign(n, value); }
    template <std::input_iterator It> void assign(It first, It last) {
        elements_.assign(first, last);
    }
    void swap(Array_& other) noexcept { elements_.swap(other.elements_); }

    void push_back(const T& value) { elements_.push_back(value); }
    void push_back(T&& value) { elements_.push_back(std::move(value)); }
    void push_back() { elements_.emplace_back(); }
    template <class... Args> T& emplace_back(Args&&... args) {
        elements_.emplace_back(std::forward<Args>(args)...);
        return this->back();
    }
    void pop_back() { erase(&this->back()); }

    T* insert(const T* at, const T& value) { return raw(elements_.insert(stored(at), value)); }
    T* insert(const T* at, size_type n, const T& value) {
        return raw(elements_.insert(stored(at), n, value));
    }
    template <std::input_iterator It> T* insert(const T* at, It first, It last) {
        return raw(elements_.insert(stored(at), first, last));
    }
    T* erase(const T* at) { return raw(elements_.erase(stored(at))); }
    T* erase(const T* first, const T* last) {
        return raw(elements_.erase(stored(first), stored(last)));
    }
    /// Fills the gap with the last element.
    T* eraseFast(T* at) {
        if (at != &this->back()) *at = std::move(this->back());
        pop_back();
        return at;
    }

    ArrayViewConst_<T, X> operator()(X start, size_type length) const {
        carom::detail::requireRange("A view of an Array_", size_type(start), length, size());
        return {data() + size_type(start), data() + size_type(start) + length};
    }
    ArrayView_<T, X> operator()(X start, size_type length) {
        carom::detail::requireRange("A view of an Array_", size_type(start), length, size());
        return {data() + size_type(start), data() + size_type(start) + length};
    }
    ArrayViewConst_<T, X> getSubArray(X start, size_type length) const {
        return (*this)(start, length);
    }
    ArrayView_<T, X> updSubArray(X start, size_type length) { return (*this)(start, length); }
    operator ArrayView_<T, X>() { return (*this)(X(0), size()); }
    void transfer(carom::Archive& archive) { archive(elements_); }

private:
    auto stored(const T* at) { return elements_.begin() + (at - data()); }
    template <class It> T* raw(It at) { return data() + (at - elements_.begin()); }

    std::vector<Stored> elements_;
};

} // namespace SimTK::inline carom_abi
