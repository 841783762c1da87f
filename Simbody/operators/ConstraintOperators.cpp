// Products with the constraints' Jacobian, and the reactions of constraints and drives.
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/constraints/detail/Equations.h"
#include "Simbody/operators/detail/Operands.h"

namespace SimTK::inline carom_abi {

using carom::detail::formByColumns;
using carom::detail::Instant;
using carom::detail::Matter;
using carom::detail::writeResult;

namespace {

/// The rows of G whose equations have an error at a stage.
class JacobianRows {
public:
    JacobianRows(const SimbodyMatterSubsystem& matter, const State& state, Stage stage)
        : at(Instant::staged(matter, state, Stage::Position, "The constraints' Jacobian")),
          count(at.plan.counts.at(stage)), G_(realizeJacobian(at, stage)) {}

    void multiply(const Vector& likeU, Vector& product) const {
        std::vector<Real>& sums = at.cache.constraints.byEquation;
        std::ranges::fill(sums, 0);
        at.plan.pattern.addProduct(
            G_, readSpeeds(at, likeU, "The vector multiplied by the constraints' Jacobian"),
            sums.data());
        writeResult(std::span(sums).first(count), product);
    }
    /// Padded with zeros for the other equations.
    Real* readMultipliers(const Vector& lambda) const {
        carom::detail::requireSize("A vector with an entry for each constraint equation",
                                   lambda.size(), count);
        std::vector<Real>& padded = at.cache.constraints.byEquation;
        std::fill(std::copy(lambda.begin(), lambda.end(), padded.begin()), padded.end(), 0);
        return padded.data();
    }
    void multiplyTransposed(const Vector& lambda, Vector& f) const {
        std::vector<Real>& sums = at.cache.scratch.speeds;
        sums.assign(at.tree.nu, 0);
        at.plan.pattern.addTransposedProduct(G_, readMultipliers(lambda), sums.data());
        writeResult(sums, f);
    }
    /// Calls visit(row, column, entry) for all that may not be zero.
    template <class Visit> void forEachEntry(Visit visit) const {
        const Real* entry = G_;
        for (const auto& panel : at.plan.pattern.bundles())
            for (int column = panel.firstColumn; column < panel.firstColumn + panel.width; ++column)
                for (const int row :
                     std::span(at.plan.pattern.rows()).subspan(panel.rows, panel.height)) {
                    if (row < count) visit(row, column, *entry);
                    ++entry;
                }
    }
    void form(Matrix& matrix, bool isTransposed) const {
        matrix.resize(isTransposed ? at.tree.nu : count, isTransposed ? count : at.tree.nu);
        matrix.setToZero();
        forEachEntry([&](int row, int column, Real entry) {
            (isTransposed ? matrix(column, row) : matrix(row, column)) = entry;
        });
    }

