// Runs a scene of scenes.h under rigid contact, and prints the line of measure.h.
#include "Carom.h"

#include "measure.h"

#include <charconv>
#include <iostream>

namespace {

using namespace SimTK;

Vec3 toCarom(const bench::Vec& v) { return {v[0], v[1], v[2]}; }
bench::Vec toBench(const Vec3& v) { return {v[0], v[1], v[2]}; }

Transform poseOf(const bench::Body& body) {
    const auto [w, x, y, z] = body.rotation;
    return {Rotation(Quaternion(w, x, y, z)), toCarom(body.position)};
}

ContactGeometry geometryOf(const bench::Body& body) {
    if (body.shape == bench::Shape::Sphere) return ContactGeometry::Sphere(body.radius);
    if (body.shape == bench::Shape::Cube) return ContactGeometry::Brick(Vec3(body.radius));
    return ContactGeometry::Capsule(body.radius, body.halfLength);
}

class Engine {
public:
    Engine(const bench::Scene& scene, int threads)
        : step_(scene.step), integrator_(system_, step_, {.threads = threads}) {
        const Force::UniformGravity gravity(forces_, matter_, toCarom(scene.gravity));
        const carom::RigidMaterialIndex material =
            contact_.addMaterial({.friction = scene.friction});
        for (const auto& [normal, offset] : scene.planes)
            contact_.addHalfSpace(matter_.Ground(), UnitVec3(toCarom(normal)), material,
                                  offset * toCarom(normal));
        for (std::size_t i = 0; i < scene.bodies.size(); ++i)
            contact_.addShape(addBody(scene, i), geometryOf(scene.bodies[i]), material);
        stepper_.initialize(system_.realizeTopology());
    }

    void advance() {
        const double start = realTime();
        stepper_.stepTo(Real(++stepCount_) * step_);
        wallSeconds_ += realTime() - start;
    }
    /// Like the CPU time, this leaves out the measuring of the scene.
    double wallSeconds() const { return wallSeconds_; }

    bench::Motion motion(std::size_t index) const {
        const State& state = stepper_.getState();
        const MobilizedBody& body = matter_.getMobilizedBody(MobilizedBodyIndex(index + 1));
        const Transform X_GB = body.findFrameTransformInGround(state, Transform());
        const Quaternion q = X_GB.R().convertRotationToQuaternion();
        const SpatialVec& V = body.getBodyVelocity(state);
        return {
            toBench(X_GB.p()), {q[0], q[1], q[2], q[3]}, toBench(V[1]), toBench(~X_GB.R() * V[0])};
    }

    bench::Vec reaction() const {
        return toBench(-contact_.calcForceOnBody(stepper_.getState(), matter_.getGround())[1]);
    }

private:
    MobilizedBody addBody(const bench::Scene& scene, std::size_t index) {
        const bench::Body& given = scene.bodies[index];
        const Body::Rigid body(
            MassProperties(given.mass, Vec3(0), Inertia(toCarom(given.inertia))));
        if (index == 0 || scene.jointReach == 0)
            return MobilizedBody::Free(matter_.Ground(), body).setDefaultTransform(poseOf(given));
        const Vec3 end(0, 0, scene.jointReach);
        return MobilizedBody::Ball(matter_.updMobilizedBody(MobilizedBodyIndex(index)), end, body,
                                   -end)
            .setDefaultRotation(~poseOf(scene.bodies[index - 1]).R() * poseOf(given).R());
    }

    Real step_;
    long stepCount_ = 0;
    double wallSeconds_ = 0;
    MultibodySystem system_;
    SimbodyMatterSubsystem matter_{system_};
    GeneralForceSubsystem forces_{system_};
    carom::RigidContactSubsystem contact_{system_};
    carom::RigidContactIntegrator integrator_;
    TimeStepper stepper_{system_, integrator_};
};

} // namespace

int main(int argc, char** argv) try {
    int threads = 1;
    const std::string_view given = argc == 3 ? argv[2] : "1";
    if (argc < 2 || argc > 3 ||
        std::from_chars(given.data(), given.data() + given.size(), threads).ptr !=
            given.data() + given.size()) {
        std::cerr << "Usage: contact_bench SCENE [THREADS]\n";
        return 2;
    }
    const bench::Scene scene = bench::makeScene(argv[1]);
    Engine engine(scene, threads);
    bench::run(scene, "carom", engine);
    std::cout << "wall_s=" << engine.wallSeconds() << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << "contact_bench: " << error.what() << '\n';
    return 1;
}
