// Pointers that say what a copy of their owner does, so that it needs no copy constructor.
#pragma once

#include "SimTKcommon/errors/Checks.h"

#include <compare>
#include <memory>
#include <ostream>
#include <utility>

namespace carom::detail {

template <class Pointer, class T> class CloningPointer;

/// What follows from the get() of a Pointer.
template <class Pointer, class T> class PointerBase {
public:
    using element_type = T;
    using pointer = T*;
    using reference = T&;

    bool empty() const noexcept { return address() == nullptr; }
    explicit operator bool() const noexcept { return !empty(); }

    bool operator==(std::nullptr_t) const { return empty(); }
    auto operator<=>(std::nullptr_t) const { return !empty() <=> false; }
    template <class P, class U> bool operator==(const PointerBase<P, U>& other) const {
        return address() == other.address();
    }
    template <class P, class U> auto operator<=>(const PointerBase<P, U>& other) const {
        return std::compare_three_way()(address(), other.address());
    }
    friend std::ostream& operator<<(std::ostream& out, const Pointer& p) { return out << p.get(); }
    friend void swap(Pointer& a, Pointer& b) noexcept { a.swap(b); }

protected:
    template <class U> static U& require(U* object) {
        if (!object) failEmptyHandle("pointer");
        return *object;
    }

private:
    template <class, class> friend class PointerBase;
    friend Pointer;
    friend class CloningPointer<Pointer, T>;
    PointerBase() = default;
    const T* address() const { return static_cast<const Pointer&>(*this).get(); }
};

template <class T> T* cloneOrNull(const T* object) {
    return object ? static_cast<T*>(object->clone()) : nullptr;
}

/// What follows from the get, upd and reset of a pointer that copies its object by clone().
template <class Pointer, class T> class CloningPointer : public PointerBase<Pointer, T> {
public:
    // NOLINTBEGIN(misc-unconventional-assign-operator): they stand for those of the Pointer.
    Pointer& operator=(const T& original) { return *this = cloneOrNull(&original); }
    Pointer& operator=(T* adopted) {
        self().reset(adopted);
        return self();
    }
    // NOLINTEND(misc-unconventional-assign-operator)

    const T& getRef() const { return this->require(this->address()); }
    T& updRef() { return this->require(self().upd()); }
    const T* operator->() const { return &getRef(); }
    T* operator->() { return &updRef(); }
    const T& operator*() const { return getRef(); }
    T& operator*() { return updRef(); }

private:
    friend Pointer;
    CloningPointer() = default;
    Pointer& self() { return static_cast<Pointer&>(*this); }
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// Owns its object. A copy owns the object's clone().
template <class T> class ClonePtr : public carom::detail::CloningPointer<ClonePtr<T>, T> {
public:
    ClonePtr() = default;
    ClonePtr(std::nullptr_t) {}
    explicit ClonePtr(T* adopted) : object_(adopted) {}
    explicit ClonePtr(const T* original) : object_(carom::detail::cloneOrNull(original)) {}
    explicit ClonePtr(const T& original) : ClonePtr(&original) {}
    ClonePtr(const ClonePtr& other) : ClonePtr(other.get()) {}
    ClonePtr(ClonePtr&&) noexcept = default;
    template <class U> ClonePtr(ClonePtr<U> other) : object_(other.release()) {}
    ClonePtr& operator=(ClonePtr other) noexcept {
        swap(other);
        return *this;
    }
    using carom::detail::CloningPointer<ClonePtr, T>::operator=;
    ~ClonePtr() = default;

    const T* get() const noexcept { return object_.get(); }
    T* upd() noexcept { return object_.get(); }

    void reset(T* adopted = nullptr) noexcept {
        if (adopted != get()) object_.reset(adopted);
    }
    T* release() noexcept { return object_.release(); }
    void swap(ClonePtr& other) noexcept { object_.swap(other.object_); }

private:
    std::unique_ptr<T> object_;
};

/// A ClonePtr whose copies share the object until one of them asks to change it.
template <class T>
class CloneOnWritePtr : public carom::detail::CloningPointer<CloneOnWritePtr<T>, T> {
public:
    CloneOnWritePtr() = default;
    CloneOnWritePtr(std::nullptr_t) {}
    explicit CloneOnWritePtr(T* adopted) { reset(adopted); }
    explicit CloneOnWritePtr(const T* original) { reset(carom::detail::cloneOrNull(original)); }
    explicit CloneOnWritePtr(const T& original) : CloneOnWritePtr(&original) {}
    template <class U>
    CloneOnWritePtr(CloneOnWritePtr<U> other) : object_(std::move(other.object_)) {}
    using carom::detail::CloningPointer<CloneOnWritePtr, T>::operator=;

    const T* get() const noexcept { return object_.get(); }
    T* upd() {
        detach();
        return object_.get();
    }

    long use_count() const noexcept { return object_.use_count(); }
    bool unique() const noexcept { return use_count() == 1; }
    void detach() {
        if (use_count() > 1) reset(carom::detail::cloneOrNull(get()));
    }
    void reset(T* adopted = nullptr) {
        if (!adopted) object_.reset();
        else if (adopted != get())
            object_.reset(adopted, Deleter([](void* object) { delete static_cast<T*>(object); }));
    }
    T* release() {
        T* const object = upd();
        if (object) *std::get_deleter<Deleter>(object_) = [](void*) {};
        reset();
        return object;
    }
    void swap(CloneOnWritePtr& other) noexcept { object_.swap(other.object_); }

private:
    template <class> friend class CloneOnWritePtr;
    using Deleter = void (*)(void*); // Of one type for every T, so that release() can find it.

    std::shared_ptr<T> object_;
};

/// Points to something that it does not own. A copy is null.
template <class T> class ReferencePtr : public carom::detail::PointerBase<ReferencePtr<T>, T> {
public:
    ReferencePtr() = default;
    ReferencePtr(std::nullptr_t) {}
    explicit ReferencePtr(T* target) : target_(target) {}
    explicit ReferencePtr(T& target) : target_(&target) {}
    ReferencePtr(const ReferencePtr&) noexcept {}
    ReferencePtr(ReferencePtr&& other) noexcept : target_(other.release()) {}
    ReferencePtr& operator=(const ReferencePtr& other) noexcept {
        if (this != &other) reset();
        return *this;
    }
    ReferencePtr& operator=(ReferencePtr&& other) noexcept {
        reset(other.release());
        return *this;
    }
    ReferencePtr& operator=(T* target) noexcept {
        reset(target);
        return *this;
    }
    ReferencePtr& operator=(T& target) noexcept {
        reset(&target);
        return *this;
    }
    ~ReferencePtr() = default;

    T* get() const noexcept { return target_; }
    T& getRef() const { return this->require(get()); }
    T* operator->() const { return &getRef(); }
    T& operator*() const { return getRef(); }

    void reset(T* target = nullptr) noexcept { target_ = target; }
    void clear() noexcept { reset(); }
    T* release() noexcept { return std::exchange(target_, nullptr); }
    void swap(ReferencePtr& other) noexcept { std::swap(target_, other.target_); }

private:
    T* target_ = nullptr;
};

} // namespace SimTK::inline carom_abi
