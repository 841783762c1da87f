// The subsystem that holds the nonsmooth laws of a MultibodySystem. It is added with the first of
// them.
#pragma once

#include "Nonsmooth/model/detail/LawSubsystem.h"
#include "Nonsmooth/multibody/UnilateralContact.h"
#include "Simbody/visualizer/detail/ContactSource.h"

namespace carom::detail {

class ContactSubsystem final : public LawSubsystem, public ContactSource {
public:
    /// A law on the equations of some disabled constraints, one after another.
    struct Element {
        const UnilateralContact* contact = nullptr;
        std::vector<Constraint> constraints;
        std::shared_ptr<const NonSmoothLaw> law;
        Real sign = 1; ///< Of the first row.

        std::string describe() const;
    };

    explicit ContactSubsystem(const Matter& matter)
        : LawSubsystem("Contacts", "1"), matter_(matter) {}

    /// Null if the System has none.
    static const ContactSubsystem* find(const SimbodyMatterSubsystem& matter);
    static ContactSubsystem& of(SimbodyMatterSubsystem& matter);

    UnilateralContactIndex adopt(std::unique_ptr<UnilateralContact> contact);
    /// Returns its site.
    int adopt(const Constraint& constraint, std::shared_ptr<const NonSmoothLaw> law);
    const std::vector<std::unique_ptr<UnilateralContact>>& contacts() const { return contacts_; }
    void appendContacts(const State& state, std::vector<ShownContact>& contacts) const override;

private:
    void findConstraints(State& state, Element& element) const;

    std::unique_ptr<ImpulseProvider> makeProvider(const State& state) const override;
    int realizeSubsystemTopologyImpl(State& state) const override;
    int realizeSubsystemDynamicsImpl(const State& state) const override {
        realizeLawForces(state);
        return 0;
    }
    int calcDecorativeGeometryAndAppendImpl(const State& state, Stage stage,
                                            Array_<DecorativeGeometry>& geometry) const override;
    bool isIdleAtImpl(Stage stage) const override { return stage != Stage::Dynamics; }
    std::uint64_t hashStructureImpl() const override { return elements_.size(); }

    const Matter& matter_;
    std::vector<std::unique_ptr<UnilateralContact>> contacts_;
    mutable std::vector<Element>
        elements_; // Those of the contacts are completed by realizeTopology().
};

} // namespace carom::detail
