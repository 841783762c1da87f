#include "Simbody/constraints/CustomConstraint.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/system/detail/Instant.h"

#include <algorithm>

namespace SimTK::inline carom_abi {

using carom::ConstrainedMotion;
using carom::ConstraintRows;
using CustomElement = Constraint::Custom::Implementation;

namespace {

/// Lays out the arguments of one element's functions, in the State's work space.
class CustomCall {
public:
    CustomCall(const CustomElement& element, const ConstrainedMotion& motion)
        : scratch(motion.at.cache.constraints.calls), element_(&element), at_(&motion.at) {}

    /// Calls visit(constrained mobilizer, its body, which of its own) for each constrained q or u.
    template <class Visit> void forEach(bool isSpeed, Visit visit) const {
        ConstrainedMobilizerIndex mobilizer(0);
        for (const int body : element_->structure().mobilizers) {
            const carom::detail::Joint& joint = at_->tree.joints[body];
            for (int i = 0, count = isSpeed ? joint.nu : joint.nqInUse(at_->q); i < count; ++i)
                visit(mobilizer, MobilizedBodyIndex(body), i);
            ++mobilizer;
        }
    }
    /// Each entry is valueOf(body, which).
    template <class ValueOf> CustomElement::LikeQ& likeQ(ValueOf valueOf) const {
        return fill(scratch.likeQ, false, valueOf);
    }
    template <class ValueOf> CustomElement::LikeU& likeU(ValueOf valueOf) const {
        return fill(scratch.likeU, true, valueOf);
    }
    auto fromQArray(const Real* all) const {
        return [this, all](int body, int which) { return all[at_->tree.joints[body].q + which]; };
    }
    auto fromUArray(const Real* all) const {
        return [this, all](int body, int which) { return all[at_->tree.joints[body].u + which]; };
    }
    int bodyCount() const { return static_cast<int>(element_->structure().bodies.size()); }
    CustomElement::Spatials& spatials(const SpatialVec* values) const {
        scratch.spatials.assign(values, values + bodyCount());
        return scratch.spatials;
    }

    /// Has calc fill `count` errors, unless that is none. Returns where the next ones go.
    template <class Calc> Real* collect(int count, Real* errors, Calc calc) const {
        if (count == 0) return errors;
        scratch.byEquation.assign(count, NaN);
        calc(scratch.byEquation);
        carom::detail::requireSize("The errors left by a Constraint::Custom",
                                   scratch.byEquation.size(), count);
        return std::copy_n(scratch.byEquation.begin(), count, errors);
    }

    /// Makes `count` rows, from `first` on, out of the forces that addIn gives for unit
    /// multipliers.
    template <class Index, class AddIn>
    void collectRows(int first, int count, Array_<Real, Index>& mobilityForces,
                     ConstraintRows& rows, AddIn addIn) const {
        constexpr bool IsSpeed = std::is_same_v<Index, ConstrainedUIndex>;
        for (int row = first; row < first + count; ++row) {
            scratch.byEquation.assign(count, 0);
            scratch.byEquation[row - first] = 1;
            scratch.spatials.assign(bodyCount(), SpatialVec(Vec3(0)));
            addIn(scratch.byEquation, scratch.spatials,
                  fill(mobilityForces, IsSpeed, [](int, int) { return 0; }));
            for (ConstrainedBodyIndex b(0); b < bodyCount(); ++b)
                rows.onBody(row, b) = scratch.spatials.at(b);
            Index next(0);
            forEach(IsSpeed, [&](ConstrainedMobilizerIndex mobilizer, int, int which) {
                const Real force = mobilityForces.at(next++);
                if (IsSpeed) rows.onSpeed(row, mobilizer, which) = force;
                else if (force != 0) rows.addOnCoordinate(row, mobilizer, which, force);
            });
        }
    }

    carom::detail::CallScratch& scratch;

private:
    template <class Values, class ValueOf>
    Values& fill(Values& values, bool isSpeed, ValueOf valueOf) const {
        values.clear();
        forEach(isSpeed, [&](int, MobilizedBodyIndex body, int which) {
            values.push_back(valueOf(body, which));
        });
        return values;
    }

