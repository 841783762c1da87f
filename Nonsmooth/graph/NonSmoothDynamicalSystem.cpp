#include "Nonsmooth/graph/NonSmoothDynamicalSystem.h"

#include "Nonsmooth/events/EventDrivenContact.h"
#include "Nonsmooth/graph/detail/GraphProvider.h"
#include "Nonsmooth/graph/detail/RigidPose.h"
#include "SimTKcommon/errors/detail/Fail.h"

namespace carom {

namespace {

class GraphGuts final : public System::Guts {
public:
    explicit GraphGuts(const detail::Graph& graph)
        : Guts("NonSmoothDynamicalSystem", "1"), graph_(graph) {}

private:
    /// Multiplies by N, or by the transpose of its pseudo-inverse, or by the transpose of either.
    void multiply(const State& state, bool isInverse, bool takesU, const Vector& in,
                  Vector& out) const {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it may be `out`.
        const Vector given = in;
        const auto copy = [&](int q, int u, int count) {
            for (int i = 0; i < count; ++i) out[(takesU ? q : u) + i] = given[(takesU ? u : q) + i];
        };
        for (SubsystemIndex s(0); s < getNumSubsystems(); ++s) {
            if (s == graph_.getMySubsystemIndex()) continue;
            if (state.getNQ(s) != state.getNU(s))
                detail::failUnimplemented("N for a user's subsystem");
            copy(state.getQStart(s), state.getUStart(s), state.getNQ(s));
        }
        for (const SP::DynamicalSystem& system : graph_.systems()) {
            const auto [q, u] = graph_.placeOf(state, system->number());
            const bool isRigid = system->equation().kind == detail::Equation::Kind::NewtonEuler;
            copy(q, u, isRigid ? 3 : system->coordinateCount());
            if (!isRigid) continue;
            const Vec4 e = Vec4::getAs(state.getQ().data() + q + 3);
            const Mat43 map = (isInverse ? 4 / e.normSqr() : 1) * detail::quaternionRateMap(e);
            if (takesU) out(q + 3, 4) = Vector(map * Vec3::getAs(given.data() + u + 3));
            else out(u + 3, 3) = Vector(~map * Vec4::getAs(given.data() + q + 3));
        }
    }
    void multiplyByNImpl(const State& s, const Vector& u, Vector& dq) const override {
        multiply(s, false, true, u, dq);
    }
    void multiplyByNTransposeImpl(const State& s, const Vector& fq, Vector& fu) const override {
        multiply(s, false, false, fq, fu);
    }
    void multiplyByNPInvImpl(const State& s, const Vector& dq, Vector& u) const override {
        multiply(s, true, false, dq, u);
    }
    void multiplyByNPInvTransposeImpl(const State& s, const Vector& fu, Vector& fq) const override {
        multiply(s, true, true, fu, fq);
    }

    void projectQImpl(State& state, Vector&, const ProjectOptions& options,
                      ProjectResults& results) const override {
        results.setExitStatus(ProjectResults::Succeeded);
        const Real error = graph_.getQErr(state).normInf();
        if (error <= (options.isOptionSet(ProjectOptions::ForceProjection)
                          ? 0
                          : options.getRequiredAccuracy()))
            return;
        graph_.normalizeQuaternions(state);
        results.setAnyChangeMade(true);
    }

    bool leavesScheduleToSubsystemsImpl() const override { return true; }

    std::string describeVariableImpl(const State& state, int yIndex) const override {
        for (const SP::DynamicalSystem& system : graph_.systems()) {
            const detail::Place place = graph_.placeOf(state, system->number());
            if (const int i = yIndex - place.q; i >= 0 && i < system->coordinateCount())
                return fmt::format("coordinate {} of {}", i, system->describe());
            if (const int i = yIndex - state.getNQ() - place.v; i >= 0 && i < system->dimension())
                return fmt::format("{} {} of {}", system->coordinateCount() > 0 ? "speed" : "x", i,
                                   system->describe());
        }
        return {};
    }

    const detail::Graph& graph_;
};

} // namespace

NonSmoothDynamicalSystem::NonSmoothDynamicalSystem(Real t0, Real finalT) {
    auto graph = std::make_unique<detail::Graph>(detail::requireFinite("The initial time", t0));
    graph_ = graph.get();
    adoptSystemGuts(std::make_unique<GraphGuts>(*graph_));
    Subsystem handle;
    handle.adoptSubsystemGuts(std::move(graph));
    adoptSubsystem(handle);
    setT(finalT);
}

Real NonSmoothDynamicalSystem::t0() const { return graph_->startTime; }

void NonSmoothDynamicalSystem::setT(Real finalT) {
    if (!(finalT >= t0()))
        detail::failArgument("The final time is {}. Give one that is not earlier than t0 = {}.",
                             detail::Shown{finalT}, t0());
    finalT_ = finalT;
}

void NonSmoothDynamicalSystem::insertDynamicalSystem(const SP::DynamicalSystem& system) {
    graph_->insert(system);
}
void NonSmoothDynamicalSystem::removeDynamicalSystem(const SP::DynamicalSystem& system) {
    graph_->remove(system);
}
void NonSmoothDynamicalSystem::link(const SP::Interaction& interaction,
                                    const SP::DynamicalSystem& first,
                                    const SP::DynamicalSystem& second) {
    graph_->link(interaction, first, second);
}
void NonSmoothDynamicalSystem::removeInteraction(const SP::Interaction& interaction) {
    graph_->unlink(interaction);
}
int NonSmoothDynamicalSystem::getNumberOfDS() const {
    return static_cast<int>(graph_->systems().size());
}
int NonSmoothDynamicalSystem::getNumberOfInteractions() const {
    return static_cast<int>(graph_->interactions().size());
}
void NonSmoothDynamicalSystem::setName(const SP::DynamicalSystem& system, const std::string& name) {
    detail::Graph::setName(system, name);
}
void NonSmoothDynamicalSystem::setName(const SP::Interaction& interaction,
                                       const std::string& name) {
    detail::Graph::setName(interaction, name);
}

Real NonSmoothDynamicalSystem::calcKineticEnergy(const State& state) const {
    return graph_->provider(state).calcKineticEnergy(state);
}

void useEventDrivenContact(NonSmoothDynamicalSystem& system, const ImpulseSolverOptions& options) {
    system.graph().useEvents(options);
}

} // namespace carom
