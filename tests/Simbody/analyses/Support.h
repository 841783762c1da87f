// Models that the tests of the analyses share.
#pragma once

#include "tests/support/Models.h"

namespace carom::test {

inline MassProperties particle(Real mass) { return {mass, Vec3(0), UnitInertia(1)}; }

/// Two uniform rods of mass and length 1 hang from Ground, 1 apart, and a third joins their tips.
/// It swings as a pendulum of inertia 5/3 with a moment of 2 g. One of its three rows is redundant.
struct Swing : World {
    Swing() {
        coupler = Mobod::Pin(left, Vec3(0, -0.5, 0), rod(), Vec3(-0.5, 0, 0));
        right = Mobod::Pin(matter.Ground(), Vec3(1, 0, 0), rod(), Vec3(0, 0.5, 0));
        closure = Constraint::Ball(coupler, Vec3(0.5, 0, 0), right, Vec3(0, -0.5, 0));
    }
    static MassProperties rod() { return {1, Vec3(0), Inertia(1.0 / 12)}; }
    State stateAt(Real angle) const {
        State state = system.realizeTopology();
        state.setQ(Vector(Vec3(angle, -angle, angle)));
        return state;
    }

    MobilizedBody::Pin left{matter.Ground(), Vec3(0), rod(), Vec3(0, 0.5, 0)};
    MobilizedBody::Pin coupler, right;
    Constraint::Ball closure;
};

/// A crank of length 1 and a rod of length 3 push a slider along x.
struct SliderCrank : World {
    SliderCrank() : World(Vec3(0)) { Constraint::Rod(crank, Vec3(1, 0, 0), slider, Vec3(0), 3); }
    static Real travel(Real angle) { return cos(angle) + sqrt(9 - square(sin(angle))); }
    State start() const {
        State state = system.realizeTopology();
        slider.setQ(state, 4);
        return state;
    }

    MobilizedBody::Pin crank{matter.Ground(), particle(1)};
    MobilizedBody::Slider slider{matter.Ground(), particle(2)};
};

/// A unit mass on a spring and a damper.
struct Oscillator : Slide {
    Oscillator(Real stiffness, Real damping) : Slide(0) {
        Force::MobilityLinearSpring(forces, body, 0, stiffness, 0);
        Force::MobilityLinearDamper(forces, body, 0, damping);
    }
};

/// Free bodies in a row along x, joined by bushings to each other, and the first to Ground.
struct BushingChain : World {
    explicit BushingChain(int count, const Vec3& g) : World(g) {
        MobilizedBody before = matter.Ground();
        for (int i = 0; i < count; ++i) {
            bodies.emplace_back(matter.Ground(), Vec3(i + 1, 0, 0), particle(1), Vec3(0));
            Force::LinearBushing(forces, before, Vec3(0.5, 0, 0), bodies.back(), Vec3(-0.5, 0, 0),
                                 Vec6(Stiffness), Vec6(1e3));
            before = matter.getMobilizedBody(bodies.back().getMobilizedBodyIndex());
        }
    }
    static constexpr Real Stiffness = 1e6;
    std::vector<MobilizedBody::Free> bodies;
};

} // namespace carom::test
