// Siconos keeps the motion in the model's own vectors, and Carom in a State. These keep the two
// alike.
#include "Nonsmooth/graph/detail/GraphProvider.h"

#include <cstring>

namespace carom::detail {

void Graph::gatherMirror() const {
    std::array<int, 3> sizes{};
    for (const SP::DynamicalSystem& system : systems_) {
        sizes[0] += system->checked("position", system->q_, system->coordinateCount())->size();
        sizes[system->coordinateCount() > 0 ? 1 : 2] +=
            system->checked("velocity or x", system->v_, system->dimension())->size();
    }
    mirror_ = std::shared_ptr<Real[]>(new Real[sizes[0] + sizes[1] + sizes[2]]);
    for (int i = 0; const SP::DynamicalSystem& system : systems_) {
        system->q_->moveInto(mirror_, places_[i].q);
        system->v_->moveInto(mirror_, sizes[0] + (system->coordinateCount() > 0 ? 0 : sizes[1]) +
                                          places_[i].v);
        ++i;
    }
    mirrorSize_ = sizes[0] + sizes[1] + sizes[2];
}

template <class Visit> void Graph::forEachMirroredRun(const State& state, Visit visit) const {
    const SubsystemIndex own = indexIn(state);
    if (state.getNY() == mirrorSize_) return visit(state.getY(), mirror_.get());
    Real* values = mirror_.get();
    for (const Vector* run : {&state.getQ(own), &state.getU(own), &state.getZ(own)})
        visit(*run, std::exchange(values, values + run->size()));
}

void Graph::show(const State& state) {
    shown_ = &state;
    forEachMirroredRun(state, [](const Vector& run, Real* values) {
        std::copy_n(run.data(), run.size(), values);
    });
    if (hasWatchers_) showResults(state);
}

void Graph::takeWrites(State& state) const {
    forEachMirroredRun(state, [&](const Vector& run, const Real* values) {
        if (run.size() == 0 || std::memcmp(run.data(), values, run.size() * sizeof(Real)) == 0)
            return;
        state.updY()(static_cast<int>(run.data() - state.getY().data()), run.size()) =
            Vector(run.size(), values);
    });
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
