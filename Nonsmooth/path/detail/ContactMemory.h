// What a State keeps for its interactions from one step to the next.
#pragma once

#include "Nonsmooth/path/ContactStatus.h"
#include "Nonsmooth/path/detail/ImpulseProvider.h"

namespace carom::detail {

struct ContactMemory {
    struct Slot {
        std::uint64_t id;
        int row, rowCount;
        int memory, memoryCount;

        void transfer(Archive& archive) { archive(id, row, rowCount, memory, memoryCount); }
    };
    enum class Driver : std::uint8_t { None, Scheme, Events };
    struct Run {
        Driver driver = Driver::None;
        Real tolerance = 0; ///< The integrator's, for constraints.
        /// Under a scheme: of the State that the forces belong to.
        Real fingerprint = NaN;
        /// Under events: a contact gives way at this acceleration.
        Real yieldAcceleration = 0;
    };

    /// Null if it has none.
    const Slot* find(std::uint64_t id) const;
    /// A copy laid out for the provider's sites. New ones are open, and their laws remember zeros.
    ContactMemory alignedWith(const ImpulseProvider& provider) const;
    void transfer(Archive& archive);

    std::uint64_t signature = 0;
    std::vector<Slot> slots;
    Run run;
    std::vector<Real> laws;
    std::vector<Real> scheme; ///< What a scheme of several steps needs, to go on from the State.

    // By row. All the rows of a contact with friction have its status.
    std::vector<ContactStatus> statuses;
    std::vector<Real> impulses;
    std::vector<Real> forces;
    std::vector<Real> directions; ///< Of sliding.
    std::vector<Real> levels;     ///< Where a witness takes its zero.
};

/// Tells States of different times or variables apart.
Real fingerprintOf(const State& state);

} // namespace carom::detail
