#include "Nonsmooth/robots/Robot.h"

#include "Nonsmooth/multibody/NonsmoothConstraint.h"
#include "Nonsmooth/multibody/UnilateralContact.h"
#include "Nonsmooth/robots/detail/LinkShapes.h"
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Bytes.h"
#include "Simbody/constraints/MobilityConstraints.h"
#include "Simbody/forces/LambdaForce.h"
#include "Simbody/forces/MobilityForces.h"
#include "Simbody/mobilizers/Mobilizers.h"
#include "Simbody/mobilizers/detail/Mobilizer.h"
#include "Simbody/system/MultibodySystem.h"

namespace carom {

using detail::failArgument;

namespace {

constexpr const char* FloatingBaseName = "floating_base";

void requireTree(const RobotDescription& robot) {
    bool isSound = robot.joints.size() + 1 == robot.links.size();
    for (int j = 0; const RobotJoint& joint : robot.joints) {
        isSound = isSound && joint.child == j + 1 && joint.parent >= 0 && joint.parent <= j &&
                  joint.leader < std::ssize(robot.joints) && joint.leader != j;
        ++j;
    }
    if (!isSound)
        failArgument("The description of the robot \"{}\" is no tree. Have joint i carry link i + "
                     "1, on an earlier link.",
                     robot.name);
}

} // namespace

class Robot::Builder {
    using JointType = RobotJoint::Type;
    using Laws = RobotOptions::Laws;

public:
    Builder(Robot& robot, GeneralForceSubsystem& forces, const RobotOptions& options)
        : robot_(robot), own_(robot.description_), forces_(forces), options_(options),
          matter_(MultibodySystem::updDowncast(forces.updSystem()).updMatterSubsystem()) {}

    void build() {
        robot_.placements_ = addBodies(matter_);
        if (options_.hasFloatingBase) robot_.jointNames_.emplace_back(FloatingBaseName);
        measureInertias();
        for (const RobotJoint& joint : own_.joints) {
            if (joint.type == JointType::Fixed) continue;
            robot_.jointNames_.push_back(joint.name);
            addResistance(joint);
            addLimits(joint);
            addMimic(joint);
        }
        if (const auto& [creep, name] = fastestCreep_; creep > 0)
            own_.warnings.push_back(
                fmt::format("The joints' friction is smooth here, and holds no load at rest. Under "
                            "half of its friction, the joint \"{}\" creeps by {:.2g} a second.",
                            detail::printable(name), creep));
        addShapes();
        robot_.efforts_ = Force::DiscreteForces(forces_, matter_);
    }

private:
    /// What a speed feels while the others are free, and while they are held.
    struct FeltInertia {
        Real least = 0, most = 0;
    };

    MobilizedBody& bodyOf(const RobotJoint& joint) { return robot_.placements_[joint.child].body; }

    std::vector<Placement> addBodies(SimbodyMatterSubsystem& matter) const {
        // For each link: the first of those that are fixed to it, and its pose in that one.
        std::vector<std::pair<int, Transform>> owners{{0, Transform()}};
        for (const RobotJoint& joint : own_.joints)
            owners.push_back(joint.type == JointType::Fixed
                                 ? std::pair(owners[joint.parent].first,
                                             owners[joint.parent].second * joint.X_PJ)
                                 : std::pair(joint.child, Transform()));
        std::vector<MassProperties> sums(owners.size(), MassProperties(0, Vec3(0), Inertia(0)));
        for (int link = 0; const auto& [owner, X] : owners) {
            const MassProperties &sum = sums[owner],
                                 part =
                                     own_.links[link++].massProperties.calcTransformedMassProps(~X);
            const Real mass = sum.getMass() + part.getMass();
            const Vec3 moment =
                sum.getMass() * sum.getMassCenter() + part.getMass() * part.getMassCenter();
            sums[owner] = {mass, mass > 0 ? moment / mass : Vec3(0),
                           sum.getInertia() + part.getInertia()};
        }

        std::vector<Placement> placements;
        for (int link = 0; const auto& [owner, X] : owners) {
            if (owner != link) placements.push_back({placements[owner].body, X});
            else if (link == 0) placements.push_back({addBase(matter, Body::Rigid(sums[0])), X});
            else
                placements.push_back(
                    {addBody(own_.joints[link - 1], placements, Body::Rigid(sums[link])), X});
            if (owner == link) {
                placements.back().body.setName(link == 0 ? own_.links[0].name
                                                         : own_.joints[link - 1].name);
                const_cast<detail::Mobilizer&>(placements.back().body.mobilizer()).takesAnyInertia =
                    true;
            }
            ++link;
        }
        return placements;
    }

