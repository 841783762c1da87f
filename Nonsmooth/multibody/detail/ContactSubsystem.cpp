#include "Nonsmooth/events/EventDrivenContact.h"
#include "Nonsmooth/multibody/detail/MatterProvider.h"
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/system/MultibodySystem.h"

namespace carom::detail {

namespace {

/// The law that a UnilateralContact's own functions describe.
class SimbodyContactLaw final : public NonSmoothLaw {
public:
    SimbodyContactLaw(const UnilateralContact& contact, int size)
        : NonSmoothLaw(size), contact_(contact) {}

    void pose(const LawStep& step, Conditions& conditions) const override {
        if (!contact_.isProximal(step.state, Infinity)) return;
        const Real restitution = contact_.calcEffectiveCOR(
            step.state, step.speeds.capture, step.speeds.leastRestitution, std::abs(step.rates[0]));
        conditions.rows.push_back({.gap = Gap::Unilateral, .lower = 0, .restitution = restitution});
        if (size() == 1 || !contact_.hasFriction(step.state)) return;
        // NaN would stand for no friction, and -1 is refused.
        conditions.friction = std::fmax(
            contact_.calcEffectiveCOF(step.state, step.speeds.stiction, step.slipSpeed), -1);
        for (int i = 1; i < size(); ++i) conditions.rows.push_back({.source = i});
    }

private:
    const UnilateralContact& contact_;
};

EquationCounts countEquations(const ContactSubsystem::Element& element) {
    EquationCounts counts;
    for (const Constraint& constraint : element.constraints) {
        const EquationCounts& own = constraint.element().structure().counts;
        if (constraint.element().hasLateRows() || own.acceleration > 0)
            failArgument("A nonsmooth law cannot act on {}, as {} asks. Use a built-in constraint "
                         "on positions or "
                         "velocities, or derive one from ConstraintElement.",
                         constraint.element().describe(), element.describe());
        counts.position += own.position;
        counts.velocity += own.velocity;
    }
    return counts;
}

} // namespace

std::string ContactSubsystem::Element::describe() const {
    const std::string on =
        constraints.empty() ? "no constraint" : constraints[0].element().describe();
    if (!contact) return fmt::format("the NonsmoothConstraint on {}", on);
    const std::string type = typeName(typeid(*contact));
    return fmt::format("unilateral contact {}, a {} on {}", int(contact->getMyIndex()),
                       type.substr(type.rfind(':') + 1), on);
}

const ContactSubsystem* ContactSubsystem::find(const SimbodyMatterSubsystem& matter) {
    return matter.isInSystem()
               ? dynamic_cast<const ContactSubsystem*>(NonsmoothModel::of(matter.getSystem()))
               : nullptr;
}

ContactSubsystem& ContactSubsystem::of(SimbodyMatterSubsystem& matter) {
    if (!find(matter)) {
        System& system = matter.updSystem();
        Subsystem handle;
        handle.adoptSubsystemGuts(std::make_unique<ContactSubsystem>(Matter::of(matter)));
        system.adoptSubsystem(handle);
    }
    return const_cast<ContactSubsystem&>(*find(matter));
}

UnilateralContactIndex ContactSubsystem::adopt(std::unique_ptr<UnilateralContact> contact) {
    if (!contact) failArgument("A unilateral contact is null. Pass one made with new.");
    if (const auto* builtIn = dynamic_cast<const BuiltInContact*>(contact.get()))
        if (!builtIn->getConstraint().isInSameSubsystem(matter_.handle().getGround()))
            failArgument("A unilateral contact on {} was given to another System's matter. Give it "
                         "to that of its bodies.",
                         builtIn->getConstraint().element().describe());
    invalidateSubsystemTopologyCache();
    contact->owner_ = this;
    contact->site_ = static_cast<int>(elements_.size());
    contact->setMyIndex(UnilateralContactIndex(contacts_.size()));
    elements_.push_back({contact.get(), {}, nullptr, contact->getSignConvention()});
    return contacts_.emplace_back(std::move(contact))->getMyIndex();
}

int ContactSubsystem::adopt(const Constraint& constraint, std::shared_ptr<const NonSmoothLaw> law) {
    Element element{nullptr, {constraint}, std::move(law)};
    if (!element.law) failArgument("The law of {} is null. Give one.", element.describe());
    if (const int count = countEquations(element).total(); count != element.law->size())
        failArgument(
            "The law of {} has the size {}. Give one of size {}, with a row for each equation.",
            element.describe(), element.law->size(), count);
    invalidateSubsystemTopologyCache();
    elements_.push_back(std::move(element));
    return static_cast<int>(elements_.size()) - 1;
}

/// Simbody's interface does not name a contact's constraints, so this sees which it turns on.
void ContactSubsystem::findConstraints(State& state, Element& element) const {
    element.constraints.clear();
    if (const auto* builtIn = dynamic_cast<const BuiltInContact*>(element.contact)) {
        element.constraints.push_back(builtIn->getConstraint());
        return;
    }
    element.contact->disable(state);
    const std::vector<char> wasDisabled = matter_.switches(state).isConstraintDisabled;
    element.contact->enable(state);
    for (ConstraintIndex c(0); c < std::ssize(wasDisabled); ++c) {
        const Constraint& constraint = matter_.handle().getConstraint(c);
        if (wasDisabled[c] == 0 || constraint.isDisabled(state)) continue;
        const bool isNormal = constraint.element().structure().counts.position > 0;
        element.constraints.insert(
            isNormal ? element.constraints.begin() : element.constraints.end(), constraint);
    }
    element.contact->disable(state);
}

int ContactSubsystem::realizeSubsystemTopologyImpl(State& state) const {
    for (Element& element : elements_) {
        if (!element.contact) continue;
        findConstraints(state, element);
        const EquationCounts counts = countEquations(element);
        if (counts.position != 1 || counts.velocity > 2)
            failArgument("The enable() of {} turns on {} equations on positions and {} on "
                         "velocities. Have it turn on "
                         "one, and at most two.",
                         element.describe(), counts.position, counts.velocity);
        element.law = std::make_shared<SimbodyContactLaw>(*element.contact, counts.total());
    }
    allocateLaws(state, static_cast<int>(elements_.size()));
    return 0;
}

void ContactSubsystem::appendContacts(const State& state,
                                      std::vector<ShownContact>& contacts) const {
    const std::vector<ContactStatus> statuses = memory(state).statuses;
    auto& provider = static_cast<MatterProvider&>(path(state).provider());
    for (int site = 0; site < std::ssize(elements_); ++site) {
        if (statuses[provider.sites()[site].row] == ContactStatus::Open) continue;
        ShownContact shown = provider.calcBodyForce(state, site, readForces(state, site).data());
        if (const UnilateralContact* const contact = elements_[site].contact)
            if (const Vec3 point = contact->whereToDisplay(state); point.isFinite())
                shown.point = point;
        if (shown.point.isFinite()) contacts.push_back(shown);
    }
}

// The matter subsystem draws only those constraints that are enabled.
int ContactSubsystem::calcDecorativeGeometryAndAppendImpl(
    const State& state, Stage stage, Array_<DecorativeGeometry>& geometry) const {
    if (stage != Stage::Position) return 0;
    for (const Element& element : elements_)
        for (const Constraint& constraint : element.constraints)
            constraint.element().calcDecorativeGeometryAndAppend(state, stage, geometry);
    return 0;
}

std::unique_ptr<ImpulseProvider> ContactSubsystem::makeProvider(const State&) const {
    return std::make_unique<MatterProvider>(matter_, elements_);
}

} // namespace carom::detail

void carom::useEventDrivenContact(MultibodySystem& system, const ImpulseSolverOptions& options) {
    detail::ContactSubsystem::of(system.updMatterSubsystem()).useEvents(options);
}
