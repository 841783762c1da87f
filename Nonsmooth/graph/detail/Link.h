// One interaction, as the steps of one State use it.
#pragma once

#include "Nonsmooth/graph/detail/SystemBlock.h"

namespace carom::detail {

/// Throws unless the relation suits its law and its dynamical systems, in kind and in size.
void requireFittingRelation(const Interaction& interaction);

/// The arrays of forces and accelerations are laid out as the speeds of the whole System.
class Link {
public:
    using Ends = std::array<SystemBlock*, 2>; ///< The second may be null.

    static std::unique_ptr<Link> make(const SP::Interaction& interaction, const Ends& ends);
    Link(const SP::Interaction& interaction, const Ends& ends);
    virtual ~Link() = default;

    const Interaction& interaction() const { return *interaction_; }
    std::string describe() const { return interaction_->describe(); }
    bool isFirstOrder() const { return ends_[0]->nq == 0; }
    virtual bool isLinear() const { return false; }

    /// Only a first-order relation reads lambda, which may be null for zeros. The rates may be
    /// null.
    virtual void measure(const GraphPoint& at, const Real* lambda, Real* gaps, Real* rates) = 0;
    /// Adds to the impulses on the systems what a nonlinear input has beyond its linear part.
    virtual void linearizeInput(const Iterate&, const Real* /*ownImpulses*/, Real* /*impulses*/) {}
    virtual const RelationRows& rows(const GraphPoint& at, Real duration, RowSum& sum) = 0;
    virtual void addForces(const GraphPoint& at, const Real* lambda, Real* forces) = 0;
    virtual void measureAccelerations(const GraphPoint&, const Real* /*qDot*/, const Real* /*vDot*/,
                                      Real* /*result*/) {}

protected:
    /// The place in the System of a column of the relation.
    int indexOfQ(int column) const {
        return column < ends_[0]->nq ? ends_[0]->place.q + column
                                     : ends_[1]->place.q + column - ends_[0]->nq;
    }
    int indexOfV(int column) const {
        return column < ends_[0]->nv ? ends_[0]->place.v + column
                                     : ends_[1]->place.v + column - ends_[0]->nv;
    }
    /// Makes rows_.R from the rows of impulses given, unless neither they nor the factors have
    /// changed.
    void respond(const GraphPoint& at, const SparseRows& inputs, bool areInputsNew, RowSum& sum);

    int size_, nq_, nv_;
    RelationRows rows_;

private:
    SP::Interaction interaction_;
    Ends ends_;
    std::array<std::uint64_t, 2> stamps_{};
};

std::unique_ptr<Link> makeLinearLink(const SP::Interaction& interaction, const Link::Ends& ends);
std::unique_ptr<Link> makeKinematicLink(const SP::Interaction& interaction, const Link::Ends& ends);
std::unique_ptr<Link> makeFirstOrderLink(const SP::Interaction& interaction,
                                         const Link::Ends& ends);

} // namespace carom::detail
