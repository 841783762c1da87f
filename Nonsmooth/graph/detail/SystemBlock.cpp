#include "Nonsmooth/graph/detail/SystemBlock.h"

#include "Nonsmooth/graph/detail/RigidPose.h"

namespace carom::detail {

namespace {

Vector windowOn(const Real* values, int size) { return {size, const_cast<Real*>(values), true}; }

} // namespace

bool SystemBlock::isLinear() const {
    const Equation& equation = system_->equation();
    return !isRigid() && !equation.massOf && !equation.internal && !equation.gyroscopic;
}

void SystemBlock::copyMatrices() {
    const Equation& equation = system_->equation();
    isCopied_ = false;
    mass_.copy(equation.mass, nv, nv, nq > 0 ? "mass" : "M", *system_);
    stiffness_.copy(equation.stiffness, nv, nv, "stiffness", *system_);
    damping_.copy(equation.damping, nv, nv, nq > 0 ? "damping" : "A", *system_);
    lastFactor_ = nullptr;
    extras_.reset();
    if (!equation.massOf) {
        for (int i = 0; equation.mass && nq > 0 && i < nv; ++i)
            if (const Real entry = equation.mass->getValue(i, i); !(entry > 0))
                failArgument("Entry ({}, {}) of the mass of {} is {}. Give every speed a positive "
                             "mass or inertia.",
                             i, i, system_->describe(), Shown{entry});
        if (!massFactor_.factor(combine(0)))
            failArgument("The mass matrix of {} is singular. Give one that can be inverted.",
                         system_->describe());
    }
    isCopied_ = true;
}

SparseRows SystemBlock::combine(Real weight) const {
    SparseRows A;
    RowSum sum;
    sum.reserve(nv);
    for (int i = 0; i < nv; ++i) {
        if (mass_.rows().isEmpty()) sum.add(i, 1);
        else sum.add(mass_.rows()[i]);
        if (!damping_.rows().isEmpty()) sum.add(damping_.rows()[i], nq > 0 ? weight : -weight);
        if (!stiffness_.rows().isEmpty()) sum.add(stiffness_.rows()[i], weight * weight);
        sum.moveTo(A);
    }
    return A;
}

void SystemBlock::realizeVaryingMass(const GraphPoint& at) {
    Extras& own = extras();
    if (own.massSerial == at.serial) return;
    own.mass.resize(nv, nv);
    own.mass.setToZero();
    system_->equation().massOf(windowOn(at.q + place.q, nq), own.mass);
    if (own.mass.nrow() != nv || own.mass.ncol() != nv || !massFactor_.factorDefinite(own.mass))
        fail("The mass function of {} gives a matrix at t = {} that is NaN, of the wrong size, or "
             "not positive "
             "definite. Fill in all of its {} by {} entries.",
             system_->describe(), Shown{at.time}, nv, nv);
    own.massSerial = at.serial;
    lastFactor_ = nullptr;
}

const BlockFactor& SystemBlock::factor(const GraphPoint& at) {
    catchUp();
    const BlockFactor* chosen = &massFactor_;
    if (system_->equation().massOf) {
        realizeVaryingMass(at);
    } else if (at.weight != 0 && !(stiffness_.rows().isEmpty() && damping_.rows().isEmpty())) {
        Extras& own = extras();
        if (own.stepWeight != at.weight) {
            own.stepWeight = NaN;
            if (!own.stepFactor.factor(combine(at.weight)))
                fail("The iteration matrix of {} is singular where theta times the step is {}. "
                     "Shorten the step.",
                     system_->describe(), Shown{at.weight});
            own.stepWeight = at.weight;
            lastFactor_ = nullptr;
        }
        chosen = &own.stepFactor;
    }
    if (std::exchange(lastFactor_, chosen) != chosen) ++stamp_;
    return *chosen;
}

void SystemBlock::addMassTimes(const GraphPoint& at, Real factor, const Real* x, Real* sum) {
    catchUp();
    if (system_->equation().massOf) {
        realizeVaryingMass(at);
        for (int j = 0; j < nv; ++j)
            for (int i = 0; i < nv; ++i) sum[i] += factor * extras_->mass(i, j) * x[j];
    } else {
        for (int i = 0; i < nv; ++i)
            sum[i] += factor * (mass_.rows().isEmpty() ? x[i] : dotRow(mass_.rows()[i], x));
    }
}

void SystemBlock::calcForce(const GraphPoint& at, Real* force) {
    catchUp();
    const Equation& equation = system_->equation();
    const int given = !equation.force ? 0 : isRigid() ? 3 : nv;
    if (equation.force) requireLength(*equation.force, given, "external force", *system_);
    for (int i = 0; i < nv; ++i) force[i] = i < given ? (*equation.force)[i] : 0;

    if (const SparseRows& K = stiffness_.rows(); !K.isEmpty())
        for (int i = 0; i < nv; ++i) force[i] -= dotRow(K[i], at.q + place.q);
    if (const SparseRows& C = damping_.rows(); !C.isEmpty())
        for (int i = 0; i < nv; ++i) force[i] += (nq > 0 ? -1 : 1) * dotRow(C[i], at.v + place.v);
    if (equation.forceOf || equation.internal || equation.gyroscopic) addFunctions(at, force);
    if (isRigid()) addMoments(at, force + 3);
}

template <class Call>
void SystemBlock::addResultOf(const char* what, Real time, int size, Real factor, Real* sum,
                              Call call) {
    Vector& all = extras().result;
    all.resize(nv);
    all.setToZero();
    Vector result = windowOn(all.data(), size);
    call(result);
    if (!result.isFinite())
        fail("The function for the {} of {} gives NaN or infinity at t = {}. Make it finite for "
             "every State that the "
             "motion can reach.",
             what, system_->describe(), Shown{time});
    for (int i = 0; i < size; ++i) sum[i] += factor * result[i];
}

void SystemBlock::addFunctions(const GraphPoint& at, Real* force) {
    const Equation& equation = system_->equation();
    const Vector q = windowOn(at.q + place.q, nq), v = windowOn(at.v + place.v, nv);
    if (equation.forceOf)
        addResultOf(nq > 0 ? "external force" : "b", at.time, isRigid() ? 3 : nv, 1, force,
                    [&](Vector& result) { equation.forceOf(at.time, result); });
    if (equation.internal)
        addResultOf(nq > 0 ? "internal force" : "f", at.time, nv, nq > 0 ? -1 : 1, force,
                    [&](Vector& result) { equation.internal(at.time, q, v, result); });
    if (equation.gyroscopic)
        addResultOf("gyroscopic force", at.time, nv, -1, force,
                    [&](Vector& result) { equation.gyroscopic(q, v, result); });
}

void SystemBlock::addMoments(const GraphPoint& at, Real* moment) {
    const Equation& equation = system_->equation();
    Vec3 applied(0), momentum;
    if (equation.moment) {
        requireLength(*equation.moment, 3, "moment", *system_);
        applied = Vec3::getAs(equation.moment->data());
    }
    if (equation.momentOf)
        addResultOf("moment", at.time, 3, 1, &applied[0],
                    [&](Vector& result) { equation.momentOf(at.time, result); });
    if (equation.isMomentInGround) applied = ~poseOf(at.q + place.q).R() * applied;
    const Real* const twist = at.v + place.v;
    for (int k = 0; k < 3; ++k) momentum[k] = dotRow(mass_.rows()[3 + k], twist);
    Vec3::updAs(moment) += applied - Vec3::getAs(twist + 3) % momentum;
}

} // namespace carom::detail