    Instant at;
    int count;

private:
    const Real* G_;
};

const carom::detail::GramFactor& factorGeometry(const Instant& at) {
    for (int b = 1; b < at.tree.size(); ++b)
        std::fill_n(at.cache.constraints.plainWeights.begin() + at.tree.joints[b].u,
                    at.tree.joints[b].nu,
                    at.plan.freedoms[b] == carom::detail::Freedom::Full ? 1 : 0);
    return factorWithWeights(at, Stage::Acceleration, {});
}

} // namespace

void SimbodyMatterSubsystem::multiplyByG(const State& state, const Vector& likeU,
                                         Vector& product) const {
    JacobianRows(*this, state, Stage::Acceleration).multiply(likeU, product);
}
void SimbodyMatterSubsystem::multiplyByPV(const State& state, const Vector& likeU,
                                          Vector& product) const {
    JacobianRows(*this, state, Stage::Velocity).multiply(likeU, product);
}
void SimbodyMatterSubsystem::multiplyByPq(const State& state, const Vector& likeQ,
                                          Vector& product) const {
    Vector likeU;
    multiplyByNInv(state, false, likeQ, likeU);
    JacobianRows(*this, state, Stage::Position).multiply(likeU, product);
}

void SimbodyMatterSubsystem::multiplyByGTranspose(const State& state, const Vector& lambda,
                                                  Vector& f) const {
    JacobianRows(*this, state, Stage::Acceleration).multiplyTransposed(lambda, f);
}
void SimbodyMatterSubsystem::multiplyByPVTranspose(const State& state, const Vector& lambda,
                                                   Vector& f) const {
    JacobianRows(*this, state, Stage::Velocity).multiplyTransposed(lambda, f);
}
void SimbodyMatterSubsystem::multiplyByPqTranspose(const State& state, const Vector& lambda,
                                                   Vector& likeQ) const {
    Vector likeU;
    JacobianRows(*this, state, Stage::Position).multiplyTransposed(lambda, likeU);
    multiplyByNInv(state, true, likeU, likeQ);
}

void SimbodyMatterSubsystem::calcG(const State& state, Matrix& G) const {
    JacobianRows(*this, state, Stage::Acceleration).form(G, false);
}
void SimbodyMatterSubsystem::calcPV(const State& state, Matrix& PV) const {
    JacobianRows(*this, state, Stage::Velocity).form(PV, false);
}
void SimbodyMatterSubsystem::calcP(const State& state, Matrix& P) const {
    JacobianRows(*this, state, Stage::Position).form(P, false);
}
void SimbodyMatterSubsystem::calcGTranspose(const State& state, Matrix& Gt) const {
    JacobianRows(*this, state, Stage::Acceleration).form(Gt, true);
}
void SimbodyMatterSubsystem::calcPVTranspose(const State& state, Matrix& PVt) const {
    JacobianRows(*this, state, Stage::Velocity).form(PVt, true);
}
void SimbodyMatterSubsystem::calcPt(const State& state, Matrix& Pt) const {
    JacobianRows(*this, state, Stage::Position).form(Pt, true);
}

void SimbodyMatterSubsystem::calcPqTranspose(const State& state, Matrix& Pqt) const {
    formByColumns(getNQ(state), JacobianRows(*this, state, Stage::Position).count, Pqt,
                  [&](const Vector& in, Vector& out) { multiplyByPqTranspose(state, in, out); });
}

void SimbodyMatterSubsystem::calcPq(const State& state, Matrix& Pq) const {
    Matrix Pqt;
    calcPqTranspose(state, Pqt);
    Pq = ~Pqt;
}

void SimbodyMatterSubsystem::calcProjectedMInv(const State& state, Matrix& GMInvGt) const {
    const JacobianRows G(*this, state, Stage::Acceleration);
    Vector likeU;
    formByColumns(G.count, G.count, GMInvGt, [&](const Vector& in, Vector& out) {
        G.multiplyTransposed(in, likeU);
        multiplyByMInv(state, likeU, likeU);
        G.multiply(likeU, out);
    });
}

void SimbodyMatterSubsystem::solveForConstraintImpulses(const State& state, const Vector& deltaV,
                                                        Vector& impulse) const {
    const JacobianRows G(*this, state, Stage::Acceleration);
    factorWithMass(G.at, Stage::Acceleration).solve(G.readMultipliers(deltaV));
    writeResult(G.at.cache.constraints.byEquation, impulse);
}

void SimbodyMatterSubsystem::calcConstraintForcesFromMultipliers(const State& state,
                                                                 const Vector& lambda,
                                                                 Vector_<SpatialVec>& bodyForces,
                                                                 Vector& mobilityForces) const {
    const JacobianRows G(*this, state, Stage::Acceleration);
    const Real* const multipliers = G.readMultipliers(lambda);
    bodyForces.resize(G.at.tree.size());
    mobilityForces.resize(G.at.tree.nu);
    bodyForces.setToZero();
    mobilityForces.setToZero();
    addConstraintForces(G.at, multipliers, 1, bodyForces, mobilityForces);
}

void SimbodyMatterSubsystem::calcBiasForMultiplyByG(const State& state, Vector& bias) const {
    const auto at = Instant::staged(*this, state, Stage::Position,
                                    "SimbodyMatterSubsystem::calcBiasForMultiplyByG");
    const int positionCount = at.plan.counts.position;
    bias.resize(at.plan.counts.total());
    if (bias.size() > positionCount) calcBiasForAccelerationConstraints(state, bias);
    calcBiasForMultiplyByPq(state, bias(0, positionCount));
}

void SimbodyMatterSubsystem::calcBiasForMultiplyByPV(const State& state, Vector& bias) const {
    Vector all;
    calcBiasForMultiplyByG(state, all);
    bias = all(0, getNUErr(state));
}

// The errors are affine in u, so they are those of a copy that is at rest.
void SimbodyMatterSubsystem::calcBiasForMultiplyByPq(const State& state, Vector& bias) const {
    const int count = Instant::staged(*this, state, Stage::Position,
                                      "SimbodyMatterSubsystem::calcBiasForMultiplyByPq")
                          .plan.counts.position;
    State atRest = state;
    updU(atRest).setToZero();
    getSystem().realize(atRest, Stage::Velocity);
    bias = getUErr(atRest)(0, count);
}

void SimbodyMatterSubsystem::calcConstraintAccelerationErrors(const State& state,
                                                              const Vector& udot,
                                                              Vector& errors) const {
    const auto at = Instant::staged(*this, state, Stage::Velocity,
                                    "SimbodyMatterSubsystem::calcConstraintAccelerationErrors");
    carom::detail::OperatorScratch& scratch = at.cache.outerScratch;
    const Real* const given =
        udot.size() > 0
            ? carom::detail::readOperand(udot, at.tree.nu,
                                         "The udot given to calcConstraintAccelerationErrors",
                                         scratch.speeds)
            : nullptr;
    if (given) propagateRates(at.tree, at.cache.pos, given, scratch.accelerations);
    scratch.coordinates.resize(at.plan.counts.total());
    calcAccelerationErrors(at, given, given ? scratch.accelerations.data() : nullptr,
                           scratch.coordinates.data());
    writeResult(scratch.coordinates, errors);
}

void SimbodyMatterSubsystem::calcBiasForAccelerationConstraints(const State& state,
                                                                Vector& b) const {
    calcConstraintAccelerationErrors(state, Vector(), b);
}

Array_<MultiplierIndex> SimbodyMatterSubsystem::findIndependentEquations(const State& state) const {
    const auto at = Instant::staged(*this, state, Stage::Position,
                                    "SimbodyMatterSubsystem::findIndependentEquations");
    Array_<MultiplierIndex> independent;
    if (at.plan.counts.total() == 0) return independent;
    const carom::detail::GramFactor& factor = factorGeometry(at);
    for (MultiplierIndex equation(0); equation < at.plan.counts.total(); ++equation)
        if (factor.isIndependent(equation)) independent.push_back(equation);
    return independent;
}

Array_<ConstraintIndex> SimbodyMatterSubsystem::findRedundantConstraints(const State& state) const {
    const Array_<MultiplierIndex> independent = findIndependentEquations(state);
    const auto isIndependent = [&](int equation) {
        return std::binary_search(independent.begin(), independent.end(), equation);
    };
    const carom::detail::ConstraintPlan& plan = Matter::of(*this).uncheckedCache(state).plan();
    Array_<ConstraintIndex> redundant;
    for (const auto& constraint : plan.active)
        if (!std::ranges::all_of(plan.equationsOf(constraint), isIndependent))
            redundant.push_back(constraint.element->getConstraint());
    return redundant;
}

void SimbodyMatterSubsystem::calcMobilizerReactionForces(const State& state,
                                                         Vector_<SpatialVec>& forcesAtM) const {
    forcesAtM = Matter::of(*this).reactions(state).onBodies;
}

const Vector& SimbodyMatterSubsystem::getConstraintMultipliers(const State& state) const {
    Matter::of(*this).cache(state, Stage::Acceleration,
                            "SimbodyMatterSubsystem::getConstraintMultipliers");
    return getMultipliers(state);
}

void SimbodyMatterSubsystem::findConstraintForces(const State& state,
                                                  Vector_<SpatialVec>& bodyForces,
                                                  Vector& mobilityForces) const {
    calcConstraintForcesFromMultipliers(state, getConstraintMultipliers(state), bodyForces,
                                        mobilityForces);
}

const Vector& SimbodyMatterSubsystem::getMotionMultipliers(const State& state) const {
    return Matter::of(*this).reactions(state).ofDrives;
}
void SimbodyMatterSubsystem::findMotionForces(const State& state, Vector& tau) const {
    tau = Matter::of(*this).reactions(state).bySpeed;
}

Real SimbodyMatterSubsystem::calcConstraintPower(const State& state) const {
    Real power = 0;
    for (ConstraintIndex c(0); c < getNumConstraints(); ++c)
        power += getConstraint(c).calcPower(state);
    return power;
}

Real SimbodyMatterSubsystem::calcMotionPower(const State& state) const {
    return 0 - ~Matter::of(*this).reactions(state).bySpeed * getU(state);
}

Vector SimbodyMatterSubsystem::calcMotionErrors(const State& state, const Stage& stage) const {
    if (stage != Stage::Position && stage != Stage::Velocity && stage != Stage::Acceleration)
        carom::detail::failArgument(
            "There are no motion errors at stage {}. Ask for Position, Velocity or Acceleration.",
            stage.name());
    const auto at =
        Instant::staged(*this, state, stage == Stage::Acceleration ? stage : stage.prev(),
                        "SimbodyMatterSubsystem::calcMotionErrors");
    const bool isQ = stage == Stage::Position;
    const Motion::Level level = isQ                        ? Motion::Position
                                : stage == Stage::Velocity ? Motion::Velocity
                                                           : Motion::Acceleration;
    const Vector& actual = isQ                         ? getQ(state)
                           : level == Motion::Velocity ? getU(state)
                                                       : getUDot(state);
    std::vector<Real> errors;
    for (const carom::detail::Drive& drive : at.plan.choice.drives) {
        if (drive.level < level) continue;
        const carom::detail::Joint& joint = at.tree.joints[drive.body];
        const Vec7 prescribed = calcPrescribedValues(at, drive, level);
        for (int i = 0; i < (isQ ? joint.nqInUse(at.q) : joint.nu); ++i)
            errors.push_back(actual[(isQ ? joint.q : joint.u) + i] - prescribed[i]);
    }
    Vector result;
    writeResult(errors, result);
    return result;
}

} // namespace SimTK::inline carom_abi
