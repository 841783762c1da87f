// A Playground with its integrator, for the tests of rigid contact.
#pragma once

#include "examples/rigid/Playground.h"
#include "tests/support/Expectations.h"

#include <memory>

namespace carom::test {

struct RigidScene : Playground {
    explicit RigidScene(const RigidMaterial& given = {}) : Playground(given) {}
    static constexpr Real Gravity = 9.81;

    void start(const State& initial, Real stepSize, const RigidContactOptions& options = {}) {
        h = stepSize;
        stepper.reset();
        integrator = std::make_unique<RigidContactIntegrator>(system, h, options);
        stepper = std::make_unique<TimeStepper>(system, *integrator);
        stepper->initialize(initial);
    }
    void start(Real stepSize, const RigidContactOptions& options = {}) {
        start(system.realizeTopology(), stepSize, options);
    }
    const State& state() const { return stepper->getState(); }
    const State& runTo(Real time) {
        stepper->stepTo(time);
        return state();
    }
    /// Calls visit(state) after each step.
    template <class Visit> void stepTo(Real time, Visit visit) {
        for (auto k = std::lround(state().getTime() / h) + 1; k <= std::lround(time / h); ++k)
            visit(runTo(Real(k) * h));
    }
    Real energy() const {
        system.realize(state(), Stage::Dynamics);
        return system.calcEnergy(state());
    }

    /// Balls of radius 0.05 in a box, each within `jitter` of its place in a lattice.
    void addPile(int side, int layers, Real pitch, Real jitter) {
        addFloor();
        addWalls(side * pitch / 2);
        Draw draw(1);
        for (int i = 0; i < side * side * layers; ++i) {
            const int row = i / side % side, layer = i / side / side;
            const Vec3 cell(i % side - (side - 1) / 2.0, row - (side - 1) / 2.0, layer + 0.5);
            addSolid(ContactGeometry::Sphere(0.05), pitch * cell + jitter * draw.vec3());
        }
    }

    Real h = NaN;
    std::unique_ptr<RigidContactIntegrator> integrator;
    std::unique_ptr<TimeStepper> stepper;
};

} // namespace carom::test
