#include "Nonsmooth/deformable/elements/detail/ElasticForces.h"

#include "Nonsmooth/schemes/detail/Unconverged.h"
#include "Nonsmooth/solvers/storage/BlockSparseMatrix.h"
#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

Mat33 findDeformation(const ElasticSolid& solid, int element, const ElementShape& shape,
                      NodeView u) {
    const Mat33 F = Mat33(1) + solid.gradientOf(element, shape, u);
    if (const Real share = det(F); !(share > 1e-6))
        fail<Unconverged>("Tetrahedron {} of {} is inverted: it has {:.3g} times its volume. "
                          "Lighten the load, stiffen the material, or move the supports in stages.",
                          element, solid.name, share);
    return F;
}

std::size_t countTurningElements(const ElasticModel& model) {
    std::size_t count = 0;
    for (const ElasticSolid& solid : model.solids)
        count += solid.isLinear() ? 0 : solid.elementCount();
    return count;
}

void addBlock(BlockSparseMatrix& K, int row, int column, const Mat33& block) {
    const int* const columns = K.columns().data();
    const int* const place =
        std::find(columns + K.rowStarts()[row], columns + K.blockCount(), column);
    Real* const values = K.values() + 9 * (place - columns);
    CAROM_FOR_UNROLLED(e, 9) values[e] += block(e % 3, e / 3);
}

} // namespace

Real calcStrainEnergy(const ElasticSolid& solid, NodeView u) {
    Real energy = 0;
    for (int e = 0; e < solid.elementCount(); ++e) {
        const ElementShape shape = solid.shapeOf(e);
        const Mat33 strain = solid.isLinear()
                                 ? symmetricPart(solid.gradientOf(e, shape, u))
                                 : findStretch(findDeformation(solid, e, shape, u)) - Mat33(1);
        energy += shape.volume * Hooke(solid.materialOf(e)).energyDensityOf(strain);
    }
    return energy;
}

Mat33 calcElementStress(const ElasticSolid& solid, int element, NodeView u) {
    const ElementShape shape = solid.shapeOf(element);
    const Hooke hooke(solid.materialOf(element));
    if (solid.isLinear()) return hooke.stressOf(symmetricPart(solid.gradientOf(element, shape, u)));
    const Mat33 F = findDeformation(solid, element, shape, u), S = findStretch(F);
    return symmetricPart(F * S.invert() * hooke.stressOf(S - Mat33(1)) * ~F) / det(F);
}

std::vector<Mat33> calcNodeStresses(const ElasticSolid& solid, NodeView u) {
    std::vector<Mat33> stresses(solid.nodeCount(), Mat33(0));
    std::vector<Real> volumes(solid.nodeCount());
    for (int e = 0; e < solid.elementCount(); ++e) {
        const Real volume = solid.shapeOf(e).volume;
        const Mat33 weighted = volume * calcElementStress(solid, e, u);
        for (const int node : solid.mesh.tetrahedra()[e]) {
            stresses[node] += weighted;
            volumes[node] += volume;
        }
    }
    for (int node = 0; node < solid.nodeCount(); ++node) stresses[node] /= volumes[node];
    return stresses;
}

void requireUpright(const ElasticModel& model, NodeView u) {
    for (const ElasticSolid& solid : model.solids)
        for (int e = 0; e < solid.elementCount() && solid.isLinear(); ++e)
            findDeformation(solid, e, solid.shapeOf(e), u);
}

Real findSteepestGradient(const ElasticModel& model, NodeView field) {
    Real steepest = 0;
    for (const ElasticSolid& solid : model.solids)
        for (int e = 0; e < solid.elementCount() && !solid.isLinear(); ++e)
            steepest = std::max(steepest, solid.gradientOf(e, solid.shapeOf(e), field).normSqr());
    return std::sqrt(steepest);
}

