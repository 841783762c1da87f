#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/mobilizers/CustomMobilizers.h"
#include "Simbody/mobilizers/detail/SearchedMobilizer.h"
#include "Simbody/system/detail/Matter.h"

#include <algorithm>

namespace carom::detail {

using JointImplementation = MobilizedBody::Custom::Implementation;

namespace {

using HingeProduct = SpatialVec (JointImplementation::*)(const State&, int, const Real*) const;

/// The columns of H, or of HDot.
std::array<SpatialVec, 6> collectColumns(const JointImplementation& joint, HingeProduct product,
                                         const State& state, int nu) {
    std::array<SpatialVec, 6> columns;
    for (int i = 0; i < nu; ++i) {
        Vec6 unit(0);
        unit[i] = 1;
        columns[i] = (joint.*product)(state, nu, &unit[0]);
    }
    return columns;
}

} // namespace

class CustomJoint final : public SearchedMobilizer {
public:
    static std::unique_ptr<Mobilizer> make(std::unique_ptr<JointImplementation> own) {
        if (!own)
            failArgument(
                "The Implementation of a MobilizedBody::Custom is null. Pass one made with new.");
        return std::make_unique<CustomJoint>(std::move(own));
    }
    explicit CustomJoint(std::unique_ptr<JointImplementation> own)
        : SearchedMobilizer({MobilizerType::Custom, "Custom", own->nu_, own->nq_,
                             own->hasQuaternion_ ? Orientation::Ball : Orientation::None}),
          own_(std::move(own)) {
        own_->joint_ = this;
    }

    const JointImplementation* stagedElement() const override { return own_.get(); }

    Transform calcOwnPose(Coordinates q) const override {
        return own_->calcMobilizerTransformFromQ(*q.state, countQ(q), q.q);
    }
    JointMotion calcOwnMotion(Coordinates q) const override {
        return {calcOwnPose(q), collectColumns(*own_, &JointImplementation::multiplyByHMatrix,
                                               *q.state, traits().nu)};
    }
    SpatialVec calcOwnBias(const JointMotion&, Coordinates q, const Real* u) const override {
        return own_->multiplyByHDotMatrix(*q.state, traits().nu, u);
    }
    void multiplyByOwnRateMap(Coordinates q, RateMap map, const Real* in,
                              Real* out) const override {
        const auto product = map.kind == RateMap::N      ? &JointImplementation::multiplyByN
                             : map.kind == RateMap::NInv ? &JointImplementation::multiplyByNInv
                                                         : &JointImplementation::multiplyByNDot;
        const int nq = countQ(q), nu = traits().nu;
        (*own_.*product)(*q.state, map.isTransposed, map.givesQ() ? nu : nq, in,
                         map.givesQ() ? nq : nu, out);
    }

    void fitOwnTransform(const Transform& X, WritableCoordinates q) const override {
        own_->setQToFitTransform(*q.state, X, countQ(q), q.q);
    }
    void fitVelocity(const SpatialVec& V_FM, const Vec2& weights, Coordinates q,
                     Real* u) const override {
        if (weights != Vec2(1)) Mobilizer::fitVelocity(V_FM, weights, q, u);
        else
            own_->setUToFitVelocity(
                *q.state, isReversed ? reverseRelativeVelocity(~calcOwnPose(q), V_FM) : V_FM,
                traits().nu, u);
    }

private:
    int countQ(Coordinates q) const {
        return own_->hasQuaternion_ && q.usesEulerAngles ? traits().nq - 1 : traits().nq;
    }

