#include "Nonsmooth/multibody/detail/Branches.h"

namespace carom::detail {

bool Branches::refresh(const Instant& at) {
    if (plan_ == at.cache.plans.front()) return false;
    const Tree& tree = at.tree;
    std::vector<int> baseOf(tree.size(), 0);
    for (int b = 1; b < tree.size(); ++b) {
        // The bodies on a pedestal that is welded to Ground do not feel each other.
        const int parent = tree.joints[b].parent;
        baseOf[b] = baseOf[parent] != 0 ? baseOf[parent] : tree.joints[b].nu > 0 ? b : 0;
    }
    std::vector<char> isConstrained(tree.size(), 0);
    for (const auto* attachments : {&at.plan.bodies, &at.plan.mobilizers})
        for (const ConstraintPlan::Attachment& attached : *attachments)
            isConstrained[baseOf[attached.body]] = 1;

    bodies_.assign(1, {});
    ofBody_.assign(tree.size(), -1);
    ofSpeed_.resize(tree.nu);
    for (int b = 1; b < tree.size(); ++b) {
        if (baseOf[b] == 0) continue;
        if (baseOf[b] == b && isConstrained[b] == 0) bodies_.emplace_back();
        const int branch = baseOf[b] != b          ? ofBody_[baseOf[b]]
                           : isConstrained[b] != 0 ? Constrained
                                                   : size() - 1;
        ofBody_[b] = branch;
        bodies_[branch].push_back(b);
        std::fill_n(ofSpeed_.begin() + tree.joints[b].u, tree.joints[b].nu, branch);
    }
    plan_ = at.cache.plans.front();
    return true;
}

} // namespace carom::detail
