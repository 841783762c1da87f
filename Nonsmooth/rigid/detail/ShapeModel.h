// The shapes and materials of rigid contact: as the user gives them, and compiled for the steps.
#pragma once

#include "Nonsmooth/rigid/RigidContactSubsystem.h"
#include "Simbody/tree/detail/Tree.h"
#include "Simmath/geometry/detail/Shape.h"

#include <map>
#include <set>

namespace carom::detail {

class MaterialTable {
public:
    int size() const { return static_cast<int>(materials_.size()); }
    int add(const RigidMaterial& material) {
        materials_.push_back(material);
        return size() - 1;
    }
    void setPair(int one, int other, const RigidMaterial& material) {
        pairs_[std::minmax(one, other)] = material;
    }
    RigidMaterial between(int one, int other) const {
        return one == other && pairs_.empty() ? materials_[one] : combine(one, other);
    }
    void appendParameters(std::vector<Real>& numbers) const;

private:
    RigidMaterial combine(int one, int other) const;

    std::vector<RigidMaterial> materials_;
    std::map<std::pair<int, int>, RigidMaterial> pairs_;
};

struct GivenShape {
    int body;
    ContactGeometry geometry;
    Transform X_BS;
    int material;
    std::uint32_t groups = 1, meets = ~std::uint32_t(0);

    std::string describe(int index) const;
};

struct CompiledShape {
    const Shape* shape;
    int body, material;
    /// The first of the bodies to which its own is welded, which may be Ground, and the same for
    /// the parent through which it passes, or -1.
    int cluster, passedCluster;
    std::uint32_t groups, meets;
    bool isConvex;
    /// About half of its least width. The tolerances on gaps are shares of it.
    Real thickness;
    Transform X_MS;
    Vec3 centerInM; ///< Of the sphere that holds it.
};

struct ShapeModel {
    void compile(const Tree& tree);
    bool mayCollide(int one, int other) const;
    std::string describePair(int one, int other) const {
        return shapes[one].describe(one) + " and " + shapes[other].describe(other);
    }

    MaterialTable materials;
    std::vector<GivenShape> shapes;
    std::set<std::pair<int, int>> excludedBodies;
    bool jointedBodiesCollide = false;
    std::vector<CompiledShape> compiled;
};

} // namespace carom::detail
