// Solves a large island by Gauss-Seidel sweeps with momentum, eight contacts at a time.
//
// The island is cut into slabs along its levels. A slab shares nodes only with its neighbours, so
// threads take the even ones together, and then the odd. The cuts depend on the island alone, and
// so the result does not depend on the number of threads. Single precision is ample for the
// tolerance that sweeps can reach.
#pragma once

#include "Nonsmooth/rigid/detail/ContactIslands.h"
#include "SimTKcommon/utilities/detail/WorkerPool.h"

namespace carom::detail {

class WideSweeps {
public:
    struct Goal {
        Real scale; ///< A speed, to which the errors are relative.
        /// Of the root mean square of the errors. It stops at the first, or at the second after
        /// the least number of sweeps.
        Real error, bearable;
        int leastSweeps, mostSweeps;
    };

    /// Copies the island's rows, which then serve any number of solves.
    void pack(const IslandTask& task, const ContactIslands& islands, WorkerPool& pool);
    /// Returns the relative error.
    Real solve(const IslandTask& task, const Goal& goal, WorkerPool& pool);

    static constexpr int Width = 8;
    using Lanes [[gnu::vector_size(Width * sizeof(float))]] = float;

private:
    /// The most speeds that a node in a batch can have. It has a slot of Width.
    static constexpr int NodeSize = 6;

    /// Contacts that share no node.
    struct alignas(32) Batch {
        Lanes Y[2][NodeSize][3];
        Lanes normalMobility, normalStep, tangentMobility, tangentStep, coupling[2];
        Lanes free[3], friction;
        Lanes impulse[3], previous[3];
        int slots[2][Width];
        int contacts[Width]; // -1 where there is none.
    };
    /// A contact that fits no batch, because a node of it is large or has a great many.
    struct Straggler {
        int contact;
        std::array<int, 2> slots;
        Vec3 previous;
    };
    struct alignas(64) Slab {
        std::span<const int> nodes, contacts;
        int firstSlot = 0, endSlot = 0; // The last stands for Ground.
        std::vector<Batch> batches;
        std::vector<int> colourEnds; // Among the batches.
        std::vector<Straggler> stragglers;
        std::vector<std::uint64_t> takenColours; // By slot.
        std::vector<unsigned char> colours;      // By contact.
        std::vector<std::array<int, 2>> slots;   // By contact.
        std::vector<int> lanes;                  // The place in `contacts` of each, or -1.
        Real squaredError = 0;
        int activeCount = 0;
    };
    struct alignas(32) Slot {
        Lanes speeds;
    };

    void cutSlabs(const IslandTask& task, const ContactIslands& islands);
    void packSlab(const IslandTask& task, const ContactIslands& islands, Slab& slab, int endSlot);
    static void prefetchRows(const ConeProblem& problem, const Slab& slab, std::size_t lane);
    static void packBatch(const ConeProblem& problem, const Slab& slab, std::size_t firstLane,
                          Batch& batch);
    void loadLaws(const IslandTask& task, Slab& slab, Real scale);
    void addImpulses(const IslandTask& task, Slab& slab, Real scale);
    void carryOn(const Slab& slab, float momentum);
    void relaxBatch(Batch& batch, float momentum, Lanes* change) const;
    void sweep(Slab& slab, float momentum);
    void sweepStragglers(const IslandTask& task, Slab& slab, Real scale, Real momentum);
    void storeResults(const IslandTask& task, const Slab& slab, Real scale) const;
    template <class Visit> void forEachSlabInTurn(WorkerPool& pool, Visit visit);

    std::vector<Slab> slabs_; // It only grows, to keep their memory.
    int slabCount_ = 0;
    std::vector<int> slotOfRank_;
    std::vector<Slot> w_, previousW_;
};

} // namespace carom::detail
