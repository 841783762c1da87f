#include "Nonsmooth/laws/Laws.h"

#include "SimTKcommon/errors/detail/Parameters.h"

namespace carom {

using detail::failArgument;
using detail::requireShare;

NonSmoothLaw::NonSmoothLaw(int size, int memorySize) : size_(size), memorySize_(memorySize) {
    if (size < 1 || memorySize < 0)
        failArgument("A nonsmooth law has the size {} and the memory size {}. Give it at least one "
                     "row, and a memory that is not negative.",
                     size, memorySize);
}

NewtonImpactNSL::NewtonImpactNSL(int size, Real e) : NonSmoothLaw(size) { setE(e); }

void NewtonImpactNSL::setE(Real e) { e_ = requireShare("restitution", "an impact law", e); }

void NewtonImpactNSL::pose(const LawStep&, Conditions& conditions) const {
    conditions.isPoisson = isPoisson_;
    for (int i = 0; i < size(); ++i)
        conditions.rows.push_back(
            {.source = i, .gap = Gap::Unilateral, .lower = 0, .restitution = e_});
}

NewtonImpactFrictionNSL::NewtonImpactFrictionNSL(Real en, Real et, Real mu, int size)
    : NonSmoothLaw(size) {
    if (size != 2 && size != 3)
        failArgument("A friction law has the size {}. Give 2 or 3: a normal and its tangents.",
                     size);
    setEn(en);
    setEt(et);
    setMu(mu);
}

void NewtonImpactFrictionNSL::setEn(Real en) {
    en_ = requireShare("restitution", "a friction law", en);
}
void NewtonImpactFrictionNSL::setEt(Real et) {
    et_ = requireShare("tangential restitution", "a friction law", et);
}
void NewtonImpactFrictionNSL::setMu(Real mu) {
    mu_ = detail::requireMagnitude("coefficient mu", "a friction law", mu);
}

void NewtonImpactFrictionNSL::pose(const LawStep&, Conditions& conditions) const {
    conditions.isPoisson = isPoisson_;
    conditions.friction = mu_;
    conditions.rows.push_back({.gap = Gap::Unilateral, .lower = 0, .restitution = en_});
    for (int i = 1; i < size(); ++i) conditions.rows.push_back({.source = i, .restitution = et_});
}

void EqualityConditionNSL::pose(const LawStep&, Conditions& conditions) const {
    for (int i = 0; i < size(); ++i)
        conditions.rows.push_back({.source = i, .gap = Gap::Bilateral});
}

RelayNSL::RelayNSL(int size, Real lb, Real ub) : NonSmoothLaw(size) { setBounds(lb, ub); }

void RelayNSL::setBounds(Real lb, Real ub) {
    if (!(lb <= ub && lb < Infinity && ub > -Infinity))
        failArgument(
            "A RelayNSL has the bounds {} and {}. Give a lower bound that is at most the upper.",
            detail::Shown{lb}, detail::Shown{ub});
    lb_ = lb;
    ub_ = ub;
}

void RelayNSL::pose(const LawStep& step, Conditions& conditions) const {
    for (int i = 0; i < size(); ++i)
        conditions.rows.push_back(
            {.source = i, .lower = step.impulseOf(lb_), .upper = step.impulseOf(ub_)});
}

} // namespace carom