void ElasticForces::beginStep(NodeView start, Real duration) {
    start_ = start;
    inverseDuration_ = 1 / duration;
    turnings_.resize(countTurningElements(*model_));
    Turning* turning = turnings_.data();
    for (const ElasticSolid& solid : model_->solids)
        for (int e = 0; e < solid.elementCount() && !solid.isLinear(); ++e)
            turning++->startS = findStretch(findDeformation(solid, e, solid.shapeOf(e), start));
}

void ElasticForces::evaluate(NodeView u, NodeField& forces) {
    forces.assign(u.size(), Vec3(0));
    turnings_.resize(countTurningElements(*model_));
    Turning* turning = turnings_.data();
    for (const ElasticSolid& solid : model_->solids)
        for (int e = 0; e < solid.elementCount(); ++e) {
            const ElementShape shape = solid.shapeOf(e);
            Mat33 P;
            if (solid.isLinear()) {
                const ElasticMaterial& material = solid.materialOf(e);
                Mat33 gradient = solid.gradientOf(e, shape, u);
                if (!start_.empty())
                    gradient += (material.damping * inverseDuration_ - 0.5) *
                                (gradient - solid.gradientOf(e, shape, start_));
                P = Hooke(material).stressOf(symmetricPart(gradient));
            } else {
                P = calcTurnedStress(solid, e, shape, u, *turning++);
            }
            P *= shape.volume;
            const Tetrahedron& nodes = solid.mesh.tetrahedra()[e];
            CAROM_FOR_UNROLLED(k, 4) forces[solid.firstNode + nodes[k]] += P * shape.gradients[k];
        }
}

Mat33 ElasticForces::calcTurnedStress(const ElasticSolid& solid, int element,
                                      const ElementShape& shape, NodeView u,
                                      Turning& turning) const {
    const ElasticMaterial& material = solid.materialOf(element);
    Mat33 F = findDeformation(solid, element, shape, u), viscous(0);
    turning.S = findStretch(F);
    if (!start_.empty()) {
        viscous = material.damping * inverseDuration_ * (turning.S - turning.startS);
        turning.S = (turning.S + turning.startS) / 2;
        F = (F + Mat33(1) + solid.gradientOf(element, shape, start_)) / 2;
    }
    const Mat33 inverse = turning.S.invert();
    turning.R = F * inverse;
    return F * symmetricPart(inverse * Hooke(material).stressOf(turning.S - Mat33(1) + viscous));
}

void ElasticForces::addStiffness(BlockSparseMatrix& K, bool hasTwist, NodeView moves,
                                 NodeField& loads) const {
    const Turning* turning = turnings_.data();
    for (const ElasticSolid& solid : model_->solids)
        for (int e = 0; e < solid.elementCount(); ++e) {
            const ElasticMaterial& material = solid.materialOf(e);
            const Turning* const own = solid.isLinear() ? nullptr : turning++;
            ElementStiffness stiffness(solid.shapeOf(e), Hooke(material), own ? own->R : Mat33(1),
                                       start_.empty() ? 1
                                                      : 0.5 + material.damping * inverseDuration_);
            if (own && hasTwist) stiffness.addTwist(own->R, own->S);
            const Tetrahedron& nodes = solid.mesh.tetrahedra()[e];
            for (int a = 0; a < 4; ++a)
                for (int b = a; b < 4; ++b) {
                    const int one = solid.firstNode + nodes[a], other = solid.firstNode + nodes[b],
                              i = model_->unknownOfNode[one], j = model_->unknownOfNode[other];
                    const Mat33 block = stiffness.between(a, b);
                    if (i >= 0 && j >= 0) addBlock(K, i, j, block);
                    if (i >= 0 && j >= 0 && a != b) addBlock(K, j, i, ~block);
                    if (moves.empty()) continue;
                    loads[one] -= block * moves[other];
                    if (a != b) loads[other] -= ~block * moves[one];
                }
        }
}

} // namespace carom::detail
