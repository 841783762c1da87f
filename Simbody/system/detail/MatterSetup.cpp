// The matter's stages Topology, Model and Instance, which decide what a State holds.
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/utilities/detail/Hash.h"
#include "Simbody/system/detail/Matter.h"

#include <algorithm>

namespace carom::detail {

bool Matter::Staged::isEnabled(const Switches& switches) const {
    if (constraint >= 0) return switches.isConstraintDisabled[constraint] == 0;
    return drivenBody < 0 || !switches.isMotionDisabled(drivenBody);
}

std::vector<Matter::Staged> Matter::listElements() const {
    std::vector<Staged> elements;
    for (const auto& mobilizer : mobilizers_) {
        if (const StagedElement* element = mobilizer->stagedElement())
            elements.push_back({element});
        if (mobilizer->motion)
            elements.push_back({.element = mobilizer->motion->implementation.get(),
                                .drivenBody = mobilizer->index()});
    }
    for (const auto& constraint : constraints_)
        elements.push_back({.element = constraint.get(), .constraint = constraint->index_});
    return elements;
}

Switches Matter::makeDefaultSwitches() const {
    Switches switches;
    for (const auto& constraint : constraints_)
        switches.isConstraintDisabled.push_back(char(constraint->structure().isDisabledByDefault));
    for (const auto& mobilizer : mobilizers_) {
        if (mobilizer->motion && mobilizer->motion->isDisabledByDefault)
            switches.disabledMotions.push_back(mobilizer->index());
        if (const Motion::Level level = mobilizer->defaultLock; level != Motion::NoLevel)
            switches.locks.push_back({mobilizer->index(), level,
                                      level == Motion::Position ? mobilizer->defaultQ : Vec7(0)});
    }
    return switches;
}

int Matter::realizeSubsystemTopologyImpl(State& state) const {
    tree_ = compileTree(mobilizers_);
    usesEulerAngles_ = allocateDiscreteVariable(state, Stage::Model, new Value<bool>(false));
    switches_ = allocateDiscreteVariable(state, Stage::Instance,
                                         new Value<Switches>(makeDefaultSwitches()));
    cache_ = allocateLazyCacheEntry(state, Stage::Instance, new Value<MatterCache>());
    elements_ = listElements();
    staged_.clear();
    for (const Staged& staged : elements_) {
        staged.element->realizeTopology(state);
        if (staged.element->needsRealizeCalls()) staged_.push_back(staged);
    }
    return 0;
}

int Matter::realizeSubsystemModelImpl(State& state) const {
    const bool usesAngles = usesEulerAngles(state);
    Vector q(tree_.nq);
    for (const Joint& joint : tree_.joints)
        joint.mobilizer->convertCoordinates({&joint.mobilizer->defaultQ[0], false},
                                            {q.data() + joint.q, usesAngles});
    allocateQ(state, q);
    allocateU(state, Vector(tree_.nu, 0.0));
    allocateQErr(state, usesAngles ? 0 : static_cast<int>(tree_.quaternionJoints.size()));
    for (const Staged& staged : elements_) staged.element->realizeModel(state);
    return 0;
}

void Matter::readChoice(const State& state, ConstraintPlan::Choice& choice) const {
    const Switches& chosen = switches(state);
    choice.topology = state.getTopologyTag().id;
    choice.isConstraintDisabled = chosen.isConstraintDisabled;
    choice.drives.clear();
    for (int last = -1; const Lock& lock : chosen.locks) {
        if (lock.body <= std::exchange(last, lock.body) || lock.body >= tree_.size())
            fail("The State has a stray lock on body {}. Restore it from another checkpoint.",
                 lock.body);
        choice.drives.push_back({lock.body, lock.level, Motion::Prescribed, true});
    }
    for (const Staged& staged : elements_) {
        const int body = staged.drivenBody;
        if (body < 0 || !staged.isEnabled(chosen) || chosen.findLock(body)) continue;
        const Motion::Custom::Implementation& motion = *mobilizers_[body]->motion->implementation;
        const Drive drive{body, motion.getLevel(state), motion.getLevelMethod(state), false};
        if (drive.level != Motion::NoLevel && drive.method != Motion::Free &&
            drive.method != Motion::NoMethod)
            choice.drives.push_back(drive);
    }
    std::ranges::sort(choice.drives, {}, &Drive::body);
}

int Matter::realizeSubsystemInstanceImpl(const State& state) const {
    MatterCache& cache = uncheckedCache(state);
    readChoice(state, cache.choice);
    const auto* const found = std::ranges::find_if(
        cache.plans, [&](const auto& plan) { return plan && plan->choice == cache.choice; });
    cache.use(found != cache.plans.end()
                  ? *found
                  : std::make_shared<const ConstraintPlan>(tree_, constraints_, cache.choice));

    // Without constraints the layout stays that of the default State, and is shared with it.
    if (const EquationCounts& counts = cache.plan().counts; counts.total() > 0) {
        allocateQErr(state, counts.at(Stage::Position));
        allocateUErr(state, counts.at(Stage::Velocity));
        allocateUDotErr(state, counts.total());
    }
    for (const Staged& staged : elements_) staged.element->realizeInstance(state);
    return 0;
}

void Matter::appendParametersImpl(std::vector<Real>& numbers) const {
    const auto append = [&](const Vec3& v) { numbers.insert(numbers.end(), {v[0], v[1], v[2]}); };
    for (const auto& mobilizer : mobilizers_) {
        const MassProperties& mass = mobilizer->body.getDefaultRigidBodyMassProperties();
        numbers.push_back(mass.getMass());
        append(mass.getMassCenter());
        append(mass.getUnitInertia().getMoments());
        for (const Transform& X : {mobilizer->X_PF, mobilizer->X_BM}) {
            append(X.p());
            append(X.R() * Vec3(1, 2, 3));
        }
    }
}

std::uint64_t Matter::hashStructureImpl() const {
    Hash hash;
    for (const Joint& joint : tree_.joints) {
        hash.add(joint.parent);
        hash.add(static_cast<int>(joint.mobilizer->traits().type));
        hash.add((joint.mobilizer->isReversed ? 1 : 0) + (joint.mobilizer->motion ? 2 : 0));
    }
    for (const auto& constraint : constraints_) {
        const ConstraintStructure& own = constraint->structure();
        for (const int count : {own.counts.position, own.counts.velocity, own.counts.acceleration})
            hash.add(count);
        for (const int body : own.bodies) hash.add(body);
        for (const int body : own.mobilizers) hash.add(body);
    }
    return hash.value();
}

} // namespace carom::detail
