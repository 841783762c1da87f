// The edges of a model graph.
#pragma once

#include "Nonsmooth/graph/Algebra.h"
#include "Nonsmooth/path/ContactStatus.h"
#include "SimTKcommon/state/State.h"

namespace carom {

namespace detail {
class Graph;
} // namespace detail

/// A relation and a law. Either may also serve other interactions.
class Interaction {
public:
    Interaction(SP::NonSmoothLaw law, SP::Relation relation);
    Interaction(const Interaction&) = delete;
    Interaction& operator=(const Interaction&) = delete;
    ~Interaction() = default;

    const SP::NonSmoothLaw& nonSmoothLaw() const { return law_; }
    const SP::Relation& relation() const { return relation_; }
    int dimension() const;
    /// They count up as interactions are linked, and are never used again. It is -1 before that.
    long long number() const { return graph_ ? static_cast<long long>(id_) : -1; }
    /// Such as "interaction 3 (on dynamical systems 0 and 1)", with any name that it has been
    /// given.
    std::string describe() const;

    // In any State, with a number for each row.
    /// The gaps, or the outputs of a first-order relation. Needs stage Position.
    Vector getY(const State& state) const;
    /// Needs stage Velocity.
    Vector getRate(const State& state) const;
    /// Of the last step, or of the last impact if the contact is event-driven.
    Vector getImpulse(const State& state) const;
    /// The mean over the last step, or the present force if the contact is event-driven.
    Vector getForce(const State& state) const;
    Vector getLawMemory(const State& state) const;
    ContactStatus getStatus(const State& state, int row = 0) const;

    // Under a Simulation these follow the motion.
    /// The gaps at level 0, and their rates at level 1.
    SP::SiconosVector y(int level);
    /// The impulse at level 1. The force, or the lambda of a first-order relation, at level 0 or 2.
    SP::SiconosVector lambda(int level);

private:
    friend class detail::Graph;
    enum Watched { Gaps, Rates, Impulses, Forces, WatchedCount };

    const detail::Graph& graph() const;
    SP::SiconosVector watch(Watched what);

    SP::NonSmoothLaw law_;
    SP::Relation relation_;
    std::string name_;
    detail::Graph* graph_ = nullptr;
    std::uint64_t id_ = 0;
    std::array<const DynamicalSystem*, 2> ends_{};
    std::array<SP::SiconosVector, WatchedCount> watched_;
};

} // namespace carom
