// A cable as part of a model: its bodies, and its place in the State.
#pragma once

#include "Simbody/cables/CableSpan.h"
#include "Simbody/cables/detail/CableRoute.h"

#include <deque>

namespace carom::detail {

class Cable {
public:
    struct Fixture {
        MobilizedBodyIndex body;
        Transform X_BS;
        ContactGeometry geometry{}; ///< Empty for a point.
        Vec3 hint{0};
    };

    Cable(const Subsystem::Guts& owner, int index) : owner_(&owner), index_(index) {}

    const Subsystem::Guts& owner() const { return *owner_; }
    const SimbodyMatterSubsystem& matter() const;
    /// Throws unless the fixture can be used.
    Fixture checked(const Fixture& fixture) const;
    void allocate(State& state) const;

    /// Found when it is first asked for, from an earlier path.
    const CableRoute& route(const State& state) const;
    Real calcLengthRate(const State& state) const;
    void applyTension(const State& state, Real tension, Vector_<SpatialVec>& bodyForces) const;
    /// Along the arc of a stop that touches, with both ends.
    void sampleArc(const RouteStop& stop, int count, const CableSpan::PointSink& sink) const;
    void tracePath(const State& state, const CableSpan::PointSink& sink) const;

    std::deque<Fixture> fixtures;     ///< From the origin to the termination.
    std::vector<int> obstacles, vias; ///< Their places among those.
    RouteSettings settings;
    CableSpan handle;

private:
    /// Calls visit(body, offset from its origin, pull) for both ends of each line, at unit tension.
    template <class Visit> void forEachPull(const State& state, Visit visit) const;

    const Subsystem::Guts* owner_;
    int index_;
    // Written by realizeTopology() only.
    mutable DiscreteVariableIndex variable_;
    mutable CacheEntryIndex last_;
};

Cable& addCable(CableSubsystem& cables);

} // namespace carom::detail
