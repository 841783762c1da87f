// MultibodySystem, with its bodies, forces, constraints, shapes and robots.
#include "Bindings.h"

namespace carom::python {

namespace {

using SharedMechanism = std::shared_ptr<Mechanism>;
using MechanismClass = py::class_<Mechanism, System, SharedMechanism>;

struct BodyHandle {
    SharedMechanism system;
    MobilizedBody body;
};

struct RobotHandle {
    SharedMechanism system;
    Robot robot;
};

/// For adding something to it.
MobilizedBody ownBody(const Mechanism& system, const BodyHandle& given) {
    requireIdle(system);
    if (given.system.get() != &system)
        throw py::value_error("A body is of another System. Give one of this System's.");
    return given.body;
}

template <class Kind>
MobilizedBody mobilize(MobilizedBody& parent, const Transform& X_PF, const Body& mass,
                       const Transform& X_BM) {
    return Kind(parent, X_PF, mass, X_BM);
}

BodyHandle addBody(const SharedMechanism& system, const std::string& joint,
                   const BodyHandle& parent, Real mass, const Vec3& centre, const Numbers& inertia,
                   const Transform& inboard, const Transform& outboard) {
    using Kinds = MobilizedBody;
    const auto add =
        choose<decltype(&mobilize<Kinds::Pin>)>("joint", joint,
                                                {{"Weld", mobilize<Kinds::Weld>},
                                                 {"Pin", mobilize<Kinds::Pin>},
                                                 {"Slider", mobilize<Kinds::Slider>},
                                                 {"Universal", mobilize<Kinds::Universal>},
                                                 {"Cylinder", mobilize<Kinds::Cylinder>},
                                                 {"Planar", mobilize<Kinds::Planar>},
                                                 {"Gimbal", mobilize<Kinds::Gimbal>},
                                                 {"Bushing", mobilize<Kinds::Bushing>},
                                                 {"Translation", mobilize<Kinds::Translation>},
                                                 {"Ball", mobilize<Kinds::Ball>},
                                                 {"Free", mobilize<Kinds::Free>}});
    const bool isWhole = inertia.ndim() == 2 && inertia.shape(0) == 3 && inertia.shape(1) == 3;
    if (!isWhole && (inertia.ndim() != 1 || inertia.size() != 3))
        failShape(inertia, "three moments of inertia, or a 3 by 3 matrix");
    const Inertia central =
        isWhole ? Inertia(Mat33::getAs(inertia.data())) : Inertia(Vec3::getAs(inertia.data()));
    MobilizedBody own = ownBody(*system, parent);
    return {system,
            add(own, inboard,
                Body::Rigid({mass, centre, central.shiftFromMassCenter(centre, mass)}), outboard)};
}

void bindBodies(py::module_& module) {
    using Self = const BodyHandle&;
    using Given = const StateHandle&;
    py::class_<BodyHandle>(module, "MobilizedBody")
        .def(
            "getQ", [](Self own, Given state) { return own.body.getQAsVector(state.get()); },
            "state"_a)
        .def(
            "getU", [](Self own, Given state) { return own.body.getUAsVector(state.get()); },
            "state"_a)
        .def(
            "setQ",
            [](Self own, StateHandle& state, const Vector& q) {
                own.body.setQFromVector(state.upd(), q);
            },
            "state"_a, "q"_a)
        .def(
            "setU",
            [](Self own, StateHandle& state, const Vector& u) {
                own.body.setUFromVector(state.upd(), u);
            },
            "state"_a, "u"_a)
        .def(
            "lock", [](Self own, StateHandle& state) { own.body.lock(state.upd()); }, "state"_a)
        .def(
            "unlock", [](Self own, StateHandle& state) { own.body.unlock(state.upd()); }, "state"_a)
        .def(
            "getBodyTransform",
            [](Self own, Given state) { return own.body.getBodyTransform(state.get()); }, "state"_a)
        .def(
            "getBodyAngularVelocity",
            [](Self own, Given state) { return own.body.getBodyAngularVelocity(state.get()); },
            "state"_a)
        .def(
            "findStationLocationInGround",
            [](Self own, Given state, const Vec3& station) {
                return own.body.findStationLocationInGround(state.get(), station);
            },
            "state"_a, "station"_a = Vec3(0))
        .def(
            "findStationVelocityInGround",
            [](Self own, Given state, const Vec3& station) {
                return own.body.findStationVelocityInGround(state.get(), station);
            },
            "state"_a, "station"_a = Vec3(0));
}

struct Actuator {
    SharedMechanism system;
    Force::MobilityDiscreteForce force;
};

void bindForces(py::module_& module, MechanismClass& systems) {
    using Own = const BodyHandle&;
    py::class_<Actuator>(module, "Actuator")
        .def(
            "get",
            [](const Actuator& own, const StateHandle& state) {
                return own.force.getMobilityForce(state.get());
            },
            "state"_a)
        .def(
            "set",
            [](const Actuator& own, StateHandle& state, Real force) {
                own.force.setMobilityForce(state.upd(), force);
            },
            "state"_a, "force"_a);
    systems
        .def(
            "addGravity",
            [](Mechanism& system, const Vec3& gravity) {
                requireIdle(system);
                Force::Gravity(system.forces, system.matter, gravity);
            },
            "gravity"_a)
        .def(
            "addActuator",
            [](const SharedMechanism& system, Own body, int which) {
                return Actuator{system,
                                {system->forces, ownBody(*system, body), MobilizerUIndex(which)}};
            },
            "body"_a, "which"_a = 0)
        .def(
            "addJointSpring",
            [](Mechanism& system, Own body, Real stiffness, Real rest, int which) {
                Force::MobilityLinearSpring(system.forces, ownBody(system, body), which, stiffness,
                                            rest);
            },
            "body"_a, "stiffness"_a, "rest"_a = 0, "which"_a = 0)
        .def(
            "addJointDamper",
            [](Mechanism& system, Own body, Real damping, int which) {
                Force::MobilityLinearDamper(system.forces, ownBody(system, body), which, damping);
            },
            "body"_a, "damping"_a, "which"_a = 0)
        .def(
            "addSpring",
            [](Mechanism& system, Own first, const Vec3& from, Own second, const Vec3& to,
               Real stiffness, Real length) {
                Force::TwoPointLinearSpring(system.forces, ownBody(system, first), from,
                                            ownBody(system, second), to, stiffness, length);
            },
            "body1"_a, "station1"_a, "body2"_a, "station2"_a, "stiffness"_a, "restLength"_a)
        .def(
            "addDamper",
            [](Mechanism& system, Own first, const Vec3& from, Own second, const Vec3& to,
               Real damping) {
                Force::TwoPointLinearDamper(system.forces, ownBody(system, first), from,
                                            ownBody(system, second), to, damping);
            },
            "body1"_a, "station1"_a, "body2"_a, "station2"_a, "damping"_a)
        .def(
            "addJointForce",
            [](const py::object& self, Own given, const py::function& force, int which) {
                auto& system = self.cast<Mechanism&>();
                addForce(system.forces,
                         [which, body = ownBody(system, given),
                          own = Callback(self, force)](const State& state, AppliedForces& applied) {
                             applied.addAtMobility(body, which, own.call<Real>(state, false));
                         });
            },
            "body"_a, "force"_a, "which"_a = 0)
        .def(
            "addStationForce",
            [](const py::object& self, Own given, const Vec3& station, const py::function& force) {
                auto& system = self.cast<Mechanism&>();
                addForce(system.forces,
                         [station, body = ownBody(system, given),
                          own = Callback(self, force)](const State& state, AppliedForces& applied) {
                             applied.addAtStation(body, station, own.call<Vec3>(state, false));
                         });
            },
            "body"_a, "station"_a, "force"_a);
}

RigidContactSubsystem& contactOf(Mechanism& system) {
    if (system.contact.isEmptyHandle()) system.contact = RigidContactSubsystem(system);
    return system.contact;
}

void addShape(Mechanism& system, const BodyHandle& given, const ContactGeometry& shape,
              const Transform& pose, const RigidMaterial& material) {
    const MobilizedBody body = ownBody(system, given);
    contactOf(system).addShape(body, shape, contactOf(system).addMaterial(material), pose);
}

void bindConstraintsAndShapes(MechanismClass& systems) {
    using Own = const BodyHandle&;
    systems
        .def(
            "addRod",
            [](Mechanism& system, Own first, const Vec3& from, Own second, const Vec3& to,
               Real length) {
                MobilizedBody one = ownBody(system, first), other = ownBody(system, second);
                Constraint::Rod(one, from, other, to, length);
            },
            "body1"_a, "station1"_a, "body2"_a, "station2"_a, "length"_a)
        .def(
            "addBallConstraint",
            [](Mechanism& system, Own first, const Vec3& from, Own second, const Vec3& to) {
                MobilizedBody one = ownBody(system, first), other = ownBody(system, second);
                Constraint::Ball(one, from, other, to);
            },
            "body1"_a, "station1"_a, "body2"_a, "station2"_a)
        .def(
            "addSphere",
            [](Mechanism& system, Own body, Real radius, const Transform& pose, Real friction,
               Real restitution) {
                addShape(system, body, ContactGeometry::Sphere(radius), pose,
                         {friction, restitution});
            },
            "body"_a, "radius"_a, py::kw_only(), "pose"_a = Transform(), "friction"_a = 0.8,
            "restitution"_a = 0)
        .def(
            "addBox",
            [](Mechanism& system, Own body, const Vec3& sides, const Transform& pose, Real friction,
               Real restitution) {
                addShape(system, body, ContactGeometry::Brick(sides / 2), pose,
                         {friction, restitution});
            },
            "body"_a, "sides"_a, py::kw_only(), "pose"_a = Transform(), "friction"_a = 0.8,
            "restitution"_a = 0)
        .def(
            "addFloor",
            [](Mechanism& system, const Vec3& normal, Real friction, Real restitution) {
                requireIdle(system);
                contactOf(system).addHalfSpace(
                    system.matter.Ground(), UnitVec3(normal),
                    contactOf(system).addMaterial({friction, restitution}));
            },
            "normal"_a = Vec3(0, 0, 1), py::kw_only(), "friction"_a = 0.8, "restitution"_a = 0)
        .def("useEventDrivenContact", [](Mechanism& system) {
            requireIdle(system);
            useEventDrivenContact(system);
        });
}

RobotHandle addRobot(const SharedMechanism& system, const std::filesystem::path& path,
                     bool floatingBase, const Transform& basePose, const std::string& laws,
                     bool damping, bool mimics, bool collides,
                     const std::vector<std::filesystem::path>& packageFolders) {
    using enum RobotOptions::Laws;
    requireIdle(*system);
    RobotDescription description = readUrdf(path, {packageFolders.begin(), packageFolders.end()});
    RobotHandle added{
        system,
        {system->forces,
         std::move(description),
         {.hasFloatingBase = floatingBase,
          .basePose = basePose,
          .laws = choose<RobotOptions::Laws>(
              "kind of laws", laws, {{"exact", Exact}, {"smooth", Smooth}, {"none", None}}),
          .hasDamping = damping,
          .hasMimics = mimics,
          .contact = collides ? &contactOf(*system) : nullptr}}};
    warn(added.robot.getWarnings());
    return added;
}

void bindRobots(py::module_& module, MechanismClass& systems) {
    using Self = const RobotHandle&;
    py::class_<RobotHandle> robots(module, "Robot");
    robots.def("getJointNames", [](Self own) { return own.robot.getJointNames(); })
        .def(
            "getJoint",
            [](Self own, const std::string& name) {
                return BodyHandle{own.system, own.robot.getJoint(name)};
            },
            "name"_a)
        .def(
            "findLinkPose",
            [](Self own, const StateHandle& state, const std::string& name) {
                return own.robot.findLinkPose(state.get(), name);
            },
            "state"_a, "name"_a);
    for (const auto& setter : {std::pair("setPosition", &Robot::setPosition),
                               {"setSpeed", &Robot::setSpeed},
                               {"setEffort", &Robot::setEffort}})
        robots.def(
            setter.first,
            [set = setter.second](Self own, StateHandle& state, const std::string& joint,
                                  Real value) { (own.robot.*set)(state.upd(), joint, value); },
            "state"_a, "joint"_a, "value"_a);
    systems.def("addRobot", addRobot, "path"_a, py::kw_only(), "floatingBase"_a = false,
                "basePose"_a = Transform(), "laws"_a = "exact", "damping"_a = true,
                "mimics"_a = true, "collides"_a = false, "packageFolders"_a = py::tuple());
}

} // namespace

void bindMultibody(py::module_& module) {
    bindBodies(module);
    MechanismClass systems(module, "MultibodySystem", py::dynamic_attr());
    systems.def(py::init())
        .def_property_readonly("ground",
                               [](const SharedMechanism& system) {
                                   return BodyHandle{system, system->matter.Ground()};
                               })
        .def(
            "addBody",
            [](const SharedMechanism& system, const std::string& joint, const BodyHandle& parent,
               Real mass, const Vec3& centre, const py::object& inertia, const Transform& inboard,
               const Transform& outboard) {
                return addBody(system, joint, parent, mass, centre, toNumbers(inertia), inboard,
                               outboard);
            },
            "joint"_a, "parent"_a, py::kw_only(), "mass"_a, "massCenter"_a = Vec3(0),
            "inertia"_a = Vec3(0), "inboard"_a = Transform(), "outboard"_a = Transform())
        .def(
            "calcEnergy",
            [](const Mechanism& system, const StateHandle& state) {
                return system.calcEnergy(state.get());
            },
            "state"_a)
        .def(
            "calcM",
            [](const Mechanism& system, const StateHandle& state) {
                Matrix M;
                system.matter.calcM(state.get(), M);
                return M;
            },
            "state"_a);
    bindForces(module, systems);
    bindConstraintsAndShapes(systems);
    bindRobots(module, systems);
}

} // namespace carom::python
