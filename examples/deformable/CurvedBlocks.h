// Two elastic blocks. The face of the upper is curved like a ball, and its top is pressed down.
#pragma once

#include "Carom.h"

namespace carom {

struct CurvedBlocks {
    static constexpr Real Radius = 10;
    static constexpr ElasticMaterial Material{.youngsModulus = 1000, .poissonsRatio = 0.3};

    /// Each has n layers of cells. Their meshes do not match.
    explicit CurvedBlocks(int n, Real approach = 0.02) {
        constexpr Real Side = 0.9; // The upper's height and half-width.
        const auto curve = [](const Vec3& p) {
            return p + Vec3(0, 0, (square(p[0]) + square(p[1])) / (2 * Radius) * (1 - p[2] / Side));
        };
        lower = meshes.addBody(TetrahedralMesh::box(Vec3(-1), Vec3(1, 1, 0), {2 * n, 2 * n, n}),
                               Material, Elasticity::Linear);
        upper = meshes.addBody(
            TetrahedralMesh::box(Vec3(-Side, -Side, 0), Vec3(Side), {2 * n + 1, 2 * n + 1, n})
                .mapped(curve),
            Material, Elasticity::Linear);
        lower.fix(lower.getMesh().regionAt(ZAxis, -1));
        upper.fix(upper.getMesh().regionAt(ZAxis, Side), Vec3(0, 0, -approach));
        meshes.setContact(upper, lower, ContactRule::Nodes);
        system.setUpDirection(ZAxis);
    }

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    DeformableSubsystem meshes{system};
    ElasticBody lower, upper;
};

} // namespace carom
