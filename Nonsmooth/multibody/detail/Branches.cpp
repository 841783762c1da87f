#include "Nonsmooth/multibody/detail/Branches.h"

#include "SimTKcommon/utilities/detail/IndexSets.h"

namespace carom::detail {

bool Branches::refresh(const Instant& at) {
    if (plan_ == at.cache.plans.front()) return false;
    const Tree& tree = at.tree;
    DisjointSets sets(tree.size());
    // The bodies on a pedestal that is welded to Ground do not feel each other.
    for (int b = 1; b < tree.size(); ++b)
        if (const Joint& joint = tree.joints[b]; joint.nu == 0 || sets.leaderOf(joint.parent) != 0)
            sets.join(b, joint.parent);

    std::vector<int> constrained; // A moving body of each constraint.
    for (const ConstraintPlan::Active& constraint : at.plan.active) {
        int first = 0;
        for (const auto attachments :
             {at.plan.bodiesOf(constraint), at.plan.mobilizersOf(constraint)})
            for (const ConstraintPlan::Attachment& attached : attachments) {
                if (sets.leaderOf(attached.body) == 0) continue;
                if (first == 0) first = constrained.emplace_back(attached.body);
                sets.join(first, attached.body);
            }
    }

    bodies_.assign(1, {});
    ofBody_.assign(tree.size(), -1);
    ofSpeed_.resize(tree.nu);
    for (int b = 1; b < tree.size(); ++b) {
        const int leader = sets.leaderOf(b);
        if (leader == 0) continue;
        if (leader == b) bodies_.emplace_back();
        const int branch = ofBody_[b] = leader == b ? size() - 1 : ofBody_[leader];
        bodies_[branch].push_back(b);
        std::fill_n(ofSpeed_.begin() + tree.joints[b].u, tree.joints[b].nu, branch);
    }
    isConstrained_.assign(size(), 0);
    for (const int body : constrained) isConstrained_[ofBody_[body]] = 1;
    plan_ = at.cache.plans.front();
    return true;
}

} // namespace carom::detail
