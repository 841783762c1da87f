// A robot's description, built into a MultibodySystem. See docs/robots.md.
#pragma once

#include "Nonsmooth/rigid/RigidContactSubsystem.h"
#include "Simbody/forces/DiscreteForces.h"
#include "Simbody/io/Urdf.h"

namespace carom {

struct RobotOptions {
    /// How limits and dry friction act.
    enum class Laws {
        /// As nonsmooth laws, which need a time-stepping scheme or event-driven contact. With
        /// shapes
        /// in contact, the friction is smooth.
        Exact,
        /// As stiff forces, which every integrator and analysis takes.
        Smooth,
        None,
    };

    bool hasFloatingBase = false;
    Transform basePose = {}; ///< Of the root link, in Ground. A floating one starts there.
    Laws laws = Laws::Exact;
    bool hasDamping = true;
    bool hasMimics = true;
    bool hasVisuals = true;
    /// If it is given, it gets the collision shapes, with meshes as their convex hulls.
    RigidContactSubsystem* contact = nullptr;
    RigidMaterial material = {.friction = 0.8};
    bool collidesWithItself = false;
};

/// A handle to what it has added to the System. Links that fixed joints hold share one body.
class Robot {
public:
    /// The System's matter gets the bodies. Gravity is for the caller to add.
    Robot(GeneralForceSubsystem& forces, RobotDescription description,
          const RobotOptions& options = {});

    const RobotDescription& getDescription() const { return description_; }
    /// The description's, and those from building it.
    const std::vector<std::string>& getWarnings() const { return description_.warnings; }
    /// Those that move, in the order of u. A floating base is first, and is called "floating_base".
    const std::vector<std::string>& getJointNames() const { return jointNames_; }

    /// The body that a joint moves, whose q and u are the joint's. A planar joint has its angle
    /// first.
    const MobilizedBody& getJoint(const std::string& name) const;
    const MobilizedBody& getBodyOfLink(const std::string& name) const;
    const Transform& getFrameOfLink(const std::string& name) const; ///< In that body's.
    /// In Ground. Needs stage Position.
    Transform findLinkPose(const State& state, const std::string& name) const;

    // For joints with one axis. Those that mimic it follow, and so does one that it mimics.
    void setPosition(State& state, const std::string& joint, Real position) const;
    void setSpeed(State& state, const std::string& joint, Real speed) const;
    /// A torque or a force, which stays until it is set again.
    void setEffort(State& state, const std::string& joint, Real effort) const;

    /// In 1/s: the fastest decay that damping and smooth friction give a joint, in the default
    /// pose. Above a few thousand, an implicit integrator is faster.
    Real getFastestDecay() const { return fastestDecay_; }

private:
    struct Placement {
        MobilizedBody body;
        Transform X_BL;
    };
    class Builder;

    int findJoint(const std::string& name, bool needsOneAxis) const;
    const Placement& findLink(const std::string& name) const;
    void setWithFollowers(State& state, const std::string& name, Real value, bool isPosition) const;

    RobotDescription description_;
    std::vector<Placement> placements_; // By link.
    std::vector<std::string> jointNames_;
    Force::DiscreteForces efforts_;
    bool hasFloatingBase_, hasMimics_;
    Real fastestDecay_ = 0;
};

} // namespace carom
