// The loop that the projection methods share.
#pragma once

#include "Nonsmooth/solvers/core/detail/Monitor.h"

namespace carom::detail {

enum class ProjectionRule { FixedPoint, Extragradient };

struct ProjectionCallbacks {
    std::function<DenseVector(const DenseVector&)> function;
    std::function<void(DenseVector&)> project;
    /// Takes each iterate and the function's value, just after that was computed.
    std::function<void(const DenseVector&, const DenseVector&)> offer;
    /// The step of each unknown is in proportion to its weight.
    DenseVector weights;
};

/// x = P(x - step F(x)), with F taken at a trial point by the extragradient rule. The step adapts
/// to the local Lipschitz constant of F (Khobotov, USSR Comput. Math. Math. Phys. 27, 1987).
void iterateProjections(const ProjectionCallbacks& problem, ProjectionRule rule, DenseVector x,
                        Monitor& monitor);

} // namespace carom::detail
