// The bodies that an impulse can move together: those of one branch from Ground, or of all the
// branches that have constraints.
#pragma once

#include "Simbody/system/detail/Instant.h"

namespace carom::detail {

class Branches {
public:
    /// It is always there, but may have no bodies.
    static constexpr int Constrained = 0;

    /// Finds them anew if the constraints or the drives have changed, and then returns true.
    bool refresh(const Instant& at);

    int size() const { return static_cast<int>(bodies_.size()); }
    /// In ascending order.
    const std::vector<int>& operator[](int branch) const { return bodies_[branch]; }
    /// -1 for a body that is welded to Ground.
    int ofBody(int body) const { return ofBody_[body]; }
    int ofSpeed(int speed) const { return ofSpeed_[speed]; }

private:
    std::shared_ptr<const ConstraintPlan> plan_;
    std::vector<std::vector<int>> bodies_;
    std::vector<int> ofBody_, ofSpeed_;
};

} // namespace carom::detail
