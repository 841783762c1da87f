#include "Nonsmooth/path/detail/ContactMemory.h"

#include <algorithm>

namespace carom::detail {

const ContactMemory::Slot* ContactMemory::find(std::uint64_t id) const {
    const auto found = std::ranges::lower_bound(slots, id, {}, &Slot::id);
    return found != slots.end() && found->id == id ? &*found : nullptr;
}

ContactMemory ContactMemory::alignedWith(const ImpulseProvider& provider) const {
    constexpr std::array byRow{&ContactMemory::impulses, &ContactMemory::forces,
                               &ContactMemory::directions, &ContactMemory::levels};
    ContactMemory aligned;
    aligned.signature = provider.signature();
    aligned.run = run;
    aligned.scheme = scheme;
    aligned.laws.resize(provider.memoryCount());
    aligned.statuses.resize(provider.rowCount(), ContactStatus::Open);
    for (const auto numbers : byRow) (aligned.*numbers).resize(provider.rowCount());
    aligned.slots.reserve(provider.sites().size());
    for (const Site& site : provider.sites()) {
        const Slot to{site.id, site.row, site.size, site.memory, site.law->memorySize()};
        aligned.slots.push_back(to);
        const Slot* const from = find(site.id);
        if (!from || from->rowCount != to.rowCount || from->memoryCount != to.memoryCount) continue;
        std::copy_n(laws.begin() + from->memory, to.memoryCount, aligned.laws.begin() + to.memory);
        std::copy_n(statuses.begin() + from->row, to.rowCount, aligned.statuses.begin() + to.row);
        for (const auto numbers : byRow)
            std::copy_n((this->*numbers).begin() + from->row, to.rowCount,
                        (aligned.*numbers).begin() + to.row);
    }
    return aligned;
}

void ContactMemory::transfer(Archive& archive) {
    archive(signature, slots, run.driver, run.tolerance, run.fingerprint, run.yieldAcceleration,
            laws, scheme, statuses, impulses, forces, directions, levels);
    long long rowCount = 0, memoryCount = 0;
    for (const Slot& slot : slots) {
        archive.require(slot.row == rowCount && slot.memory == memoryCount && slot.rowCount >= 0 &&
                        slot.memoryCount >= 0);
        rowCount += slot.rowCount;
        memoryCount += slot.memoryCount;
    }
    archive.require(std::ssize(laws) == memoryCount && std::ssize(statuses) == rowCount);
    for (const auto* byRow : {&impulses, &forces, &directions, &levels})
        archive.require(std::ssize(*byRow) == rowCount);
}

Real fingerprintOf(const State& state) {
    const Real* const y = state.getY().data();
    const int count = state.getNY(), whole = count / 4 * 4;
    Vec4 sums(state.getTime(), 0, 0, 0), weights = Pi + Vec4(0, 1, 2, 3);
    for (int i = 0; i < whole; i += 4, weights += 4)
        sums += weights.elementwiseMultiply(Vec4::getAs(y + i));
    for (int i = whole; i < count; ++i) sums[0] += (i + Pi) * y[i];
    return sums.sum();
}

} // namespace carom::detail
