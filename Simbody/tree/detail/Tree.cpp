#include "Simbody/tree/detail/Tree.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <algorithm>

namespace carom::detail {

namespace {

// Published models break the triangle inequality often enough that only what has no meaning at all
// is refused. SimbodyMatterSubsystem::findImplausibleBodies reports the rest.
void requirePossible(const Mobilizer& mobilizer) {
    const MassProperties& m = mobilizer.body.getDefaultRigidBodyMassProperties();
    if (!(m.getMass() >= 0 && m.getMass() < Infinity))
        fail("The mass of {} is {}. Give zero or a finite positive mass.", mobilizer.describe(),
             Shown{m.getMass()});
    const Vec3 &center = m.getMassCenter(), &moments = m.getInertia().getMoments();
    if (!center.isFinite())
        fail("The mass centre of {} is ({}, {}, {}). Give finite numbers.", mobilizer.describe(),
             Shown{center[0]}, Shown{center[1]}, Shown{center[2]});
    if (!m.getInertia().isFinite() ||
        (min(moments) < -1e-10 * max(moments.abs()) && !mobilizer.takesAnyInertia))
        fail("The inertia of {} has the moments ({}, {}, {}). Give finite products, and finite "
             "moments that are not negative.",
             mobilizer.describe(), Shown{moments[0]}, Shown{moments[1]}, Shown{moments[2]});
    if (!mobilizer.X_PF.isFinite() || !mobilizer.X_BM.isFinite())
        fail("The {} frame of {} holds NaN or infinity. Give finite numbers, and no axis of length "
             "zero.",
             mobilizer.X_PF.isFinite() ? "outboard" : "inboard", mobilizer.describe());
}

Kernel kernelFor(const Mobilizer& mobilizer) {
    if (mobilizer.isReversed) return Kernel::General;
    switch (mobilizer.traits().type) {
    case MobilizerType::Pin: return Kernel::Pin;
    case MobilizerType::Ball: return Kernel::Ball;
    case MobilizerType::Free: return Kernel::Free;
    default: return Kernel::General;
    }
}

RigidInertia inertiaAboutM(const Mobilizer& mobilizer) {
    const MassProperties& m = mobilizer.body.getDefaultRigidBodyMassProperties();
    const Transform& X_BM = mobilizer.X_BM;
    SymMat33 inertia = m.calcTransformedInertia(X_BM);
    // A point mass at M must come out with no inertia, not with what the subtraction leaves.
    if (inertia.norm() <= 16 * Eps * m.getInertia().trace()) inertia = 0;
    return {m.getMass(), m.getMass() * X_BM.shiftBaseStationToFrame(m.getMassCenter()), inertia};
}

std::vector<int> findGroveStarts(const Tree& tree) {
    constexpr int LeastInGrove = 256;
    std::vector<int> starts{tree.size()};
    // A user's joint may not be safe to call from several threads.
    for (int b = tree.size() - 1, earliest = b; b > 1 && !tree.hasCustomJoints; --b) {
        if (const int parent = tree.joints[b].parent; parent != 0)
            earliest = std::min(earliest, parent);
        if (earliest >= b && starts.back() - b >= LeastInGrove) starts.push_back(b);
    }
    starts.push_back(1);
    std::ranges::reverse(starts);
    return starts;
}

} // namespace

Tree compileTree(const std::vector<std::unique_ptr<Mobilizer>>& mobilizers) {
    Tree tree;
    tree.joints.reserve(mobilizers.size());
    tree.joints.emplace_back().mobilizer = mobilizers.front().get();
    for (std::size_t b = 1; b < mobilizers.size(); ++b) {
        const Mobilizer& mobilizer = *mobilizers[b];
        requirePossible(mobilizer);
        const Mobilizer& parent = *mobilizer.parent();
        const Kernel kernel = kernelFor(mobilizer);
        const Joint& joint = tree.joints.emplace_back(Joint{
            .parent = parent.index(),
            .q = tree.nq,
            .u = tree.nu,
            .nq = mobilizer.traits().nq,
            .nu = mobilizer.traits().nu,
            .slot = kernel == Kernel::General ? tree.generalCount++
                                              : static_cast<int>(tree.pinCoordinates.size()),
            .kernel = kernel,
            .orientation = mobilizer.traits().orientation,
            .isCustom = mobilizer.traits().type == MobilizerType::Custom,
            .X_PF = parent.parent() ? ~parent.X_BM * mobilizer.X_PF : mobilizer.X_PF,
            .p_MB = mobilizer.X_BM.pInv(),
            .inertia = inertiaAboutM(mobilizer),
            .mobilizer = &mobilizer,
        });
        tree.nq += joint.nq;
        tree.nu += joint.nu;
        if (kernel == Kernel::Pin) tree.pinCoordinates.push_back(joint.q);
        if (joint.isCustom) tree.hasCustomJoints = true;
        if (joint.hasQuaternion()) tree.quaternionJoints.push_back(static_cast<int>(b));
        if (joint.isMapped()) tree.mappedJoints.push_back(static_cast<int>(b));
    }
    for (int b = tree.size() - 1; b > 0; --b) {
        Joint& joint = tree.joints[b];
        joint.isLastChild = std::exchange(tree.joints[joint.parent].isLeaf, false);
        joint.isAligned = joint.mobilizer->X_BM.R().asMat33() == Mat33(1);
        joint.isLoneBody = joint.kernel == Kernel::Free && joint.parent == 0 && joint.isLeaf &&
                           joint.inertia.moment == Vec3(0);
    }
    while (tree.pinCoordinates.size() % 4 != 0)
        tree.pinCoordinates.push_back(tree.pinCoordinates.back());
    tree.groveStarts = findGroveStarts(tree);
    return tree;
}

} // namespace carom::detail
