#include "Nonsmooth/graph/detail/Graph.h"
#include "SimTKcommon/errors/detail/Fail.h"

namespace carom {

Interaction::Interaction(SP::NonSmoothLaw law, SP::Relation relation)
    : law_(std::move(law)), relation_(std::move(relation)) {
    if (!law_ || !relation_)
        detail::failArgument("The {} of an Interaction is null. Give it one.",
                             law_ ? "relation" : "law");
}

int Interaction::dimension() const { return law_->size(); }

std::string Interaction::describe() const {
    if (!graph_) return name_.empty() ? "an interaction" : fmt::format("the interaction {}", name_);
    const std::string ends =
        ends_[1] ? fmt::format("systems {} and {}", ends_[0]->number(), ends_[1]->number())
                 : fmt::format("system {}", ends_[0]->number());
    return fmt::format("interaction {} ({}{}on dynamical {})", id_, name_,
                       name_.empty() ? "" : ", ", ends);
}

const detail::Graph& Interaction::graph() const {
    if (!graph_)
        detail::fail("Nothing can be read of {} that is not linked. Call link first.", describe());
    return *graph_;
}

Vector Interaction::getY(const State& state) const {
    return graph().readGaps(state, graph().siteOf(id_));
}
Vector Interaction::getRate(const State& state) const {
    return graph().readRates(state, graph().siteOf(id_));
}
Vector Interaction::getImpulse(const State& state) const {
    return graph().readImpulses(state, graph().siteOf(id_));
}
Vector Interaction::getForce(const State& state) const {
    return graph().readForces(state, graph().siteOf(id_));
}
Vector Interaction::getLawMemory(const State& state) const {
    return graph().readLawMemory(state, graph().siteOf(id_));
}
ContactStatus Interaction::getStatus(const State& state, int row) const {
    return graph().readStatus(state, graph().siteOf(id_), row);
}

SP::SiconosVector Interaction::y(int level) {
    if (level != 0 && level != 1)
        detail::failArgument("The y of {} has no level {}. Give 0 for the gap, or 1 for its rate.",
                             describe(), level);
    return watch(level == 0 ? Gaps : Rates);
}

SP::SiconosVector Interaction::lambda(int level) {
    if (level < 0 || level > 2)
        detail::failArgument(
            "The lambda of {} has no level {}. Give 1 for the impulse, or 0 or 2 for the force.",
            describe(), level);
    return watch(level == 1 ? Impulses : Forces);
}

SP::SiconosVector Interaction::watch(Watched what) {
    if (!watched_[what]) {
        watched_[what] = std::make_shared<SiconosVector>(dimension());
        if (graph_) graph_->noteWatcher();
    }
    return watched_[what];
}

} // namespace carom
