#include "Simbody/contact/CompliantContactSubsystem.h"

#include "Simbody/contact/detail/ContactModels.h"
#include "Simbody/contact/detail/ParameterChecks.h"
#include "Simbody/visualizer/detail/ContactSource.h"

namespace carom::detail {

namespace {

constexpr ParameterChecks CompliantSetting{"a CompliantContactSubsystem"};

class CompliantContacts final : public ForceSubsystem::Guts, public ContactSource {
public:
    explicit CompliantContacts(const ContactTrackerSubsystem& given)
        : Guts("CompliantContactSubsystem", "1"),
          tracker(ContactTrackerSubsystem::downcast(
              given.getSubsystemGuts().getOwnerSubsystemHandle())) {}
    static CompliantContacts& of(const CompliantContactSubsystem& handle) {
        return const_cast<CompliantContacts&>(
            static_cast<const CompliantContacts&>(handle.getRep()));
    }

    void calcPatch(const State& state, const Overlap& overlap, ContactPatch& patch) const {
        const SurfaceSet& surfaces = tracker.surfaces();
        calcContactPatch(surfaces, overlap, surfaces.findRelativeVelocity(state, overlap),
                         transitionSpeed, patch);
    }

    const Array_<ContactForce>& forces(const State& state) const {
        state.requireStage(Stage::Velocity, "CompliantContactSubsystem::getContactForce");
        Results& results = resultsIn(state);
        if (isCacheValueRealized(state, results_)) return results.forces;
        results.forces.clear();
        results.surfaces.clear();
        const ContactSnapshot& contacts = tracker.getActiveContacts(state);
        for (int i = 0; i < contacts.getNumContacts(); ++i) {
            const Overlap& overlap = contacts.getContact(i).overlap;
            calcPatch(state, overlap, results.patch);
            if (!results.patch.isValid()) continue;
            results.forces.emplace_back(results.patch.getContactForce())
                .changeFrameInPlace(tracker.surfaces()[overlap.surface1].poseIn(state));
            results.surfaces.emplace_back(overlap.surface1, overlap.surface2);
        }
        markCacheValueRealized(state, results_);
        return results.forces;
    }

    // That of the springs at rest, so that it depends on q alone. A ContactForce leaves out those
    // that part too fast to push.
    Real calcPotentialEnergy(const State& state) const override {
        Real energy = 0;
        const ContactSnapshot& contacts = tracker.getActiveContacts(state);
        ContactPatch& patch = resultsIn(state).patch;
        for (int i = 0; i < contacts.getNumContacts(); ++i) {
            calcContactPatch(tracker.surfaces(), contacts.getContact(i).overlap,
                             SpatialVec(Vec3(0)), transitionSpeed, patch);
            energy += patch.getContactForce().getPotentialEnergy();
        }
        return energy;
    }

    void appendContacts(const State& state, std::vector<ShownContact>& contacts) const override {
        for (const ContactForce& force : forces(state))
            contacts.push_back({force.getContactPoint(), force.getForceOnSurface2()[1]});
    }

    void requireTracking() const {
        if (!tracksEnergy)
            fail("The dissipated energy is not tracked. Call setTrackDissipatedEnergy(true) before "
                 "realizeTopology().");
    }

    const ContactTrackerSubsystem& tracker;
    Real transitionSpeed = 0.01;
    bool tracksEnergy = false;

private:
    struct Results {
        Array_<ContactForce> forces;
        std::vector<std::pair<int, int>> surfaces; // Of each force.
        ContactPatch patch;
    };

    Results& resultsIn(const State& state) const {
        return valueAs<Results>(updCacheEntry(state, results_));
    }

    int realizeSubsystemTopologyImpl(State& state) const override {
        const SurfaceSet& surfaces = tracker.surfaces();
        for (int i = 0; i < surfaces.size(); ++i) {
            const ContactSurface& surface = surfaces[i].surface;
            if (!surface.getMaterial().isValid())
                failArgument("The material of {} has no stiffness. Give it one above zero.",
                             surfaces.describe(i));
            if (ContactGeometry::TriangleMesh::isInstance(surface.getShape()) &&
                surface.getThickness() == 0)
                failArgument("The thickness of {} is 0. Give its ContactSurface the thickness of "
                             "its elastic layer.",
                             surfaces.describe(i));
        }
        results_ = allocateLazyCacheEntry(state, Stage::Velocity, new Value<Results>());
        if (tracksEnergy) allocateZ(state, Vector(1, 0.0));
        return 0;
    }

