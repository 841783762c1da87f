#include "Nonsmooth/rigid/detail/ScaledSpeeds.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/constraints/detail/Equations.h"

namespace carom::detail {

template <class Visit>
void ScaledSpeeds::forEachSpeed(const Instant& at, int node, Visit visit) const {
    for (const int b : branches_[node])
        for (int i = at.tree.joints[b].u, end = i + at.tree.joints[b].nu; i < end; ++i) visit(i);
}

void ScaledSpeeds::prepare(const Instant& at, ConeProblem& problem, WorkerPool& pool) {
    if (branches_.refresh(at)) layOut(at, problem);
    pool.forRanges(branches_.size(), [&](int begin, int end) {
        for (Loner& loner : std::span(loners_).subspan(begin, end - begin)) {
            if (loner.body == 0) continue;
            const PositionCache::Body& body = at.cache.pos.bodies[loner.body];
            loner.ofTorque = loner.ofTorqueInM * ~body.R_GM.asMat33();
            loner.center = square(loner.ofForce) * body.inertia.moment;
        }
    });
    if (trees_.empty()) return;
    mass_ = &at.massFactor();
    for (const int node : trees_)
        forEachSpeed(at, node, [&](int i) {
            if (mass_->inversePivots[i] < 0)
                fail("The mass matrix is not positive at {}. Give every body a mass and an inertia "
                     "that a solid can have.",
                     at.matter.describeCoordinate(i, true));
            roots_[i] = std::sqrt(mass_->inversePivots[i]);
        });
}

void ScaledSpeeds::layOut(const Instant& at, ConeProblem& problem) {
    const Tree& tree = at.tree;
    sides_.assign(tree.size(), {});
    places_.resize(tree.nu);
    bodyOfSpeed_.resize(tree.nu);
    roots_.resize(tree.nu);
    bySpeed_.assign(tree.nu, 0);
    byBody_.resize(tree.size());
    multipliers_.resize(2 * std::size_t(at.plan.counts.total()));
    loners_.clear();
    trees_.clear();
    constrained_.clear();
    queues_.resize(branches_.size());
    starts_.clear();
    problem.nodes.clear();
    problem.width = 0;
    for (int node = 0; node < branches_.size(); ++node) {
        int size = 0;
        for (const int b : branches_[node]) {
            for (int i = 0; i < tree.joints[b].nu; ++i) {
                places_[tree.joints[b].u + i] = size++;
                bodyOfSpeed_[tree.joints[b].u + i] = b;
            }
            sides_[b] = {node, problem.width, roundUpToQuads(size)};
        }
        if (branches_.isConstrained(node)) {
            constrained_.push_back(node);
            for (const int b : branches_[node]) sides_[b].length = roundUpToQuads(size);
        }
        if (loners_.emplace_back(findLoner(at, node)).body == 0 && size > 0) trees_.push_back(node);
        starts_.push_back(problem.width);
        problem.nodes.push_back({problem.width, size});
        problem.width += roundUpToQuads(size);
    }
}

ScaledSpeeds::Loner ScaledSpeeds::findLoner(const Instant& at, int branch) const {
    if (branches_.isConstrained(branch) || branches_[branch].size() != 1) return {};
    const int body = branches_[branch].front();
    const Joint& joint = at.tree.joints[body];
    if (joint.kernel != Kernel::Free || at.plan.freedoms[body] != Freedom::Full) return {};
    const auto& [mass, moment, inertia] = joint.inertia;
    const Mat33 I = inertia.toMat() + crossMat(moment) * crossMat(moment) / mass;
    const Real a = std::sqrt(I(0, 0)), b = I(1, 0) / a, c = std::sqrt(I(1, 1) - b * b),
               d = I(2, 0) / a, e = (I(2, 1) - d * b) / c, f = std::sqrt(I(2, 2) - d * d - e * e);
    if (!(mass > 0 && f > 0)) return {}; // The factor of M will tell what is wrong.
    const Mat33 inverse = Mat33(a, 0, 0, b, c, 0, d, e, f).invert();
    return {body, inverse.appendRow(Row3(0)), 1 / std::sqrt(mass), {}, {}};
}

void ScaledSpeeds::addRowsOfTree(const Instant& at, int body, const Vec3& lever,
                                 const std::array<Vec3, 3>& axes, Real* Y, int length) const {
    // Only the joints between the body and Ground feel its forces.
    SpatialVec forces[3];
    CAROM_FOR_UNROLLED(k, 3) forces[k] = {lever % axes[k], axes[k]};
    for (int b = body; b != 0; b = at.tree.joints[b].parent) {
        const Joint& joint = at.tree.joints[b];
        for (int i = joint.u + joint.nu - 1; i >= joint.u; --i)
            CAROM_FOR_UNROLLED(k, 3)
                Y[k * length + places_[i]] +=
                    roots_[i] * yieldAlong(joint, at.cache.pos.H[i], mass_->gains[i], 0, forces[k]);
        CAROM_FOR_UNROLLED(k, 3) forces[k][0] += at.cache.pos.bodies[b].p_PM % forces[k][1];
    }
}

void ScaledSpeeds::writeRow(const Instant& at, int node, SparseRow H, Real* Y) {
    for (const auto [index, value] : H)
        if (branches_.ofSpeed(index) == node) bySpeed_[index] += value;
    if (const Loner& loner = loners_[node]; loner.body != 0) {
        const SpatialVec F =
            acrossJoint(at.tree.joints[loner.body], at.cache.pos, bySpeed_).unpack();
        Vec4::updAs(Y) = loner.ofTorque * (F[0] - loner.center % F[1]);
        Vec3::updAs(Y + 3) = loner.ofForce * F[1];
    } else {
        for (const int b : branches_[node]) byBody_[b] = SpatialVec(Vec3(0));
        reduceForces(at.tree, at.cache.pos, *mass_, branches_[node], byBody_.data(),
                     bySpeed_.data());
        forEachSpeed(at, node, [&](int i) { Y[places_[i]] = bySpeed_[i] * roots_[i]; });
    }
    forEachSpeed(at, node, [&](int i) { bySpeed_[i] = 0; });
}

// No constraint joins two nodes, so each solve serves a row of every node.
void ScaledSpeeds::constrainRows(const Instant& at, std::span<const ContactRows> contacts) {
    for (const ContactRows& contact : contacts)
        for (int side = 0; side < 2; ++side)
            if (const auto [node, start, length] = contact.sides[side];
                length > 0 && branches_.isConstrained(node))
                for (int k = 0; k < 3; ++k)
                    queues_[node].push_back(contact.rowsOf(side) + k * length);
    const auto isWaiting = [&](int node) { return !queues_[node].empty(); };
    while (std::ranges::any_of(constrained_, isWaiting)) {
        for (const int node : constrained_)
            if (isWaiting(node))
                forEachSpeed(at, node, [&](int i) {
                    bySpeed_[i] = queues_[node].back()[places_[i]] * roots_[i];
                });
        std::ranges::fill(multipliers_, 0);
        constrain(at, *mass_, bySpeed_.data(), multipliers_.data(),
                  multipliers_.data() + at.plan.counts.total());
        for (const int node : constrained_) {
            if (!isWaiting(node)) continue;
            takeConstrainedRow(at, node, queues_[node].back());
            queues_[node].pop_back();
        }
    }
}

void ScaledSpeeds::takeConstrainedRow(const Instant& at, int node, Real* Y) {
    Real before = 0, after = 0;
    forEachSpeed(at, node, [&](int i) {
        Real& entry = Y[places_[i]];
        before += square(entry);
        entry = roots_[i] > 0 ? bySpeed_[i] / roots_[i] : 0;
        after += square(entry);
        bySpeed_[i] = 0;
    });
    // If the constraints forbid the motion, what is left of it is round-off.
    if (after < 1e-16 * before) forEachSpeed(at, node, [&](int i) { Y[places_[i]] = 0; });
}

void ScaledSpeeds::addSpeeds(const Instant& at, const Real* w, Real* u, WorkerPool& pool) {
    pool.forRanges(branches_.size(), [&](int begin, int end) {
        for (int node = begin; node < end; ++node) {
            const Loner& loner = loners_[node];
            if (loner.body == 0) continue;
            const Vec3 spin = ~loner.ofTorque * Vec4::getAs(w + starts_[node]),
                       velocity =
                           loner.ofForce * Vec3::getAs(w + starts_[node] + 3) - spin % loner.center;
            const int first = at.tree.joints[loner.body].u;
            CAROM_FOR_UNROLLED(k, 3) {
                const Vec3& axis = at.cache.pos.H[first + k][0];
                u[first + k] += dot(axis, spin);
                u[first + 3 + k] += dot(axis, velocity);
            }
        }
    });
    for (const int node : trees_) {
        forEachSpeed(at, node,
                     [&](int i) { bySpeed_[i] = w[starts_[node] + places_[i]] * roots_[i]; });
        for (const int b : branches_[node])
            byBody_[at.tree.joints[b].parent] = SpatialVec(Vec3(0)); // A pedestal stays still.
        expandAccelerations(at.tree, at.cache.pos, *mass_, branches_[node], bySpeed_.data(),
                            byBody_.data());
        forEachSpeed(at, node, [&](int i) { u[i] += std::exchange(bySpeed_[i], 0); });
    }
}

} // namespace carom::detail
