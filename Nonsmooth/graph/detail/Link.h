// The relations of a graph, as the steps of one State use them. The arrays of forces and
// accelerations are laid out as the speeds of the whole System.
#pragma once

#include "Nonsmooth/graph/detail/GraphDynamics.h"

namespace carom::detail {

/// Throws unless the relation suits its law and its dynamical systems, in kind and in size.
void requireFittingRelation(const Interaction& interaction);

/// The one or two systems of an interaction, which give its relation its columns.
class LinkEnds {
public:
    LinkEnds(const Interaction& interaction, const GraphDynamics& dynamics) {
        const auto [first, second] = Graph::endsOf(interaction);
        first_ = dynamics.blocks()[first->number()];
        if (second) second_ = dynamics.blocks()[second->number()];
    }

    int nq() const { return first_.nq + second_.nq; }
    int nv() const { return first_.nv + second_.nv; }
    int indexOfQ(int column) const {
        return column < first_.nq ? first_.place.q + column : second_.place.q + column - first_.nq;
    }
    int indexOfV(int column) const {
        return column < first_.nv ? first_.place.v + column : second_.place.v + column - first_.nv;
    }

private:
    SystemBlock first_{}, second_{};
};

/// A nonlinear relation.
class Link : protected LinkEnds {
public:
    Link(const SP::Interaction& interaction, GraphDynamics& dynamics)
        : LinkEnds(*interaction, dynamics), size_(interaction->dimension()),
          interaction_(interaction), dynamics_(dynamics) {
        rows_.bias.resize(size_);
    }
    virtual ~Link() = default;

    /// Only a first-order relation reads lambda, which may be null for zeros. The rates may be
    /// null.
    virtual void measure(const GraphPoint& at, const Real* lambda, Real* gaps, Real* rates) = 0;
    /// Adds to the impulses on the systems what an input has beyond its linear part.
    virtual void linearizeInput(const Iterate&, const Real* /*ownImpulses*/, Real* /*impulses*/) {}
    virtual RelationRows rows(const GraphPoint& at, RowSum& sum) = 0;
    virtual void addForces(const GraphPoint& at, const Real* lambda, Real* forces) = 0;
    virtual void measureAccelerations(const GraphPoint&, const Real* /*qDot*/, const Real* /*vDot*/,
                                      Real* /*result*/) {}

protected:
    std::string describe() const { return interaction_->describe(); }
    /// Completes the rows with their responses to these rows of impulses.
    RelationRows respond(const GraphPoint& at, const SparseRows& inputs, RowSum& sum);

    int size_;
    StoredRows rows_;

private:
    SP::Interaction interaction_;
    GraphDynamics& dynamics_;
};

std::unique_ptr<Link> makeKinematicLink(const SP::Interaction& interaction,
                                        GraphDynamics& dynamics);
std::unique_ptr<Link> makeFirstOrderLink(const SP::Interaction& interaction,
                                         GraphDynamics& dynamics);

} // namespace carom::detail
