// A MobilizedBody's place in the model, and its variables.
#include "Simbody/mobilizers/MobilizedBody.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/system/detail/Matter.h"

namespace SimTK::inline carom_abi {

using carom::detail::Joint;
using carom::detail::Mobilizer;

namespace {

[[noreturn, gnu::cold]] void failCoordinate(const Mobilizer& mobilizer, char letter, int which,
                                            int count) {
    carom::detail::fail<Exception::IndexOutOfRange>(
        "The index {} is out of range for the {} of {}, which has {}. Count from 0.", which, letter,
        mobilizer.describe(), count);
}

const Joint& jointOf(const Mobilizer& mobilizer, const State& state) {
    return mobilizer.matter().tree(state).joints[mobilizer.index()];
}

int qIndex(const MobilizedBody& body, const State& state, int which) {
    const int count = body.getNumQ(state);
    if (which < 0 || which >= count) failCoordinate(body.mobilizer(), 'q', which, count);
    return jointOf(body.mobilizer(), state).q + which;
}

int uIndex(const MobilizedBody& body, const State& state, int which) {
    const Joint& joint = jointOf(body.mobilizer(), state);
    if (which < 0 || which >= joint.nu) failCoordinate(body.mobilizer(), 'u', which, joint.nu);
    return joint.u + which;
}

int qIndexIn(const Vector& likeQ, const MobilizedBody& body, const State& state, int which) {
    carom::detail::requireSize("A vector laid out as q", likeQ.size(),
                               body.mobilizer().matter().tree(state).nq);
    return qIndex(body, state, which);
}

int uIndexIn(const Vector& likeU, const MobilizedBody& body, const State& state, int which) {
    carom::detail::requireSize("A vector laid out as u", likeU.size(),
                               body.mobilizer().matter().tree(state).nu);
    return uIndex(body, state, which);
}

} // namespace

MobilizedBody::MobilizedBody(carom::detail::MobilizerType type, MobilizedBody& parent,
                             const Transform& X_PF, const Body& body, const Transform& X_BM,
                             Direction direction)
    : MobilizedBody(carom::detail::makeMobilizer(type), parent, X_PF, body, X_BM, direction) {}

MobilizedBody::MobilizedBody(std::unique_ptr<Mobilizer> made, MobilizedBody& parent,
                             const Transform& X_PF, const Body& body, const Transform& X_BM,
                             Direction direction) {
    made->body = body;
    made->X_PF = X_PF;
    made->X_BM = X_BM;
    made->isReversed = direction == Reverse;
    mobilizer_ = &parent.updMobilizer().matter().adopt(std::move(made), parent.mobilizer_);
}

Mobilizer& MobilizedBody::updMobilizer() {
    mobilizer().matter().invalidateSubsystemTopologyCache();
    return *mobilizer_;
}

bool MobilizedBody::hasType(carom::detail::MobilizerType type) const {
    return mobilizer_ && mobilizer_->traits().type == type;
}

bool MobilizedBody::isInSameSubsystem(const MobilizedBody& other) const {
    return mobilizer_ && other.mobilizer_ && &mobilizer_->matter() == &other.mobilizer_->matter();
}

MobilizedBodyIndex MobilizedBody::getMobilizedBodyIndex() const { return mobilizer().index(); }

const MobilizedBody& MobilizedBody::getParentMobilizedBody() const {
    if (isGround()) carom::detail::fail("Ground has no parent. Test isGround() first.");
    return mobilizer().parent()->handle();
}

const MobilizedBody& MobilizedBody::getBaseMobilizedBody() const {
    const Mobilizer* base = &mobilizer();
    while (base->level() > 1) base = base->parent();
    return base->handle();
}

int MobilizedBody::getLevelInMultibodyTree() const { return mobilizer().level(); }

const SimbodyMatterSubsystem& MobilizedBody::getMatterSubsystem() const {
    return mobilizer().matter().handle();
}

const Body& MobilizedBody::getBody() const { return mobilizer().body; }
Body& MobilizedBody::updBody() { return updMobilizer().body; }
const Transform& MobilizedBody::getDefaultInboardFrame() const { return mobilizer().X_PF; }
const Transform& MobilizedBody::getDefaultOutboardFrame() const { return mobilizer().X_BM; }
MobilizedBody& MobilizedBody::setDefaultInboardFrame(const Transform& X_PF) {
    updMobilizer().X_PF = X_PF;
    return *this;
}
MobilizedBody& MobilizedBody::setDefaultOutboardFrame(const Transform& X_BM) {
    updMobilizer().X_BM = X_BM;
    return *this;
}

MobilizedBody& MobilizedBody::setName(const std::string& name) {
    const_cast<carom::detail::Mobilizer&>(mobilizer()).name = name; // The topology stays as it is.
    return *this;
}
const std::string& MobilizedBody::getName() const { return mobilizer().name; }

int MobilizedBody::addInboardDecoration(const Transform& X_FD, const DecorativeGeometry& geometry) {
    auto& decorations = updMobilizer().inboardDecorations;
    decorations.push_back(geometry.placedOn(0, X_FD));
    return decorations.size() - 1;
}

int MobilizedBody::addOutboardDecoration(const Transform& X_MD,
                                         const DecorativeGeometry& geometry) {
    auto& decorations = updMobilizer().outboardDecorations;
    decorations.push_back(geometry.placedOn(0, X_MD));
    return decorations.size() - 1;
}

int MobilizedBody::getNumQ(const State& s) const {
    const Joint& joint = jointOf(mobilizer(), s);
    return joint.hasQuaternion() && mobilizer_->matter().usesEulerAngles(s) ? joint.nq - 1
                                                                            : joint.nq;
}

int MobilizedBody::getNumU(const State& s) const { return jointOf(mobilizer(), s).nu; }
QIndex MobilizedBody::getFirstQIndex(const State& s) const {
    return QIndex(jointOf(mobilizer(), s).q);
}
UIndex MobilizedBody::getFirstUIndex(const State& s) const {
    return UIndex(jointOf(mobilizer(), s).u);
}

const Real* MobilizedBody::qData(const State& s) const {
    return mobilizer().matter().getQ(s).data() + getFirstQIndex(s);
}
const Real* MobilizedBody::uData(const State& s) const {
    return mobilizer().matter().getU(s).data() + getFirstUIndex(s);
}
const Real* MobilizedBody::qDotData(const State& s) const {
    return mobilizer().matter().getQDot(s).data() + getFirstQIndex(s);
}
const Real* MobilizedBody::uDotData(const State& s) const {
    return mobilizer().matter().getUDot(s).data() + getFirstUIndex(s);
}
const Real* MobilizedBody::qDotDotData(const State& s) const {
    return mobilizer().matter().getQDotDot(s).data() + getFirstQIndex(s);
}
Real* MobilizedBody::updQData(State& s) const {
    return mobilizer().matter().updQ(s).data() + getFirstQIndex(s);
}
Real* MobilizedBody::updUData(State& s) const {
    return mobilizer().matter().updU(s).data() + getFirstUIndex(s);
}
const Real* MobilizedBody::defaultQData() const { return &mobilizer().defaultQ[0]; }
Real* MobilizedBody::updDefaultQData() { return &updMobilizer().defaultQ[0]; }

Transform MobilizedBody::defaultTransform() const {
    return mobilizer().calcOwnMotion({defaultQData(), false}).X;
}
void MobilizedBody::fitDefaultRotation(const Rotation& R) {
    mobilizer().fitOwnRotation(R, {updDefaultQData(), false});
}

Real MobilizedBody::getOneQ(const State& s, int which) const {
    return mobilizer().matter().getQ(s)[qIndex(*this, s, which)];
}
Real MobilizedBody::getOneU(const State& s, int which) const {
    return mobilizer().matter().getU(s)[uIndex(*this, s, which)];
}
Real MobilizedBody::getOneQDot(const State& s, int which) const {
    return mobilizer().matter().getQDot(s)[qIndex(*this, s, which)];
}
Real MobilizedBody::getOneUDot(const State& s, int which) const {
    return mobilizer().matter().getUDot(s)[uIndex(*this, s, which)];
}
Real MobilizedBody::getOneQDotDot(const State& s, int which) const {
    return mobilizer().matter().getQDotDot(s)[qIndex(*this, s, which)];
}

void MobilizedBody::setOneQ(State& s, int which, Real value) const {
    const int index = qIndex(*this, s, which);
    mobilizer_->matter().updQ(s)[index] = value;
}

void MobilizedBody::setOneU(State& s, int which, Real value) const {
    const int index = uIndex(*this, s, which);
    mobilizer_->matter().updU(s)[index] = value;
}

void MobilizedBody::setQFromVector(State& s, const Vector& q) const {
    carom::detail::requireSize("MobilizedBody::setQFromVector", q.size(), getNumQ(s));
    std::copy(q.begin(), q.end(), updQData(s));
}

void MobilizedBody::setUFromVector(State& s, const Vector& u) const {
    carom::detail::requireSize("MobilizedBody::setUFromVector", u.size(), getNumU(s));
    std::copy(u.begin(), u.end(), updUData(s));
}

void MobilizedBody::setQToFitTransform(State& s, const Transform& X_FM) const {
    mobilizer().fitTransform(X_FM, {updQData(s), mobilizer_->matter().usesEulerAngles(s), &s});
}

void MobilizedBody::setQToFitRotation(State& s, const Rotation& R_FM) const {
    mobilizer().fitRotation(R_FM, {updQData(s), mobilizer_->matter().usesEulerAngles(s), &s});
}

void MobilizedBody::setQToFitTranslation(State& s, const Vec3& p_FM) const {
    mobilizer().fitTranslation(p_FM, {updQData(s), mobilizer_->matter().usesEulerAngles(s), &s});
}

void MobilizedBody::setUToFitVelocity(State& s, const SpatialVec& V_FM) const {
    mobilizer().fitVelocity(V_FM, {1, 1}, {qData(s), mobilizer_->matter().usesEulerAngles(s), &s},
                            updUData(s));
}

void MobilizedBody::setUToFitAngularVelocity(State& s, const Vec3& w_FM) const {
    mobilizer().fitVelocity({w_FM, Vec3(0)}, {1, 0},
                            {qData(s), mobilizer_->matter().usesEulerAngles(s), &s}, updUData(s));
}

void MobilizedBody::setUToFitLinearVelocity(State& s, const Vec3& v_FM) const {
    mobilizer().fitVelocity({Vec3(0), v_FM}, {0, 1},
                            {qData(s), mobilizer_->matter().usesEulerAngles(s), &s}, updUData(s));
}

SpatialVec MobilizedBody::getHCol(const State& s, MobilizerUIndex which) const {
    const auto& pos = mobilizer().matter().cache(s, Stage::Position, "MobilizedBody::getHCol").pos;
    return shiftVelocityBy(pos.H[uIndex(*this, s, which)],
                           pos.bodies[getMobilizedBodyIndex()].p_MB);
}

SpatialVec MobilizedBody::getH_FMCol(const State& s, MobilizerUIndex which) const {
    const carom::detail::Matter& matter = mobilizer().matter();
    matter.cache(s, Stage::Position, "MobilizedBody::getH_FMCol");
    const Joint& joint = jointOf(mobilizer(), s);
    return mobilizer()
        .calcMotion(matter.coordinates(s).from(joint.q))
        .H[uIndex(*this, s, which) - joint.u];
}

Real MobilizedBody::getOneFromQPartition(const State& s, int which, const Vector& likeQ) const {
    return likeQ[qIndexIn(likeQ, *this, s, which)];
}
Real& MobilizedBody::updOneFromQPartition(const State& s, int which, Vector& likeQ) const {
    return likeQ[qIndexIn(likeQ, *this, s, which)];
}
Real MobilizedBody::getOneFromUPartition(const State& s, int which, const Vector& likeU) const {
    return likeU[uIndexIn(likeU, *this, s, which)];
}
Real& MobilizedBody::updOneFromUPartition(const State& s, int which, Vector& likeU) const {
    return likeU[uIndexIn(likeU, *this, s, which)];
}

} // namespace SimTK::inline carom_abi
