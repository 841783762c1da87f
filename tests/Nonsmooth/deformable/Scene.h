// What the tests of elastic bodies start from.
#pragma once

#include "tests/support/Expectations.h"

namespace carom::test {

/// That of the published cases.
inline constexpr ElasticMaterial Standard{1000, 0.3, 1};
inline const ElasticOptions Tight{.tolerance = 1e-11};

inline TetrahedralMesh makeCube(int cells, const Vec3& low = Vec3(0), Real side = 1) {
    return TetrahedralMesh::box(low, low + side, {cells, cells, cells});
}

inline void addRollers(ElasticBody& body, std::initializer_list<CoordinateAxis> axes) {
    for (const CoordinateAxis& axis : axes) body.fixAlong(body.getMesh().regionAt(axis, 0), axis);
}

struct ElasticScene {
    explicit ElasticScene(Real g = 0) : gravity(forces, matter, -ZAxis, g) {}

    ObstacleIndex addFloor() { return meshes.addHalfSpace(matter.Ground(), ZAxis); }
    MobilizedBody::Free addSolid(const ContactGeometry& shape, const Transform& X_GB,
                                 Real density) {
        MobilizedBody::Free body(matter.Ground(), Body::Rigid(shape.calcMassProperties(density)));
        body.setDefaultTransform(X_GB);
        meshes.addObstacle(body, shape);
        return body;
    }
    State solve(const ElasticOptions& options = Tight) {
        State state = system.realizeTopology();
        report = meshes.solveStatics(state, options);
        return state;
    }
    /// Calls check(state) after each step, and returns the last.
    template <class Check>
    State run(const State& initial, Real step, int count, Check check,
              const ElasticOptions& options = {}) {
        DeformableIntegrator integrator(system, step, options);
        TimeStepper stepper(system, integrator);
        stepper.initialize(initial);
        for (int k = 1; k <= count; ++k) {
            stepper.stepTo(k * step);
            check(stepper.getState());
        }
        State last = stepper.getState();
        system.realize(last, Stage::Velocity);
        return last;
    }

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    Force::Gravity gravity;
    DeformableSubsystem meshes{system};
    ElasticReport report;
};

inline Vec3 sumContactForces(const ElasticBody& body, const State& state) {
    Vec3 sum(0);
    for (const Vec3& force : body.calcContactForces(state)) sum += force;
    return sum;
}

inline Vec3 placeOf(const ElasticBody& body, const State& state, int node) {
    return body.getMesh().nodes()[node] + body.getDisplacements(state)[node];
}

/// The least of a function over a fine grid of points on each triangle of a body.
template <class Function>
Real findLeastOnSurface(const ElasticBody& body, const State& state, const Function& function,
                        int grid = 6) {
    Real least = Infinity;
    for (const auto& [a, b, c] : body.getMesh().surface()) {
        const Vec3 corner = placeOf(body, state, a), u = (placeOf(body, state, b) - corner) / grid,
                   v = (placeOf(body, state, c) - corner) / grid;
        for (int i = 0; i <= grid; ++i)
            for (int j = 0; i + j <= grid; ++j)
                least = std::min(least, function(corner + i * u + j * v));
    }
    return least;
}

/// The signed distance from a shape.
inline auto distanceFrom(const ContactGeometry& shape, const Transform& X_GS) {
    return [=](const Vec3& point) {
        bool isInside = false;
        UnitVec3 normal;
        const Vec3 own = ~X_GS * point;
        const Real distance = (shape.findNearestPoint(own, isInside, normal) - own).norm();
        return isInside ? -distance : distance;
    };
}

/// One of each kind, which fills about a ball of this radius.
inline std::vector<ContactGeometry> listShapes(Real r) {
    const PolygonalMesh ball = PolygonalMesh::createSphereMesh(r, 0);
    return {ContactGeometry::Sphere(r),
            ContactGeometry::Ellipsoid(r * Vec3(1, 0.6, 0.8)),
            ContactGeometry::Capsule(0.5 * r, 0.5 * r),
            ContactGeometry::Cylinder(0.7 * r, 0.7 * r),
            ContactGeometry::Brick(r * Vec3(0.7, 0.5, 0.5)),
            ContactGeometry::TriangleMesh(ball)};
}

} // namespace carom::test
