#include "Simbody/forces/Force.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/system/detail/Matter.h"

#include <deque>

namespace carom::detail {

/// The subsystem behind GeneralForceSubsystem.
class ForceSet final : public ForceSubsystem::Guts {
public:
    struct Entry {
        std::unique_ptr<ForceElement> element;
        bool isDisabledByDefault = false;
    };
    using Flags = Array_<bool, int>;

    ForceSet() : Guts("GeneralForceSubsystem", "1") {}

    static ForceSet& of(const GeneralForceSubsystem& handle) {
        return const_cast<ForceSet&>(static_cast<const ForceSet&>(handle.getRep()));
    }

    const Force& adopt(std::unique_ptr<ForceElement> element) {
        if (!element)
            failArgument("The Implementation of a Force::Custom is null. Pass one made with new.");
        invalidateSubsystemTopologyCache();
        Force& handle = handles.emplace_back();
        handle.set_ = this;
        handle.index_ = ForceIndex(entries.size());
        entries.push_back({std::move(element)});
        return handle;
    }

    const Flags& disabled(const State& state) const {
        return valueAs<Flags>(getDiscreteVariable(state, disabled_));
    }
    Flags& updDisabled(State& state) const {
        return valueAs<Flags>(updDiscreteVariable(state, disabled_));
    }

    void sumForces(const State& state, ArrayViewConst_<ForceIndex> indices,
                   Vector_<SpatialVec>& bodyForces, Vector& mobilityForces) const {
        const Flags& isDisabled = disabled(state);
        const Tree& tree = matter_->tree(state);
        bodyForces.resize(tree.size());
        mobilityForces.resize(tree.nu);
        bodyForces.setToZero();
        mobilityForces.setToZero();
        Vector_<Vec3> noParticles;
        for (const ForceIndex index : indices)
            if (!isDisabled.at(index))
                entries[index].element->calcForce(state, bodyForces, noParticles, mobilityForces);
    }

    Real calcPotentialEnergy(const State& state) const override {
        Real energy = 0;
        forEachEnabled(state, all_, [&](const ForceElement& element) {
            energy += element.calcPotentialEnergy(state);
        });
        return energy;
    }

    void declareCouplings(const State& state, Couplings& couplings) const override {
        for (const Entry& entry : entries) entry.element->declareCouplings(state, couplings);
    }

    bool addSlopes(const State& state, ForceSlopes& slopes) const override {
        bool areKnown = true;
        forEachEnabled(state, all_, [&](const ForceElement& element) {
            areKnown = areKnown && element.addSlopes(state, slopes);
        });
        return areKnown;
    }

    std::string describeNonFiniteForce(const State& state) const override {
        Vector_<SpatialVec> bodyForces;
        Vector mobilityForces;
        for (const ForceIndex& index : all_) {
            sumForces(state, {&index, &index + 1}, bodyForces, mobilityForces);
            if (!bodyForces.isFinite() || !mobilityForces.isFinite())
                return fmt::format("{} gives a force that is {}", handles[index].describe(),
                                   isNaN(bodyForces.norm() + mobilityForces.norm()) ? "NaN"
                                                                                    : "infinite");
        }
        return {};
    }

    std::vector<Entry> entries;
    std::deque<Force> handles; // Users keep references to these.

private:
    template <class Visit>
    void forEachEnabled(const State& state, const std::vector<ForceIndex>& indices,
                        Visit visit) const {
        if (indices.empty()) return;
        const Flags& isDisabled = disabled(state);
        for (const ForceIndex index : indices)
            if (!isDisabled[index]) visit(*entries[index].element);
    }

    int notify(const State& state, void (ForceElement::*realize)(const State&) const) const {
        forEachEnabled(state, staged_,
                       [&](const ForceElement& element) { (element.*realize)(state); });
        return 0;
    }

    int realizeSubsystemTopologyImpl(State& state) const override {
        matter_ = &Matter::of(MultibodySystem::downcast(getSystem()).getMatterSubsystem());
        all_.clear();
        staged_.clear();
        Flags isDisabled;
        for (ForceIndex index(0); index < std::ssize(entries); ++index) {
            all_.push_back(index);
            if (entries[index].element->needsRealizeCalls()) staged_.push_back(index);
            isDisabled.push_back(entries[index].isDisabledByDefault);
        }
        disabled_ = allocateDiscreteVariable(state, Stage::Instance, new Value<Flags>(isDisabled));
        for (const Entry& entry : entries) entry.element->realizeTopology(state);
        return 0;
    }
    int realizeSubsystemModelImpl(State& state) const override {
        for (const Entry& entry : entries) entry.element->realizeModel(state);
        return 0;
    }
    int realizeSubsystemInstanceImpl(const State& state) const override {
        updZDot(state).setToZero(); // The variables of a disabled element stand still.
        return notify(state, &ForceElement::realizeInstance);
    }
    int realizeSubsystemTimeImpl(const State& s) const override {
        return notify(s, &ForceElement::realizeTime);
    }
    int realizeSubsystemPositionImpl(const State& s) const override {
        return notify(s, &ForceElement::realizePosition);
    }
    int realizeSubsystemVelocityImpl(const State& s) const override {
        return notify(s, &ForceElement::realizeVelocity);
    }
    int realizeSubsystemDynamicsImpl(const State& state) const override {
        MatterCache& sums = matter_->cache(state, Stage::Dynamics, "GeneralForceSubsystem");
        forEachEnabled(state, all_, [&](const ForceElement& element) {
            element.calcForce(state, sums.bodyForces, sums.particleForces, sums.mobilityForces);
        });
        return notify(state, &ForceElement::realizeDynamics);
    }
    int realizeSubsystemAccelerationImpl(const State& s) const override {
        return notify(s, &ForceElement::realizeAcceleration);
    }
    int realizeSubsystemReportImpl(const State& s) const override {
        return notify(s, &ForceElement::realizeReport);
    }
    int calcDecorativeGeometryAndAppendImpl(const State& state, Stage stage,
                                            Array_<DecorativeGeometry>& geometry) const override {
        forEachEnabled(state, all_, [&](const ForceElement& element) {
            element.calcDecorativeGeometryAndAppend(state, stage, geometry);
        });
        return 0;
    }
    bool isIdleAtImpl(Stage stage) const override {
        return staged_.empty() && stage != Stage::Dynamics;
    }
    std::uint64_t hashStructureImpl() const override { return entries.size(); }

