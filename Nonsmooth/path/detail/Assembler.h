// Joins a model's relations and laws into an ImpulseProblem. Every scheme and handler goes through
// it:
//
//     measure    the gaps and rates
//     (decide which gaps are closed)
//     pose       the laws' conditions
//     (adjust them, and have the provider linearize)
//     solve
//     record     the results
#pragma once

#include "Nonsmooth/path/detail/ContactMemory.h"
#include "Nonsmooth/path/detail/ImpulseProblem.h"
#include "SimTKcommon/values/Matrix.h"

namespace carom::detail {

struct PosedRow : LawRow {
    int row = 0; ///< Among those of all the relations.
    bool isOpen = false;
    Real guess = 0;
    Real lead = 0; ///< y gains this times the change in the rate before, from the start to the
                   ///< linearization.
};

/// A law that acts, and its share of the posed rows.
struct PosedLaw {
    int site;
    int first, count;
    Real friction;
    bool isPoisson;
    /// If it is not zero, the contact slides this way, whatever the y of its tangents.
    Vec2 slip{0};

    bool hasFriction() const { return !isNaN(friction); }
};

/// The rows that stick or slide together: the tangents of a contact, or one row of a relay.
struct SlipSet {
    PosedLaw& law;
    int first; ///< Among the posed rows.
    int row;   ///< Among those of the relations.
    int count;

    Vec2 of(const std::vector<Real>& byRow) const {
        return {byRow[row], count > 1 ? byRow[row + 1] : 0};
    }
    void setStatus(ContactMemory& memory, ContactStatus status) const {
        for (int i = law.hasFriction() ? row - 1 : row; i < row + count; ++i)
            memory.statuses[i] = status;
    }
    /// It has broken away, but has no speed yet to give its friction a direction. Until then the
    /// force is found as for sticking, with the coefficient of sliding.
    void setBreakingAway(ContactMemory& memory) const {
        setStatus(memory, ContactStatus::Sliding);
        for (int k = 0; k < count; ++k) memory.directions[row + k] = 0;
    }
    bool isBreakingAway(const ContactMemory& memory) const {
        return memory.statuses[row] == ContactStatus::Sliding && of(memory.directions) == Vec2(0);
    }
    void setSliding(ContactMemory& memory, const Vec2& towards) const {
        setStatus(memory, ContactStatus::Sliding);
        for (int k = 0; k < count; ++k) memory.directions[row + k] = towards[k] / towards.norm();
    }
};

class Assembler {
public:
    explicit Assembler(std::unique_ptr<ImpulseProvider> provider)
        : provider_(std::move(provider)) {}

    ImpulseProvider& provider() const { return *provider_; }
    /// Throws unless every law has no memory, and every relation is mechanical.
    void requirePlainContact(const char* method) const;

    /// Needs stage Velocity.
    void measure(const State& state);
    /// Leaves out the laws that can give no impulse, such as those of open contacts.
    void pose(const State& state, const ContactMemory& memory, Real duration, Real theta);
    template <class Visit> void forEachSlipSet(Visit visit) {
        for (PosedLaw& law : laws)
            if (law.hasFriction())
                visit(SlipSet{law, law.first + 1, posed[law.first + 1].row, law.count - 1});
            else
                for (int i = law.first; i < law.first + law.count; ++i)
                    if (posed[i].gap == Gap::None) visit(SlipSet{law, i, posed[i].row, 1});
    }

    // Each returns false if it finds no solution.
    /// v comes as it would be without impulses, and leaves with them.
    bool solveForSpeeds(int speedCount, const Real* before, Real* v);
    /// For conditions whose offsets are all of their free y. Adds the response to `change`, unless
    /// that is null.
    bool solveForOffsets(int speedCount, Real noise, Real* change);
    [[noreturn]] void failUnsolved(const char* what, Real time, const char* remedy) const;

    const ImpulseRow& solved(int posedRow) const { return problem_.rows[posedRow]; }
    /// Writes the impulses, forces and statuses of the last solve. The force of a lasting contact
    /// is its mean over the window, which is at least the duration.
    void record(ContactMemory& memory, Real duration, Real window) const;
    /// Lets the laws update their memories, for the speeds at the end of the step that was posed.
    void remember(const State& state, ContactMemory& memory, const Real* v);

    ImpulseSolverOptions options;
    ContactSpeeds speeds;
    /// If it is given, it multiplies every response.
    const Matrix* correction = nullptr;
    /// A row that nothing can move is let be, if its y is within this of zero.
    Real slack = 0;
    /// Takes Newton's restitution from impacts so slow that removing their overlap would make up
    /// for their loss, and keep them going for ever.
    bool capturesJitter = false;
    Real closingAcceleration =
        0; ///< Found on the way: the greatest acceleration with which forces close a contact.
    /// Keeps the laws' forces out of stage Dynamics, for whoever needs the motion without them.
    bool omitsForces = false;

    // By row of the relations.
    std::vector<Real> gaps, rates, accelerations, impulses;
    std::vector<char> isClosed;
    std::vector<Gap> kinds; ///< As the last pose() found them.

    std::vector<PosedLaw> laws;
    std::vector<PosedRow> posed;

private:
    LawStep stepFor(const State& state, const ContactMemory& memory, const Site& site) const;
    void poseSite(const State& state, const ContactMemory& memory, int site);
    void requireSound(int site) const;
    void load(int speedCount, const Real* before, const Real* v, Real noise);
    void loadResponse(const RelationRows& relation, const PosedLaw& law, int i, int speedCount);
    void captureJitter(const Real* before, const Real* v);
    bool raiseFrictionOfReversals();
    bool hasPoissonImpact() const;
    bool compress(int speedCount, const Real* before, Real* v);
    void apply(const PosedLaw& law, Real* v);
    ContactStatus statusOf(const PosedLaw& law, int i) const;

    std::unique_ptr<ImpulseProvider> provider_;
    ImpulseProblem problem_;
    Conditions conditions_;
    const State* posedState_ = nullptr;
    const ContactMemory* posedMemory_ = nullptr;
    Real duration_ = 0, theta_ = 0;
    std::vector<PosedRow> asPosed_;
    std::vector<Real> scratch_;
};

/// While it lives, the State's accelerations are those without the laws' forces.
class WithoutLawForces {
public:
    WithoutLawForces(Assembler& path, const State& state) : path_(path), state_(state) {
        set(true);
    }
    WithoutLawForces(const WithoutLawForces&) = delete;
    WithoutLawForces& operator=(const WithoutLawForces&) = delete;
    ~WithoutLawForces() {
        set(false);
    } // NOLINT(bugprone-exception-escape): no variable goes with Dynamics.

private:
    void set(bool omits) {
        path_.omitsForces = omits;
        path_.correction = nullptr; // It is its owner's, and must not outlast a step that throws.
        if (state_.isReadableAt(Stage::Dynamics))
            state_.invalidateAllCacheAtOrAbove(Stage::Dynamics);
    }

    Assembler& path_;
    const State& state_;
};

} // namespace carom::detail
