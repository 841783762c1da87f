// The model graph on the nonsmooth path.
#pragma once

#include "Nonsmooth/graph/detail/LinearLinks.h"

namespace carom::detail {

class GraphProvider final : public ImpulseProvider {
public:
    GraphProvider(const Graph& graph, const State& state);

    // For the graph's own stages.
    void calcAppliedForces(const State& state) {
        calcForces(state, pointOf(state), forces_.data());
    }
    /// Writes the graph's part of the derivatives of u and z.
    void calcAccelerations(const State& state, Real* vDot);
    Real calcKineticEnergy(const State& state);
    void addReaction(const State& state, int site, const Real* lambda, Real* reactions);

    void refresh() override {
        if (revision_ != graph_.revision() || edits_ != modelEdits.load(std::memory_order_relaxed))
            catchUp();
    }
    std::string describe(int site) const override {
        return graph_.interactions()[site]->describe();
    }
    void measure(const State& state, int site, Real* gaps, Real* rates) override {
        measure(state, pointOf(state), site, gaps, rates);
    }
    void measureAll(const State& state, Real* gaps, Real* rates) override;
    bool isLinear() const override { return isLinear_; }
    void linearize(Ode& ode, const Iterate& iterate, Real* change) override;
    void linearize(const State& state) override { linearizedAt_ = pointOf(state); }
    RelationRows rows(int site) override {
        return links_[site] ? links_[site]->rows(linearizedAt_, sum_)
                            : linear_.rows(linearizedAt_, site, duration_, sum_);
    }
    void calcQDot(Ode& ode, Real time, const Vector& y, Real* qDot) override;
    void calcFreeAccelerations(const State& state) override {
        calcAccelerations(state, scratch_.data());
    }
    void measureAccelerations(const State& state, int site, Real* accelerations) override;
    void addForces(const State& state, int site, const Real* forces) override {
        addReaction(state, site, forces, forces_.data());
    }
    void calcKineticEnergies(const State& state, Real* energies) override;

private:
    void catchUp();
    void relink();
    const GraphPoint& pointOf(const State& state);
    CAROM_INLINE void measure(const State& state, const GraphPoint& at, int site, Real* gaps,
                              Real* rates) {
        const Site& own = sites()[site];
        const Real* const lambda =
            own.isFirstOrder ? graph_.findLastForces(state, own.id) : nullptr;
        if (links_[site]) links_[site]->measure(at, lambda, gaps, rates);
        else linear_.measure(at, site, lambda, gaps, rates);
    }
    void calcForces(const State& state, const GraphPoint& at, Real* forces);
    /// Calls visit(block, its kinetic energy) for each of second order.
    template <class Visit> void forEachEnergy(const State& state, Visit visit);

    const Graph& graph_;
    int nq_;
    bool hasRigidBodies_, sharesTheSystem_; // With variables of other subsystems.
    bool isLinear_ = false;
    GraphDynamics dynamics_;
    LinearLinks linear_;
    std::vector<std::unique_ptr<Link>> links_; // By site, and null for a linear one.
    std::vector<int> nonlinearInputs_;         // The sites of first order that are not linear.
    std::uint64_t revision_ = ~std::uint64_t(0), edits_ = 0, serial_ = 0;

    GraphPoint atState_, linearizedAt_;
    StageVersion stateVersion_ = 0;
    Real duration_ = 1;
    RowSum sum_;
    std::vector<Real> forces_, impulses_, scratch_; // Laid out as the speeds.
};

} // namespace carom::detail
