// The subsystem behind DeformableSubsystem. Its z is the displacement of each node, and then the
// velocity of each. It keeps the contacts of the last step in the State, and applies them there.
#pragma once

#include "Nonsmooth/deformable/DeformableSubsystem.h"
#include "Nonsmooth/deformable/contact/detail/WorkingPairs.h"
#include "Simbody/forces/Force.h"
#include "Simbody/visualizer/detail/ContactSource.h"
#include "Simbody/visualizer/detail/SurfaceSource.h"

namespace carom::detail {

class ContactSubsystem;

struct KeptTouch {
    FeaturePair pair;
    Touch touch;
    Real force = 0; ///< Along the normal.

    void transfer(Archive& archive) { archive(pair, touch, force); }
};

struct TouchMemory {
    /// Adds a share of the pairs' forces.
    void add(const std::vector<KeptTouch>& more, Real share);
    static std::vector<KeptTouch> loadedOf(const WorkingPairs& working);
    /// As the start of another iteration.
    void lendTo(WorkingPairs& working) const;
    void transfer(Archive& archive) { archive(fingerprint, touches); }

    Real fingerprint = NaN; ///< Of the State that it led to. Any other has been changed since.
    std::vector<KeptTouch> touches; ///< In the order of their pairs.
};

class Deformables final : public ForceSubsystem::Guts, public ContactSource, public SurfaceSource {
public:
    static constexpr const char* MethodName = "Deformable";

    Deformables(const SimbodyMatterSubsystem& matter, const ContactSubsystem& laws)
        : Guts("DeformableSubsystem", "1"), matter_(matter), laws_(laws) {}
    static const Deformables& of(const DeformableSubsystem& handle) {
        return static_cast<const Deformables&>(handle.getSubsystemGuts());
    }

    const SimbodyMatterSubsystem& matter() const { return matter_; }
    const ElasticModel& model() const { return model_; }
    const Surfaces& surfaces() const { return surfaces_; }
    ElasticModel& updModel() {
        invalidateSubsystemTopologyCache();
        return model_;
    }
    Surfaces& updSurfaces() {
        invalidateSubsystemTopologyCache();
        return surfaces_;
    }

    /// Where its z starts in y.
    int findStart(const State& state) const { return state.getZStart() + getZStart(state); }
    NodeView displacements(const State& state) const { return nodesAt(getZ(state).data(), 0); }
    NodeView velocities(const State& state) const { return nodesAt(getZ(state).data(), 1); }
    /// The first or the second half of a z.
    NodeView nodesAt(const Real* z, int half) const {
        const std::size_t count = model_.nodeCount();
        return {reinterpret_cast<const Vec3*>(z) + half * count, count};
    }
    std::span<Vec3> nodesAt(Real* z, int half) const {
        const NodeView view = nodesAt(static_cast<const Real*>(z), half);
        return {const_cast<Vec3*>(view.data()), view.size()};
    }

    const TouchMemory& memory(const State& state) const {
        return valueAs<TouchMemory>(getDiscreteVariable(state, memory_));
    }
    bool isMemoryOf(const State& state) const;
    /// For the State as it now stands.
    void remember(State& state, std::vector<KeptTouch> touches) const;

    Vec3 findGravity(const State& state) const;
    /// Needs stage Position.
    void placeObstacles(const State& state, Placement& placement) const;
    void addContactForces(const State& state, NodeField& forces) const;
    /// All but those of the supports and the contacts.
    NodeField calcNodeForces(const State& state) const;
    std::vector<ElasticContact> findContacts(const State& state) const;
    /// Of one of those contacts. It is at the origin of the obstacle's body.
    SpatialVec calcForceOnObstacle(const State& state, const ElasticContact& contact) const;

    Real calcPotentialEnergy(const State& state) const override;
    Real calcOwnKineticEnergy(const State& state) const override;
    void appendContacts(const State& state, std::vector<ShownContact>& contacts) const override;
    std::vector<std::array<int, 3>> listTriangles() const override;
    std::vector<ShownVertex> findVertices(const State& state) const override;

private:
    int realizeSubsystemTopologyImpl(State& state) const override;
    int realizeSubsystemDynamicsImpl(const State& state) const override;
    int realizeSubsystemAccelerationImpl(const State& state) const override;
    int calcDecorativeGeometryAndAppendImpl(const State& state, Stage stage,
                                            Array_<DecorativeGeometry>& geometry) const override;
    void appendParametersImpl(std::vector<Real>& numbers) const override;
    std::string describeZImpl(int index) const override;
    bool isIdleAtImpl(Stage stage) const override {
        return stage != Stage::Dynamics && stage != Stage::Acceleration;
    }
    bool schedulesNothingImpl() const override { return true; }
    std::uint64_t hashStructureImpl() const override { return surfaces_.faces.size(); }

    const MobilizedBody& bodyOf(const GivenObstacle& obstacle) const {
        return matter_.getMobilizedBody(MobilizedBodyIndex(obstacle.body));
    }
    bool isShown(int node) const { return !surfaces_.neighboursOf(node).empty(); }

    const SimbodyMatterSubsystem& matter_;
    const ContactSubsystem& laws_;
    // Completed by realizeTopology(), and only read afterwards.
    mutable ElasticModel model_;
    mutable Surfaces surfaces_;
    mutable std::vector<Force> gravities_;
    mutable DiscreteVariableIndex memory_;
};

} // namespace carom::detail
