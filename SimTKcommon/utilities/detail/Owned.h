// Two ways to keep work out of the public headers, where every user's file would pay for it.
#pragma once

#include <memory>
#include <utility>

namespace carom::detail {

/// A std::unique_ptr for the members of public classes. Each type of that one takes 10 ms to
/// compile, whether or not the class is used.
template <class T> class Owned {
public:
    Owned() = default;
    template <class U> Owned(std::unique_ptr<U> given) : object_(given.release()) {}
    Owned(Owned&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    Owned& operator=(Owned&& other) noexcept {
        reset(std::exchange(other.object_, nullptr));
        return *this;
    }
    ~Owned() { reset(); }

    void reset(T* adopted = nullptr) noexcept {
        static_assert(alignof(T) > 0, "The owner's destructor belongs in its source file");
        delete std::exchange(object_, adopted);
    }
    T* get() const { return object_; }
    T* operator->() const { return object_; }
    T& operator*() const { return *object_; }
    explicit operator bool() const { return object_ != nullptr; }

private:
    T* object_ = nullptr;
};

} // namespace carom::detail

// The copies, moves and destructor that the compiler would write, compiled once in the library.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define CAROM_DECLARE_COPYING(Class)                                                               \
    Class(const Class& other);                                                                     \
    Class(Class&& other) noexcept;                                                                 \
    Class& operator=(const Class& other);                                                          \
    Class& operator=(Class&& other) noexcept;                                                      \
    ~Class()
#define CAROM_DEFINE_COPYING(Class)                                                                \
    Class::Class(const Class&) = default;                                                          \
    Class::Class(Class&&) noexcept = default;                                                      \
    Class& Class::operator=(const Class&) = default;                                               \
    Class& Class::operator=(Class&&) noexcept = default;                                           \
    Class::~Class() = default
// NOLINTEND(bugprone-macro-parentheses)
