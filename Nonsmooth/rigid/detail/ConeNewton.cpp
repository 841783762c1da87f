#include "Nonsmooth/rigid/detail/ConeNewton.h"

namespace carom::detail {

Real ConeNewton::solve(const IslandTask& task, const ContactIslands& islands, Real goal,
                       Real good) {
    layOut(task, islands);
    return vectorized([&] { return iterate(task, goal, good); });
}

void ConeNewton::layOut(const IslandTask& task, const ContactIslands& islands) {
    const ConeProblem& problem = task.problem;
    firstRows_.resize(problem.nodes.size());
    ends_.resize(problem.nodes.size());
    int rowCount = 0;
    for (const int node : task.island.nodes) {
        firstRows_[node] = rowCount;
        ends_[node] = rowCount += problem.nodes[node].size;
    }
    for (const int c : task.island.contacts) {
        int first = problem.contacts[c].sides[0].node, second = problem.contacts[c].sides[1].node;
        if (second < 0) continue;
        if (islands.rankOf(first) > islands.rankOf(second)) std::swap(first, second);
        ends_[first] = std::max(ends_[first], firstRows_[second] + problem.nodes[second].size);
    }
    matrix_.clear();
    for (const int node : task.island.nodes)
        for (int i = 0; i < problem.nodes[node].size; ++i) matrix_.addRow(ends_[node]);
    packed_.resize(rowCount);
    change_.resize(problem.width);
    terms_.resize(task.island.contacts.size());
}

Real ConeNewton::iterate(const IslandTask& task, Real goal, Real good) {
    // The matrix has entries of 1 / softness beside those of 1.
    constexpr Real LeastSoftness = 1e-9;
    constexpr int MostIdleRounds = 8, SweepsAfterFailure = 10;
    const auto saveAs = [&](Vec3 Term::* impulse) {
        for (std::size_t k = 0; k < terms_.size(); ++k)
            terms_[k].*impulse = task.laws[task.island.contacts[k]].impulse;
    };
    saveAs(&Term::best);
    Real least = task.calcError(), milestone = least,
         softness = std::clamp(goal / least, 1e-4, 0.1);
    const Real noise = 1e-9 * least;
    for (int idle = 0; least > goal;) {
        saveAs(&Term::anchor);
        const int steps = findProximalPoint(task, softness, noise);
        if (steps == 0) {
            restore(task, &Term::anchor);
            for (int k = 0; k < SweepsAfterFailure; ++k) task.sweep();
            softness = std::min(10 * softness, 1.0);
        } else if (steps <= 3) {
            softness = std::max(softness / 30, LeastSoftness);
        }
        // Newton's iterates may lie outside their cones.
        for (const int c : task.island.contacts)
            task.laws[c].impulse = relax(task.problem.contacts[c], task.laws[c], Vec3(0));
        task.applyImpulses();
        const Real error = task.calcError();
        if (error < least) {
            least = error;
            saveAs(&Term::best);
        }
        idle = least < milestone / 2 ? 0 : idle + 1;
        if (idle == 0) milestone = least;
        if (idle > (least <= good ? 0 : MostIdleRounds)) break;
    }
    restore(task, &Term::best);
    return least;
}

void ConeNewton::restore(const IslandTask& task, Vec3 Term::* impulse) const {
    for (std::size_t k = 0; k < terms_.size(); ++k)
        task.laws[task.island.contacts[k]].impulse = terms_[k].*impulse;
    task.applyImpulses();
}

// The point moves with the next anchors, so it is enough to come near it.
int ConeNewton::findProximalPoint(const IslandTask& task, Real softness, Real noise) {
    constexpr int MostSteps = 10;
    const Real first = linearize(task, softness, noise);
    for (int count = 1; count <= MostSteps; ++count) {
        step(task);
        if (linearize(task, softness, noise) <= first / 2) return count;
    }
    return 0;
}

/// Returns the norm of F, as a speed.
Real ConeNewton::linearize(const IslandTask& task, Real softness, Real noise) {
    const Real share = 1 / (1 + softness);
    Real sum = 0;
    for (std::size_t k = 0; k < terms_.size(); ++k) {
        const ContactRows& contact = task.problem.contacts[task.island.contacts[k]];
        const ConeLaw& law = task.laws[task.island.contacts[k]];
        Term& term = terms_[k];
        const Vec3 &r = law.impulse,
                   steps(contact.normalStep, contact.tangentStep, contact.tangentStep),
                   z = r - share * (steps.elementwiseMultiply(law.free + ratesOf(contact, task.w)) +
                                    softness * (r - term.anchor));
        // A contact that is just at a corner is taken to stick. A load then reaches through a
        // whole stack in one step, and not by one contact a step.
        term.acts = z[0] > -noise * steps[0] && steps[0] > 0;
        const Real normal = term.acts ? std::max(z[0], 0.0) : 0,
                   friction = steps[1] > 0 ? law.friction : 0, limit = friction * normal,
                   size = std::sqrt(square(z[1]) + square(z[2])),
                   kept = size > limit ? limit / size : 1;
        const Vec3 F = r - Vec3(normal, kept * z[1], kept * z[2]);
        sum += squaredErrorOf(contact, F);
        term.push = -F;
        if (!term.acts) continue;

        // With D the derivative of the projection, this is the inverse of I - share D.
        const Real held = (1 + softness) / softness;
        Mat33 inverse(1);
        inverse(0, 0) = held;
        if (friction > 0 && size <= limit + noise * steps[1]) {
            inverse = Mat33(held);
        } else if (friction > 0) {
            const Vec3 along(0, z[1] / size, z[2] / size), across(0, -along[2], along[1]);
            const Real give = share * kept / (1 - share * kept);
            CAROM_FOR_UNROLLED(j, 3) inverse.col(j) += give * across[j] * across;
            inverse.col(0) += friction / softness * along;
        }
        term.push = inverse * term.push;
        CAROM_FOR_UNROLLED(j, 3) term.G.col(j) = steps[j] * (inverse.col(j) - Mat33(1).col(j));
    }
    return std::sqrt(sum);
}

void ConeNewton::step(const IslandTask& task) {
    const std::span<const int> contacts = task.island.contacts;
    matrix_.setToIdentity();
    task.clear(change_.data());
    for (std::size_t k = 0; k < terms_.size(); ++k) {
        addImpulse(task.problem.contacts[contacts[k]], terms_[k].push, change_.data());
        if (terms_[k].acts) addToMatrix(task, task.problem.contacts[contacts[k]], terms_[k].G);
    }
    matrix_.factor();
    Real* next = packed_.data();
    task.forEachSpeed([&](int i) { *next++ = change_[i]; });
    matrix_.solve(next = packed_.data());
    task.forEachSpeed([&](int i) { change_[i] = *next++; });
    for (std::size_t k = 0; k < terms_.size(); ++k) {
        const Term& term = terms_[k];
        Vec3& impulse = task.laws[contacts[k]].impulse;
        impulse += term.push;
        if (term.acts)
            impulse -= term.G * ratesOf(task.problem.contacts[contacts[k]], change_.data());
    }
    task.applyImpulses();
}

/// Adds ~Y G Y.
void ConeNewton::addToMatrix(const IslandTask& task, const ContactRows& contact, const Mat33& G) {
    const int sideCount = contact.sides[1].node < 0 ? 1 : 2;
    Quad rows[3], sum;
    for (int right = 0; right < sideCount; ++right) {
        const int width = contact.sides[right].length,
                  column = firstRows_[contact.sides[right].node];
        if (std::ssize(weighted_) < 3 * width) weighted_.resize(3 * std::size_t(width));
        Real* const GY = weighted_.data();
        for (int j = 0; j < width; j += 4) {
            CAROM_FOR_UNROLLED(k, 3) load(rows[k], contact.rowsOf(right) + k * width + j);
            CAROM_FOR_UNROLLED(k, 3)
                store(GY + k * width + j,
                      G(k, 0) * rows[0] + G(k, 1) * rows[1] + G(k, 2) * rows[2]);
        }
        for (int left = 0; left < sideCount; ++left) {
            const auto [node, start, length] = contact.sides[left];
            const Real* const Y = contact.rowsOf(left);
            for (int i = 0, count = std::min(length, task.problem.nodes[node].size); i < count;
                 ++i) {
                const Real normal = Y[i], along = Y[length + i], across = Y[2 * length + i];
                Real* const target = matrix_.at(firstRows_[node] + i, column);
                for (int j = 0; j < width; j += 4) {
                    CAROM_FOR_UNROLLED(k, 3) load(rows[k], GY + k * width + j);
                    load(sum, target + j);
                    store(target + j, sum + normal * rows[0] + along * rows[1] + across * rows[2]);
                }
            }
        }
    }
}

} // namespace carom::detail
