// The trees of models.h, built on the public SimTK API.
#pragma once

#include "Simbody.h"

#include "models.h"

namespace bench {

using namespace SimTK;

struct World {
    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    Force::Gravity gravity{forces, matter, Vec3(0, 0, -kGravity)};

    State finish() {
        State state = system.realizeTopology();
        system.realizeModel(state);
        return state;
    }
};

inline Vec3 toVec3(const V3& v) { return Vec3(v[0], v[1], v[2]); }

inline Transform toTransform(const Pose& pose) {
    const Quat& q = pose.rotation;
    return Transform(Rotation(Quaternion(q[0], q[1], q[2], q[3])), toVec3(pose.origin));
}

inline MassProperties massProperties(const Link& link) {
    const Transform X_BC = toTransform(link.principal);
    const Inertia central = Inertia(toVec3(link.moments)).reexpress(~X_BC.R());
    return MassProperties(link.mass, X_BC.p(), central.shiftFromMassCenter(X_BC.p(), link.mass));
}

// Link i becomes mobilized body i + 1.
inline void addTree(World& world, const Tree& tree) {
    for (const Link& link : tree.links) {
        MobilizedBody& parent = world.matter.updMobilizedBody(MobilizedBodyIndex(link.parent + 1));
        const Body::Rigid body(massProperties(link));
        const Transform X_PF = toTransform(link.inboard), X_BM = toTransform(link.outboard);
        switch (link.joint) {
        case Joint::Pin: MobilizedBody::Pin(parent, X_PF, body, X_BM); break;
        case Joint::Ball: MobilizedBody::Ball(parent, X_PF, body, X_BM); break;
        case Joint::Free: MobilizedBody::Free(parent, X_PF, body, X_BM); break;
        }
    }
}

// The pin30 chain with a damper on every pin.
inline void addDampedChain(World& world) {
    addTree(world, chain(Joint::Pin, 30));
    for (MobilizedBodyIndex b(1); b < world.matter.getNumBodies(); ++b)
        Force::MobilityLinearDamper(world.forces, world.matter.getMobilizedBody(b),
                                    MobilizerUIndex(0), 0.5);
}

} // namespace bench