    MobilizedBody addBase(SimbodyMatterSubsystem& matter, const Body::Rigid& mass) const {
        if (!options_.hasFloatingBase)
            return MobilizedBody::Weld(matter.Ground(), options_.basePose, mass, Transform());
        return MobilizedBody::Free(matter.Ground(), mass).setDefaultTransform(options_.basePose);
    }

    static MobilizedBody addBody(const RobotJoint& joint, std::vector<Placement>& placements,
                                 const Body::Rigid& mass) {
        Placement& parent = placements[joint.parent];
        const CoordinateAxis own =
            joint.type == JointType::Prismatic ? CoordinateAxis(XAxis) : CoordinateAxis(ZAxis);
        const Transform X_BM = joint.type == JointType::Floating || joint.axis == UnitVec3(own)
                                   ? Rotation()
                                   : Rotation(joint.axis, own),
                        X_PF = parent.X_BL * joint.X_PJ * X_BM;
        switch (joint.type) {
        case JointType::Prismatic: return MobilizedBody::Slider(parent.body, X_PF, mass, X_BM);
        case JointType::Planar: return MobilizedBody::Planar(parent.body, X_PF, mass, X_BM);
        case JointType::Floating: return MobilizedBody::Free(parent.body, X_PF, mass, X_BM);
        default: return MobilizedBody::Pin(parent.body, X_PF, mass, X_BM);
        }
    }

    // On a bare copy, because the System itself is not yet complete.
    void measureInertias() {
        inertias_.resize(own_.links.size());
        const auto needsOne = [&](const RobotJoint& joint) {
            return (options_.hasDamping && joint.damping > 0) ||
                   (options_.laws != Laws::None && joint.friction > 0) ||
                   (options_.laws == Laws::Smooth && isFinite(std::min(-joint.lower, joint.upper)));
        };
        if (std::ranges::none_of(own_.joints, needsOne)) return;
        MultibodySystem system;
        SimbodyMatterSubsystem matter(system);
        const std::vector<Placement> placements = addBodies(matter);
        const State state = system.realizeTopology();
        system.realize(state, Stage::Position);
        Vector unit(state.getNU(), 0.0), product;
        for (const RobotJoint& joint : own_.joints) {
            if (joint.type == JointType::Fixed) continue;
            const int u = placements[joint.child].body.getFirstUIndex(state);
            unit[u] = 1;
            matter.multiplyByM(state, unit, product);
            const Real most = std::abs(product[u]);
            try {
                matter.multiplyByMInv(state, unit, product);
                inertias_[joint.child] = {1 / std::abs(product[u]), most};
            } catch (
                const Exception::Base&) { // The run will tell of it, unless it is only this pose.
                inertias_[joint.child] = {most, most};
            }
            unit[u] = 0;
        }
    }

    void addResistance(const RobotJoint& joint) {
        constexpr Real FrictionDecay =
            500; // 1/s: a slow enough creep, and a mild enough stiffness.
        MobilizedBody& body = bodyOf(joint);
        const Real inertia = inertias_[joint.child].least,
                   damping = options_.hasDamping ? joint.damping : 0,
                   friction = options_.laws == Laws::None ? 0 : joint.friction;
        const bool isSmooth = friction > 0 && (options_.laws == Laws::Smooth || options_.contact);
        if (inertia > 0)
            robot_.fastestDecay_ =
                std::max(robot_.fastestDecay_, damping / inertia + (isSmooth ? FrictionDecay : 0));
        if (isSmooth && inertia > 0)
            fastestCreep_ =
                std::max(fastestCreep_,
                         {std::atanh(0.5) * friction / (FrictionDecay * inertia), joint.name});
        for (MobilizerUIndex k(0); k < body.mobilizer().traits().nu; ++k) {
            if (damping > 0) Force::MobilityLinearDamper(forces_, body, k, damping);
            if (friction > 0 && !isSmooth) JointFriction(body, k, friction);
            if (!isSmooth) continue;
            addForce(forces_, [=, slope = FrictionDecay * inertia /
                                          friction](const State& state, AppliedForces& applied) {
                applied.addAtMobility(body, k,
                                      -friction * std::tanh(slope * body.getOneU(state, k)));
            });
        }
    }

