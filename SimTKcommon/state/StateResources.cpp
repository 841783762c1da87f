// How a State's layout grows and shrinks, and where its arrays lie.
#include "SimTKcommon/state/State.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/utilities/detail/Hash.h"

#include <algorithm>

namespace SimTK::inline carom_abi {

using carom::detail::fail;
using carom::detail::StateLayout;
using carom::detail::SubsystemLayout;

namespace {

int sizeOfPart(const SubsystemLayout& layout, int part) {
    using carom::detail::Part;
    switch (part) {
    case Part::QDot:
    case Part::QDotDot: return layout.counts[Part::Q];
    case Part::UDot:
    case Part::UWeights: return layout.counts[Part::U];
    case Part::ZDot:
    case Part::ZWeights: return layout.counts[Part::Z];
    case Part::QErrWeights: return layout.counts[Part::QErr];
    case Part::UErrWeights: return layout.counts[Part::UErr];
    case Part::Multipliers: return layout.counts[Part::UDotErr];
    default: return layout.counts[part];
    }
}

void spanParts(Vector& window, Vector& first, const Vector& last) {
    window.rebind(first.data(), static_cast<int>(last.data() + last.size() - first.data()));
}

std::unique_ptr<AbstractValue> adoptValue(AbstractValue* value) {
    if (!value)
        carom::detail::failArgument("A State was given a null value. Pass new Value<T>(...).");
    return std::unique_ptr<AbstractValue>(value);
}

} // namespace

StateLayout& State::ownLayout() const {
    if (!layout_) layout_ = std::make_shared<StateLayout>();
    else if (layout_.use_count() > 1) layout_ = std::make_shared<StateLayout>(*layout_);
    return const_cast<StateLayout&>(*layout_);
}

void State::setNumSubsystems(int count) {
    if (count < 0) carom::detail::failNegativeSize("State::setNumSubsystems", count);
    clear();
    for (int i = 0; i < count; ++i) addSubsystem("", "");
}

void State::initializeSubsystem(Sub i, const String& name, const String& version) {
    (void)subsystem(i);
    ownLayout().subsystems[i].name = name;
    ownLayout().subsystems[i].version = version;
}

SubsystemIndex State::addSubsystem(const String& name, const String& version) {
    invalidateAll(Stage::Topology);
    const Sub i(subsystems_.size());
    subsystems_.emplace_back();
    ownLayout().subsystems.emplace_back();
    initializeSubsystem(i, name, version);
    return i;
}

SubsystemLayout& State::layoutToAllocateIn(Sub i, Stage latest, const char* what) const {
    (void)subsystem(i);
    if (stage_ >= latest)
        fail<Exception::StageTooHigh>("{} cannot be allocated in a State at stage {}. Allocate "
                                      "while stage {}, or an earlier one, is being realized.",
                                      what, stage_.name(), latest.name());
    StateLayout& layout = ownLayout();
    layout.lastAllocation = stage_.next();
    return layout.subsystems[i];
}

int State::allocateVariables(Sub i, Part::Name part, const Vector& initial) {
    SubsystemLayout& layout = layoutToAllocateIn(i, Stage::Model, "A continuous variable");
    layout.numbers.push_back(
        {stage_.next(), part, initial.size(), {initial.begin(), initial.end()}});
    return std::exchange(layout.counts[part], layout.counts[part] + initial.size());
}

int State::allocateResults(Sub i, Part::Name part, int count) const {
    if (count < 0) carom::detail::failNegativeSize("An allocation in a State", count);
    SubsystemLayout& layout =
        layoutToAllocateIn(i, Stage::Instance, "A constraint error or trigger");
    instanceNumbers_.clear(); // The weights start afresh, even if the total size stays the same.
    layout.numbers.push_back({stage_.next(), part, count, {}});
    return std::exchange(layout.counts[part], layout.counts[part] + count);
}

DiscreteVariableIndex State::allocateDiscreteVariable(Sub i, Stage invalidates,
                                                      AbstractValue* value) {
    auto owned = adoptValue(value);
    SubsystemLayout& layout = layoutToAllocateIn(i, Stage::Model, "A discrete variable");
    if (invalidates <= stage_.next())
        carom::detail::failArgument("A discrete variable allocated at stage {} cannot invalidate "
                                    "stage {}, which would remove it. Name a later stage.",
                                    stage_.next().name(), invalidates.name());
    layout.discrete.push_back({stage_.next(), invalidates, {}});
    subsystems_[i].discrete.push_back(std::move(owned));
    return DiscreteVariableIndex(layout.discrete.size() - 1);
}

DiscreteVariableIndex State::allocateAutoUpdateDiscreteVariable(Sub i, Stage invalidates,
                                                                AbstractValue* value,
                                                                Stage updateDependsOn) {
    const DiscreteVariableIndex index = allocateDiscreteVariable(i, invalidates, value);
    const CacheEntryIndex update = allocateLazyCacheEntry(i, updateDependsOn, value->clone());
    ownLayout().subsystems[i].discrete[index].update = update;
    ownLayout().hasAutoUpdates = true;
    return index;
}

CacheEntryIndex State::allocateCacheEntry(Sub i, Stage dependsOn, Stage computedBy,
                                          AbstractValue* value) const {
    auto owned = adoptValue(value);
    if (computedBy < dependsOn)
        carom::detail::failArgument("A cache entry that depends on stage {} cannot be computed by "
                                    "stage {}. Name the earlier stage first.",
                                    dependsOn.name(), computedBy.name());
    SubsystemLayout& layout = layoutToAllocateIn(i, Stage::Instance, "A cache entry");
    layout.cached.push_back({stage_.next(), dependsOn, computedBy});
    subsystems_[i].cache.push_back({std::move(owned)});
    return CacheEntryIndex(layout.cached.size() - 1);
}

void State::dropResourcesFrom(Stage stage) const {
    if (stage == Stage::Empty)
        carom::detail::failArgument("Stage Empty cannot be invalidated. Use State::clear().");
    if (stage == Stage::Topology) topology_ = {};
    if (!layout_ || layout_->lastAllocation < stage) return;

    StateLayout& layout = ownLayout();
    layout.lastAllocation = stage.prev();
    const auto isDropped = [stage](const auto& resource) { return resource.allocated >= stage; };
    for (std::size_t i = 0; i < subsystems_.size(); ++i) {
        SubsystemLayout& own = layout.subsystems[i];
        for (const auto& numbers : own.numbers)
            if (isDropped(numbers)) own.counts[numbers.part] -= numbers.count;
        std::erase_if(own.numbers, isDropped);
        std::erase_if(own.discrete, isDropped);
        std::erase_if(own.cached, isDropped);
        subsystems_[i].discrete.resize(own.discrete.size());
        subsystems_[i].cache.resize(own.cached.size());
    }
}

void State::bindWindows(std::vector<Real>& arena, int firstPart, int endPart) const {
    const auto& layouts = layout_ ? layout_->subsystems : ownLayout().subsystems;
    std::size_t total = 0;
    for (int part = firstPart; part < endPart; ++part)
        for (const SubsystemLayout& layout : layouts) total += sizeOfPart(layout, part);
    // Weights start at 1. Variables get their initial values next, and results are written before
    // they can be read, except by a subsystem that has none to give.
    const bool isNew = arena.size() != total;
    if (isNew) arena.assign(total, 0);

    windows_.resize((layouts.size() + 1) * Part::Count);
    Real* next = arena.data();
    for (int part = firstPart; part < endPart; ++part) {
        Real* const first = next;
        for (std::size_t i = 0; i < layouts.size(); ++i) {
            const int size = sizeOfPart(layouts[i], part);
            windows_[(i + 1) * Part::Count + part].rebind(next, size);
            next += size;
        }
        windows_[part].rebind(first, static_cast<int>(next - first));
        const bool isWeights = part == Part::UWeights || part == Part::ZWeights ||
                               part == Part::QErrWeights || part == Part::UErrWeights;
        if (isNew && isWeights) windows_[part] = 1;
    }
}

void State::bindModelParts() const {
    const bool isNew = modelNumbers_.empty();
    bindWindows(modelNumbers_, Part::Q, Part::QErrWeights);
    spanParts(windows_[Part::Y], windows_[Part::Q], windows_[Part::Z]);
    spanParts(windows_[Part::YDot], windows_[Part::QDot], windows_[Part::ZDot]);
    if (!isNew) return;
    Real* next = modelNumbers_.data();
    for (const Part::Name part : {Part::Q, Part::U, Part::Z})
        for (const SubsystemLayout& layout : layout_->subsystems)
            for (const auto& numbers : layout.numbers)
                if (numbers.part == part) next = std::ranges::copy(numbers.initial, next).out;
}

void State::bindInstanceParts() const {
    bindWindows(instanceNumbers_, Part::QErrWeights, Part::Y);
    spanParts(windows_[Part::YErr], windows_[Part::QErr], windows_[Part::UErr]);
    spanParts(windows_[Part::Triggers], windows_[Part::FirstTriggers], windows_[Part::Y - 1]);
    triggerStage_ = Stage::Instance;
    for (Stage stage = Stage::Time; stage <= Stage::Report; ++stage)
        if (windows_[Part::triggersOf(stage)].size() > 0) triggerStage_ = stage;
}

int State::startOf(Sub i, Part::Name part) const {
    const Stage sized = part < Part::QErrWeights ? Stage::Model : Stage::Instance;
    const Vector& own = share(i, part, sized, "The start of a subsystem's share of a State");
    return static_cast<int>(own.data() - windows_[part].data());
}

std::uint64_t State::hashStructure() const {
    carom::detail::Hash hash;
    for (std::size_t i = 0; i < subsystems_.size(); ++i) {
        for (const int count : layout_->subsystems[i].counts) hash.add(count);
        // Hashing a type's name is slow, and long runs of one type are usual.
        const std::type_info* last = &typeid(void);
        const auto addType = [&](const AbstractValue& value) {
            hash.add(value.getType() == *last ? 1 : value.getType().hash_code());
            last = &value.getType();
        };
        for (const auto& value : subsystems_[i].discrete) addType(*value);
        for (const CacheSlot& entry : subsystems_[i].cache) addType(*entry.value);
    }
    return hash.value();
}

void State::adoptTopologyOf(const State& twinDefault) const {
    // Realizing Model again would reset the variables.
    for (const SubsystemLayout& layout : layout_->subsystems)
        for (const auto& info : layout.cached)
            if (info.computedBy <= Stage::Model &&
                (info.dependsOn == Stage::Model || info.allocated == Stage::Model))
                fail("The State belongs to another System of the same topology, whose subsystem "
                     "\"{}\" has left results of stage Model in it. Copy its variables to a State "
                     "of this System.",
                     layout.name.c_str());
    invalidateAllCacheAtOrAbove(Stage::Instance);
    for (std::size_t i = 0; i < subsystems_.size(); ++i) {
        auto& cache = subsystems_[i].cache;
        for (std::size_t k = 0; k < cache.size(); ++k) {
            cache[k].version = 0;
            const auto& info = layout_->subsystems[i].cached[k];
            if (info.allocated == Stage::Topology && info.dependsOn <= Stage::Topology)
                *cache[k].value = *twinDefault.subsystems_[i].cache[k].value;
        }
    }
    topology_ = twinDefault.topology_;
}

} // namespace SimTK::inline carom_abi
