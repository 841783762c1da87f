#include "Simbody/constraints/Constraint.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/constraints/detail/Equations.h"

#include <algorithm>

namespace SimTK::inline carom_abi {

using carom::EquationCounts;
using carom::detail::ConstraintPlan;
using carom::detail::Instant;
using carom::detail::requireIndex;
using carom::detail::requireSize;

namespace {

/// One constraint in one State.
struct ConstraintAt {
    ConstraintAt(const Constraint& constraint, const State& state, Stage stage, const char* caller)
        : at(Instant::staged(constraint.getMatterSubsystem(), state, stage, caller)),
          active(at.plan.find(constraint.getConstraintIndex())) {}

    EquationCounts counts() const { return active ? active->counts : EquationCounts(); }
    /// Those that have an error at the stage.
    std::span<const int> equations(Stage stage = Stage::Acceleration) const {
        return active ? at.plan.equationsOf(*active).first(active->counts.at(stage))
                      : std::span<const int>();
    }
    template <class Part> void gather(const Vector& all, Stage stage, Part& part) const {
        for (int i = 0; const int equation : equations(stage)) part[i++] = all[equation];
    }

    Instant at;
    const ConstraintPlan::Active* active;
};

const Vector& allErrors(const Instant& at, Stage stage) {
    return stage == Stage::Position   ? at.matter.getQErr(at.state)
           : stage == Stage::Velocity ? at.matter.getUErr(at.state)
                                      : at.matter.getUDotErr(at.state);
}

Vector errorsAsVector(const Constraint& constraint, const State& state, Stage stage) {
    const ConstraintAt own(constraint, state, stage, "A constraint's errors");
    Vector errors(own.counts().at(stage));
    own.gather(allErrors(own.at, stage), stage, errors);
    return errors;
}

Vec6 paddedErrors(const Constraint& constraint, const State& state, Stage stage) {
    const ConstraintAt own(constraint, state, stage, "A constraint's errors");
    Vec6 errors(0);
    own.gather(allErrors(own.at, stage), stage, errors);
    return errors;
}

/// For a constraint that is enabled. The multipliers are those of all the constraints.
void calcForcesInA(const ConstraintAt& own, const Real* multipliers,
                   Vector_<SpatialVec>& bodyForces, Vector& mobilityForces) {
    realizeJacobian(own.at, Stage::Acceleration);
    for (int b = 0; b < own.active->bodyCount; ++b)
        bodyForces[b] = calcBodyForce(own.at, *own.active, b, multipliers);
    for (int m = 0, next = 0;
         const ConstraintPlan::Attachment& attached : own.at.plan.mobilizersOf(*own.active)) {
        const Vec6 force = calcMobilizerForce(own.at, *own.active, m++, multipliers);
        for (int i = 0; i < own.at.tree.joints[attached.body].nu; ++i)
            mobilityForces[next++] = force[i];
    }
}

void sizeForces(const Constraint& constraint, const State& state, Vector_<SpatialVec>& bodyForces,
                Vector& mobilityForces) {
    bodyForces.resize(constraint.getNumConstrainedBodies());
    mobilityForces.resize(constraint.getNumConstrainedU(state));
    bodyForces.setToZero();
    mobilityForces.setToZero();
}

/// The rows of G for the equations that first have an error at the stage.
Matrix calcRows(const Constraint& constraint, const State& state, Stage stage) {
    const ConstraintAt own(constraint, state, Stage::Position, "A constraint's rows of G");
    const auto equations = own.equations(stage).subspan(
        stage == Stage::Position
            ? 0
            : own.counts().at(stage == Stage::Velocity ? Stage::Position : Stage::Velocity));
    const Real* const G = realizeJacobian(own.at, stage);
    Matrix columns(own.at.tree.nu, static_cast<int>(equations.size()), 0.0);
    std::vector<Real> unit(own.at.plan.counts.total(), 0);
    for (int i = 0; const int equation : equations) {
        unit[equation] = 1;
        own.at.plan.pattern.addTransposedProduct(G, unit.data(), columns(i++).data());
        unit[equation] = 0;
    }
    return ~columns;
}

using CountIn = int (MobilizedBody::*)(const State&) const;

/// How many q or u the constrained mobilizers before one of them have.
int countBefore(const Constraint& constraint, const State& state, int end, CountIn count) {
    int sum = 0;
    for (ConstrainedMobilizerIndex m(0); m < end; ++m)
        sum += (constraint.getMobilizedBodyFromConstrainedMobilizer(m).*count)(state);
    return sum;
}

/// The mobilizer that has a constrained q or u, and which of its own that is.
std::pair<const MobilizedBody*, int>
locateAmongMobilizers(const Constraint& constraint, const State& state, int index, CountIn count) {
    requireIndex("A constrained q or u", index,
                 countBefore(constraint, state, constraint.getNumConstrainedMobilizers(), count));
    for (ConstrainedMobilizerIndex m(0);; ++m) {
        const MobilizedBody& body = constraint.getMobilizedBodyFromConstrainedMobilizer(m);
        if (index < (body.*count)(state)) return {&body, index};
        index -= (body.*count)(state);
    }
}

} // namespace

Constraint::Constraint(std::unique_ptr<carom::ConstraintElement> element) {
    if (!element)
        carom::detail::failArgument(
            "The element given to a Constraint is null. Pass one made with new.");
    carom::detail::Matter& matter = *element->matter_;
    *this = matter.adopt(std::move(element));
}

carom::ConstraintElement& Constraint::updElement() {
    element().invalidateTopologyCache();
    return *element_;
}

bool Constraint::isInSameSubsystem(const MobilizedBody& body) const {
    return element_ && body.isInSubsystem() && &body.mobilizer().matter() == element_->matter_;
}
ConstraintIndex Constraint::getConstraintIndex() const { return element().index_; }
const SimbodyMatterSubsystem& Constraint::getMatterSubsystem() const {
    return element().getMatterSubsystem();
}
int Constraint::getNumConstrainedBodies() const {
    return static_cast<int>(element().structure().bodies.size());
}
int Constraint::getNumConstrainedMobilizers() const {
    return static_cast<int>(element().structure().mobilizers.size());
}

const MobilizedBody&
Constraint::getMobilizedBodyFromConstrainedBody(ConstrainedBodyIndex index) const {
    return getMatterSubsystem().getMobilizedBody(
        element().getMobilizedBodyIndexOfConstrainedBody(index));
}
const MobilizedBody&
Constraint::getMobilizedBodyFromConstrainedMobilizer(ConstrainedMobilizerIndex index) const {
    return getMatterSubsystem().getMobilizedBody(
        element().getMobilizedBodyIndexOfConstrainedMobilizer(index));
}
const MobilizedBody& Constraint::getAncestorMobilizedBody() const {
    return getMatterSubsystem().getMobilizedBody(
        MobilizedBodyIndex(element().structure().ancestor));
}

void Constraint::disable(State& state) const {
    getMatterSubsystem().setConstraintIsDisabled(state, *this, true);
}
void Constraint::enable(State& state) const {
    getMatterSubsystem().setConstraintIsDisabled(state, *this, false);
}
bool Constraint::isDisabled(const State& state) const {
    return getMatterSubsystem().isConstraintDisabled(state, *this);
}
void Constraint::setDisabledByDefault(bool disabled) {
    updElement().updStructure().isDisabledByDefault = disabled;
}
bool Constraint::isDisabledByDefault() const { return element().structure().isDisabledByDefault; }

int Constraint::getNumConstrainedQ(const State& state) const {
    return countBefore(*this, state, getNumConstrainedMobilizers(), &MobilizedBody::getNumQ);
}
int Constraint::getNumConstrainedU(const State& state) const {
    return countBefore(*this, state, getNumConstrainedMobilizers(), &MobilizedBody::getNumU);
}
int Constraint::getNumConstrainedQ(const State& state, ConstrainedMobilizerIndex index) const {
    return getMobilizedBodyFromConstrainedMobilizer(index).getNumQ(state);
}
int Constraint::getNumConstrainedU(const State& state, ConstrainedMobilizerIndex index) const {
    return getMobilizedBodyFromConstrainedMobilizer(index).getNumU(state);
}

ConstrainedQIndex Constraint::getConstrainedQIndex(const State& state,
                                                   ConstrainedMobilizerIndex index,
                                                   MobilizerQIndex which) const {
    requireIndex("A q of a constrained mobilizer", which, getNumConstrainedQ(state, index));
    return ConstrainedQIndex(countBefore(*this, state, index, &MobilizedBody::getNumQ) + which);
}
ConstrainedUIndex Constraint::getConstrainedUIndex(const State& state,
                                                   ConstrainedMobilizerIndex index,
                                                   MobilizerUIndex which) const {
    requireIndex("A u of a constrained mobilizer", which, getNumConstrainedU(state, index));
    return ConstrainedUIndex(countBefore(*this, state, index, &MobilizedBody::getNumU) + which);
}
QIndex Constraint::getQIndexOfConstrainedQ(const State& state, ConstrainedQIndex index) const {
    const auto [body, which] = locateAmongMobilizers(*this, state, index, &MobilizedBody::getNumQ);
    return QIndex(body->getFirstQIndex(state) + which);
}
UIndex Constraint::getUIndexOfConstrainedU(const State& state, ConstrainedUIndex index) const {
    const auto [body, which] = locateAmongMobilizers(*this, state, index, &MobilizedBody::getNumU);
    return UIndex(body->getFirstUIndex(state) + which);
}

void Constraint::getNumConstraintEquationsInUse(const State& state, int& position, int& velocity,
                                                int& acceleration) const {
    const EquationCounts counts =
        isDisabled(state) ? EquationCounts() : element().structure().counts;
    position = counts.position;
    velocity = counts.velocity;
    acceleration = counts.acceleration;
}

void Constraint::getIndexOfMultipliersInUse(const State& state, MultiplierIndex& position,
                                            MultiplierIndex& velocity,
                                            MultiplierIndex& acceleration) const {
    const ConstraintAt own(*this, state, Stage::Instance, "Constraint::getIndexOfMultipliersInUse");
    const auto first = [&](int skipped, int count) {
        return count > 0 ? MultiplierIndex(own.equations()[skipped]) : MultiplierIndex();
    };
    position = first(0, own.counts().position);
    velocity = first(own.counts().position, own.counts().velocity);
    acceleration = first(own.counts().at(Stage::Velocity), own.counts().acceleration);
}

void Constraint::setMyPartInConstraintSpaceVector(const State& state, const Vector& myPart,
                                                  Vector& all) const {
    const ConstraintAt own(*this, state, Stage::Instance,
                           "Constraint::setMyPartInConstraintSpaceVector");
    requireSize("A constraint's part of a vector by equation", myPart.size(), own.counts().total());
    if (all.size() == 0) all = Vector(own.at.plan.counts.total(), 0.0);
    requireSize("A vector with an entry for each constraint equation", all.size(),
                own.at.plan.counts.total());
    for (int i = 0; const int equation : own.equations()) all[equation] = myPart[i++];
}

void Constraint::getMyPartFromConstraintSpaceVector(const State& state, const Vector& all,
                                                    Vector& myPart) const {
    const ConstraintAt own(*this, state, Stage::Instance,
                           "Constraint::getMyPartFromConstraintSpaceVector");
    requireSize("A vector with an entry for each constraint equation", all.size(),
                own.at.plan.counts.total());
    myPart.resize(own.counts().total());
    own.gather(all, Stage::Acceleration, myPart);
}

Vector Constraint::getPositionErrorsAsVector(const State& state) const {
    return errorsAsVector(*this, state, Stage::Position);
}
Vector Constraint::getVelocityErrorsAsVector(const State& state) const {
    return errorsAsVector(*this, state, Stage::Velocity);
}
Vector Constraint::getAccelerationErrorsAsVector(const State& state) const {
    return errorsAsVector(*this, state, Stage::Acceleration);
}
Vec6 Constraint::positionErrors(const State& state) const {
    return paddedErrors(*this, state, Stage::Position);
}
Vec6 Constraint::velocityErrors(const State& state) const {
    return paddedErrors(*this, state, Stage::Velocity);
}
Vec6 Constraint::accelerationErrors(const State& state) const {
    return paddedErrors(*this, state, Stage::Acceleration);
}

Vector Constraint::getMultipliersAsVector(const State& state) const {
    Vector own;
    getMyPartFromConstraintSpaceVector(state, getMatterSubsystem().getConstraintMultipliers(state),
                                       own);
    return own;
}

Vec6 Constraint::multipliers(const State& state) const {
    const ConstraintAt own(*this, state, Stage::Acceleration, "A constraint's multipliers");
    Vec6 padded(0);
    own.gather(own.at.matter.getMultipliers(state), Stage::Acceleration, padded);
    return padded;
}

void Constraint::calcConstraintForcesFromMultipliers(const State& state, const Vector& lambda,
                                                     Vector_<SpatialVec>& bodyForcesInA,
                                                     Vector& mobilityForces) const {
    const ConstraintAt own(*this, state, Stage::Position,
                           "Constraint::calcConstraintForcesFromMultipliers");
    Vector all;
    setMyPartInConstraintSpaceVector(state, lambda, all);
    sizeForces(*this, state, bodyForcesInA, mobilityForces);
    if (own.active) calcForcesInA(own, all.data(), bodyForcesInA, mobilityForces);
}

void Constraint::getConstraintForcesAsVectors(const State& state,
                                              Vector_<SpatialVec>& bodyForcesInG,
                                              Vector& mobilityForces) const {
    const ConstraintAt own(*this, state, Stage::Acceleration, "A constraint's forces");
    sizeForces(*this, state, bodyForcesInG, mobilityForces);
    if (!own.active) return;
    calcForcesInA(own, own.at.matter.getMultipliers(state).data(), bodyForcesInG, mobilityForces);
    const Rotation R_GA = calcBodyPose(own.at.tree, own.at.cache, own.active->ancestor).R();
    for (SpatialVec& force : bodyForcesInG) force = R_GA * force;
}

Vector_<SpatialVec> Constraint::getConstrainedBodyForcesAsVector(const State& state) const {
    Vector_<SpatialVec> bodyForces;
    Vector mobilityForces;
    getConstraintForcesAsVectors(state, bodyForces, mobilityForces);
    return bodyForces;
}

Vector Constraint::getConstrainedMobilityForcesAsVector(const State& state) const {
    Vector_<SpatialVec> bodyForces;
    Vector mobilityForces;
    getConstraintForcesAsVectors(state, bodyForces, mobilityForces);
    return mobilityForces;
}

Real Constraint::calcPower(const State& state) const {
    const ConstraintAt own(*this, state, Stage::Acceleration, "Constraint::calcPower");
    if (!own.active) return 0;
    const Instant& at = own.at;
    realizeJacobian(at, Stage::Acceleration);
    const Real* const multipliers = at.matter.getMultipliers(state).data();
    Real power = 0;
    for (int b = 0; b < own.active->bodyCount; ++b)
        power -= dot(calcBodyForce(at, *own.active, b, multipliers),
                     at.cache.constraints.V_AB[own.active->bodies + b]);
    for (int m = 0;
         const ConstraintPlan::Attachment& attached : at.plan.mobilizersOf(*own.active)) {
        const carom::detail::Joint& joint = at.tree.joints[attached.body];
        const Vec6 force = calcMobilizerForce(at, *own.active, m++, multipliers);
        for (int i = 0; i < joint.nu; ++i) power -= force[i] * at.u[joint.u + i];
    }
    return power;
}

Matrix Constraint::calcPositionConstraintMatrixP(const State& state) const {
    return calcRows(*this, state, Stage::Position);
}
Matrix Constraint::calcVelocityConstraintMatrixV(const State& state) const {
    return calcRows(*this, state, Stage::Velocity);
}
Matrix Constraint::calcAccelerationConstraintMatrixA(const State& state) const {
    return calcRows(*this, state, Stage::Acceleration);
}
Matrix Constraint::calcPositionConstraintMatrixPt(const State& state) const {
    return ~calcPositionConstraintMatrixP(state);
}
Matrix Constraint::calcVelocityConstraintMatrixVt(const State& state) const {
    return ~calcVelocityConstraintMatrixV(state);
}
Matrix Constraint::calcAccelerationConstraintMatrixAt(const State& state) const {
    return ~calcAccelerationConstraintMatrixA(state);
}

Matrix Constraint::calcPositionConstraintMatrixPNInv(const State& state) const {
    const Matrix Pt = calcPositionConstraintMatrixPt(state);
    Matrix columns(getMatterSubsystem().getNQ(state), Pt.ncol());
    for (int i = 0; i < Pt.ncol(); ++i)
        getMatterSubsystem().multiplyByNInv(state, true, Pt(i), columns(i));
    return ~columns;
}

} // namespace SimTK::inline carom_abi
