// The subsystem behind RigidContactSubsystem. It keeps the contacts of the last step in the State,
// and applies their forces there.
#pragma once

#include "Nonsmooth/rigid/detail/ShapeModel.h"
#include "Simbody/system/detail/Matter.h"
#include "Simbody/visualizer/detail/ContactSource.h"

namespace carom::detail {

/// Where two shapes touch, or may within a step. Vectors are in Ground's axes.
struct ContactPoint {
    std::array<int, 2> shapes;
    std::uint32_t id;
    std::array<Vec3, 2> levers; ///< From the M of each shape's body to its own point.
    Vec3 normal;
    Real gap;
};

struct KeptContact {
    ContactPoint point;
    Vec3 force;
    ContactStatus status;

    void transfer(Archive& archive) {
        archive(point.shapes, point.id, point.levers, point.normal, point.gap, force, status);
    }
};

/// What a step leaves for the user and for the next.
struct ShapeMemory {
    // Of the State at its end. Any other has been changed since.
    Real time = NaN, fingerprint = NaN;
    Real longestStep = 0; ///< The first half of one as long opens no overlap.
    Real error = 0;
    Real forceSpan = 0;                ///< The time over which the forces are means.
    std::vector<KeptContact> contacts; ///< Sorted by their shapes.
    /// What the speeds at which bodies are still landing have beyond u, if any have rebounded.
    std::vector<Real> lag;
    Real lagTime = 0; ///< Until they have landed.

    bool belongsTo(const State& state) const;
    void transfer(Archive& archive) {
        archive(time, fingerprint, longestStep, error, forceSpan, contacts, lag, lagTime);
    }
};

class RigidShapes final : public Subsystem::Guts, public ContactSource {
public:
    static constexpr const char* MethodName = "RigidContact";

    explicit RigidShapes(const Matter& matter)
        : Guts("RigidContactSubsystem", "1"), matter_(matter) {}

    const Matter& matter() const { return matter_; }
    const ShapeModel& model() const { return model_; }
    ShapeModel& updModel() {
        invalidateSubsystemTopologyCache();
        return model_;
    }
    const ShapeMemory& memory(const State& state) const {
        return valueAs<ShapeMemory>(getDiscreteVariable(state, memory_));
    }
    ShapeMemory& updMemory(State& state) const {
        return valueAs<ShapeMemory>(updDiscreteVariable(state, memory_));
    }

    std::vector<RigidContact> findContacts(const State& state) const;
    SpatialVec calcForceOnBody(const State& state, int body) const;
    void appendContacts(const State& state, std::vector<ShownContact>& contacts) const override;

private:
    int realizeSubsystemTopologyImpl(State& state) const override;
    int realizeSubsystemDynamicsImpl(const State& state) const override;
    int calcDecorativeGeometryAndAppendImpl(const State& state, Stage stage,
                                            Array_<DecorativeGeometry>& geometry) const override;
    void appendParametersImpl(std::vector<Real>& numbers) const override;
    bool isIdleAtImpl(Stage stage) const override { return stage != Stage::Dynamics; }
    bool isRealizedLateImpl() const override { return true; }
    bool schedulesNothingImpl() const override { return true; }
    std::uint64_t hashStructureImpl() const override { return model_.shapes.size(); }

    /// Calls visit(body, force at its origin) for both sides of each contact.
    template <class Visit>
    void forEachBodyForce(const State& state, const MatterCache& cache, Visit visit) const;

    const Matter& matter_;
    // Completed by realizeTopology(), and only read afterwards.
    mutable ShapeModel model_;
    mutable DiscreteVariableIndex memory_;
};

} // namespace carom::detail