    void addLimits(const RobotJoint& joint) {
        constexpr Real StopFrequency = 500, StopDissipation = 5; // rad/s, and s/rad or s/m.
        MobilizedBody& body = bodyOf(joint);
        const MobilizerQIndex q(0);
        if (options_.laws == Laws::None || !isFinite(std::min(-joint.lower, joint.upper))) return;
        if (options_.laws == Laws::Smooth) {
            Force::MobilityLinearStop(forces_, body, q,
                                      square(StopFrequency) * inertias_[joint.child].most,
                                      StopDissipation, joint.lower, joint.upper);
            return;
        }
        if (isFinite(joint.lower))
            matter_.adoptUnilateralContact(new HardStopLower(body, q, joint.lower, 0));
        if (isFinite(joint.upper))
            matter_.adoptUnilateralContact(new HardStopUpper(body, q, joint.upper, 0));
    }

    void addMimic(const RobotJoint& joint) {
        if (joint.leader < 0 || !options_.hasMimics) return;
        Real start = 0, factor = 1; // With its first leader at zero.
        const RobotJoint* own = &joint;
        for (std::size_t k = 0; own->leader >= 0 && k < own_.joints.size();
             ++k, own = &own_.joints[own->leader]) {
            start += factor * own->offset;
            factor *= own->multiplier;
        }
        if (joint.type == JointType::Prismatic)
            MobilizedBody::Slider::updDowncast(bodyOf(joint)).setDefaultLength(start);
        else MobilizedBody::Pin::updDowncast(bodyOf(joint)).setDefaultAngle(start);
        Constraint::CoordinateCoupler(
            matter_, new Function::Linear(Vector(Vec3(joint.multiplier, -1, joint.offset))),
            {bodyOf(own_.joints[joint.leader]).getMobilizedBodyIndex(),
             bodyOf(joint).getMobilizedBodyIndex()},
            {MobilizerQIndex(0), MobilizerQIndex(0)});
    }

    void addShapes() {
        detail::LinkShapes shapes;
        RigidContactSubsystem* const contact = options_.contact;
        const RigidMaterialIndex material =
            contact ? contact->addMaterial(options_.material) : RigidMaterialIndex();
        std::vector<MobilizedBody> solids;
        const auto tryAdding = [&](const RobotLink& link, auto add) {
            try {
                add();
            } catch (const Exception::Base& error) {
                own_.warnings.push_back(fmt::format("A shape of link \"{}\" is left out. {}",
                                                    detail::printable(link.name), error.what()));
            }
        };
        for (int index = 0; const RobotLink& link : own_.links) {
            Placement& at = robot_.placements_[index++];
            // A robot whose visual meshes are missing is better seen by its collision shapes than
            // not at all.
            for (const LinkShape& shape : link.visuals.empty() ? link.collisions : link.visuals)
                if (options_.hasVisuals)
                    tryAdding(link, [&] {
                        at.body.addBodyDecoration(at.X_BL * shape.X_LS,
                                                  shapes.makeDecoration(shape));
                    });
            for (const LinkShape& shape : link.collisions)
                if (contact)
                    tryAdding(link, [&] {
                        contact->addShape(at.body, shapes.makeGeometry(shape), material,
                                          at.X_BL * shape.X_LS);
                        if (solids.empty() || !solids.back().isSameMobilizedBody(at.body))
                            solids.push_back(at.body);
                    });
        }
        if (contact && solids.empty())
            own_.warnings.emplace_back(
                "The robot has no collision shapes, so nothing can touch it.");
        for (std::size_t i = 0; i < solids.size() && !options_.collidesWithItself; ++i)
            for (std::size_t j = 0; j < i; ++j) contact->excludePair(solids[i], solids[j]);
    }

