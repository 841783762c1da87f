#include "Simbody/contact/ExponentialSpringForce.h"

#include "Simbody/contact/detail/ParameterChecks.h"
#include "Simbody/forces/detail/BuiltInForce.h"

namespace carom::detail {

namespace {

constexpr ParameterChecks SpringArgument{"an ExponentialSpringForce"};

/// The elastic force is held at this exponent, far above any useful cap, so that it stays finite.
constexpr Real GreatestExponent = 300;

/// Everything that follows from a State, in the frame of the plane.
struct SpringLoads {
    Real normal = 0, normalElastic = 0, normalDamping = 0;
    Real mu = 0, frictionLimit = 0;
    Vec3 frictionElastic{0}, frictionDamping{0};
    Vec3 nextAnchor{0};
    Real nextSliding = 1;

    Vec3 friction() const { return frictionElastic + frictionDamping; }
    Vec3 total() const { return friction() + Vec3(0, 0, normal); }
};

Vec3 inContactPlane(const Vec3& v) { return {v[0], v[1], 0}; }

/// The factor that brings a force within a limit.
Real shareWithin(Real limit, const Vec3& force) {
    const Real size = force.norm();
    return size > limit ? limit / size : 1;
}

class ExponentialSpringElement final : public BuiltInForce {
public:
    ExponentialSpringElement(const GeneralForceSubsystem& forces, const Transform& plane,
                             const MobilizedBody& givenBody, const Vec3& givenStation,
                             const ExponentialSpringParameters& givenParameters)
        : BuiltInForce("ExponentialSpringForce", forces, givenBody.getMatterSubsystem()),
          X_GP(SpringArgument.finite("plane", plane)), body(givenBody),
          station(SpringArgument.finite("station", givenStation)), parameters(givenParameters) {}

    struct Variables {
        DiscreteVariableIndex muStatic, muKinetic;
        DiscreteVariableIndex anchor, sliding, anchorTime; // Each step brings these up to date.
    };

    const Variables& variables() const {
        if (!subsystem().subsystemTopologyHasBeenRealized())
            fail<Exception::RealizeTopologyMustBeCalledFirst>(
                "An ExponentialSpringForce has no variables yet. Call system.realizeTopology() "
                "first.");
        return variables_;
    }
    template <class T = Real> const T& get(const State& state, DiscreteVariableIndex index) const {
        return valueAs<T>(subsystem().getDiscreteVariable(state, index));
    }
    template <class T> void set(State& state, DiscreteVariableIndex index, const T& value) const {
        valueAs<T>(subsystem().updDiscreteVariable(state, index)) = value;
    }

    Vec3 findPosition(const State& state) const {
        return X_GP.shiftBaseStationToFrame(body.findStationLocationInGround(state, station));
    }
    Vec3 findVelocity(const State& state) const {
        return ~X_GP.R() * body.findStationVelocityInGround(state, station);
    }
    SpringLoads report(const State& state) const {
        state.requireStage(Stage::Dynamics, "A result of an ExponentialSpringForce");
        return calcLoads(state, findPosition(state), findVelocity(state));
    }

    void resetAnchor(State& state) const {
        subsystem().getSystem().realize(state, Stage::Position);
        set(state, variables_.anchor, inContactPlane(findPosition(state)));
        set(state, variables_.anchorTime, state.getTime());
    }

    void realizeTopology(State& state) const override {
        const auto allocate = [&](Real value) {
            return subsystem().allocateDiscreteVariable(state, Stage::Dynamics,
                                                        new Value<Real>(value));
        };
        const auto allocateUpdated = [&]<class T>(const T& value) {
            return subsystem().allocateAutoUpdateDiscreteVariable(
                state, Stage::Dynamics, new Value<T>(value), Stage::Dynamics);
        };
        variables_ = {.muStatic = allocate(parameters.getInitialMuStatic()),
                      .muKinetic = allocate(parameters.getInitialMuKinetic()),
                      .anchor = allocateUpdated(Vec3(0)),
                      .sliding = allocateUpdated(1.0),
                      .anchorTime = allocateUpdated(NaN)};
    }

    void calcForce(const State& state, Vector_<SpatialVec>& bodyForces, Vector_<Vec3>&,
                   Vector&) const override {
        const SpringLoads loads = calcLoads(state, findPosition(state), findVelocity(state));
        body.applyForceToBodyPoint(state, station, X_GP.R() * loads.total(), bodyForces);
        offerUpdate(state, variables_.anchor, loads.nextAnchor);
        offerUpdate(state, variables_.sliding, loads.nextSliding);
        offerUpdate(state, variables_.anchorTime, state.getTime());
    }

    // The limit of friction, and with it the spring's stretch, depends on the speed. Before stage
    // Velocity the station counts as at rest.
    Real calcPotentialEnergy(const State& state) const override {
        const Vec3 position = findPosition(state),
                   velocity = state.isReadableAt(Stage::Velocity) ? findVelocity(state) : Vec3(0);
        const Vec3 pull = calcLoads(state, position, velocity).frictionElastic;
        return calcNormalEnergy(position[2]) +
               pull.normSqr() / (2 * parameters.getFrictionElasticity());
    }

