#include "Simbody/forces/LinearBushing.h"

#include "Simbody/forces/detail/BuiltInForce.h"

namespace SimTK::inline carom_abi {

namespace {

struct BushingParameters {
    Transform X_B1F;
    Transform X_B2M;
    Vec6 stiffness;
    Vec6 damping;

    void transfer(carom::Archive& archive) { archive(X_B1F, X_B2M, stiffness, damping); }
};

Vec6 checkedCoefficients(const Vec6& coefficients) {
    for (int i = 0; i < 6; ++i)
        carom::detail::requireNonNegative("A stiffness or damping of a LinearBushing",
                                          coefficients[i]);
    return coefficients;
}

/// Each half is valid while its version is that of its stage.
struct BushingResults {
    StageVersion positionVersion = 0;
    Transform X_GF, X_GM, X_FM;
    Vec3 p_B1F_G, p_B2M_G;
    Vec6 q;
    Mat33 N; // From the angular velocity in F to the rates of the angles.

    StageVersion velocityVersion = 0;
    SpatialVec V_GF, V_GM, V_FM, F_GF, F_GM;
    Vec6 qDot, f;
    Real power = 0;
};

class BushingElement final
    : public carom::detail::ForceWithParameters<BushingParameters, Stage::Instance> {
public:
    BushingElement(const GeneralForceSubsystem& forces, const MobilizedBody& body1,
                   const MobilizedBody& body2, const BushingParameters& parameters)
        : ForceWithParameters("Force::LinearBushing", forces, body1.getMatterSubsystem()),
          body1_(body1), body2_(checked(body2)) {
        defaults = parameters;
    }

    const BushingResults& atPosition(const State& state) const {
        BushingResults& r = results(state, Stage::Position);
        if (r.positionVersion != state.getStageVersion(Stage::Position))
            calcDeflection(state, get(state), r);
        return r;
    }
    const BushingResults& atVelocity(const State& state) const {
        BushingResults& r = results(state, Stage::Velocity);
        if (r.velocityVersion == state.getStageVersion(Stage::Velocity)) return r;
        const BushingParameters& parameters = get(state);
        if (r.positionVersion != state.getStageVersion(Stage::Position))
            calcDeflection(state, parameters, r);
        calcLoads(state, parameters, r);
        return r;
    }
    Real dissipatedEnergy(const State& state) const { return subsystem().getZ(state)[dissipated_]; }
    void setDissipatedEnergy(State& state, Real energy) const {
        subsystem().updZ(state)[dissipated_] = energy;
    }

    void realizeTopology(State& state) const override {
        ForceWithParameters::realizeTopology(state);
        results_ =
            subsystem().allocateLazyCacheEntry(state, Stage::Position, new Value<BushingResults>());
        dissipated_ = subsystem().allocateZ(state, Vector(1, 0.0));
    }
    void declareCouplings(const State& state, carom::Couplings& couplings) const override {
        couplings.join({body1_.getMobilizedBodyIndex(), body2_.getMobilizedBodyIndex()},
                       {SystemZIndex(subsystem().getZStart(state) + dissipated_)});
    }
    void calcForce(const State& state, Vector_<SpatialVec>& bodyForces, Vector_<Vec3>&,
                   Vector&) const override {
        const BushingResults& r = atVelocity(state);
        bodyForces[body1_.mobilizer().index()] += shiftForceBy(r.F_GF, -r.p_B1F_G);
        bodyForces[body2_.mobilizer().index()] += shiftForceBy(r.F_GM, -r.p_B2M_G);
        subsystem().updZDot(state)[dissipated_] = r.power;
    }
    Real calcPotentialEnergy(const State& state) const override {
        const Vec6& q = atPosition(state).q;
        return dot(q, get(state).stiffness.elementwiseMultiply(q)) / 2;
    }

private:
    BushingResults& results(const State& state, Stage stage) const {
        matter().cache(state, stage, "Force::LinearBushing");
        return carom::detail::valueAs<BushingResults>(subsystem().updCacheEntry(state, results_));
    }

    void calcDeflection(const State& state, const BushingParameters& parameters,
                        BushingResults& r) const {
        const Transform &X_GB1 = body1_.getBodyTransform(state),
                        &X_GB2 = body2_.getBodyTransform(state);
        r.p_B1F_G = X_GB1.R() * parameters.X_B1F.p();
        r.p_B2M_G = X_GB2.R() * parameters.X_B2M.p();
        r.X_GF = {X_GB1.R() * parameters.X_B1F.R(), X_GB1.p() + r.p_B1F_G};
        r.X_GM = {X_GB2.R() * parameters.X_B2M.R(), X_GB2.p() + r.p_B2M_G};
        r.X_FM = {~r.X_GF.R() * r.X_GM.R(), ~r.X_GF.R() * (r.X_GM.p() - r.X_GF.p())};

        // The matrix already holds the sines and cosines that N needs.
        const Rotation& R = r.X_FM.R();
        const Real s1 = R(0, 2), c1 = std::sqrt(square(R(1, 2)) + square(R(2, 2)));
        if (c1 < SqrtEps)
            carom::detail::fail("The Force::LinearBushing between {} and {} is turned by a right "
                                "angle about y at t = {}, where its "
                                "angles are singular. Stiffen it, or turn its frames.",
                                body1_.mobilizer().describe(), body2_.mobilizer().describe(),
                                state.getTime());
        const Real secant = 1 / c1, s0 = -R(1, 2) * secant, c0 = R(2, 2) * secant;
        r.N = {1, s0 * s1 * secant, -c0 * s1 * secant, 0, c0, s0, 0, -s0 * secant, c0 * secant};
        r.q.updSubVec<3>(0) = {std::atan2(s0, c0), std::atan2(s1, c1),
                               std::atan2(-R(0, 1), R(0, 0))};
        r.q.updSubVec<3>(3) = r.X_FM.p();
        r.positionVersion = state.getStageVersion(Stage::Position);
    }

    void calcLoads(const State& state, const BushingParameters& parameters,
                   BushingResults& r) const {
        r.V_GF = shiftVelocityBy(body1_.getBodyVelocity(state), r.p_B1F_G);
        r.V_GM = shiftVelocityBy(body2_.getBodyVelocity(state), r.p_B2M_G);
        r.V_FM = findRelativeVelocity(r.X_GF, r.V_GF, r.X_GM, r.V_GM);
        r.qDot.updSubVec<3>(0) = r.N * r.V_FM[0];
        r.qDot.updSubVec<3>(3) = r.V_FM[1];

        const Vec6 drag = parameters.damping.elementwiseMultiply(r.qDot);
        r.f = -(parameters.stiffness.elementwiseMultiply(r.q) + drag);
        r.power = dot(drag, r.qDot);
        r.F_GM = r.X_GF.R() * SpatialVec(~r.N * r.f.getSubVec<3>(0), r.f.getSubVec<3>(3));
        r.F_GF = -shiftForceFromTo(r.F_GM, r.X_GM.p(), r.X_GF.p());
        r.velocityVersion = state.getStageVersion(Stage::Velocity);
    }

    MobilizedBody body1_;
    MobilizedBody body2_;
    mutable CacheEntryIndex results_;
    mutable ZIndex dissipated_;
};

} // namespace

using LinearBushing = Force::LinearBushing;

LinearBushing::LinearBushing(GeneralForceSubsystem& forces, const MobilizedBody& body1,
                             const Transform& X_B1F, const MobilizedBody& body2,
                             const Transform& X_B2M, const Vec6& stiffness, const Vec6& damping)
    : Force(forces, std::make_unique<BushingElement>(
                        forces, body1, body2,
                        BushingParameters{X_B1F, X_B2M, checkedCoefficients(stiffness),
                                          checkedCoefficients(damping)})) {}

bool LinearBushing::isInstanceOf(const Force& handle) { return holds<BushingElement>(handle); }

LinearBushing& LinearBushing::setDefaultFrameOnBody1(const Transform& X_B1F) {
    updElement<BushingElement>().defaults.X_B1F = X_B1F;
    return *this;
}
LinearBushing& LinearBushing::setDefaultFrameOnBody2(const Transform& X_B2M) {
    updElement<BushingElement>().defaults.X_B2M = X_B2M;
    return *this;
}
LinearBushing& LinearBushing::setDefaultStiffness(const Vec6& stiffness) {
    updElement<BushingElement>().defaults.stiffness = checkedCoefficients(stiffness);
    return *this;
}
LinearBushing& LinearBushing::setDefaultDamping(const Vec6& damping) {
    updElement<BushingElement>().defaults.damping = checkedCoefficients(damping);
    return *this;
}
const Transform& LinearBushing::getDefaultFrameOnBody1() const {
    return element<BushingElement>().defaults.X_B1F;
}
const Transform& LinearBushing::getDefaultFrameOnBody2() const {
    return element<BushingElement>().defaults.X_B2M;
}
const Vec6& LinearBushing::getDefaultStiffness() const {
    return element<BushingElement>().defaults.stiffness;
}
const Vec6& LinearBushing::getDefaultDamping() const {
    return element<BushingElement>().defaults.damping;
}

const LinearBushing& LinearBushing::setFrameOnBody1(State& state, const Transform& X_B1F) const {
    element<BushingElement>().upd(state).X_B1F = X_B1F;
    return *this;
}
const LinearBushing& LinearBushing::setFrameOnBody2(State& state, const Transform& X_B2M) const {
    element<BushingElement>().upd(state).X_B2M = X_B2M;
    return *this;
}
const LinearBushing& LinearBushing::setStiffness(State& state, const Vec6& stiffness) const {
    element<BushingElement>().upd(state).stiffness = checkedCoefficients(stiffness);
    return *this;
}
const LinearBushing& LinearBushing::setDamping(State& state, const Vec6& damping) const {
    element<BushingElement>().upd(state).damping = checkedCoefficients(damping);
    return *this;
}
const Transform& LinearBushing::getFrameOnBody1(const State& state) const {
    return element<BushingElement>().get(state).X_B1F;
}
const Transform& LinearBushing::getFrameOnBody2(const State& state) const {
    return element<BushingElement>().get(state).X_B2M;
}
const Vec6& LinearBushing::getStiffness(const State& state) const {
    return element<BushingElement>().get(state).stiffness;
}
const Vec6& LinearBushing::getDamping(const State& state) const {
    return element<BushingElement>().get(state).damping;
}

const Vec6& LinearBushing::getQ(const State& state) const {
    return element<BushingElement>().atPosition(state).q;
}
const Transform& LinearBushing::getX_GF(const State& state) const {
    return element<BushingElement>().atPosition(state).X_GF;
}
const Transform& LinearBushing::getX_GM(const State& state) const {
    return element<BushingElement>().atPosition(state).X_GM;
}
const Transform& LinearBushing::getX_FM(const State& state) const {
    return element<BushingElement>().atPosition(state).X_FM;
}
Real LinearBushing::getPotentialEnergy(const State& state) const {
    return element().calcPotentialEnergy(state);
}

const Vec6& LinearBushing::getQDot(const State& state) const {
    return element<BushingElement>().atVelocity(state).qDot;
}
const SpatialVec& LinearBushing::getV_GF(const State& state) const {
    return element<BushingElement>().atVelocity(state).V_GF;
}
const SpatialVec& LinearBushing::getV_GM(const State& state) const {
    return element<BushingElement>().atVelocity(state).V_GM;
}
const SpatialVec& LinearBushing::getV_FM(const State& state) const {
    return element<BushingElement>().atVelocity(state).V_FM;
}
const Vec6& LinearBushing::getF(const State& state) const {
    return element<BushingElement>().atVelocity(state).f;
}
const SpatialVec& LinearBushing::getF_GF(const State& state) const {
    return element<BushingElement>().atVelocity(state).F_GF;
}
const SpatialVec& LinearBushing::getF_GM(const State& state) const {
    return element<BushingElement>().atVelocity(state).F_GM;
}
Real LinearBushing::getPowerDissipation(const State& state) const {
    return element<BushingElement>().atVelocity(state).power;
}

Real LinearBushing::getDissipatedEnergy(const State& state) const {
    return element<BushingElement>().dissipatedEnergy(state);
}
void LinearBushing::setDissipatedEnergy(State& state, Real energy) const {
    element<BushingElement>().setDissipatedEnergy(
        state,
        carom::detail::requireNonNegative("The dissipated energy of a LinearBushing", energy));
}

} // namespace SimTK::inline carom_abi
