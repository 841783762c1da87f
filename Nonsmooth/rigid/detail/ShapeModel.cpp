#include "Nonsmooth/rigid/detail/ShapeModel.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

Real thicknessOf(const Shape& shape) {
    if (shape.reach == Infinity) return Infinity;
    // The centre of a hollow or a bent shape may lie on its surface.
    return std::clamp(std::abs(shape.nearest(shape.center).distance), 0.05 * shape.reach,
                      shape.reach);
}

} // namespace

RigidMaterial MaterialTable::combine(int one, int other) const {
    if (const auto found = pairs_.find(std::minmax(one, other)); found != pairs_.end())
        return found->second;
    const RigidMaterial &a = materials_[one], &b = materials_[other];
    return {std::sqrt(a.friction * b.friction), std::sqrt(a.restitution * b.restitution),
            std::sqrt(a.staticFriction * b.staticFriction)};
}

void MaterialTable::appendParameters(std::vector<Real>& numbers) const {
    const auto append = [&](const RigidMaterial& own) {
        numbers.insert(numbers.end(), {own.friction, own.restitution, own.staticFriction});
    };
    std::ranges::for_each(materials_, append);
    for (const auto& [pair, material] : pairs_) {
        numbers.insert(numbers.end(), {Real(pair.first), Real(pair.second)});
        append(material);
    }
}

std::string GivenShape::describe(int index) const {
    return fmt::format("shape {} (the {} on {})", index, nameOf(geometry.shape().type),
                       body == 0 ? "Ground" : fmt::format("body {}", body));
}

void ShapeModel::compile(const Tree& tree) {
    std::vector<int> clusters(tree.size(), 0);
    for (int b = 1; b < tree.size(); ++b)
        clusters[b] = tree.joints[b].nu == 0 ? clusters[tree.joints[b].parent] : b;
    compiled.clear();
    for (const auto& [body, geometry, X_BS, material, groups, meets] : shapes) {
        const Joint& joint = tree.joints[clusters[body]];
        const int parent = clusters[joint.parent];
        const bool passes = !jointedBodiesCollide && parent != 0 && joint.nu < 6;
        const Transform X_MS = body == 0 ? X_BS : ~tree.joints[body].mobilizer->X_BM * X_BS;
        compiled.push_back({&geometry.shape(), body, material, clusters[body], passes ? parent : -1,
                            groups, meets, geometry.isConvex(), thicknessOf(geometry.shape()), X_MS,
                            X_MS * geometry.shape().center});
    }
}

bool ShapeModel::mayCollide(int one, int other) const {
    const CompiledShape &a = compiled[one], &b = compiled[other];
    return a.cluster != b.cluster && a.passedCluster != b.cluster && b.passedCluster != a.cluster &&
           (a.groups & b.meets) != 0 && (b.groups & a.meets) != 0 &&
           std::min(a.thickness, b.thickness) < Infinity &&
           (excludedBodies.empty() || !excludedBodies.contains(std::minmax(a.body, b.body)));
}

} // namespace carom::detail
