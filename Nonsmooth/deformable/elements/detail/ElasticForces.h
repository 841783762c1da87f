// The loops over the elements.
#pragma once

#include "Nonsmooth/deformable/elements/detail/ElasticModel.h"

namespace carom {
class BlockSparseMatrix;
} // namespace carom

namespace carom::detail {

// These throw Unconverged for a corotational element that is inverted.
Real calcStrainEnergy(const ElasticSolid& solid, NodeView u);
/// Cauchy's, in Ground, without that of the damping.
Mat33 calcElementStress(const ElasticSolid& solid, int element, NodeView u);
/// By node of the solid: the mean of its elements' stresses, weighted by their volumes.
std::vector<Mat33> calcNodeStresses(const ElasticSolid& solid, NodeView u);
/// Throws Unconverged for a linear element that is inverted, which its forces do not show.
void requireUpright(const ElasticModel& model, NodeView u);
/// The largest norm of the gradient of a field in a corotational element.
Real findSteepestGradient(const ElasticModel& model, NodeView field);

/// The forces of all the elements, at rest or as their mean over a step.
class ElasticForces {
public:
    explicit ElasticForces(const ElasticModel& model) : model_(&model) {}

    /// Makes the later displacements those at the end of a step. The start must outlive that.
    void beginStep(NodeView start, Real duration);
    /// Writes the forces with which the elements resist, such as K u.
    void evaluate(NodeView u, NodeField& forces);
    /// Adds their derivative at the last u to K, which is by unknown. If there are `moves` of the
    /// held nodes, it takes the effect of those from the loads.
    void addStiffness(BlockSparseMatrix& K, bool hasTwist, NodeView moves, NodeField& loads) const;

private:
    /// Of a corotational element.
    struct Turning {
        Mat33 startS, S, R; // The last two are means.
    };

    Mat33 calcTurnedStress(const ElasticSolid& solid, int element, const ElementShape& shape,
                           NodeView u, Turning& turning) const;

    const ElasticModel* model_;
    NodeView start_;
    Real inverseDuration_ = 0;
    std::vector<Turning> turnings_;
};

} // namespace carom::detail