    // Written by realizeTopology(), and only read afterwards.
    mutable const Matter* matter_ = nullptr;
    mutable std::vector<ForceIndex> all_;
    mutable std::vector<ForceIndex> staged_;
    mutable DiscreteVariableIndex disabled_;
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using carom::detail::ForceSet;

Force::Force(GeneralForceSubsystem& forces, std::unique_ptr<carom::ForceElement> element)
    : Force(ForceSet::of(forces).adopt(std::move(element))) {}

ForceSet& Force::set() const {
    if (!set_) carom::detail::failEmptyHandle("Force");
    return *set_;
}

const carom::ForceElement& Force::anyElement() const { return *set().entries[index_].element; }
void Force::invalidateTopology() { set().invalidateSubsystemTopologyCache(); }

const GeneralForceSubsystem& Force::getForceSubsystem() const {
    return static_cast<const GeneralForceSubsystem&>(set().getOwnerSubsystemHandle());
}

std::string Force::describe() const {
    return fmt::format("force element {} ({})", int(index_), anyElement().getTypeName());
}

void Force::disable(State& state) const {
    getForceSubsystem().setForceIsDisabled(state, index_, true);
}
void Force::enable(State& state) const {
    getForceSubsystem().setForceIsDisabled(state, index_, false);
}
bool Force::isDisabled(const State& state) const {
    return getForceSubsystem().isForceDisabled(state, index_);
}
bool Force::isDisabledByDefault() const { return set().entries[index_].isDisabledByDefault; }

void Force::setDisabledByDefault(bool disabled) {
    invalidateTopology();
    set().entries[index_].isDisabledByDefault = disabled;
}

void Force::calcForceContribution(const State& state, Vector_<SpatialVec>& bodyForces,
                                  Vector_<Vec3>& particleForces, Vector& mobilityForces) const {
    particleForces.clear();
    set().sumForces(state, {&index_, &index_ + 1}, bodyForces, mobilityForces);
}

Real Force::calcPotentialEnergyContribution(const State& state) const {
    return isDisabled(state) ? 0 : anyElement().calcPotentialEnergy(state);
}

Force::Custom::Custom(GeneralForceSubsystem& forces, Implementation* implementation)
    : Custom(forces, std::unique_ptr<Implementation>(implementation)) {}
Force::Custom::Custom(GeneralForceSubsystem& forces, std::unique_ptr<Implementation> implementation)
    : Force(forces, std::move(implementation)) {}

bool Force::Custom::isInstanceOf(const Force& handle) { return holds<Implementation>(handle); }

GeneralForceSubsystem::GeneralForceSubsystem() { adoptSubsystemGuts(std::make_unique<ForceSet>()); }

bool GeneralForceSubsystem::isInstanceOf(const Subsystem& handle) {
    return handle.hasGuts() && dynamic_cast<const ForceSet*>(&handle.getSubsystemGuts()) != nullptr;
}

int GeneralForceSubsystem::getNumForces() const {
    return static_cast<int>(ForceSet::of(*this).entries.size());
}

const Force& GeneralForceSubsystem::getForce(ForceIndex index) const {
    carom::detail::requireIndex("GeneralForceSubsystem::getForce", index, getNumForces());
    return ForceSet::of(*this).handles[index];
}

bool GeneralForceSubsystem::isForceDisabled(const State& state, ForceIndex index) const {
    return ForceSet::of(*this).disabled(state)[getForce(index).getForceIndex()];
}

void GeneralForceSubsystem::setForceIsDisabled(State& state, ForceIndex index,
                                               bool disabled) const {
    if (isForceDisabled(state, index) != disabled)
        ForceSet::of(*this).updDisabled(state)[index] = disabled;
}

void GeneralForceSubsystem::calcForceContributionsSum(const State& state,
                                                      const Array_<ForceIndex>& indices,
                                                      Vector_<SpatialVec>& bodyForces,
                                                      Vector& mobilityForces) const {
    ForceSet::of(*this).sumForces(state, indices, bodyForces, mobilityForces);
}

} // namespace SimTK::inline carom_abi
