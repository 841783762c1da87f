#include "Simbody/contact/ContactTrackerSubsystem.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/contact/detail/SurfaceSet.h"

namespace carom::detail {

class Tracker final : public Subsystem::Guts {
public:
    Tracker() : Guts("ContactTrackerSubsystem", "1") {}
    static const Tracker& of(const ContactTrackerSubsystem& handle) {
        return static_cast<const Tracker&>(handle.getSubsystemGuts());
    }
    static const Tracker& realized(const ContactTrackerSubsystem& handle) {
        if (!handle.subsystemTopologyHasBeenRealized())
            fail<Exception::RealizeTopologyMustBeCalledFirst>(
                "The contact surfaces have not been numbered yet. Call system.realizeTopology() "
                "first.");
        return of(handle);
    }

    const ContactSnapshot& contacts(const State& state) const {
        state.requireStage(Stage::Position, "ContactTrackerSubsystem::getActiveContacts");
        auto& [snapshot, search] = valueAs<Results>(updCacheEntry(state, results_));
        if (isCacheValueRealized(state, results_)) return snapshot;
        snapshot.time_ = state.getTime();
        surfaces.findContacts(state, search, snapshot.contacts_);
        markCacheValueRealized(state, results_);
        return snapshot;
    }

    // Written by realizeTopology(), and only read afterwards.
    mutable SurfaceSet surfaces;
    mutable std::vector<int> firstSurfaceOfBody;

private:
    struct Results {
        ContactSnapshot snapshot;
        SurfaceSearch search;
    };

    int realizeSubsystemTopologyImpl(State& state) const override {
        const SimbodyMatterSubsystem& matter =
            MultibodySystem::downcast(getSystem()).getMatterSubsystem();
        surfaces = {};
        firstSurfaceOfBody.clear();
        for (MobilizedBodyIndex b(0); b < matter.getNumBodies(); ++b) {
            const MobilizedBody& mobilized = matter.getMobilizedBody(b);
            const Body& body = mobilized.getBody();
            firstSurfaceOfBody.push_back(surfaces.size());
            for (int i = 0; i < body.getNumContactSurfaces(); ++i)
                surfaces.add(
                    {mobilized, body.getContactSurfaceTransform(i), body.getContactSurface(i)});
        }
        firstSurfaceOfBody.push_back(surfaces.size());
        results_ = allocateLazyCacheEntry(state, Stage::Position, new Value<Results>());
        return 0;
    }
    bool isIdleAtImpl(Stage) const override { return true; }
    bool schedulesNothingImpl() const override { return true; }

    void appendParametersImpl(std::vector<Real>& numbers) const override {
        surfaces.appendParameters(numbers);
    }

    int calcDecorativeGeometryAndAppendImpl(const State&, Stage stage,
                                            Array_<DecorativeGeometry>& geometry) const override {
        for (int i = 0; stage == Stage::Topology && i < surfaces.size(); ++i) {
            const auto& [body, X_BS, surface] = surfaces[i];
            appendShapeDecoration(body, surface.getShape(), X_BS, geometry);
        }
        return 0;
    }

    mutable CacheEntryIndex results_;
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using carom::detail::Tracker;

const Contact& ContactSnapshot::getContactById(ContactId id) const {
    static const Contact none;
    const Contact* const found =
        std::ranges::lower_bound(contacts_, id, std::less<int>(), &Contact::getContactId);
    return found != contacts_.end() && found->getContactId() == id ? *found : none;
}

ContactId ContactSnapshot::getContactIdForSurfacePair(ContactSurfaceIndex one,
                                                      ContactSurfaceIndex other) const {
    const auto pairOf = [](int a, int b) { return std::pair(std::min(a, b), std::max(a, b)); };
    const auto surfacesOf = [&](const Contact& contact) {
        return pairOf(contact.getSurface1(), contact.getSurface2());
    };
    const Contact* const found =
        std::ranges::lower_bound(contacts_, pairOf(one, other), {}, surfacesOf);
    return found != contacts_.end() && surfacesOf(*found) == pairOf(one, other)
               ? found->getContactId()
               : ContactId();
}

std::ostream& operator<<(std::ostream& out, const ContactSnapshot& snapshot) {
    return out << "Contacts at t = " << snapshot.getTimestamp() << ": " << snapshot.getNumContacts()
               << '\n';
}

ContactTrackerSubsystem::ContactTrackerSubsystem(MultibodySystem& system) {
    adoptSubsystemGuts(std::make_unique<Tracker>());
    system.adoptSubsystem(*this);
}

bool ContactTrackerSubsystem::isInstanceOf(const Subsystem& handle) {
    return handle.hasGuts() && dynamic_cast<const Tracker*>(&handle.getSubsystemGuts()) != nullptr;
}

const carom::detail::SurfaceSet& ContactTrackerSubsystem::surfaces() const {
    return Tracker::of(*this).surfaces;
}

const ContactSnapshot& ContactTrackerSubsystem::getActiveContacts(const State& state) const {
    return Tracker::of(*this).contacts(state);
}
int ContactTrackerSubsystem::getNumSurfaces() const {
    return Tracker::realized(*this).surfaces.size();
}

ContactSurfaceIndex ContactTrackerSubsystem::getContactSurfaceIndex(MobilizedBodyIndex body,
                                                                    int ordinal) const {
    const std::vector<int>& first = Tracker::realized(*this).firstSurfaceOfBody;
    carom::detail::requireIndex("The body of a contact surface", body, std::ssize(first) - 1);
    carom::detail::requireIndex("A contact surface of a body", ordinal,
                                first[body + 1] - first[body]);
    return ContactSurfaceIndex(first[body] + ordinal);
}

const MobilizedBody& ContactTrackerSubsystem::getMobilizedBody(ContactSurfaceIndex surface) const {
    return Tracker::realized(*this).surfaces[surface].body;
}
const ContactSurface&
ContactTrackerSubsystem::getContactSurface(ContactSurfaceIndex surface) const {
    return Tracker::realized(*this).surfaces[surface].surface;
}
const Transform&
ContactTrackerSubsystem::getContactSurfaceTransform(ContactSurfaceIndex surface) const {
    return Tracker::realized(*this).surfaces[surface].X_BS;
}

} // namespace SimTK::inline carom_abi
