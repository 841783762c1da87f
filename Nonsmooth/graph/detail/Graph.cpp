#include "Nonsmooth/graph/detail/GraphProvider.h"
#include "Nonsmooth/graph/detail/RigidPose.h"
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/utilities/detail/Hash.h"

namespace carom::detail {

namespace {

/// Calls copy(q, u, count) for each run of coordinates whose rates are just their speeds.
template <class Copy> void forEachPlainRun(std::span<const Place> rigidBodies, int nq, Copy copy) {
    Place next;
    for (const Place& body : rigidBodies) {
        copy(next.q, next.v, body.q - next.q);
        next = {body.q + 7, body.v + 6};
    }
    copy(next.q, next.v, nq - next.q);
}

} // namespace

Graph::~Graph() {
    for (const SP::DynamicalSystem& system : systems_) {
        system->graph_ = nullptr;
        system->index_ = -1;
    }
    for (const SP::Interaction& interaction : interactions_) interaction->graph_ = nullptr;
}

void Graph::insert(const SP::DynamicalSystem& system) {
    if (!system) failArgument("insertDynamicalSystem was given null. Give it a dynamical system.");
    if (system->graph_ == this) return;
    if (system->graph_)
        failArgument("{} is already in another NonSmoothDynamicalSystem. Make a new one for this.",
                     system->describe());
    invalidateSubsystemTopologyCache();
    system->graph_ = this;
    system->index_ = static_cast<int>(systems_.size());
    hasWatchers_ = hasWatchers_ || system->reactions_[0] || system->reactions_[1];
    systems_.push_back(system);
}

void Graph::requireMember(const SP::DynamicalSystem& system) const {
    if (!system || system->graph_ != this)
        failArgument(
            "The NonSmoothDynamicalSystem does not hold {}. Call insertDynamicalSystem first.",
            system ? system->describe() : "a null dynamical system");
}

void Graph::remove(const SP::DynamicalSystem& system) {
    requireMember(system);
    invalidateSubsystemTopologyCache();
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it may refer into the list.
    const SP::DynamicalSystem leaving = system;
    for (const SP::Interaction& interaction : std::vector(interactions_))
        if (std::ranges::count(interaction->ends_, leaving.get()) > 0) unlink(interaction);
    systems_.erase(systems_.begin() + leaving->index_);
    for (int i = 0; const SP::DynamicalSystem& other : systems_) other->index_ = i++;
    leaving->graph_ = nullptr;
    leaving->index_ = -1;
}

void Graph::link(const SP::Interaction& interaction, const SP::DynamicalSystem& first,
                 const SP::DynamicalSystem& second) {
    if (!interaction) failArgument("link was given a null interaction. Give it an Interaction.");
    if (interaction->graph_)
        failArgument("{} is already linked. Make another Interaction; it may share the law and the "
                     "relation.",
                     interaction->describe());
    requireMember(first);
    if (second) requireMember(second);
    interaction->graph_ = this;
    interaction->id_ = nextId_;
    interaction->ends_ = {first.get(), second == first ? nullptr : second.get()};
    try {
        requireFittingRelation(*interaction);
    } catch (...) {
        interaction->graph_ = nullptr;
        throw;
    }
    interactions_.push_back(interaction);
    ++nextId_;
    noteChange();
    if (std::ranges::count(interaction->watched_, nullptr) < Interaction::WatchedCount)
        noteWatcher();
}

void Graph::unlink(const SP::Interaction& interaction) {
    if (!interaction || interaction->graph_ != this)
        failArgument("The NonSmoothDynamicalSystem does not hold {}. Remove only what is linked.",
                     interaction ? interaction->describe() : "a null interaction");
    interaction->graph_ = nullptr;
    interactions_.erase(interactions_.begin() + siteOf(interaction->id_));
    noteChange();
}

int Graph::siteOf(std::uint64_t id) const {
    const auto idOf = [](const SP::Interaction& interaction) { return interaction->id_; };
    return static_cast<int>(std::ranges::lower_bound(interactions_, id, {}, idOf) -
                            interactions_.begin());
}

Place Graph::placeOf(const State& state, int system) const {
    const SubsystemIndex own = indexIn(state);
    const bool isFirstOrder = systems_[system]->equation().kind == Equation::Kind::FirstOrder;
    return {state.getQStart(own) + places_[system].q,
            (isFirstOrder ? state.getNU() + state.getZStart(own) : int(state.getUStart(own))) +
                places_[system].v};
}

std::unique_ptr<ImpulseProvider> Graph::makeProvider(const State& state) const {
    return std::make_unique<GraphProvider>(*this, state);
}

GraphProvider& Graph::provider(const State& state) const {
    return static_cast<GraphProvider&>(path(state).provider());
}

std::vector<Real>& Graph::updInputs(State& state) const {
    auto& inputs = valueAs<std::vector<Real>>(updDiscreteVariable(state, inputs_));
    inputs.resize(state.getNU() + state.getNZ());
    return inputs;
}

void Graph::normalizeQuaternions(State& state) const {
    Real* const q = updQ(state).data();
    for (const Place& body : rigidBodies_)
        Vec4::updAs(q + body.q + 3) = Vec4::getAs(q + body.q + 3).normalize();
}

int Graph::realizeSubsystemTopologyImpl(State& state) const {
    int nq = 0, nu = 0, nz = 0;
    places_.clear();
    rigidBodies_.clear();
    for (const SP::DynamicalSystem& system : systems_) {
        int& speeds = system->equation().kind == Equation::Kind::FirstOrder ? nz : nu;
        places_.push_back({nq, speeds});
        if (system->equation().kind == Equation::Kind::NewtonEuler)
            rigidBodies_.push_back(places_.back());
        nq += system->coordinateCount();
        speeds += system->dimension();
    }
    gatherMirror();
    allocateQ(state, Vector(nq, mirror_.get(), true));
    allocateU(state, Vector(nu, mirror_.get() + nq, true));
    allocateZ(state, Vector(nz, mirror_.get() + nq + nu, true));
    allocateQErr(state, static_cast<int>(rigidBodies_.size()));
    allocateLaws(state, static_cast<int>(interactions_.size()));
    inputs_ = allocateDiscreteVariable(state, Stage::Dynamics, new Value<std::vector<Real>>());
    state.setTime(startTime);
    return 0;
}

int Graph::realizeSubsystemPositionImpl(const State& state) const {
    Real* error = updQErr(state).data();
    for (const Place& body : rigidBodies_) {
        const Real length = Vec4::getAs(getQ(state).data() + body.q + 3).norm();
        if (length < SqrtEps)
            fail("The quaternion at {} is zero at t = {}. Give (1, 0, 0, 0) for no rotation.",
                 getSystem().describeVariable(state, getQStart(state) + body.q + 3),
                 Shown{state.getTime()});
        *error++ = length - 1;
    }
    return 0;
}

int Graph::realizeSubsystemVelocityImpl(const State& state) const {
    const Real* const u = getU(state).data();
    Vector& qDot = updQDot(state);
    forEachPlainRun(rigidBodies_, qDot.size(),
                    [&](int q, int v, int count) { std::copy_n(u + v, count, qDot.data() + q); });
    for (const Place& body : rigidBodies_)
        calcPoseRate(getQ(state).data() + body.q, u + body.v, qDot.data() + body.q);
    return 0;
}

int Graph::realizeSubsystemDynamicsImpl(const State& state) const {
    provider(state).calcAppliedForces(state);
    realizeLawForces(state);
    return 0;
}

int Graph::realizeSubsystemAccelerationImpl(const State& state) const {
    provider(state).calcAccelerations(state, state.updYDot().data() + state.getNQ());
    const Real* const uDot = updUDot(state).data();
    Vector& qDotDot = updQDotDot(state);
    forEachPlainRun(rigidBodies_, qDotDot.size(), [&](int q, int v, int count) {
        std::copy_n(uDot + v, count, qDotDot.data() + q);
    });
    for (const Place& body : rigidBodies_) {
        const Real* const q = getQ(state).data() + body.q;
        calcPoseRate(q, uDot + body.v, qDotDot.data() + body.q);
        Vec4::updAs(qDotDot.data() + body.q + 3) -=
            Vec3::getAs(getU(state).data() + body.v + 3).normSqr() / 4 * Vec4::getAs(q + 3);
    }
    return 0;
}

// The memory of a law is found by its interaction's id.
void Graph::transferImpl(Archive& archive) const {
    constexpr const char* remedy =
        "Before restoring, link and remove interactions as the run had done by then.";
    archive.requireSame("the number of interactions", std::to_string(interactions_.size()), remedy);
    for (const SP::Interaction& interaction : interactions_)
        archive.requireSame("an interaction", interaction->describe(), remedy);
}

std::uint64_t Graph::hashStructureImpl() const {
    Hash hash;
    for (const SP::DynamicalSystem& system : systems_) {
        hash.add(system->coordinateCount());
        hash.add(system->dimension());
    }
    return hash.value();
}

} // namespace carom::detail
