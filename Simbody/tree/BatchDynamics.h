// A tree's forward dynamics for many states at once, with one in each lane of the processor's
// vectors.
#pragma once

#include "Simbody/system/SimbodyMatterSubsystem.h"

namespace carom {

/// It keeps a copy of the tree, and threads may share it. It ignores the System's forces, and takes
/// the joints that DynamicsDerivatives does.
class BatchDynamics {
public:
    /// The System's default State must have no constraints, locks or Motions.
    BatchDynamics(const SimbodyMatterSubsystem& matter, const Vec3& gravity);

    /// Each matrix has a column for each state. Orientations are quaternions.
    void calcAccelerations(const Matrix& q, const Matrix& u, const Matrix& tau, Matrix& udot) const;

private:
    struct Model;
    class Passes;
    std::shared_ptr<const Model> model_;
};

} // namespace carom