    const CustomElement* element_;
    const carom::detail::Instant* at_;
};

/// The cache, and where one of an element's bodies lies in it.
std::pair<const carom::detail::ConstraintCache&, int> findInCache(const CustomElement& element,
                                                                  const State& state, Stage stage,
                                                                  ConstrainedBodyIndex body) {
    const auto at = carom::detail::Instant::staged(element.getMatterSubsystem(), state, stage,
                                                   "The motion of a constrained body");
    const auto* const active = at.plan.find(element.getConstraint().getConstraintIndex());
    if (!active)
        carom::detail::fail("The motion in the ancestor frame is not kept for {} while it is "
                            "disabled (t = {}). Ask its MobilizedBody.",
                            element.describe(), state.getTime());
    carom::detail::requireIndex("A constrained body", body, active->bodyCount);
    return {at.cache.constraints, active->bodies + body};
}

[[noreturn]] void failMissing(const CustomElement& element, const char* function) {
    carom::detail::fail<Exception::UnimplementedVirtualMethod>(
        "The equations of {} need {}. Override it, with exactly the signature of "
        "Constraint::Custom::Implementation.",
        element.describe(), function);
}

} // namespace

Constraint::Custom::Custom(Implementation* implementation)
    : Custom(std::unique_ptr<Implementation>(implementation)) {}
Constraint::Custom::Custom(std::unique_ptr<Implementation> implementation)
    : Constraint(std::move(implementation)) {}

bool Constraint::Custom::isInstanceOf(const Constraint& handle) {
    return !handle.isEmptyHandle() &&
           dynamic_cast<const Implementation*>(&handle.element()) != nullptr;
}

const CustomElement& Constraint::Custom::getImplementation() const {
    return static_cast<const Implementation&>(downcast(*this).element());
}

CustomElement::Implementation(SimbodyMatterSubsystem& matter, int positionCount, int velocityCount,
                              int accelerationCount)
    : ConstraintElement(matter, {positionCount, velocityCount, accelerationCount}) {}

CustomElement* CustomElement::clone() const { failMissing(*this, "clone"); }

CustomElement& CustomElement::setDefaultNumConstraintEquations(int positionCount, int velocityCount,
                                                               int accelerationCount) {
    setEquationCounts({positionCount, velocityCount, accelerationCount});
    return *this;
}

CustomElement& CustomElement::setDisabledByDefault(bool disabled) {
    updStructure().isDisabledByDefault = disabled;
    return *this;
}

void CustomElement::calcPosition(const ConstrainedMotion& motion, Real* errors,
                                 ConstraintRows&) const {
    const CustomCall call(*this, motion);
    call.collect(structure().counts.position, errors, [&](Array_<Real>& own) {
        call.scratch.poses.assign(motion.X_AB, motion.X_AB + call.bodyCount());
        calcPositionErrors(motion.state, call.scratch.poses,
                           call.likeQ(call.fromQArray(motion.at.q.q)), own);
    });
}

void CustomElement::completeVelocityErrors(const ConstrainedMotion& motion, Real* errors) const {
    const CustomCall call(*this, motion);
    const State& s = motion.state;
    const Spatials& V_AB = call.spatials(motion.V_AB);
    errors = call.collect(structure().counts.position, errors, [&](Array_<Real>& own) {
        calcPositionDotErrors(s, V_AB,
                              call.likeQ(call.fromQArray(motion.at.matter.getQDot(s).data())), own);
    });
    call.collect(structure().counts.velocity, errors, [&](Array_<Real>& own) {
        calcVelocityErrors(s, V_AB, call.likeU(call.fromUArray(motion.at.u)), own);
    });
}

void CustomElement::completeAccelerationErrors(const ConstrainedMotion& motion,
                                               Real* errors) const {
    const CustomCall call(*this, motion);
    const State& s = motion.state;
    const Spatials& A_AB = call.spatials(motion.A_AB);
    const LikeU& udot =
        call.likeU([&](MobilizedBodyIndex body, int which) { return motion.getUDot(body, which); });
    errors = call.collect(structure().counts.position, errors, [&](Array_<Real>& own) {
        calcPositionDotDotErrors(s, A_AB, call.likeQ([&](MobilizedBodyIndex body, int which) {
            return motion.getQDotDot(body, which);
        }),
                                 own);
    });
    errors = call.collect(structure().counts.velocity, errors,
                          [&](Array_<Real>& own) { calcVelocityDotErrors(s, A_AB, udot, own); });
    call.collect(structure().counts.acceleration, errors,
                 [&](Array_<Real>& own) { calcAccelerationErrors(s, A_AB, udot, own); });
}

void CustomElement::calcLateRows(const ConstrainedMotion& motion, Stage stage,
                                 ConstraintRows& rows) const {
    const CustomCall call(*this, motion);
    const State& s = motion.state;
    const carom::EquationCounts& counts = structure().counts;
    call.collectRows(0, counts.position, call.scratch.likeQ, rows,
                     [&](auto&... arrays) { addInPositionConstraintForces(s, arrays...); });
    if (stage < Stage::Velocity) return;
    call.collectRows(counts.position, counts.velocity, call.scratch.likeU, rows,
                     [&](auto&... arrays) { addInVelocityConstraintForces(s, arrays...); });
    if (stage == Stage::Velocity) return;
    call.collectRows(counts.at(Stage::Velocity), counts.acceleration, call.scratch.likeU, rows,
                     [&](auto&... arrays) { addInAccelerationConstraintForces(s, arrays...); });
}

Real CustomElement::getOneQ(const State& s, const LikeQ& q, ConstrainedMobilizerIndex mobilizer,
                            MobilizerQIndex which) const {
    return q.at(getConstraint().getConstrainedQIndex(s, mobilizer, which));
}
Real CustomElement::getOneU(const State& s, const LikeU& u, ConstrainedMobilizerIndex mobilizer,
                            MobilizerUIndex which) const {
    return u.at(getConstraint().getConstrainedUIndex(s, mobilizer, which));
}
Real CustomElement::getOneQFromState(const State& s, ConstrainedMobilizerIndex mobilizer,
                                     MobilizerQIndex which) const {
    return getConstraint().getMobilizedBodyFromConstrainedMobilizer(mobilizer).getOneQ(s, which);
}
Real CustomElement::getOneQDotFromState(const State& s, ConstrainedMobilizerIndex mobilizer,
                                        MobilizerQIndex which) const {
    return getConstraint().getMobilizedBodyFromConstrainedMobilizer(mobilizer).getOneQDot(s, which);
}
Real CustomElement::getOneUFromState(const State& s, ConstrainedMobilizerIndex mobilizer,
                                     MobilizerUIndex which) const {
    return getConstraint().getMobilizedBodyFromConstrainedMobilizer(mobilizer).getOneU(s, which);
}

const Transform& CustomElement::getBodyTransform(const Poses& X_AB,
                                                 ConstrainedBodyIndex body) const {
    return X_AB.at(body);
}
const SpatialVec& CustomElement::getBodyVelocity(const Spatials& V_AB,
                                                 ConstrainedBodyIndex body) const {
    return V_AB.at(body);
}

const Transform& CustomElement::getBodyTransformFromState(const State& s,
                                                          ConstrainedBodyIndex body) const {
    const auto [cache, place] = findInCache(*this, s, Stage::Position, body);
    return cache.X_AB[place];
}
const SpatialVec& CustomElement::getBodyVelocityFromState(const State& s,
                                                          ConstrainedBodyIndex body) const {
    const auto [cache, place] = findInCache(*this, s, Stage::Velocity, body);
    return cache.V_AB[place];
}

Vec3 CustomElement::findStationLocation(const Poses& X_AB, ConstrainedBodyIndex body,
                                        const Vec3& station) const {
    return X_AB.at(body) * station;
}
Vec3 CustomElement::findStationVelocity(const State& s, const Spatials& V_AB,
                                        ConstrainedBodyIndex body, const Vec3& station) const {
    return shiftVelocityBy(V_AB.at(body), getBodyRotationFromState(s, body) * station)[1];
}
Vec3 CustomElement::findStationAcceleration(const State& s, const Spatials& A_AB,
                                            ConstrainedBodyIndex body, const Vec3& station) const {
    return shiftAccelerationBy(A_AB.at(body), getBodyAngularVelocityFromState(s, body),
                               getBodyRotationFromState(s, body) * station)[1];
}
Vec3 CustomElement::findStationLocationFromState(const State& s, ConstrainedBodyIndex body,
                                                 const Vec3& station) const {
    return getBodyTransformFromState(s, body) * station;
}
Vec3 CustomElement::findStationVelocityFromState(const State& s, ConstrainedBodyIndex body,
                                                 const Vec3& station) const {
    return shiftVelocityBy(getBodyVelocityFromState(s, body),
                           getBodyRotationFromState(s, body) * station)[1];
}

void CustomElement::addInStationForce(const State& s, ConstrainedBodyIndex body,
                                      const Vec3& station, const Vec3& force,
                                      Spatials& bodyForces) const {
    bodyForces.at(body) += SpatialVec((getBodyRotationFromState(s, body) * station) % force, force);
}
void CustomElement::addInBodyTorque(const State&, ConstrainedBodyIndex body, const Vec3& torque,
                                    Spatials& bodyForces) const {
    bodyForces.at(body)[0] += torque;
}
void CustomElement::addInOneQForce(const State& s, ConstrainedMobilizerIndex mobilizer,
                                   MobilizerQIndex which, Real force, LikeQ& qForces) const {
    qForces.at(getConstraint().getConstrainedQIndex(s, mobilizer, which)) += force;
}
void CustomElement::addInOneMobilityForce(const State& s, ConstrainedMobilizerIndex mobilizer,
                                          MobilizerUIndex which, Real force,
                                          LikeU& mobilityForces) const {
    mobilityForces.at(getConstraint().getConstrainedUIndex(s, mobilizer, which)) += force;
}
void CustomElement::getMultipliers(const State& s, Array_<Real>& multipliers) const {
    const Vector own = getConstraint().getMultipliersAsVector(s);
    multipliers.assign(own.begin(), own.end());
}

void CustomElement::calcPositionErrors(const State&, const Poses&, const LikeQ&,
                                       Array_<Real>&) const {
    failMissing(*this, __func__);
}
void CustomElement::calcPositionDotErrors(const State&, const Spatials&, const LikeQ&,
                                          Array_<Real>&) const {
    failMissing(*this, __func__);
}
void CustomElement::calcPositionDotDotErrors(const State&, const Spatials&, const LikeQ&,
                                             Array_<Real>&) const {
    failMissing(*this, __func__);
}
void CustomElement::addInPositionConstraintForces(const State&, const Array_<Real>&, Spatials&,
                                                  LikeQ&) const {
    failMissing(*this, __func__);
}
void CustomElement::calcVelocityErrors(const State&, const Spatials&, const LikeU&,
                                       Array_<Real>&) const {
    failMissing(*this, __func__);
}
void CustomElement::calcVelocityDotErrors(const State&, const Spatials&, const LikeU&,
                                          Array_<Real>&) const {
    failMissing(*this, __func__);
}
void CustomElement::addInVelocityConstraintForces(const State&, const Array_<Real>&, Spatials&,
                                                  LikeU&) const {
    failMissing(*this, __func__);
}
void CustomElement::calcAccelerationErrors(const State&, const Spatials&, const LikeU&,
                                           Array_<Real>&) const {
    failMissing(*this, __func__);
}
void CustomElement::addInAccelerationConstraintForces(const State&, const Array_<Real>&, Spatials&,
                                                      LikeU&) const {
    failMissing(*this, __func__);
}

} // namespace SimTK::inline carom_abi