    const Transform X_GP;
    const MobilizedBody body;
    const Vec3 station;
    ExponentialSpringParameters parameters;

private:
    struct Curve {
        Real d0, d1, d2;
    };
    Curve curve() const {
        Curve curve{};
        parameters.getShapeParameters(curve.d0, curve.d1, curve.d2);
        return curve;
    }

    Real calcElasticForce(Real height) const {
        const auto [d0, d1, d2] = curve();
        return d1 * std::exp(std::min(d2 * (d0 - height), GreatestExponent));
    }

    /// The work of pressing the station slowly down to a height, against the capped force.
    Real calcNormalEnergy(Real height) const {
        const auto [d0, d1, d2] = curve();
        const Real force = calcElasticForce(height), cap = parameters.getMaxNormalForce();
        if (force <= cap) return force / d2;
        const Real heightOfCap = d0 - std::log(cap / d1) / d2;
        return cap / d2 + cap * (heightOfCap - height);
    }

    SpringLoads calcLoads(const State& state, const Vec3& position, const Vec3& velocity) const {
        SpringLoads loads;
        calcNormalForce(position[2], velocity[2], loads);
        calcFriction(state, inContactPlane(position), inContactPlane(velocity), loads);
        return loads;
    }

    // The parts add up to the force. As in Simbody, the damping gives way where it would pull, and
    // the elastic part at the cap.
    void calcNormalForce(Real height, Real climb, SpringLoads& loads) const {
        const Real elastic = calcElasticForce(height), cap = parameters.getMaxNormalForce(),
                   damping = elastic * std::max(-parameters.getNormalViscosity() * climb, -1.0);
        loads.normal = std::min(elastic + damping, cap);
        loads.normalElastic = loads.normal < cap ? elastic : cap - damping;
        loads.normalDamping = damping;
    }

    // A blend of two laws, each cut off at the limit: a damper alone while the station slides, and
    // a spring beside it while it sticks. The anchor moves so as to account for the elastic part.
    void calcFriction(const State& state, const Vec3& position, const Vec3& velocity,
                      SpringLoads& loads) const {
        const Real sliding = get(state, variables_.sliding);
        loads.mu =
            std::lerp(get(state, variables_.muStatic), get(state, variables_.muKinetic), sliding);
        loads.frictionLimit = loads.mu * loads.normal;
        if (loads.frictionLimit < SignificantReal) { // Nothing holds the anchor.
            loads.nextAnchor = position;
            return;
        }

        const Vec3& anchor = get<Vec3>(state, variables_.anchor);
        const Vec3 stretch = position - anchor,
                   spring = -parameters.getFrictionElasticity() * stretch,
                   damper = -parameters.getFrictionViscosity() * velocity;
        const Real sticks = (1 - sliding) * shareWithin(loads.frictionLimit, spring + damper),
                   slides = sliding * shareWithin(loads.frictionLimit, damper);
        loads.frictionElastic = sticks * spring;
        loads.frictionDamping = (sticks + slides) * damper;
        const Vec3 anchorTravel = (1 - sticks) * stretch;
        loads.nextAnchor = anchor + anchorTravel;
        loads.nextSliding = calcNextSliding(state, anchorTravel.norm());
    }

    Real calcNextSliding(const State& state, Real anchorTravel) const {
        const Real elapsed = state.getTime() - get(state, variables_.anchorTime);
        if (!(elapsed > 0)) return 1; // The anchor has no past to judge by.
        // A step that only makes up for the rounding of a time must not break the grip.
        if (elapsed < SignificantReal) return get(state, variables_.sliding);
        return stepUp(std::min(anchorTravel / (elapsed * parameters.getSettleVelocity()), 1.0));
    }

    template <class T>
    void offerUpdate(const State& state, DiscreteVariableIndex index, const T& value) const {
        valueAs<T>(subsystem().updDiscreteVarUpdateValue(state, index)) = value;
        subsystem().markDiscreteVarUpdateValueRealized(state, index);
    }

