#include "Simbody/forces/BodyForces.h"

#include "SimTKcommon/geometry/DecorativeShapes.h"
#include "Simbody/forces/detail/BuiltInForce.h"

namespace SimTK::inline carom_abi {

namespace {

using carom::detail::BuiltInForce;

struct Station {
    MobilizedBody body;
    Vec3 point;
};

/// Equal and opposite forces along the line between two stations.
class TwoPointElement : public BuiltInForce {
public:
    TwoPointElement(const char* name, const GeneralForceSubsystem& forces, const Station& first,
                    const Station& second)
        : BuiltInForce(name, forces, first.body.getMatterSubsystem()),
          first_{first.body, finite("first station", first.point)},
          second_{checked(second.body), finite("second station", second.point)} {}

    void declareCouplings(const State&, carom::Couplings& couplings) const final {
        couplings.join({first_.body.getMobilizedBodyIndex(), second_.body.getMobilizedBodyIndex()});
    }
    void calcForce(const State& state, Vector_<SpatialVec>& bodyForces, Vector_<Vec3>&,
                   Vector&) const final {
        const Vec3 pull = calcPull(state, separation(state));
        first_.body.applyForceToBodyPoint(state, first_.point, pull, bodyForces);
        second_.body.applyForceToBodyPoint(state, second_.point, -pull, bodyForces);
    }

    void calcDecorativeGeometryAndAppend(const State& state, Stage stage,
                                         Array_<DecorativeGeometry>& geometry) const final {
        if (stage != Stage::Position || !first_.body.getMatterSubsystem().getShowDefaultGeometry())
            return;
        const Vec3 start = first_.body.findStationLocationInGround(state, first_.point);
        geometry.push_back(DecorativeLine(start, start + separation(state)).setColor(Orange));
    }

protected:
    /// The force on the first station, where r runs from it to the second.
    virtual Vec3 calcPull(const State& state, const Vec3& r) const = 0;

    Vec3 separation(const State& s) const {
        return second_.body.findStationLocationInGround(s, second_.point) -
               first_.body.findStationLocationInGround(s, first_.point);
    }
    Vec3 separationRate(const State& s) const {
        return second_.body.findStationVelocityInGround(s, second_.point) -
               first_.body.findStationVelocityInGround(s, first_.point);
    }
    Vec3 direction(const State& state, const Vec3& r) const {
        const Real distance = r.norm();
        if (distance == 0)
            carom::detail::fail("The two points of the {} between {} and {} coincide at t = {}, so "
                                "its force has no direction. "
                                "Start them apart.",
                                getTypeName(), first_.body.mobilizer().describe(),
                                second_.body.mobilizer().describe(), state.getTime());
        return r / distance;
    }

private:
    Station first_;
    Station second_;
};

class TwoPointSpring final : public TwoPointElement {
public:
    TwoPointSpring(const GeneralForceSubsystem& forces, const Station& first, const Station& second,
                   Real k, Real restLength)
        : TwoPointElement("Force::TwoPointLinearSpring", forces, first, second),
          k_(carom::detail::requireFinite("The stiffness of a TwoPointLinearSpring", k)),
          restLength_(carom::detail::requireFinite("The rest length of a TwoPointLinearSpring",
                                                   restLength)) {}
    Real calcPotentialEnergy(const State& state) const override {
        return k_ / 2 * square(separation(state).norm() - restLength_);
    }

private:
    Vec3 calcPull(const State& state, const Vec3& r) const override {
        return k_ * (restLength_ == 0 ? r : r - restLength_ * direction(state, r));
    }

    Real k_;
    Real restLength_;
};

class TwoPointDamper final : public TwoPointElement {
public:
    TwoPointDamper(const GeneralForceSubsystem& forces, const Station& first, const Station& second,
                   Real damping)
        : TwoPointElement("Force::TwoPointLinearDamper", forces, first, second),
          damping_(carom::detail::requireNonNegative("The damping of a TwoPointLinearDamper",
                                                     damping)) {}

private:
    Vec3 calcPull(const State& state, const Vec3& r) const override {
        // Points that coincide are about to separate along their relative velocity.
        if (r.normSqr() == 0) return damping_ * separationRate(state);
        const Vec3 along = direction(state, r);
        return damping_ * dot(separationRate(state), along) * along;
    }