    std::unique_ptr<JointImplementation> own_;
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using carom::detail::collectColumns;
using carom::detail::CustomJoint;
using carom::detail::JointImplementation;

MobilizedBody::Custom::Custom(MobilizedBody& parent, Implementation* implementation,
                              const Transform& X_PF, const Body& body, const Transform& X_BM,
                              Direction direction)
    : Custom(parent, std::unique_ptr<Implementation>(implementation), X_PF, body, X_BM, direction) {
}

MobilizedBody::Custom::Custom(MobilizedBody& parent, std::unique_ptr<Implementation> implementation,
                              const Transform& X_PF, const Body& body, const Transform& X_BM,
                              Direction direction)
    : MobilizedBody(CustomJoint::make(std::move(implementation)), parent, X_PF, body, X_BM,
                    direction) {}

bool MobilizedBody::Custom::isInstanceOf(const MobilizedBody& handle) {
    return hasType(handle, carom::detail::MobilizerType::Custom) ||
           FunctionBased::isInstanceOf(handle);
}

const JointImplementation& MobilizedBody::Custom::getImplementation() const {
    if (!hasType(carom::detail::MobilizerType::Custom))
        carom::detail::failDowncast("mobilizer made from an Implementation");
    return *static_cast<const CustomJoint&>(mobilizer()).stagedElement();
}

JointImplementation::Implementation(SimbodyMatterSubsystem&, int nu, int nq, int angleCount)
    : nu_(nu), nq_(nq), hasQuaternion_(angleCount == 4) {
    if (nu < 0 || nu > 6 || nq < nu || nq > 7 || angleCount < 0 || angleCount > std::min(nq, 4))
        carom::detail::failArgument(
            "A MobilizedBody::Custom cannot have {} speeds, {} coordinates and {} angles. Give up "
            "to 6 speeds, from that many to 7 coordinates, and up to 4 angles among those.",
            nu, nq, angleCount);
}

JointImplementation* JointImplementation::clone() const {
    carom::detail::failUnimplemented("MobilizedBody::Custom::Implementation::clone");
}

const MobilizedBody& JointImplementation::body() const {
    if (!joint_)
        carom::detail::fail(
            "The joint {} is not part of a model. Give it to a MobilizedBody::Custom first.",
            getTypeName());
    return joint_->handle();
}

Vector JointImplementation::getQDot(const State& s) const {
    Vector qdot(body().getNumQ(s));
    multiplyByN(s, false, nu_, body().uData(s), qdot.size(), qdot.data());
    return qdot;
}

Transform JointImplementation::getMobilizerTransform(const State& s) const {
    return calcMobilizerTransformFromQ(s, body().getNumQ(s), body().qData(s));
}
SpatialVec JointImplementation::getMobilizerVelocity(const State& s) const {
    return multiplyByHMatrix(s, nu_, body().uData(s));
}
bool JointImplementation::getUseEulerAngles(const State& s) const {
    return body().getMatterSubsystem().getUseEulerAngles(s);
}

void JointImplementation::invalidateTopologyCache() const {
    if (joint_) joint_->matter().invalidateSubsystemTopologyCache();
}

void JointImplementation::multiplyByHTranspose(const State& s, const SpatialVec& F, int nu,
                                               Real* f) const {
    const auto H = collectColumns(*this, &Implementation::multiplyByHMatrix, s, nu);
    for (int i = 0; i < nu; ++i) f[i] = dot(H[i], F);
}

void JointImplementation::multiplyByHDotTranspose(const State& s, const SpatialVec& F, int nu,
                                                  Real* f) const {
    const auto HDot = collectColumns(*this, &Implementation::multiplyByHDotMatrix, s, nu);
    for (int i = 0; i < nu; ++i) f[i] = dot(HDot[i], F);
}

void JointImplementation::requirePlainRates(const char* function) const {
    if (hasQuaternion_ || nq_ != nu_)
        carom::detail::fail<Exception::UnimplementedVirtualMethod>(
            "The joint {} of {} has a quaternion, or more coordinates than speeds, so qdot cannot "
            "be u. Override {}.",
            getTypeName(), body().mobilizer().describe(), function);
}

void JointImplementation::multiplyByN(const State&, bool, int nIn, const Real* in, int,
                                      Real* out) const {
    requirePlainRates(__func__);
    std::copy_n(in, nIn, out);
}

void JointImplementation::multiplyByNInv(const State&, bool, int nIn, const Real* in, int,
                                         Real* out) const {
    requirePlainRates(__func__);
    std::copy_n(in, nIn, out);
}

void JointImplementation::multiplyByNDot(const State&, bool, int, const Real*, int nOut,
                                         Real* out) const {
    requirePlainRates(__func__);
    std::fill_n(out, nOut, 0);
}

void JointImplementation::setQToFitTransform(const State& s, const Transform& X_FM, int nq,
                                             Real* q) const {
    carom::detail::searchForPose(
        [&](const Real* x) { return calcMobilizerTransformFromQ(s, nq, x); }, X_FM, nq, q);
    if (hasQuaternion_ && nq == nq_) Vec4::updAs(q) = Vec4::getAs(q).normalize();
}

void JointImplementation::setUToFitVelocity(const State& s, const SpatialVec& V_FM, int nu,
                                            Real* u) const {
    carom::detail::fitSpeeds(
        {Transform(), collectColumns(*this, &Implementation::multiplyByHMatrix, s, nu)}, nu, V_FM,
        Vec2(1), u);
}

} // namespace SimTK::inline carom_abi
