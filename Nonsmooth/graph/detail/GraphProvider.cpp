#include "Nonsmooth/graph/detail/GraphProvider.h"

#include "Nonsmooth/graph/Relations.h"
#include "Nonsmooth/graph/detail/RigidPose.h"

namespace carom::detail {

GraphProvider::GraphProvider(const Graph& graph, const State& state)
    : graph_(graph), nq_(state.getNQ()), hasRigidBodies_(graph.getNQ(state) != graph.getNU(state)),
      sharesTheSystem_(graph.getNQ(state) + graph.getNU(state) + graph.getNZ(state) !=
                       state.getNY()),
      dynamics_(graph, state), linear_(graph, dynamics_, sites(), nq_) {
    for (std::vector<Real>* bySpeed : {&forces_, &impulses_, &scratch_})
        bySpeed->resize(state.getNY() - nq_);
    sum_.reserve(state.getNY() - nq_);
}

void GraphProvider::catchUp() {
    const std::uint64_t edits = modelEdits.load(std::memory_order_relaxed);
    const bool areSitesNew = revision_ != graph_.revision();
    if (areSitesNew) relink();
    dynamics_.catchUp();
    linear_.catchUp(areSitesNew);
    isLinear_ = !sharesTheSystem_ && dynamics_.isLinear() &&
                std::ranges::all_of(links_, std::logical_not());
    revision_ = graph_.revision();
    edits_ = edits;
}

void GraphProvider::relink() {
    std::vector<std::unique_ptr<Link>> links;
    std::vector<Site> listed;
    listed.reserve(graph_.interactions().size());
    nonlinearInputs_.clear();
    for (std::size_t old = 0; const SP::Interaction& interaction : graph_.interactions()) {
        const auto id = static_cast<std::uint64_t>(interaction->number());
        const bool isFirstOrder = Graph::endsOf(*interaction)[0]->coordinateCount() == 0;
        while (old < links_.size() && sites()[old].id < id) ++old;
        if (dynamic_cast<const LinearRelation*>(interaction->relation().get()))
            links.emplace_back();
        else if (old < links_.size() && sites()[old].id == id)
            links.push_back(std::move(links_[old]));
        else
            links.push_back(
                (isFirstOrder ? makeFirstOrderLink : makeKinematicLink)(interaction, dynamics_));
        if (isFirstOrder && links.back())
            nonlinearInputs_.push_back(static_cast<int>(listed.size()));
        listed.push_back({id, interaction->nonSmoothLaw().get(), isFirstOrder});
    }
    links_ = std::move(links);
    setSites(std::move(listed), graph_.revision());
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

void GraphProvider::measureAll(const State& state, Real* gaps, Real* rates) {
    const GraphPoint& at = pointOf(state);
    if (isLinear_ && state.getNZ() == 0) return linear_.measureAll(at, gaps, rates);
    for (int s = 0; const Site& site : sites())
        measure(state, at, s++, gaps + site.row, rates + site.row);
}

void GraphProvider::measureAccelerations(const State& state, int site, Real* accelerations) {
    if (links_[site])
        links_[site]->measureAccelerations(pointOf(state), state.getQDot().data(), scratch_.data(),
                                           accelerations);
    else linear_.measureAccelerations(site, scratch_.data(), accelerations);
}

void GraphProvider::addReaction(const State& state, int site, const Real* lambda, Real* reactions) {
    if (links_[site]) links_[site]->addForces(pointOf(state), lambda, reactions);
    else linear_.addForces(site, lambda, reactions);
}

void GraphProvider::calcForces(const State& state, const GraphPoint& at, Real* forces) {
    dynamics_.calcForces(at, forces);
    for (int i = 0; const Real input : graph_.inputs(state)) forces[i++] += input;
}

void GraphProvider::calcAccelerations(const State& state, Real* vDot) {
    dynamics_.factor(pointOf(state));
    dynamics_.solve(forces_.data(), vDot);
}

void GraphProvider::linearize(Ode& ode, const Iterate& iterate, Real* change) {
    if (sharesTheSystem_) ImpulseProvider::linearize(ode, iterate, change);
    linearizedAt_ = {iterate.time, iterate.y.data(), iterate.y.data() + nq_, iterate.weight,
                     ++serial_};
    duration_ = iterate.duration;
    calcForces(ode.state(), linearizedAt_, impulses_.data());
    for (Real& impulse : impulses_) impulse *= iterate.duration;
    for (const int site : nonlinearInputs_)
        links_[site]->linearizeInput(iterate, iterate.impulses + sites()[site].row,
                                     impulses_.data());
    if (iterate.end != iterate.start) {
        for (std::size_t i = 0; i < scratch_.size(); ++i)
            scratch_[i] = iterate.end[i] - iterate.start[i];
        dynamics_.addMassTimes(linearizedAt_, -1, scratch_.data(), impulses_.data());
    }
    dynamics_.factor(linearizedAt_);
    dynamics_.solve(impulses_.data(), change);
}

void GraphProvider::calcQDot(Ode& ode, Real time, const Vector& y, Real* qDot) {
    if (sharesTheSystem_) return ImpulseProvider::calcQDot(ode, time, y, qDot);
    const Real* const v = y.data() + nq_;
    if (!hasRigidBodies_) {
        std::copy_n(v, nq_, qDot);
        return;
    }
    for (const SystemBlock& block : dynamics_.blocks())
        if (block.isRigid())
            calcPoseRate(y.data() + block.place.q, v + block.place.v, qDot + block.place.q);
        else std::copy_n(v + block.place.v, block.nq, qDot + block.place.q);
}

template <class Visit> void GraphProvider::forEachEnergy(const State& state, Visit visit) {
    const GraphPoint& at = pointOf(state);
    std::ranges::fill(scratch_, 0);
    dynamics_.addMassTimes(at, 0.5, at.v, scratch_.data());
    for (const SystemBlock& block : dynamics_.blocks()) {
        Real energy = 0;
        for (int i = block.place.v; i < block.place.v + block.nv; ++i)
            energy += at.v[i] * scratch_[i];
        if (block.nq > 0) visit(block, energy);
    }
}

Real GraphProvider::calcKineticEnergy(const State& state) {
    Real sum = 0;
    forEachEnergy(state, [&](const SystemBlock&, Real energy) { sum += energy; });
    return sum;
}

void GraphProvider::calcKineticEnergies(const State& state, Real* energies) {
    forEachEnergy(state, [&](const SystemBlock& block, Real energy) {
        std::fill_n(energies + block.place.v, block.nv, energy);
    });
}

} // namespace carom::detail
