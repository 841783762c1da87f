// Prescribed motion, projection onto the constraints, and the map between u and qdot.
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/system/System.h"

namespace SimTK::inline carom_abi {

namespace {

void requireProjected(const State& state, const char* level, const ProjectOptions& options,
                      const ProjectResults& results) {
    if (results.getExitStatus() <= ProjectResults::Succeeded ||
        options.isOptionSet(ProjectOptions::DontThrow))
        return;
    carom::detail::fail(
        "The {} constraints cannot be satisfied to {} at t = {}: {}. Correct or disable those that "
        "conflict with each other, or with a lock or a Motion. If none do, start from a State "
        "nearer to them, and away from a singular pose.",
        level, carom::detail::Shown{options.getRequiredAccuracy()},
        carom::detail::Shown{state.getTime()},
        results.getConflict().empty()
            ? fmt::format("the error is {}", carom::detail::Shown{results.getNormOnExit()})
            : results.getConflict());
}

/// Puts the variables back as they were if the change throws.
template <class Change> void changeOrKeep(State& state, Change change) {
    const Vector before = state.getY();
    try {
        change();
    } catch (...) {
        state.updY() = before;
        throw;
    }
}

void prescribeAndProject(const System& system, State& state, Real accuracy, Stage stage) {
    changeOrKeep(state, [&] {
        Vector noEstimate;
        ProjectResults results;
        if (stage == Stage::Position) {
            system.prescribeQ(state);
            system.projectQ(state, noEstimate, ProjectOptions(accuracy), results);
        } else {
            system.prescribeU(state);
            system.projectU(state, noEstimate, ProjectOptions(accuracy), results);
        }
        system.realize(state, stage);
    });
}

void prepareProduct(const char* caller, const State& state, const Vector& in, int inSize,
                    Vector& out, int outSize) {
    state.requireStage(Stage::Position, caller);
    carom::detail::requireSize(caller, in.size(), inSize);
    out.resize(outSize);
}

void copyIfSquare(const char* method, const State& state, const Vector& in, Vector& out) {
    if (state.getNQ() != state.getNU()) carom::detail::failUnimplemented(method);
    out = in;
}

} // namespace

bool System::prescribeQ(State& state) const {
    realize(state, Stage::Time);
    return guts().prescribeQImpl(state);
}

bool System::prescribeU(State& state) const {
    realize(state, Stage::Position);
    return guts().prescribeUImpl(state);
}

void System::prescribe(State& state) const {
    prescribeQ(state);
    prescribeU(state);
}

void System::projectQ(State& state, Vector& qErrorEstimate, const ProjectOptions& options,
                      ProjectResults& results) const {
    realize(state, Stage::Position);
    guts().projectQImpl(state, qErrorEstimate, options, results.clear());
    requireProjected(state, "position", options, results);
}

void System::projectU(State& state, Vector& uErrorEstimate, const ProjectOptions& options,
                      ProjectResults& results) const {
    realize(state, Stage::Velocity);
    guts().projectUImpl(state, uErrorEstimate, options, results.clear());
    requireProjected(state, "velocity", options, results);
}

void System::projectQ(State& state, Real accuracy) const {
    prescribeAndProject(*this, state, accuracy, Stage::Position);
}

void System::projectU(State& state, Real accuracy) const {
    prescribeAndProject(*this, state, accuracy, Stage::Velocity);
}

void System::project(State& state, Real accuracy) const {
    changeOrKeep(state, [&] {
        projectQ(state, accuracy);
        projectU(state, accuracy);
    });
}

carom::ConstraintRank System::calcConstraintRank(const State& state) const {
    state.requireStage(Stage::Velocity, "System::calcConstraintRank");
    return guts().calcConstraintRankImpl(state);
}

void System::requireConsistentAccelerations(const State& state, Real tolerance) const {
    state.requireStage(Stage::Acceleration, "System::requireConsistentAccelerations");
    guts().requireConsistentAccelerationsImpl(state, tolerance);
}

void System::multiplyByN(const State& state, const Vector& u, Vector& dq) const {
    prepareProduct("System::multiplyByN", state, u, state.getNU(), dq, state.getNQ());
    guts().multiplyByNImpl(state, u, dq);
}

void System::multiplyByNTranspose(const State& state, const Vector& fq, Vector& fu) const {
    prepareProduct("System::multiplyByNTranspose", state, fq, state.getNQ(), fu, state.getNU());
    guts().multiplyByNTransposeImpl(state, fq, fu);
}

void System::multiplyByNPInv(const State& state, const Vector& dq, Vector& u) const {
    prepareProduct("System::multiplyByNPInv", state, dq, state.getNQ(), u, state.getNU());
    guts().multiplyByNPInvImpl(state, dq, u);
}

void System::multiplyByNPInvTranspose(const State& state, const Vector& fu, Vector& fq) const {
    prepareProduct("System::multiplyByNPInvTranspose", state, fu, state.getNU(), fq, state.getNQ());
    guts().multiplyByNPInvTransposeImpl(state, fu, fq);
}

void System::Guts::multiplyByNImpl(const State& state, const Vector& u, Vector& dq) const {
    copyIfSquare("System::Guts::multiplyByNImpl", state, u, dq);
}
void System::Guts::multiplyByNTransposeImpl(const State& state, const Vector& fq,
                                            Vector& fu) const {
    copyIfSquare("System::Guts::multiplyByNTransposeImpl", state, fq, fu);
}
void System::Guts::multiplyByNPInvImpl(const State& state, const Vector& dq, Vector& u) const {
    copyIfSquare("System::Guts::multiplyByNPInvImpl", state, dq, u);
}
void System::Guts::multiplyByNPInvTransposeImpl(const State& state, const Vector& fu,
                                                Vector& fq) const {
    copyIfSquare("System::Guts::multiplyByNPInvTransposeImpl", state, fu, fq);
}

} // namespace SimTK::inline carom_abi