    Robot& robot_;
    RobotDescription& own_;
    GeneralForceSubsystem& forces_;
    const RobotOptions& options_;
    SimbodyMatterSubsystem& matter_;
    std::vector<FeltInertia> inertias_; // By the link that the joint carries.
    std::pair<Real, std::string> fastestCreep_;
};

Robot::Robot(GeneralForceSubsystem& forces, RobotDescription description,
             const RobotOptions& options)
    : description_(std::move(description)), hasFloatingBase_(options.hasFloatingBase),
      hasMimics_(options.hasMimics) {
    requireTree(description_);
    Builder(*this, forces, options).build();
}

int Robot::findJoint(const std::string& name, bool needsOneAxis) const {
    const std::vector<RobotJoint>& joints = description_.joints;
    const auto found = std::ranges::find(joints, name, &RobotJoint::name);
    if (found != joints.end() &&
        (needsOneAxis ? found->hasOneAxis() : found->type != RobotJoint::Type::Fixed))
        return static_cast<int>(found - joints.begin());
    std::string names;
    for (const RobotJoint& joint : joints)
        if (joint.hasOneAxis()) names += (names.empty() ? "" : ", ") + joint.name;
    failArgument("The robot has no {} \"{}\". Give one of: {}.",
                 needsOneAxis ? "revolute or prismatic joint" : "moving joint", name,
                 names.empty() ? "(it has none)" : detail::printable(names, 1000));
}

const Robot::Placement& Robot::findLink(const std::string& name) const {
    const auto found = std::ranges::find(description_.links, name, &RobotLink::name);
    if (found == description_.links.end())
        failArgument("The robot has no link \"{}\". Give a name from its file, such as \"{}\".",
                     name, description_.links.back().name);
    return placements_[found - description_.links.begin()];
}

const MobilizedBody& Robot::getJoint(const std::string& name) const {
    return placements_[hasFloatingBase_ && name == FloatingBaseName ? 0
                                                                    : findJoint(name, false) + 1]
        .body;
}

const MobilizedBody& Robot::getBodyOfLink(const std::string& name) const {
    return findLink(name).body;
}
const Transform& Robot::getFrameOfLink(const std::string& name) const {
    return findLink(name).X_BL;
}

Transform Robot::findLinkPose(const State& state, const std::string& name) const {
    const Placement& at = findLink(name);
    return at.body.getBodyTransform(state) * at.X_BL;
}

void Robot::setWithFollowers(State& state, const std::string& name, Real value,
                             bool isPosition) const {
    const std::vector<RobotJoint>& joints = description_.joints;
    int first = findJoint(name, true);
    detail::requireFinite("A joint's position or speed", value);
    for (std::size_t k = 0; hasMimics_ && joints[first].leader >= 0 && k < joints.size(); ++k) {
        const RobotJoint& follower = joints[first];
        if (follower.multiplier == 0)
            failArgument("The joint \"{}\" cannot be set: it mimics another with a multiplier of "
                         "0. Leave it out.",
                         follower.name);
        value = (value - (isPosition ? follower.offset : 0)) / follower.multiplier;
        first = follower.leader;
    }
    std::vector<std::pair<int, Real>> settings{{first, value}};
    for (std::size_t k = 0; k < std::min(settings.size(), joints.size()); ++k) {
        const auto [index, own] = settings[k];
        const MobilizedBody& body = placements_[index + 1].body;
        isPosition ? body.setOneQ(state, 0, own) : body.setOneU(state, 0, own);
        for (const RobotJoint& joint : joints)
            if (hasMimics_ && joint.leader == index)
                settings.emplace_back(joint.child - 1,
                                      joint.multiplier * own + (isPosition ? joint.offset : 0));
    }
}

void Robot::setPosition(State& state, const std::string& joint, Real position) const {
    setWithFollowers(state, joint, position, true);
}

void Robot::setSpeed(State& state, const std::string& joint, Real speed) const {
    setWithFollowers(state, joint, speed, false);
}

void Robot::setEffort(State& state, const std::string& joint, Real effort) const {
    efforts_.setOneMobilityForce(state, placements_[findJoint(joint, true) + 1].body,
                                 MobilizerUIndex(0), effort);
}

} // namespace carom
