#include "Nonsmooth/rigid/detail/WideSweeps.h"

#include "SimTKcommon/utilities/detail/Prefetch.h"

#include <bit>

namespace carom::detail {

namespace {

using Lanes = WideSweeps::Lanes;

/// Turns the four rows in each half into columns.
CAROM_INLINE void transposeHalves(Lanes* x) {
    const Lanes a = __builtin_shufflevector(x[0], x[1], 0, 8, 1, 9, 4, 12, 5, 13),
                b = __builtin_shufflevector(x[0], x[1], 2, 10, 3, 11, 6, 14, 7, 15),
                c = __builtin_shufflevector(x[2], x[3], 0, 8, 1, 9, 4, 12, 5, 13),
                d = __builtin_shufflevector(x[2], x[3], 2, 10, 3, 11, 6, 14, 7, 15);
    x[0] = __builtin_shufflevector(a, c, 0, 1, 8, 9, 4, 5, 12, 13);
    x[1] = __builtin_shufflevector(a, c, 2, 3, 10, 11, 6, 7, 14, 15);
    x[2] = __builtin_shufflevector(b, d, 0, 1, 8, 9, 4, 5, 12, 13);
    x[3] = __builtin_shufflevector(b, d, 2, 3, 10, 11, 6, 7, 14, 15);
}

CAROM_INLINE void exchangeHalves(Lanes* x) {
    CAROM_FOR_UNROLLED(i, 4) {
        const Lanes low = __builtin_shufflevector(x[i], x[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        x[i + 4] = __builtin_shufflevector(x[i], x[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
        x[i] = low;
    }
}

CAROM_INLINE void transpose(Lanes* x) {
    exchangeHalves(x);
    transposeHalves(x);
    transposeHalves(x + 4);
}

/// A row of no, one or two Quads.
CAROM_INLINE void narrow(const Real* row, int length, Lanes& narrowed) {
    using Half [[gnu::vector_size(4 * sizeof(float))]] = float;
    Quad low{}, high{};
    if (length > 0) load(low, row);
    if (length > 4) load(high, row + 4);
    narrowed = __builtin_shufflevector(__builtin_convertvector(low, Half),
                                       __builtin_convertvector(high, Half), 0, 1, 2, 3, 4, 5, 6, 7);
}

/// From eight nodes, to each of their first six speeds.
template <class Slot> CAROM_INLINE void gatherSpeeds(const Slot* w, const int* slots, Lanes* x) {
    CAROM_FOR_UNROLLED(i, 8) x[i] = w[slots[i]].speeds;
    transpose(x);
}

/// w += ~Y r, for one side.
template <class Slot>
CAROM_INLINE void pushSide(const Lanes (&Y)[6][3], const Lanes* r, const int* slots, Slot* w) {
    Lanes x[8];
    CAROM_FOR_UNROLLED(j, 6) x[j] = Y[j][0] * r[0] + Y[j][1] * r[1] + Y[j][2] * r[2];
    x[6] = x[7] = Lanes{};
    transposeHalves(x);
    transposeHalves(x + 4);
    exchangeHalves(x);
    CAROM_FOR_UNROLLED(i, 8) w[slots[i]].speeds += x[i];
}

/// Calls visit(speed, column of Y) for each speed that a contact moves.
template <class Slot, class Visit>
void forEachColumn(const ContactRows& contact, const std::array<int, 2>& slots, Slot* w,
                   Visit visit) {
    for (int side = 0; side < 2; ++side) {
        const int length = contact.sides[side].length;
        const Real* const Y = contact.rowsOf(side);
        for (int j = 0; j < length; ++j) {
            Lanes& speeds = w[slots[side] + j / WideSweeps::Width].speeds;
            float speed = speeds[j % WideSweeps::Width];
            visit(speed, Vec3(Y[j], Y[length + j], Y[2 * length + j]));
            speeds[j % WideSweeps::Width] = speed;
        }
    }
}

} // namespace

void WideSweeps::pack(const IslandTask& task, const ContactIslands& islands, WorkerPool& pool) {
    cutSlabs(task, islands);
    pool.forEach(slabCount_, [&](int s, int) {
        packSlab(task, islands, slabs_[s], slabs_[std::min(s + 1, slabCount_ - 1)].endSlot);
    });
}

void WideSweeps::cutSlabs(const IslandTask& task, const ContactIslands& islands) {
    constexpr std::size_t ContactsInSlab = 2048;
    const auto [nodes, contacts, width] = task.island;
    // A multiple of four gives two threads equal shares of each turn.
    const std::size_t wanted = std::max<std::size_t>(contacts.size() / ContactsInSlab / 4 * 4, 1);
    if (slabs_.size() < wanted) slabs_.resize(wanted);
    const auto levelOfContact = [&](int c) {
        const auto& [first, second] = task.problem.contacts[c].sides;
        return std::min(islands.levelOf(first.node),
                        islands.levelOf(second.node < 0 ? first.node : second.node));
    };
    const auto levelOfNode = [&](int node) { return islands.levelOf(node); };

    slotOfRank_.clear();
    slabCount_ = 0;
    int slotCount = 0;
    auto node = nodes.begin();
    auto contact = contacts.begin();
    for (std::size_t cut = 1; node != nodes.end(); ++cut) {
        const int endLevel = cut == wanted
                                 ? std::numeric_limits<int>::max()
                                 : levelOfContact(contacts[contacts.size() * cut / wanted]);
        if (endLevel <= levelOfNode(*node)) continue;
        Slab& slab = slabs_[slabCount_++];
        slab.nodes = {node, std::ranges::lower_bound(nodes, endLevel, {}, levelOfNode)};
        slab.contacts = {contact, std::ranges::lower_bound(contacts, endLevel, {}, levelOfContact)};
        node += std::ssize(slab.nodes);
        contact += std::ssize(slab.contacts);
        slab.firstSlot = slotCount;
        for (const int own : slab.nodes) {
            slotOfRank_.push_back(slotCount);
            slotCount += (task.problem.nodes[own].size + Width - 1) / Width;
        }
        slab.endSlot = ++slotCount;
    }
    w_.resize(slotCount);
    previousW_.resize(slotCount);
}

// Contacts of one colour share no node. Each takes the first colour that both of its nodes lack.
void WideSweeps::packSlab(const IslandTask& task, const ContactIslands& islands, Slab& slab,
                          int endSlot) {
    constexpr int NoColour = 64;
    const int ground = slab.endSlot - 1;
    const auto slotsOf = [&](const ContactRows& contact) {
        const int second = contact.sides[1].node;
        return std::array{slotOfRank_[islands.rankOf(contact.sides[0].node)],
                          second < 0 ? ground : slotOfRank_[islands.rankOf(second)]};
    };
    const auto isSmall = [&](const ContactSide& side) {
        return side.node < 0 || task.problem.nodes[side.node].size <= NodeSize;
    };

    std::array<int, NoColour + 1> places{};
    slab.takenColours.assign(endSlot - slab.firstSlot, 0);
    slab.colours.clear();
    slab.slots.clear();
    for (std::size_t k = 0; k < slab.contacts.size(); ++k) {
        if (k + PrefetchLead < slab.contacts.size())
            prefetch(&task.problem.contacts[slab.contacts[k + PrefetchLead]]);
        const ContactRows& contact = task.problem.contacts[slab.contacts[k]];
        const auto [first, second] = slab.slots.emplace_back(slotsOf(contact));
        std::uint64_t &one = slab.takenColours[first - slab.firstSlot],
                      &other =
                          slab.takenColours[(second == ground ? first : second) - slab.firstSlot];
        const int colour = isSmall(contact.sides[0]) && isSmall(contact.sides[1])
                               ? std::countr_one(one | other)
                               : NoColour;
        slab.colours.push_back(static_cast<unsigned char>(colour));
        if (colour == NoColour) continue;
        one |= std::uint64_t(1) << colour;
        other |= std::uint64_t(1) << colour;
        ++places[colour];
    }
    int laneCount = 0;
    slab.colourEnds.clear();
    for (int colour = 0; places[colour] > 0; ++colour) {
        laneCount += (std::exchange(places[colour], laneCount) + Width - 1) / Width * Width;
        slab.colourEnds.push_back(laneCount / Width);
    }

    slab.lanes.assign(laneCount, -1);
    slab.stragglers.clear();
    for (std::size_t k = 0; k < slab.contacts.size(); ++k)
        if (slab.colours[k] == NoColour)
            slab.stragglers.push_back({slab.contacts[k], slab.slots[k], Vec3(0)});
        else slab.lanes[places[slab.colours[k]]++] = static_cast<int>(k);
    slab.batches.resize(laneCount / Width);
    vectorized([&] {
        for (std::size_t i = 0; i < slab.batches.size(); ++i)
            packBatch(task.problem, slab, i * Width, slab.batches[i]);
    });
}

CAROM_INLINE void WideSweeps::prefetchRows(const ConeProblem& problem, const Slab& slab,
                                           std::size_t lane) {
    if (lane >= slab.lanes.size() || slab.lanes[lane] < 0) return;
    const ContactRows& contact = problem.contacts[slab.contacts[slab.lanes[lane]]];
    prefetch(contact.Y, contact.entryCount());
}

void WideSweeps::packBatch(const ConeProblem& problem, const Slab& slab, std::size_t firstLane,
                           Batch& batch) {
    static const ContactRows none;
    const int ground = slab.endSlot - 1;
    Lanes rows[2][3][Width], numbers[Width];
    for (int lane = 0; lane < Width; ++lane) {
        prefetchRows(problem, slab, firstLane + lane + PrefetchLead);
        const int k = slab.lanes[firstLane + lane];
        const ContactRows& contact = k < 0 ? none : problem.contacts[slab.contacts[k]];
        batch.contacts[lane] = k < 0 ? -1 : slab.contacts[k];
        CAROM_FOR_UNROLLED(side, 2) {
            const int length = contact.sides[side].length;
            batch.slots[side][lane] = k < 0 ? ground : slab.slots[k][side];
            CAROM_FOR_UNROLLED(row, 3)
                narrow(contact.rowsOf(side) + row * length, length, rows[side][row][lane]);
        }
        numbers[lane] = Lanes{float(contact.normalMobility),  float(contact.normalStep),
                              float(contact.tangentMobility), float(contact.tangentStep),
                              float(contact.coupling[0]),     float(contact.coupling[1])};
    }
    CAROM_FOR_UNROLLED(side, 2)
        CAROM_FOR_UNROLLED(row, 3) {
            transpose(rows[side][row]);
            CAROM_FOR_UNROLLED(j, NodeSize) batch.Y[side][j][row] = rows[side][row][j];
        }
    transpose(numbers);
    batch.normalMobility = numbers[0];
    batch.normalStep = numbers[1];
    batch.tangentMobility = numbers[2];
    batch.tangentStep = numbers[3];
    CAROM_FOR_UNROLLED(k, 2) batch.coupling[k] = numbers[4 + k];
}

template <class Visit> void WideSweeps::forEachSlabInTurn(WorkerPool& pool, Visit visit) {
    for (int turn = 0; turn < 2; ++turn)
        pool.forEach((slabCount_ + 1 - turn) / 2,
                     [&](int k, int) { vectorized([&] { visit(2 * k + turn); }); });
}

// The momentum is Nesterov's, and starts afresh when the error grows (O'Donoghue and Candes 2015).
// High friction can trap the sweeps in a cycle. So a spell that gains nothing is followed by one of
// negative momentum, which averages each sweep with the last.
Real WideSweeps::solve(const IslandTask& task, const Goal& goal, WorkerPool& pool) {
    const auto applyImpulses = [&] {
        std::ranges::fill(w_, Slot{});
        forEachSlabInTurn(pool, [&](int s) { addImpulses(task, slabs_[s], goal.scale); });
    };
    pool.forEach(slabCount_,
                 [&](int s, int) { vectorized([&] { loadLaws(task, slabs_[s], goal.scale); }); });
    applyImpulses();
    previousW_ = w_;

    constexpr Real MostMomentum = 0.95;
    constexpr int Spell = 32; // Sweeps.
    Real error = Infinity, beforeSpell = Infinity;
    bool averages = false;
    for (int count = 1, run = 0; count <= goal.mostSweeps; ++count, ++run) {
        const auto momentum = float(averages ? -0.5 : std::min(run / (run + 3.0), MostMomentum));
        forEachSlabInTurn(pool, [&](int s) {
            if (s % 2 == 0)
                for (int own = s; own < std::min(s + 2, slabCount_); ++own)
                    carryOn(slabs_[own], momentum);
            sweep(slabs_[s], momentum);
            sweepStragglers(task, slabs_[s], goal.scale, momentum);
        });
        Real sum = 0;
        int activeCount = 0;
        for (const Slab& slab : std::span(slabs_).first(slabCount_)) {
            sum += slab.squaredError;
            activeCount += slab.activeCount;
        }
        const Real before = std::exchange(error, std::sqrt(sum / std::max(activeCount, 1)));
        if (!(error > (count < goal.leastSweeps ? goal.error : goal.bearable))) break;
        if (error > before || averages) run = -1;
        if (count % Spell != 0) continue;
        averages = !averages && error > std::max(goal.bearable, 0.9 * beforeSpell);
        beforeSpell = error;
    }

    applyImpulses(); // The sweeps have left their round-off in w.
    pool.forEach(slabCount_, [&](int s, int) { storeResults(task, slabs_[s], goal.scale); });
    return isNaN(error) ? Infinity : error;
}

void WideSweeps::loadLaws(const IslandTask& task, Slab& slab, Real scale) {
    const Real inverse = 1 / scale;
    for (const int c : slab.contacts) prefetch(&task.laws[c]);
    for (Batch& batch : slab.batches) {
        Lanes x[Width] = {};
        for (int lane = 0; lane < Width && batch.contacts[lane] >= 0; ++lane) {
            const ConeLaw& law = task.laws[batch.contacts[lane]];
            const Vec3 free = inverse * law.free, impulse = inverse * law.impulse;
            x[lane] = Lanes{float(std::min(free[0], ConeLaw::Absent)),
                            float(free[1]),
                            float(free[2]),
                            float(impulse[0]),
                            float(impulse[1]),
                            float(impulse[2]),
                            float(law.friction)};
        }
        transpose(x);
        CAROM_FOR_UNROLLED(k, 3) {
            batch.free[k] = x[k];
            batch.previous[k] = batch.impulse[k] = x[3 + k];
        }
        batch.friction = x[6];
    }
    for (Straggler& own : slab.stragglers) own.previous = task.laws[own.contact].impulse;
}

void WideSweeps::addImpulses(const IslandTask& task, Slab& slab, Real scale) {
    for (const Batch& batch : slab.batches)
        CAROM_FOR_UNROLLED(side, 2)
            pushSide(batch.Y[side], batch.impulse, batch.slots[side], w_.data());
    for (const Straggler& own : slab.stragglers) {
        const Vec3 r = task.laws[own.contact].impulse / scale;
        forEachColumn(task.problem.contacts[own.contact], own.slots, w_.data(),
                      [&](float& speed, const Vec3& Y) { speed += float(dot(Y, r)); });
    }
}

/// Moves the speeds on as the next sweep will move the impulses.
void WideSweeps::carryOn(const Slab& slab, float momentum) {
    for (int i = slab.firstSlot; i < slab.endSlot; ++i) {
        const Lanes reached = w_[i].speeds;
        w_[i].speeds += momentum * (reached - previousW_[i].speeds);
        previousW_[i].speeds = reached;
    }
}

// This is relax(), in each lane.
CAROM_INLINE void WideSweeps::relaxBatch(Batch& batch, float momentum, Lanes* change) const {
    const Lanes zero{};
    Lanes y[2][3] = {{batch.free[0], batch.free[1], batch.free[2]}, {}}, x[8], r[3];
    CAROM_FOR_UNROLLED(side, 2) {
        gatherSpeeds(w_.data(), batch.slots[side], x);
        CAROM_FOR_UNROLLED(j, NodeSize)
            CAROM_FOR_UNROLLED(k, 3) y[side][k] += batch.Y[side][j][k] * x[j];
    }
    CAROM_FOR_UNROLLED(k, 3) {
        y[0][k] += y[1][k];
        r[k] = batch.impulse[k] + momentum * (batch.impulse[k] - batch.previous[k]);
        batch.previous[k] = batch.impulse[k];
    }
    Lanes normal = r[0] - y[0][0] * batch.normalStep;
    normal = normal > zero ? normal : zero;
    change[0] = normal - r[0];
    const Lanes along = r[1] - batch.tangentStep * (y[0][1] + change[0] * batch.coupling[0]),
                across = r[2] - batch.tangentStep * (y[0][2] + change[0] * batch.coupling[1]),
                limit = batch.friction * normal;
    Lanes size = along * along + across * across + std::numeric_limits<float>::min();
    for (int lane = 0; lane < Width; ++lane) size[lane] = std::sqrt(size[lane]);
    const Lanes share = size > limit ? limit / size : zero + 1;
    batch.impulse[0] = normal;
    batch.impulse[1] = share * along;
    batch.impulse[2] = share * across;
    change[1] = batch.impulse[1] - r[1];
    change[2] = batch.impulse[2] - r[2];
}

// A batch is one long chain of dependent operations. Those of a colour are taken in runs, first all
// to relax and then all to push, so that the processor can overlap them.
void WideSweeps::sweep(Slab& slab, float momentum) {
    constexpr int LongestRun = 8;
    const Lanes zero{};
    Lanes errors{}, active{}, changes[LongestRun][3];
    // The only slab of an island stays in the cache from sweep to sweep.
    const int endOfPrefetch = slabCount_ > 1 ? static_cast<int>(slab.batches.size()) : 0;
    for (int first = 0; const int end : slab.colourEnds)
        while (first < end) {
            Batch* const run = &slab.batches[first];
            const int count = std::min(end - first, LongestRun);
            for (int i = 0; i < count; ++i) relaxBatch(run[i], momentum, changes[i]);
            for (int i = 0; i < count; ++i) {
                const Batch& batch = run[i];
                if (first + i + count < endOfPrefetch) prefetch(&batch + count);
                CAROM_FOR_UNROLLED(side, 2)
                    pushSide(batch.Y[side], changes[i], batch.slots[side], w_.data());
                CAROM_FOR_UNROLLED(k, 3) {
                    const Lanes error =
                        changes[i][k] * (k == 0 ? batch.normalMobility : batch.tangentMobility);
                    errors += error * error;
                }
                active += batch.impulse[0] > zero ? zero + 1 : zero;
            }
            first += count;
        }
    slab.squaredError = 0;
    slab.activeCount = 0;
    for (int lane = 0; lane < Width; ++lane) {
        slab.squaredError += errors[lane];
        slab.activeCount += int(active[lane]);
    }
}

void WideSweeps::sweepStragglers(const IslandTask& task, Slab& slab, Real scale, Real momentum) {
    for (Straggler& own : slab.stragglers) {
        const ContactRows& contact = task.problem.contacts[own.contact];
        ConeLaw& law = task.laws[own.contact];
        law.impulse += momentum * (law.impulse - std::exchange(own.previous, law.impulse));
        Vec3 y(0);
        forEachColumn(contact, own.slots, w_.data(),
                      [&](float speed, const Vec3& Y) { y += Real(speed) * Y; });
        const Vec3 relaxed = relax(contact, law, law.free + scale * y),
                   change = (relaxed - std::exchange(law.impulse, relaxed)) / scale;
        forEachColumn(contact, own.slots, w_.data(),
                      [&](float& speed, const Vec3& Y) { speed += float(dot(Y, change)); });
        slab.squaredError += squaredErrorOf(contact, change);
        slab.activeCount += relaxed[0] > 0 ? 1 : 0;
    }
}

void WideSweeps::storeResults(const IslandTask& task, const Slab& slab, Real scale) const {
    for (const int c : slab.contacts) prefetch(&task.laws[c].impulse);
    for (const Batch& batch : slab.batches)
        for (int lane = 0; lane < Width && batch.contacts[lane] >= 0; ++lane)
            task.laws[batch.contacts[lane]].impulse =
                scale *
                Vec3(batch.impulse[0][lane], batch.impulse[1][lane], batch.impulse[2][lane]);
    for (const Slot* slot = &w_[slab.firstSlot]; const int node : slab.nodes) {
        const auto [start, size] = task.problem.nodes[node];
        for (int j = 0; j < size; ++j)
            task.w[start + j] = scale * slot[j / Width].speeds[j % Width];
        slot += (size + Width - 1) / Width;
    }
}

} // namespace carom::detail