    mutable Variables variables_; // Written by realizeTopology() only.
};

} // namespace

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using carom::detail::ExponentialSpringElement;
using carom::detail::SpringArgument;

ExponentialSpringForce::ExponentialSpringForce(GeneralForceSubsystem& forces, const Transform& X_GP,
                                               const MobilizedBody& body, const Vec3& station,
                                               const ExponentialSpringParameters& parameters)
    : Force(forces,
            std::make_unique<ExponentialSpringElement>(forces, X_GP, body, station, parameters)) {}

bool ExponentialSpringForce::isInstanceOf(const Force& handle) {
    return holds<ExponentialSpringElement>(handle);
}

const Transform& ExponentialSpringForce::getContactPlaneTransform() const {
    return element<ExponentialSpringElement>().X_GP;
}
const MobilizedBody& ExponentialSpringForce::getBody() const {
    return element<ExponentialSpringElement>().body;
}
const Vec3& ExponentialSpringForce::getStation() const {
    return element<ExponentialSpringElement>().station;
}
void ExponentialSpringForce::setParameters(const ExponentialSpringParameters& parameters) {
    updElement<ExponentialSpringElement>().parameters = parameters;
}
const ExponentialSpringParameters& ExponentialSpringForce::getParameters() const {
    return element<ExponentialSpringElement>().parameters;
}

void ExponentialSpringForce::setMuStatic(State& state, Real mu) const {
    mu = std::max(SpringArgument.finite("static friction", mu), 0.0);
    element<ExponentialSpringElement>().set(state, getMuStaticStateIndex(), mu);
    element<ExponentialSpringElement>().set(state, getMuKineticStateIndex(),
                                            std::min(getMuKinetic(state), mu));
}
void ExponentialSpringForce::setMuKinetic(State& state, Real mu) const {
    mu = std::max(SpringArgument.finite("kinetic friction", mu), 0.0);
    element<ExponentialSpringElement>().set(state, getMuKineticStateIndex(), mu);
    element<ExponentialSpringElement>().set(state, getMuStaticStateIndex(),
                                            std::max(getMuStatic(state), mu));
}
Real ExponentialSpringForce::getMuStatic(const State& state) const {
    return element<ExponentialSpringElement>().get(state, getMuStaticStateIndex());
}
Real ExponentialSpringForce::getMuKinetic(const State& state) const {
    return element<ExponentialSpringElement>().get(state, getMuKineticStateIndex());
}
void ExponentialSpringForce::resetAnchorPoint(State& state) const {
    element<ExponentialSpringElement>().resetAnchor(state);
}

Vec3 ExponentialSpringForce::expressed(const Vec3& v_P, bool inGround) const {
    return inGround ? getContactPlaneTransform().R() * v_P : v_P;
}

Vec3 ExponentialSpringForce::getStationPosition(const State& state, bool inGround) const {
    return inGround ? getBody().findStationLocationInGround(state, getStation())
                    : element<ExponentialSpringElement>().findPosition(state);
}
Vec3 ExponentialSpringForce::getStationVelocity(const State& state, bool inGround) const {
    return inGround ? getBody().findStationVelocityInGround(state, getStation())
                    : element<ExponentialSpringElement>().findVelocity(state);
}

Vec3 ExponentialSpringForce::getForce(const State& state, bool inGround) const {
    return expressed(element<ExponentialSpringElement>().report(state).total(), inGround);
}
Vec3 ExponentialSpringForce::getNormalForce(const State& state, bool inGround) const {
    return expressed({0, 0, element<ExponentialSpringElement>().report(state).normal}, inGround);
}
Vec3 ExponentialSpringForce::getNormalForceElasticPart(const State& state, bool inGround) const {
    return expressed({0, 0, element<ExponentialSpringElement>().report(state).normalElastic},
                     inGround);
}
Vec3 ExponentialSpringForce::getNormalForceDampingPart(const State& state, bool inGround) const {
    return expressed({0, 0, element<ExponentialSpringElement>().report(state).normalDamping},
                     inGround);
}
Vec3 ExponentialSpringForce::getFrictionForce(const State& state, bool inGround) const {
    return expressed(element<ExponentialSpringElement>().report(state).friction(), inGround);
}
Vec3 ExponentialSpringForce::getFrictionForceElasticPart(const State& state, bool inGround) const {
    return expressed(element<ExponentialSpringElement>().report(state).frictionElastic, inGround);
}
Vec3 ExponentialSpringForce::getFrictionForceDampingPart(const State& state, bool inGround) const {
    return expressed(element<ExponentialSpringElement>().report(state).frictionDamping, inGround);
}
Real ExponentialSpringForce::getMu(const State& state) const {
    return element<ExponentialSpringElement>().report(state).mu;
}
Real ExponentialSpringForce::getFrictionForceLimit(const State& state) const {
    return element<ExponentialSpringElement>().report(state).frictionLimit;
}
Real ExponentialSpringForce::getSliding(const State& state) const {
    return element<ExponentialSpringElement>().report(state).nextSliding;
}
Vec3 ExponentialSpringForce::getAnchorPointPosition(const State& state, bool inGround) const {
    const Vec3 anchor = element<ExponentialSpringElement>().report(state).nextAnchor;
    return inGround ? getContactPlaneTransform() * anchor : anchor;
}

DiscreteVariableIndex ExponentialSpringForce::getMuStaticStateIndex() const {
    return element<ExponentialSpringElement>().variables().muStatic;
}
DiscreteVariableIndex ExponentialSpringForce::getMuKineticStateIndex() const {
    return element<ExponentialSpringElement>().variables().muKinetic;
}
DiscreteVariableIndex ExponentialSpringForce::getSlidingStateIndex() const {
    return element<ExponentialSpringElement>().variables().sliding;
}
DiscreteVariableIndex ExponentialSpringForce::getAnchorPointStateIndex() const {
    return element<ExponentialSpringElement>().variables().anchor;
}

} // namespace SimTK::inline carom_abi
