// Members that start afresh in a copy of their owner, such as caches. A move keeps their values.
#pragma once

#include "SimTKcommon/Namespaces.h"

#include <type_traits>
#include <utility>

namespace carom::detail {

/// Stands in for a number, pointer or enumeration, from which no class can derive.
template <class T> class Boxed {
public:
    Boxed(T value = T()) : value_(value) {}
    operator const T&() const { return value_; }
    operator T&() { return value_; }

private:
    T value_;
};

template <class T> using Derivable = std::conditional_t<std::is_class_v<T>, T, Boxed<T>>;

} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// A T whose copy is T().
template <class T> class ResetOnCopy : public carom::detail::Derivable<T> {
    using Base = carom::detail::Derivable<T>;

public:
    using Base::Base;
    ResetOnCopy() : Base() {}
    ResetOnCopy(T value) : Base(std::move(value)) {}
    ResetOnCopy(const ResetOnCopy&) : Base() {} // NOLINT(bugprone-copy-constructor-init)
    ResetOnCopy(ResetOnCopy&&) noexcept = default;
    ResetOnCopy& operator=(const ResetOnCopy& other) {
        if (this != &other) updT() = T();
        return *this;
    }
    ResetOnCopy& operator=(ResetOnCopy&&) noexcept = default;
    template <class U>
        requires(!std::is_same_v<std::remove_cvref_t<U>, ResetOnCopy>)
    ResetOnCopy& operator=(U&& value) {
        updT() = std::forward<U>(value);
        return *this;
    }
    ~ResetOnCopy() = default;

    const T& getT() const { return *this; }
    T& updT() { return *this; }
};

/// A T whose copy has the value that it was constructed with.
template <class T> class ReinitOnCopy : public carom::detail::Derivable<T> {
    using Base = carom::detail::Derivable<T>;

public:
    ReinitOnCopy(const T& value) : Base(value), initial_(value) {}
    ReinitOnCopy(const ReinitOnCopy& other) : ReinitOnCopy(other.initial_) {}
    ReinitOnCopy(ReinitOnCopy&&) noexcept = default;
    ReinitOnCopy& operator=(const ReinitOnCopy& other) {
        if (this != &other) updT() = initial_;
        return *this;
    }
    ReinitOnCopy& operator=(ReinitOnCopy&& other) noexcept {
        updT() = std::move(other.updT());
        return *this;
    }
    ReinitOnCopy& operator=(const T& value) {
        updT() = value;
        return *this;
    }
    ~ReinitOnCopy() = default;

    const T& getT() const { return *this; }
    T& updT() { return *this; }
    const T& getReinitValue() const { return initial_; }

private:
    T initial_;
};

} // namespace SimTK::inline carom_abi
