// Adopted objects, listed as the plain pointers that Simbody's interface returns.
#pragma once

#include "SimTKcommon/values/Array.h"

#include <memory>

namespace carom::detail {

template <class T> class OwnedList {
public:
    /// Returns its index.
    int adopt(std::unique_ptr<T> added) {
        pointers_.push_back(owners_.emplace_back(std::move(added)).get());
        return static_cast<int>(owners_.size()) - 1;
    }
    const Array_<T*>& all() const { return pointers_; }

private:
    std::vector<std::unique_ptr<T>> owners_;
    Array_<T*> pointers_;
};

} // namespace carom::detail
