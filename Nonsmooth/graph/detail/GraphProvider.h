// The model graph on the nonsmooth path.
#pragma once

#include "Nonsmooth/graph/detail/Link.h"

namespace carom::detail {

class GraphProvider final : public ImpulseProvider {
public:
    GraphProvider(const Graph& graph, const State& state);

    // For the graph's own stages.
    void calcAppliedForces(const State& state);
    /// Writes the graph's part of the derivatives of u and z.
    void calcAccelerations(const State& state, Real* vDot);
    Real calcKineticEnergy(const State& state);
    void addReaction(const State& state, int site, const Real* lambda, Real* reactions) {
        links_[site]->addForces(pointOf(state), lambda, reactions);
    }

    void refresh() override {
        if (revision_ != graph_.revision()) relink();
    }
    std::string describe(int site) const override { return links_[site]->describe(); }
    void measure(const State& state, int site, Real* gaps, Real* rates) override;
    bool isLinear() const override { return isLinear_; }
    void linearize(Ode& ode, const Iterate& iterate, Real* change) override;
    void linearize(const State& state) override { linearizedAt_ = pointOf(state); }
    const RelationRows& rows(int site) override {
        return links_[site]->rows(linearizedAt_, duration_, sum_);
    }
    void calcQDot(Ode& ode, Real time, const Vector& y, Real* qDot) override;
    void calcFreeAccelerations(const State& state) override {
        calcAccelerations(state, scratch_.data());
    }
    void measureAccelerations(const State& state, int site, Real* accelerations) override {
        links_[site]->measureAccelerations(pointOf(state), state.getQDot().data(), scratch_.data(),
                                           accelerations);
    }
    void addForces(const State& state, int site, const Real* forces) override {
        addReaction(state, site, forces, forces_.data());
    }
    void calcKineticEnergies(const State& state, Real* energies) override;

private:
    void relink();
    const GraphPoint& pointOf(const State& state);
    void calcForces(const State& state, const GraphPoint& at, Real* forces);
    Real calcKineticEnergy(SystemBlock& block, const GraphPoint& at);

    const Graph& graph_;
    std::vector<SystemBlock> blocks_;
    std::vector<std::unique_ptr<Link>> links_;
    std::vector<int> nonlinearInputs_; // The sites of first order that are not linear.
    std::uint64_t revision_ = 0, serial_ = 0;
    int nq_;
    bool sharesTheSystem_; // With variables of other subsystems.
    bool isLinear_ = false;

    GraphPoint atState_, linearizedAt_;
    StageVersion stateVersion_ = 0;
    Real duration_ = 1;
    RowSum sum_;
    std::vector<Real> forces_, impulses_, scratch_; // Laid out as the speeds.
};

} // namespace carom::detail
