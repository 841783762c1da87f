// The subsystem behind NonSmoothDynamicalSystem.
#pragma once

#include "Nonsmooth/graph/DynamicalSystems.h"
#include "Nonsmooth/graph/Interaction.h"
#include "Nonsmooth/model/detail/LawSubsystem.h"

namespace carom::detail {

class GraphProvider;

/// Where a dynamical system starts: among the q of the whole System, and among its u and then z.
struct Place {
    int q = 0, v = 0;
};

class Graph final : public LawSubsystem {
public:
    explicit Graph(Real t0) : LawSubsystem("NonSmoothDynamicalSystem", "1"), startTime(t0) {}
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;
    ~Graph() override;

    void insert(const SP::DynamicalSystem& system);
    void remove(const SP::DynamicalSystem& system);
    void link(const SP::Interaction& interaction, const SP::DynamicalSystem& first,
              const SP::DynamicalSystem& second);
    void unlink(const SP::Interaction& interaction);
    template <class Part>
    static void setName(const std::shared_ptr<Part>& part, const std::string& name) {
        if (!part) failEmptyHandle("dynamical system or interaction");
        part->name_ = name;
    }

    const std::vector<SP::DynamicalSystem>& systems() const { return systems_; }
    const std::vector<SP::Interaction>& interactions() const { return interactions_; }
    static std::array<const DynamicalSystem*, 2> endsOf(const Interaction& interaction) {
        return interaction.ends_;
    }
    int siteOf(std::uint64_t id) const;
    /// It counts the changes that need no new topology.
    std::uint64_t revision() const { return revision_; }
    void noteChange() { ++revision_; }

    Place placeOf(const State& state, int system) const;
    GraphProvider& provider(const State& state) const;
    /// Laid out as the speeds, or empty if none has been set.
    const std::vector<Real>& inputs(const State& state) const {
        return valueAs<std::vector<Real>>(getDiscreteVariable(state, inputs_));
    }
    std::vector<Real>& updInputs(State& state) const;
    void normalizeQuaternions(State& state) const;

    // The vectors that follow a Simulation. These are in Mirror.cpp.
    /// Copies to them from a State, which must then last until stopShowing().
    void show(const State& state);
    void stopShowing(const State& state) {
        if (shown_ == &state) shown_ = nullptr;
    }
    std::span<const Real> mirror() const { return {mirror_.get(), std::size_t(mirrorSize_)}; }
    /// Copies to the State what the user has written to them since.
    void takeWrites(State& state) const;
    /// Someone has asked for a result, which must be kept up to date from now on.
    void noteWatcher();

    const Real startTime;

private:
    void requireMember(const SP::DynamicalSystem& system) const;
    void gatherMirror() const;
    /// Calls visit(some of the State's y, its place in the mirror).
    template <class Visit> void forEachMirroredRun(const State& state, Visit visit) const;
    void showResults(const State& state) const;

    std::unique_ptr<ImpulseProvider> makeProvider(const State& state) const override;
    int realizeSubsystemTopologyImpl(State& state) const override;
    int realizeSubsystemPositionImpl(const State& state) const override;
    int realizeSubsystemVelocityImpl(const State& state) const override;
    int realizeSubsystemDynamicsImpl(const State& state) const override;
    int realizeSubsystemAccelerationImpl(const State& state) const override;
    bool isIdleAtImpl(Stage stage) const override {
        return stage == Stage::Time || stage == Stage::Report ||
               (stage == Stage::Position && rigidBodies_.empty());
    }
    std::uint64_t hashStructureImpl() const override;
    void transferImpl(Archive& archive) const override;

    std::vector<SP::DynamicalSystem> systems_;
    std::vector<SP::Interaction> interactions_;
    std::uint64_t revision_ = 0, nextId_ = 0;
    const State* shown_ = nullptr;
    bool hasWatchers_ = false;

    // Written by realizeTopology(), and only read afterwards. They count within this subsystem.
    mutable std::vector<Place> places_;
    mutable std::vector<Place> rigidBodies_;
    mutable DiscreteVariableIndex inputs_;
    mutable std::shared_ptr<Real[]>
        mirror_; // The systems' own vectors are windows on this q, u and z.
    mutable int mirrorSize_ = 0;
};

} // namespace carom::detail
