#include "Nonsmooth/graph/detail/GraphProvider.h"

#include "Nonsmooth/graph/detail/RigidPose.h"

namespace carom::detail {

GraphProvider::GraphProvider(const Graph& graph, const State& state)
    : graph_(graph), nq_(state.getNQ()),
      sharesTheSystem_(graph.getNQ(state) + graph.getNU(state) + graph.getNZ(state) !=
                       state.getNY()) {
    blocks_.reserve(graph.systems().size());
    for (const SP::DynamicalSystem& system : graph.systems())
        blocks_.emplace_back(*system, graph.placeOf(state, system->number()));
    for (std::vector<Real>* bySpeed : {&forces_, &impulses_, &scratch_})
        bySpeed->resize(state.getNY() - nq_);
    sum_.reserve(state.getNY() - nq_);
    relink();
}

void GraphProvider::relink() {
    const auto blockOf = [this](const DynamicalSystem* system) {
        return system ? &blocks_[system->number()] : nullptr;
    };
    std::vector<std::unique_ptr<Link>> links;
    std::vector<Site> listed;
    links.reserve(graph_.interactions().size());
    listed.reserve(graph_.interactions().size());
    nonlinearInputs_.clear();
    isLinear_ = !sharesTheSystem_ && std::ranges::all_of(blocks_, &SystemBlock::isLinear);
    for (std::size_t old = 0; const SP::Interaction& interaction : graph_.interactions()) {
        const auto id = static_cast<std::uint64_t>(interaction->number());
        while (old < links_.size() && sites()[old].id < id) ++old;
        const auto [first, second] = Graph::endsOf(*interaction);
        const bool isKept = old < links_.size() && sites()[old].id == id;
        const Link& link = *links.emplace_back(
            isKept ? std::move(links_[old])
                   : Link::make(interaction, {blockOf(first), blockOf(second)}));
        if (link.isFirstOrder() && !link.isLinear())
            nonlinearInputs_.push_back(static_cast<int>(listed.size()));
        listed.push_back({id, interaction->nonSmoothLaw().get(), link.isFirstOrder()});
        isLinear_ = isLinear_ && link.isLinear();
    }
    links_ = std::move(links);
    revision_ = graph_.revision();
    setSites(std::move(listed), revision_);
}

const GraphPoint& GraphProvider::pointOf(const State& state) {
    if (const StageVersion version = state.getStageVersion(Stage::Position);
        version != stateVersion_) {
        stateVersion_ = version;
        const Real* const y = state.getY().data();
        atState_ = {state.getTime(), y, y + nq_, 0, ++serial_};
    }
    return atState_;
}

void GraphProvider::measure(const State& state, int site, Real* gaps, Real* rates) {
    const Site& own = sites()[site];
    links_[site]->measure(pointOf(state),
                          own.isFirstOrder ? graph_.findLastForces(state, own.id) : nullptr, gaps,
                          rates);
}

void GraphProvider::calcForces(const State& state, const GraphPoint& at, Real* forces) {
    for (SystemBlock& block : blocks_) block.calcForce(at, forces + block.place.v);
    for (int i = 0; const Real input : graph_.inputs(state)) forces[i++] += input;
}

void GraphProvider::calcAppliedForces(const State& state) {
    calcForces(state, pointOf(state), forces_.data());
}

void GraphProvider::calcAccelerations(const State& state, Real* vDot) {
    const GraphPoint& at = pointOf(state);
    for (SystemBlock& block : blocks_)
        block.factor(at).solve(&forces_[block.place.v], vDot + block.place.v, block.nv);
}

void GraphProvider::linearize(Ode& ode, const Iterate& iterate, Real* change) {
    if (sharesTheSystem_) ImpulseProvider::linearize(ode, iterate, change);
    linearizedAt_ = {iterate.time, iterate.y.data(), iterate.y.data() + nq_, iterate.weight,
                     ++serial_};
    duration_ = iterate.duration;
    calcForces(ode.state(), linearizedAt_, impulses_.data());
    for (Real& impulse : impulses_) impulse *= duration_;
    for (const int site : nonlinearInputs_)
        links_[site]->linearizeInput(iterate, iterate.impulses + sites()[site].row,
                                     impulses_.data());

    for (SystemBlock& block : blocks_) {
        const int v = block.place.v;
        if (iterate.end != iterate.start) {
            for (int i = v; i < v + block.nv; ++i) scratch_[i] = iterate.end[i] - iterate.start[i];
            block.addMassTimes(linearizedAt_, -1, &scratch_[v], &impulses_[v]);
        }
        block.factor(linearizedAt_).solve(&impulses_[v], change + v, block.nv);
    }
}

void GraphProvider::calcQDot(Ode& ode, Real time, const Vector& y, Real* qDot) {
    if (sharesTheSystem_) return ImpulseProvider::calcQDot(ode, time, y, qDot);
    const Real* const v = y.data() + nq_;
    if (nq_ == ode.nu()) {
        for (int i = 0; i < nq_; ++i) qDot[i] = v[i];
        return;
    }
    for (const SystemBlock& block : blocks_)
        if (block.isRigid())
            calcPoseRate(y.data() + block.place.q, v + block.place.v, qDot + block.place.q);
        else std::copy_n(v + block.place.v, block.nq, qDot + block.place.q);
}

Real GraphProvider::calcKineticEnergy(SystemBlock& block, const GraphPoint& at) {
    if (block.nq == 0) return 0;
    const Real* const v = at.v + block.place.v;
    Real* const momentum = &scratch_[block.place.v];
    std::fill_n(momentum, block.nv, 0);
    block.addMassTimes(at, 1, v, momentum);
    Real twice = 0;
    for (int i = 0; i < block.nv; ++i) twice += v[i] * momentum[i];
    return twice / 2;
}

Real GraphProvider::calcKineticEnergy(const State& state) {
    Real energy = 0;
    for (SystemBlock& block : blocks_) energy += calcKineticEnergy(block, pointOf(state));
    return energy;
}

void GraphProvider::calcKineticEnergies(const State& state, Real* energies) {
    for (SystemBlock& block : blocks_)
        if (block.nq > 0)
            std::fill_n(energies + block.place.v, block.nv,
                        calcKineticEnergy(block, pointOf(state)));
}

} // namespace carom::detail