    Real damping_;
};

class TwoPointPush final : public TwoPointElement {
public:
    TwoPointPush(const GeneralForceSubsystem& forces, const Station& first, const Station& second,
                 Real force)
        : TwoPointElement("Force::TwoPointConstantForce", forces, first, second),
          force_(carom::detail::requireFinite("The force of a TwoPointConstantForce", force)) {}

private:
    Vec3 calcPull(const State& state, const Vec3& r) const override {
        return -force_ * direction(state, r);
    }

    Real force_;
};

class ConstantForceElement final : public BuiltInForce {
public:
    ConstantForceElement(const GeneralForceSubsystem& forces, const Station& at, const Vec3& force)
        : BuiltInForce("Force::ConstantForce", forces, at.body.getMatterSubsystem()),
          at_{at.body, finite("station", at.point)}, force_(finite("force", force)) {}
    void declareCouplings(const State&, carom::Couplings&) const override {}
    void calcForce(const State& state, Vector_<SpatialVec>& bodyForces, Vector_<Vec3>&,
                   Vector&) const override {
        at_.body.applyForceToBodyPoint(state, at_.point, force_, bodyForces);
    }

private:
    Station at_;
    Vec3 force_;
};

class ConstantTorqueElement final : public BuiltInForce {
public:
    ConstantTorqueElement(const GeneralForceSubsystem& forces, const MobilizedBody& body,
                          const Vec3& torque)
        : BuiltInForce("Force::ConstantTorque", forces, body.getMatterSubsystem()), body_(body),
          torque_(finite("torque", torque)) {}
    void declareCouplings(const State&, carom::Couplings&) const override {}
    void calcForce(const State& state, Vector_<SpatialVec>& bodyForces, Vector_<Vec3>&,
                   Vector&) const override {
        body_.applyBodyTorque(state, torque_, bodyForces);
    }

private:
    MobilizedBody body_;
    Vec3 torque_;
};

} // namespace

Force::TwoPointLinearSpring::TwoPointLinearSpring(GeneralForceSubsystem& forces,
                                                  const MobilizedBody& body1, const Vec3& station1,
                                                  const MobilizedBody& body2, const Vec3& station2,
                                                  Real k, Real restLength)
    : Force(forces, std::make_unique<TwoPointSpring>(forces, Station{body1, station1},
                                                     Station{body2, station2}, k, restLength)) {}

Force::TwoPointLinearDamper::TwoPointLinearDamper(GeneralForceSubsystem& forces,
                                                  const MobilizedBody& body1, const Vec3& station1,
                                                  const MobilizedBody& body2, const Vec3& station2,
                                                  Real damping)
    : Force(forces, std::make_unique<TwoPointDamper>(forces, Station{body1, station1},
                                                     Station{body2, station2}, damping)) {}

Force::TwoPointConstantForce::TwoPointConstantForce(GeneralForceSubsystem& forces,
                                                    const MobilizedBody& body1,
                                                    const Vec3& station1,
                                                    const MobilizedBody& body2,
                                                    const Vec3& station2, Real force)
    : Force(forces, std::make_unique<TwoPointPush>(forces, Station{body1, station1},
                                                   Station{body2, station2}, force)) {}

Force::ConstantForce::ConstantForce(GeneralForceSubsystem& forces, const MobilizedBody& body,
                                    const Vec3& station, const Vec3& force_G)
    : Force(forces,
            std::make_unique<ConstantForceElement>(forces, Station{body, station}, force_G)) {}

Force::ConstantTorque::ConstantTorque(GeneralForceSubsystem& forces, const MobilizedBody& body,
                                      const Vec3& torque_G)
    : Force(forces, std::make_unique<ConstantTorqueElement>(forces, body, torque_G)) {}

bool Force::TwoPointLinearSpring::isInstanceOf(const Force& handle) {
    return holds<TwoPointSpring>(handle);
}
bool Force::TwoPointLinearDamper::isInstanceOf(const Force& handle) {
    return holds<TwoPointDamper>(handle);
}
bool Force::TwoPointConstantForce::isInstanceOf(const Force& handle) {
    return holds<TwoPointPush>(handle);
}
bool Force::ConstantForce::isInstanceOf(const Force& handle) {
    return holds<ConstantForceElement>(handle);
}
bool Force::ConstantTorque::isInstanceOf(const Force& handle) {
    return holds<ConstantTorqueElement>(handle);
}

} // namespace SimTK::inline carom_abi
