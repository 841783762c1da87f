#include "Simbody/contact/GeneralContactSubsystem.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/contact/detail/SurfaceSet.h"

#include <deque>

namespace carom::detail {

namespace {

class ContactSets final : public Subsystem::Guts {
public:
    ContactSets() : Guts("GeneralContactSubsystem", "1") {}
    static ContactSets& of(const GeneralContactSubsystem& handle) {
        return const_cast<ContactSets&>(static_cast<const ContactSets&>(handle.getSubsystemGuts()));
    }

    SurfaceSet& at(ContactSetIndex set) {
        requireIndex("A contact set", set, std::ssize(sets));
        return sets[set];
    }
    SurfaceSet& upd(ContactSetIndex set) {
        SurfaceSet& surfaces = at(set);
        invalidateSubsystemTopologyCache();
        return surfaces;
    }

    const Array_<Contact>& contacts(const State& state, ContactSetIndex set) {
        state.requireStage(Stage::Position, "GeneralContactSubsystem::getContacts");
        const SurfaceSet& surfaces = at(set);
        indexIn(state); // A State of an older topology may have fewer sets than there are.
        auto& [found, search] = valueAs<Results>(updCacheEntry(state, results_[set]));
        if (isCacheValueRealized(state, results_[set])) return found;
        surfaces.findContacts(state, search, found);
        for (Contact& contact : found) {
            Overlap& overlap = contact.overlap;
            if (overlap.kind != Overlap::Kind::Circular &&
                overlap.kind != Overlap::Kind::Elliptical)
                continue;
            overlap.kind = Overlap::Kind::PointInGround;
            overlap.X_S1C = search.poses[overlap.surface1] * overlap.X_S1C;
        }
        markCacheValueRealized(state, results_[set]);
        return found;
    }

    std::deque<SurfaceSet> sets;

private:
    struct Results {
        Array_<Contact> contacts;
        SurfaceSearch search;
    };

    int realizeSubsystemTopologyImpl(State& state) const override {
        for (const SurfaceSet& set : sets) set.requireSound();
        results_.resize(sets.size());
        for (CacheEntryIndex& entry : results_)
            entry = allocateLazyCacheEntry(state, Stage::Position, new Value<Results>());
        return 0;
    }
    bool isIdleAtImpl(Stage) const override { return true; }
    bool schedulesNothingImpl() const override { return true; }
    void appendParametersImpl(std::vector<Real>& numbers) const override {
        for (const SurfaceSet& set : sets) set.appendParameters(numbers);
    }

    mutable std::vector<CacheEntryIndex> results_; // Written by realizeTopology() only.
};

} // namespace

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using carom::detail::ContactSets;

GeneralContactSubsystem::GeneralContactSubsystem(MultibodySystem& system) {
    adoptSubsystemGuts(std::make_unique<ContactSets>());
    system.adoptSubsystem(*this);
}

bool GeneralContactSubsystem::isInstanceOf(const Subsystem& handle) {
    return handle.hasGuts() &&
           dynamic_cast<const ContactSets*>(&handle.getSubsystemGuts()) != nullptr;
}

ContactSetIndex GeneralContactSubsystem::createContactSet() {
    invalidateSubsystemTopologyCache();
    ContactSets::of(*this).sets.emplace_back();
    return ContactSetIndex(getNumContactSets() - 1);
}

void GeneralContactSubsystem::addBody(ContactSetIndex set, const MobilizedBody& body,
                                      const ContactGeometry& shape, const Transform& X_BS) {
    if (!body.getMatterSubsystem().isInSameSystem(*this))
        carom::detail::failArgument("A GeneralContactSubsystem was given body {} of another "
                                    "System. Give it bodies of its own.",
                                    int(body.getMobilizedBodyIndex()));
    ContactSets::of(*this).upd(set).add({body, X_BS, ContactSurface().setShape(shape)});
}

const carom::detail::SurfaceSet& GeneralContactSubsystem::surfaces(ContactSetIndex set) const {
    return ContactSets::of(*this).at(set);
}
int GeneralContactSubsystem::getNumContactSets() const {
    return static_cast<int>(ContactSets::of(*this).sets.size());
}
int GeneralContactSubsystem::getNumBodies(ContactSetIndex set) const {
    return surfaces(set).size();
}

const MobilizedBody& GeneralContactSubsystem::getBody(ContactSetIndex set,
                                                      ContactSurfaceIndex index) const {
    return surfaces(set)[index].body;
}
const ContactGeometry& GeneralContactSubsystem::getBodyGeometry(ContactSetIndex set,
                                                                ContactSurfaceIndex index) const {
    return surfaces(set)[index].surface.getShape();
}
ContactGeometry& GeneralContactSubsystem::updBodyGeometry(ContactSetIndex set,
                                                          ContactSurfaceIndex index) {
    return ContactSets::of(*this).upd(set)[index].surface.updShape();
}
const Transform& GeneralContactSubsystem::getBodyTransform(ContactSetIndex set,
                                                           ContactSurfaceIndex index) const {
    return surfaces(set)[index].X_BS;
}
Transform& GeneralContactSubsystem::updBodyTransform(ContactSetIndex set,
                                                     ContactSurfaceIndex index) {
    return ContactSets::of(*this).upd(set)[index].X_BS;
}

const Array_<Contact>& GeneralContactSubsystem::getContacts(const State& state,
                                                            ContactSetIndex set) const {
    return ContactSets::of(*this).contacts(state, set);
}

} // namespace SimTK::inline carom_abi
