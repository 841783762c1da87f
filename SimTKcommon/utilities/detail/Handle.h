// The pointer inside a handle, and the downcasts of typed handles.
#pragma once

#include "SimTKcommon/errors/Checks.h"

#include <memory>

namespace carom::detail {

/// Shares the ownership of an element until a System adopts it, and merely points to it afterwards,
/// so that elements can hold handles to each other without leaking.
template <class Element> class Handle {
public:
    Handle() = default;
    explicit Handle(Element& adopted) : element_(&adopted) {}
    explicit Handle(std::shared_ptr<Element> unattached)
        : element_(unattached.get()), owner_(std::move(unattached)) {}

    Element* get() const { return element_; }
    Element& require(const char* handleType) const {
        if (!element_) [[unlikely]]
            failEmptyHandle(handleType);
        return *element_;
    }
    bool isOwner() const { return owner_ != nullptr; }
    std::shared_ptr<Element> disown() { return std::move(owner_); }

private:
    Element* element_ = nullptr;
    std::shared_ptr<Element> owner_;
};

} // namespace carom::detail

// A typed handle adds no data to its base, so a base that refers to the right kind of element can
// be seen as one. The class defines isInstanceOf in its source file.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name classes.
#define CAROM_DOWNCASTS(Derived, Base)                                                             \
    static bool isInstanceOf(const Base& handle);                                                  \
    static const Derived& downcast(const Base& handle) {                                           \
        if (!isInstanceOf(handle)) ::carom::detail::failDowncast(#Derived);                        \
        return static_cast<const Derived&>(handle);                                                \
    }                                                                                              \
    static Derived& updDowncast(Base& handle) { return const_cast<Derived&>(downcast(handle)); }
// NOLINTEND(bugprone-macro-parentheses)
