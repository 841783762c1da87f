#include "Nonsmooth/rigid/detail/ContactSet.h"

#include <numeric>

namespace carom::detail {

void ContactSet::start(const ShapeModel& model) {
    model_ = &model;
    bodyOfShape_.clear();
    for (const CompiledShape& shape : model.compiled) bodyOfShape_.push_back(shape.body);
    finder_.start(model);
}

void ContactSet::prepare(const Instant& at, const Assembler& path, const ContactMemory& memory,
                         WorkerPool& pool) {
    lengthScale_ = at.matter.getSystem().getDefaultLengthScale();
    finder_.place(at.cache.pos, pool);
    speeds_.prepare(at, problem_, pool);
    listed_.read(path, memory, speeds_, problem_);
}

// The same u moves a body otherwise once the joints before it have turned. Without that term a
// contact would do work, and a chain whose links roll would gain energy without bound.
void ContactSet::propagate(const Instant& at, Real lead, SpeedField& speeds, WorkerPool& pool) {
    propagateRates(at.tree, at.cache.pos, speeds.u.data(), byBody_, &pool);
    speeds.shapes.resize(bodyOfShape_.size());
    bends_.resize(bodyOfShape_.size());
    pool.forRanges(static_cast<int>(bodyOfShape_.size()), [&](int begin, int end) {
        for (int i = begin; i < end; ++i) {
            const int b = bodyOfShape_[i];
            const auto& [V, bias] = at.cache.vel.bodies[b];
            const Vec3 center = finder_.centerFromM(i);
            const SpatialVec bend(bias[0], bias[1] + V[0] % (V[0] % center));
            speeds.shapes[i] = byBody_[b] + lead * bend;
            bends_[i] = (bend[1] + bend[0] % center).norm();
        }
    });
}

std::string ContactSet::describe(int contact, const Assembler& path) const {
    if (isListed(contact)) return path.provider().describe(listed_[listedIndexOf(contact)].site);
    const auto [first, second] = finder_.points()[contact].shapes;
    return "the contact of " + model_->describePair(first, second);
}

// In two stages, since a point's own records say where the rest is.
CAROM_INLINE void ContactSet::prefetchAfter(int contact) const {
    const int next = contact + PrefetchLead, later = next + PrefetchLead;
    if (later >= pointCount()) return;
    prefetch(&finder_.points()[later]);
    prefetch(&problem_.contacts[later]);

    for (const int shape : finder_.points()[next].shapes) {
        finder_.prefetchSize(shape);
        prefetch(&model_->compiled[shape].material);
    }
    const ContactRows& rows = problem_.contacts[next];
    for (const ContactSide& side : rows.sides)
        if (side.node >= 0) speeds_.prefetchNode(side.node);
    prefetch(rows.Y, rows.entryCount());
    prefetch(&terms_[next]);
}

void ContactSet::build(const Instant& at, std::span<const KeptContact> last, WorkerPool& pool) {
    const std::span<const ContactPoint> points = finder_.points();
    terms_.resize(pointCount() + listed_.size());
    layOutRows(pool);
    pool.forRanges(pointCount(), [&](int begin, int end) {
        const auto shapesOf = [](const KeptContact& kept) { return kept.point.shapes; };
        auto from = std::ranges::lower_bound(last, points[begin].shapes, {}, shapesOf);
        vectorized([&] {
            for (int c = begin; c < end; ++c) {
                prefetchAfter(c);
                if (last.end() - from > PrefetchLead) prefetch(&from[PrefetchLead]);
                while (from != last.end() && shapesOf(*from) < points[c].shapes) ++from;
                auto to = from;
                while (to != last.end() && shapesOf(*to) == points[c].shapes) ++to;
                buildPoint(at, c, {from, to});
            }
            // In a loop of its own, the latencies of its roots and divisions overlap.
            for (int c = begin; c < end; ++c) measureMobility(c);
        });
    });
    for (int c = pointCount(); c < size(); ++c) buildListed(at, c);

    if (!speeds_.hasConstraints()) return;
    speeds_.constrainRows(at, problem_.contacts);
    for (int c = 0; c < size(); ++c) measureMobility(c);
}

void ContactSet::measureMobility(int contact) {
    ContactRows& rows = problem_.contacts[contact];
    ContactTerms& terms = terms_[contact];
    calcMobilities(rows);
    terms.canYield = rows.normalStep > 0;
    // The solver would keep a force that moves nothing, such as that from before a lock.
    if (!terms.canYield) terms.lastForce = Vec3(0);
    if (rows.tangentStep == 0) terms.lastForce = Vec3(terms.lastForce[0], 0, 0);
}

void ContactSet::layOutRows(WorkerPool& pool) {
    const auto sidesOf = [&](int c) -> std::array<ContactSide, 2> {
        if (isListed(c)) return listed_[listedIndexOf(c)].sides;
        const auto [one, other] = finder_.points()[c].shapes;
        const ContactSide &first = speeds_.sideOf(bodyOfShape_[one]),
                          &second = speeds_.sideOf(bodyOfShape_[other]);
        if (first.node >= 0 && second.node >= 0 && first.node != second.node)
            return {first, second};
        return {first.length > second.length ? first : second, {}};
    };
    problem_.contacts.resize(size());
    starts_.assign(WorkerPool::countRanges(size()) + 1, 0);
    pool.forRanges(size(), [&](int begin, int end) {
        std::size_t count = 0;
        for (int c = begin; c < end; ++c) {
            problem_.contacts[c].sides = sidesOf(c);
            count += problem_.contacts[c].entryCount();
        }
        starts_[begin / WorkerPool::Grain + 1] = count;
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    if (entries_.size() < starts_.back()) entries_.resize(starts_.back());
    pool.forRanges(size(), [&](int begin, int end) {
        Real* next = entries_.data() + starts_[begin / WorkerPool::Grain];
        for (ContactRows& contact : std::span(problem_.contacts).subspan(begin, end - begin))
            contact.Y = std::exchange(next, next + contact.entryCount());
    });
}

void ContactSet::buildPoint(const Instant& at, int contact,
                            std::span<const KeptContact> lastOfPair) {
    const ContactPoint& point = finder_.points()[contact];
    ContactRows& rows = problem_.contacts[contact];
    for (int side = 0; side < 2; ++side)
        if (const auto [node, start, length] = rows.sides[side];
            node >= 0 && !speeds_.isLoner(node))
            std::fill_n(rows.rowsOf(side), 3 * length, 0);
    std::array<Vec3, 3> axes = axesOf(point.normal);
    for (const int own : {1, 0}) {
        const int body = bodyOfShape_[point.shapes[own]], node = speeds_.sideOf(body).node,
                  side = node == rows.sides[0].node ? 0 : 1;
        if (node >= 0)
            speeds_.addRows(at, body, point.levers[own], axes, rows.rowsOf(side),
                            rows.sides[side].length);
        for (Vec3& axis : axes) axis = -axis;
    }

    const auto last = std::ranges::find(lastOfPair, point.id,
                                        [](const KeptContact& kept) { return kept.point.id; });
    terms_[contact] = {point.gap, finder_.sizeOf(point.shapes),
                       model_->materials.between(model_->compiled[point.shapes[0]].material,
                                                 model_->compiled[point.shapes[1]].material),
                       last == lastOfPair.end() ? Vec3(0) : alongAxes(point.normal, last->force)};
}

void ContactSet::buildListed(const Instant& at, int contact) {
    const int index = listedIndexOf(contact);
    const ListedContacts::Contact& listed = listed_[index];
    ContactRows& rows = problem_.contacts[contact];
    std::fill_n(rows.Y, rows.entryCount(), 0);
    for (int side = 0; side < 2 && rows.sides[side].length > 0; ++side)
        for (int k = 0; k < listed.rowCount; ++k)
            speeds_.writeRow(at, rows.sides[side].node, listed_.row(index, k),
                             rows.rowsOf(side) + k * rows.sides[side].length);
    terms_[contact] = {listed.gap,
                       0.01 * lengthScale_,
                       {listed.friction, listed.restitution, listed.friction},
                       listed.force};
    measureMobility(contact);
}

void ContactSet::keep(std::span<const ContactOutcome> outcomes, std::vector<KeptContact>& ofShapes,
                      ContactMemory& ofListed, WorkerPool& pool) {
    const std::span<const ContactPoint> points = finder_.points();
    starts_.assign(WorkerPool::countRanges(pointCount()) + 1, 0);
    pool.forRanges(pointCount(), [&](int begin, int end) {
        starts_[begin / WorkerPool::Grain + 1] =
            end - begin -
            std::ranges::count(outcomes.subspan(begin, end - begin), ContactStatus::Open,
                               &ContactOutcome::status);
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    ofShapes.resize(starts_.back());
    pool.forRanges(pointCount(), [&](int begin, int end) {
        KeptContact* next = ofShapes.data() + starts_[begin / WorkerPool::Grain];
        for (int c = begin; c < end; ++c) {
            const auto& [impulse, force, status] = outcomes[c];
            if (status == ContactStatus::Open) continue;
            const std::array<Vec3, 3> axes = axesOf(points[c].normal);
            *next++ = {points[c], force[0] * axes[0] + force[1] * axes[1] + force[2] * axes[2],
                       status};
        }
    });

    std::ranges::fill(ofListed.statuses, ContactStatus::Open);
    std::ranges::fill(ofListed.impulses, 0);
    std::ranges::fill(ofListed.forces, 0);
    for (int i = 0; i < listed_.size(); ++i) {
        const auto& [impulse, force, status] = outcomes[pointCount() + i];
        for (int k = 0, row = listed_[i].row; k < listed_[i].rowCount; ++k, ++row) {
            ofListed.impulses[row] = impulse[k];
            ofListed.forces[row] = force[k];
            ofListed.statuses[row] = status;
        }
    }
}

} // namespace carom::detail
