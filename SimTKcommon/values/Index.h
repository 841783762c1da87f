// Integer indices of distinct types, so that one kind cannot be passed for another.
#pragma once

#include "SimTKcommon/checkpoints/Archive.h"

#include <concepts>

namespace SimTK::inline carom_abi {
inline constexpr int InvalidIndex = -1111111111;
} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// Explicit from an integer, and implicit to int. Starts invalid.
template <class Index> class TypedIndex {
public:
    constexpr TypedIndex() = default;
    template <std::integral I> constexpr explicit TypedIndex(I i) : value_(static_cast<int>(i)) {}
    constexpr explicit TypedIndex(int i) : value_(i) {}
    constexpr operator int() const { return value_; }

    constexpr bool isValid() const { return value_ >= 0; }
    constexpr void invalidate() { value_ = InvalidIndex; }
    constexpr void clear() { invalidate(); }
    static constexpr Index Invalid() { return Index(); }

    constexpr Index next() const { return Index(value_ + 1); }
    constexpr Index prev() const { return Index(value_ - 1); }
    constexpr Index& operator+=(int n) {
        value_ += n;
        return static_cast<Index&>(*this);
    }
    constexpr Index& operator-=(int n) { return *this += -n; }
    constexpr Index& operator++() { return *this += 1; }
    constexpr Index& operator--() { return *this -= 1; }
    constexpr Index operator++(int) { return Index(value_++); }
    constexpr Index operator--(int) { return Index(value_--); }
    void transfer(carom::Archive& archive) { archive(value_); }

private:
    int value_ = InvalidIndex;
};

} // namespace carom::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define CAROM_DEFINE_INDEX(Name)                                                                   \
    class Name : public ::carom::detail::TypedIndex<Name> {                                        \
    public:                                                                                        \
        using ::carom::detail::TypedIndex<Name>::TypedIndex;                                       \
    }
#define SimTK_DEFINE_UNIQUE_LOCAL_INDEX_TYPE(Parent, Name) CAROM_DEFINE_INDEX(Name);
#define SimTK_DEFINE_UNIQUE_INDEX_TYPE(Name)                                                       \
    CAROM_DEFINE_INDEX(Name);                                                                      \
    inline constexpr Name Invalid##Name;
// NOLINTEND(bugprone-macro-parentheses)
