// The bodies that an impulse can move together: those of one branch from Ground, or of all the
// branches that constraints join.
#pragma once

#include "Simbody/system/detail/Instant.h"

namespace carom::detail {

class Branches {
public:
    /// It is always there, and has no bodies.
    static constexpr int Empty = 0;

    /// Finds them anew if the constraints or the drives have changed, and then returns true.
    bool refresh(const Instant& at);

    int size() const { return static_cast<int>(bodies_.size()); }
    /// In ascending order.
    const std::vector<int>& operator[](int branch) const { return bodies_[branch]; }
    bool isConstrained(int branch) const { return isConstrained_[branch] != 0; }
    /// -1 for a body that is welded to Ground.
    int ofBody(int body) const { return ofBody_[body]; }
    int ofSpeed(int speed) const { return ofSpeed_[speed]; }

private:
    std::shared_ptr<const ConstraintPlan> plan_;
    std::vector<std::vector<int>> bodies_;
    std::vector<int> ofBody_, ofSpeed_;
    std::vector<char> isConstrained_;
};

} // namespace carom::detail
