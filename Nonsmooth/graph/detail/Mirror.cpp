// Siconos keeps the motion in the model's own vectors, and Carom in a State. These keep the two
// alike.
#include "Nonsmooth/graph/detail/GraphProvider.h"

namespace carom::detail {

void Graph::show(const State& state) {
    shown_ = &state;
    const Real *const q = getQ(state).data(), *const u = getU(state).data(),
                      *const z = getZ(state).data();
    for (const Place* place = places_.data(); const SP::DynamicalSystem& system : systems_) {
        const int nq = system->coordinateCount(), nv = system->dimension();
        const Real *const ownQ = q + place->q, *const ownV = (nq > 0 ? u : z) + place->v;
        requireSize("The q of a dynamical system", system->q_->size(), nq);
        requireSize("The velocity or x of a dynamical system", system->v_->size(), nv);
        for (int i = 0; i < nq; ++i) (*system->q_)[i] = ownQ[i];
        for (int i = 0; i < nv; ++i) (*system->v_)[i] = ownV[i];
        ++place;
    }
    if (hasWatchers_) showResults(state);
}

void Graph::takeWrites(State& state) const {
    const Real *const q = getQ(state).data(), *const u = getU(state).data(),
                      *const z = getZ(state).data();
    for (const Place* place = places_.data(); const SP::DynamicalSystem& system : systems_) {
        const SiconosVector &ownQ = *system->q_, &ownV = *system->v_;
        const int nq = system->coordinateCount(), nv = system->dimension();
        if (!std::equal(ownQ.data(), ownQ.data() + ownQ.size(), q + place->q, q + place->q + nq))
            system->writeQ(state, ownQ);
        const Real* const v = (nq > 0 ? u : z) + place->v;
        if (!std::equal(ownV.data(), ownV.data() + ownV.size(), v, v + nv))
            system->writeV(state, ownV);
        ++place;
    }
}

void Graph::noteWatcher() {
    hasWatchers_ = true;
    if (shown_ && owns(*shown_)) showResults(*shown_);
}

void Graph::showResults(const State& state) const {
    getSystem().realize(state, Stage::Velocity);
    constexpr std::array readers{&Graph::readGaps, &Graph::readRates, &Graph::readImpulses,
                                 &Graph::readForces};
    for (int site = 0; const SP::Interaction& interaction : interactions_) {
        for (int what = 0; what < Interaction::WatchedCount; ++what)
            if (interaction->watched_[what])
                *interaction->watched_[what] = (this->*readers[what])(state, site);
        ++site;
    }

    for (int level = 0; level < 2; ++level) {
        const auto isWatched = [level](const SP::DynamicalSystem& system) {
            return system->reactions_[level] != nullptr;
        };
        if (std::ranges::none_of(systems_, isWatched)) continue;
        Vector reactions(state.getNU() + state.getNZ(), 0.0);
        for (int site = 0; site < std::ssize(interactions_); ++site) {
            const Vector lambda = level == 0 ? readImpulses(state, site) : readForces(state, site);
            provider(state).addReaction(state, site, lambda.data(), reactions.data());
        }
        for (const SP::DynamicalSystem& system : systems_)
            if (isWatched(system))
                *system->reactions_[level] =
                    reactions(placeOf(state, system->index_).v, system->dimension());
    }
}

} // namespace carom::detail
