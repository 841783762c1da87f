// What the examples of rigid contact start from: gravity along -z, and one material.
#pragma once

#include "Carom.h"

namespace carom {

struct Playground {
    explicit Playground(const RigidMaterial& given) : material(contact.addMaterial(given)) {
        system.setUpDirection(ZAxis);
    }

    RigidShapeIndex addFloor() { return contact.addHalfSpace(matter.Ground(), ZAxis, material); }

    /// Four of them, around a square about the origin.
    void addWalls(Real halfWidth) {
        for (const Vec3& inward : {Vec3(1, 0, 0), Vec3(-1, 0, 0), Vec3(0, 1, 0), Vec3(0, -1, 0)})
            contact.addHalfSpace(matter.Ground(), UnitVec3(inward), material, -halfWidth * inward);
    }

    /// A free body of one shape.
    MobilizedBody::Free addSolid(const ContactGeometry& shape, const Transform& X_GB,
                                 Real density = 1000) {
        MobilizedBody::Free body(matter.Ground(), Body::Rigid(shape.calcMassProperties(density)));
        body.setDefaultTransform(X_GB);
        contact.addShape(body, shape, material);
        return body;
    }

    Real calcWeight(const State& state) const {
        return matter.calcSystemMass(state) * gravity.getMagnitude(state);
    }
    /// The upward force of all the fixed shapes.
    Real calcSupport(const State& state) const {
        return -contact.calcForceOnBody(state, matter.getGround())[1][2];
    }

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    Force::Gravity gravity{forces, matter, -ZAxis, 9.81};
    RigidContactSubsystem contact{system};
    RigidMaterialIndex material;
};

} // namespace carom
