// What the schemes and the contact handlers need of a model.
//
// The speeds v are all of u and then all of z, so that first-order systems take the same path.
#pragma once

#include "Nonsmooth/laws/NonSmoothLaw.h"
#include "Nonsmooth/path/detail/SparseRows.h"
#include "Simmath/integrators/Ode.h"

namespace carom::detail {

/// An interaction of the model.
struct Site {
    std::uint64_t id; ///< It outlasts changes of the list, which is in ascending order of these.
    const NonSmoothLaw* law;
    bool isFirstOrder = false;
    // The provider fills in the rest.
    int row = 0;    ///< Where its rows start, among those of all the relations.
    int memory = 0; ///< Likewise for its law's memory.
    int size = 0;
    int leadingGaps = 0;
};

/// Some rows of a matrix, counted from the first of them.
struct RowRange {
    const SparseRows* matrix = nullptr;
    int first = 0;

    SparseRow operator[](int row) const { return (*matrix)[first + row]; }
};

/// A relation near the point of linearization: rates = H v + scaleOfD D r + bias, for impulses r.
struct RelationRows {
    RowRange H;
    RowRange R; ///< What a unit of each impulse adds to v, through the inverse of A.
    const Real* bias;
    RowRange D = {}; ///< It may have no matrix.
    Real scaleOfD = 1;
};

struct StoredRows {
    SparseRows H, R, D;
    std::vector<Real> bias;

    RelationRows view() const { return {{&H}, {&R}, bias.data(), {D.isEmpty() ? nullptr : &D}}; }
};

/// One iterate of a theta method.
struct Iterate {
    Real time;       ///< Of y.
    const Vector& y; ///< Where the forces are taken, within the step.
    Real weight;     ///< How y's speeds, times the duration, follow those at the end: h theta.
    Real duration;
    Real endTime;
    const Real* start;    ///< v at the start of the step.
    const Real* end;      ///< The guess of v at its end. It is `start` itself in the first iterate.
    const Real* impulses; ///< The guess of these, by row.
};

/// It belongs to one State, and may keep work space. This base serves a System that has no laws.
class ImpulseProvider {
public:
    virtual ~ImpulseProvider() = default;

    /// Catches up with changes to the model.
    virtual void refresh() {}
    const std::vector<Site>& sites() const { return sites_; }
    int rowCount() const { return rowCount_; }
    int memoryCount() const { return memoryCount_; }
    /// Changes with the model.
    std::uint64_t signature() const { return signature_; }
    virtual std::string describe(int /*site*/) const { return {}; }

    /// Needs stage Position for the gaps, and Velocity for the rates, which may be null.
    virtual void measure(const State&, int /*site*/, Real* /*gaps*/, Real* /*rates*/) {}
    virtual void measureAll(const State& state, Real* gaps, Real* rates) {
        for (int i = 0; const Site& site : sites_)
            measure(state, i++, gaps + site.row, rates + site.row);
    }

    /// Is one iterate exact?
    virtual bool isLinear() const { return false; }
    /// Writes inverse(A) (h F - M (end - start)), where A is M, and as much of the forces'
    /// derivatives as is known.
    virtual void linearize(Ode& ode, const Iterate& iterate, Real* change);
    /// With A = M, at a State that is at stage Velocity and stays so while rows() is used.
    virtual void linearize(const State&) {}
    /// They hold until the next call.
    virtual RelationRows rows(int site);
    virtual void calcQDot(Ode& ode, Real time, const Vector& y, Real* qDot);

    // These need the applied forces of stage Dynamics, and linearize(state).
    virtual void calcFreeAccelerations(const State&) {}
    /// The derivatives of the rates for those accelerations.
    virtual void measureAccelerations(const State&, int /*site*/, Real* /*accelerations*/) {}
    /// Adds to the applied forces.
    virtual void addForces(const State&, int /*site*/, const Real* /*forces*/) {}

    /// For each speed in u, the kinetic energy of all that the mass matrix couples it to.
    virtual void calcKineticEnergies(const State&, Real* /*energies*/) {}

protected:
    void setSites(std::vector<Site> sites, std::uint64_t revision);

private:
    std::vector<Site> sites_;
    int rowCount_ = 0, memoryCount_ = 0;
    std::uint64_t signature_ = 0;
};

} // namespace carom::detail