    int realizeSubsystemDynamicsImpl(const State& state) const override {
        Vector_<SpatialVec>& bodyForces =
            MultibodySystem::downcast(getSystem()).updRigidBodyForces(state, Stage::Dynamics);
        const SurfaceSet& surfaces = tracker.surfaces();
        const Results& results = resultsIn(state);
        Real power = 0;
        for (std::size_t i = 0; const ContactForce& force : forces(state)) {
            const auto [first, second] = results.surfaces[i++];
            for (const auto& [surface, sign] : {std::pair(first, -1.0), {second, 1.0}}) {
                const MobilizedBody& body = surfaces[surface].body;
                bodyForces[body.getMobilizedBodyIndex()] +=
                    sign * shiftForceFromTo(force.getForceOnSurface2(), force.getContactPoint(),
                                            body.getBodyOriginLocation(state));
            }
            power += force.getPowerDissipation();
        }
        if (tracksEnergy) updZDot(state)[0] = power;
        return 0;
    }

    bool isIdleAtImpl(Stage stage) const override { return stage != Stage::Dynamics; }
    bool schedulesNothingImpl() const override { return true; }
    void appendParametersImpl(std::vector<Real>& numbers) const override {
        numbers.push_back(transitionSpeed);
    }

    mutable CacheEntryIndex results_; // Written by realizeTopology() only.
};

} // namespace

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using carom::detail::CompliantContacts;
using carom::detail::CompliantSetting;

CompliantContactSubsystem::CompliantContactSubsystem(MultibodySystem& system,
                                                     const ContactTrackerSubsystem& tracker) {
    if (!tracker.getSystem().isSameSystem(system))
        carom::detail::failArgument("A CompliantContactSubsystem was given the tracker of another "
                                    "System. Give it one of its own.");
    adoptSubsystemGuts(std::make_unique<CompliantContacts>(tracker));
    system.addForceSubsystem(*this);
}

bool CompliantContactSubsystem::isInstanceOf(const ForceSubsystem& handle) {
    return handle.hasGuts() && dynamic_cast<const CompliantContacts*>(&handle.getRep()) != nullptr;
}

const ContactTrackerSubsystem& CompliantContactSubsystem::getContactTrackerSubsystem() const {
    return CompliantContacts::of(*this).tracker;
}

void CompliantContactSubsystem::setTransitionVelocity(Real speed) {
    CompliantSetting.positive("transition velocity", speed);
    if (std::exchange(CompliantContacts::of(*this).transitionSpeed, speed) != speed)
        invalidateSubsystemTopologyCache();
}
Real CompliantContactSubsystem::getTransitionVelocity() const {
    return CompliantContacts::of(*this).transitionSpeed;
}

void CompliantContactSubsystem::setTrackDissipatedEnergy(bool tracks) {
    if (std::exchange(CompliantContacts::of(*this).tracksEnergy, tracks) != tracks)
        invalidateSubsystemTopologyCache();
}
bool CompliantContactSubsystem::getTrackDissipatedEnergy() const {
    return CompliantContacts::of(*this).tracksEnergy;
}

Real CompliantContactSubsystem::getDissipatedEnergy(const State& state) const {
    CompliantContacts::of(*this).requireTracking();
    return getZ(state)[0];
}

void CompliantContactSubsystem::setDissipatedEnergy(State& state, Real energy) const {
    CompliantContacts::of(*this).requireTracking();
    updZ(state)[0] = CompliantSetting.nonNegative("dissipated energy", energy);
}

int CompliantContactSubsystem::getNumContactForces(const State& state) const {
    return static_cast<int>(CompliantContacts::of(*this).forces(state).size());
}

const ContactForce& CompliantContactSubsystem::getContactForce(const State& state, int n) const {
    carom::detail::requireIndex("CompliantContactSubsystem::getContactForce", n,
                                getNumContactForces(state));
    return CompliantContacts::of(*this).forces(state)[n];
}

const ContactForce& CompliantContactSubsystem::getContactForceById(const State& state,
                                                                   ContactId id) const {
    static const ContactForce none;
    const Array_<ContactForce>& forces = CompliantContacts::of(*this).forces(state);
    const ContactForce* const found =
        std::ranges::lower_bound(forces, id, std::less<int>(), &ContactForce::getContactId);
    return found != forces.end() && found->getContactId() == id ? *found : none;
}

bool CompliantContactSubsystem::calcContactPatchDetailsById(const State& state, ContactId id,
                                                            ContactPatch& patch) const {
    state.requireStage(Stage::Velocity, "CompliantContactSubsystem::calcContactPatchDetailsById");
    const ContactTrackerSubsystem& tracker = getContactTrackerSubsystem();
    const Contact& contact = tracker.getActiveContacts(state).getContactById(id);
    patch.clear();
    if (contact.isEmpty()) return false;
    CompliantContacts::of(*this).calcPatch(state, contact.overlap, patch);
    patch.changeFrameInPlace(tracker.surfaces()[contact.getSurface1()].poseIn(state));
    return patch.isValid();
}

} // namespace SimTK::inline carom_abi
