// A step drifts to its middle, is kicked there by the forces and the contacts, and drifts on:
//
//     q_m = q_0 + h/2 N u_0,
//     M (u_1 - u_0) = h F(q_m, (u_0 + u_1) / 2) + ~H P,
//     q_1 = q_0 + N(q_m) (h (u_0 + u_1) / 2 + d),
//
// where d removes overlap (Moreau 1999). The law of a contact keeps its gap open at the next middle
// (Stewart and Trinkle 1996). A body that rebounds goes on landing until then, although its u has
// turned: the difference is the lag.
#pragma once

#include "Nonsmooth/rigid/detail/BodyMomenta.h"
#include "Nonsmooth/rigid/detail/Kick.h"
#include "Simmath/integrators/Ode.h"

namespace carom::detail {

class MidpointStep {
public:
    void start(const ShapeModel& model) { kick_.start(model); }

    /// From the Ode's State, at stage Velocity. That `follows` if it is as the last step left it.
    /// Throws Unconverged if a shorter step may do better.
    void advance(Ode& ode, const Matter& matter, const StepSetting& setting, bool follows,
                 Vector& y1, ShapeMemory& memory);

private:
    void driftToMiddle(const Instant& at, const StepSetting& setting, bool follows);
    void spendLag(const StepSetting& setting);
    void keepLag(const StepSetting& setting, ShapeMemory& memory) const;
    void move(const Instant& at, WorkerPool& pool, Vector& y);
    void calcFreeSpeeds(Ode& ode, const Vector& yDot, Real duration, std::vector<Real>& free);
    /// Returns false if the accelerations do not depend on the speeds.
    bool settleForces(Ode& ode, const Instant& at, const StepSetting& setting);

    Kick kick_;
    BodyMomenta momenta_;
    Real middleTime_ = 0;
    Real lagTime_ = 0;      // What is left of the last step's.
    Vector start_, middle_; // Of q, and of y.
    Vector displacement_;
    std::vector<Real> nextFree_, remainder_;
};

} // namespace carom::detail
