#include "Nonsmooth/rigid/detail/ConeNewton.h"

long gFactors, gInner, gOuter, gNewtons, gLine; //DEBUG
namespace carom::detail {

void ConeNewton::Term::project(Real step) {
    Vec3 z = anchor - stiffness * (y + step * direction);
    z[0] -= stiffness * shift;
    const Real tangential = std::sqrt(square(z[1]) + square(z[2]));
    if (z[0] + friction * tangential <= 0) {
        zone = Zone::Open;
        impulse = Vec3(0);
    } else if (tangential < friction * z[0]) {
        zone = Zone::Sticking;
        impulse = z;
    } else {
        const Real normal = (z[0] + friction * tangential) / (1 + square(friction)),
                   inverse = tangential > 0 ? 1 / tangential : 0;
        zone = Zone::Sliding;
        slip = inverse * Vec2(z[1], z[2]);
        spread = friction * normal * inverse;
        impulse = {normal, spread * z[1], spread * z[2]};
    }
}

Vec3 ConeNewton::Term::applyDerivative(const Vec3& x) const {
    if (zone != Zone::Sliding) return zone == Zone::Sticking ? stiffness * x : Vec3(0);
    const Vec3 edge(1, friction * slip[0], friction * slip[1]), across(0, -slip[1], slip[0]);
    return stiffness *
           (dot(edge, x) / (1 + square(friction)) * edge + spread * dot(across, x) * across);
}

Real ConeNewton::solve(const IslandTask& task, const ContactIslands& islands, Real goal,
                       Real bearable) {
    if (!layOut(task, islands)) return task.calcError();
    ++gNewtons; //DEBUG
    return vectorized([&] { return iterate(task, goal, bearable); });
}

bool ConeNewton::layOut(const IslandTask& task, const ContactIslands& islands) {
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
    hessian_.clear();
    for (const int node : task.island.nodes)
        for (int i = 0; i < problem.nodes[node].size; ++i)
            hessian_.addRow(firstRows_[node], ends_[node]);
    packed_.resize(rowCount);
    for (std::vector<Real>* speeds : {&w_, &gradient_, &direction_}) speeds->resize(problem.width);
    terms_.resize(task.island.contacts.size());
    best_.resize(terms_.size());
    return hessian_.entryCount() <= MostEntries;
}

Real ConeNewton::iterate(const IslandTask& task, Real goal, Real bearable) {
    // A greater weight converges faster, but has sharper corners and more round-off.
    constexpr Real FirstWeight = 1e3, LastWeight = 1e6;
    constexpr int MostRounds = 200, MostIdleRounds = 30;
    const std::span<const int> contacts = task.island.contacts;
    task.clear(w_.data());
    task.clear(direction_.data());
    task.forEachSpeed([&](int i) { w_[i] = task.w[i]; });
    for (std::size_t k = 0; k < contacts.size(); ++k) {
        const ContactRows& contact = task.problem.contacts[contacts[k]];
        const ConeLaw& law = task.laws[contacts[k]];
        Term& term = terms_[k];
        best_[k] = term.impulse = law.impulse;
        term.y = law.free + ratesOf(contact, w_.data());
        term.direction = Vec3(0);
        term.friction = contact.tangentStep > 0 ? law.friction : 0;
        term.softness = contact.normalStep > 0
                            ? (contact.normalMobility + contact.tangentMobility) / 2
                            : Infinity;
    }

    Real error = task.calcError(), least = error, weight = FirstWeight, factoredWeight = 0;
    for (int round = 0, idle = 0; round < MostRounds && least > goal; ++round) {
        ++gOuter; //DEBUG
        for (Term& term : terms_) {
            term.anchor = term.impulse;
            term.stiffness = weight / term.softness;
            term.shift = term.friction * std::sqrt(square(term.y[1]) + square(term.y[2]));
            term.project(0);
        }
        minimize(task, std::exchange(factoredWeight, weight) != weight);
        for (std::size_t k = 0; k < contacts.size(); ++k)
            task.laws[contacts[k]].impulse = terms_[k].impulse;
        task.applyImpulses();
        const Real before = std::exchange(error, task.calcError());
        idle = error < 0.7 * least ? 0 : idle + 1;
        if (error < least) {
            least = error;
            std::ranges::transform(terms_, best_.begin(), &Term::impulse);
        }
        if (!isFinite(error) || idle > (least <= bearable ? 0 : MostIdleRounds)) break;
        if (error > 0.3 * before) weight = std::min(10 * weight, LastWeight);
    }
    if (error != least) {
        for (std::size_t k = 0; k < contacts.size(); ++k) task.laws[contacts[k]].impulse = best_[k];
        task.applyImpulses();
    }
    return least;
}

// The minimum moves with the next anchors, so it is enough to come near it.
void ConeNewton::minimize(const IslandTask& task, bool mustFactor) {
    constexpr int MostSteps = 30;
    constexpr Real NearEnough = 0.03;
    Real gradient = calcGradient(task), travelled = 0;
    for (int count = 0; count < MostSteps && gradient > NearEnough * travelled; ++count) {
        ++gInner; //DEBUG
        if (mustFactor ||
            std::ranges::any_of(terms_, [](const Term& t) { return t.zone != t.factoredZone; }))
            factor(task);
        findDirection(task);
        Real alongW = 0, length = 0, slope = 0;
        task.forEachSpeed([&](int i) {
            alongW += w_[i] * direction_[i];
            length += square(direction_[i]);
            slope += gradient_[i] * direction_[i];
        });
        if (!(slope < 0)) return;
        const Real step = searchLine(alongW, length, slope);
        task.forEachSpeed([&](int i) { w_[i] += step * direction_[i]; });
        for (Term& term : terms_) term.y += step * term.direction;
        travelled = std::max(travelled, step * std::sqrt(length));
        const Real before = std::exchange(gradient, calcGradient(task));
        if (mustFactor && step == 1 && gradient > 0.9 * before && count > 8) return;
        mustFactor = gradient > 0.1 * before;
    }
}

/// Returns its norm.
Real ConeNewton::calcGradient(const IslandTask& task) {
    task.clear(gradient_.data());
    for (std::size_t k = 0; k < terms_.size(); ++k)
        if (terms_[k].zone != Zone::Open)
            addImpulse(task.problem.contacts[task.island.contacts[k]], terms_[k].impulse,
                       gradient_.data());
    Real sum = 0;
    task.forEachSpeed([&](int i) { sum += square(gradient_[i] = w_[i] - gradient_[i]); });
    return std::sqrt(sum);
}

void ConeNewton::factor(const IslandTask& task) {
    ++gFactors; //DEBUG
    hessian_.setToIdentity();
    for (int k = 0; Term& term : terms_) {
        term.factoredZone = term.zone;
        if (term.zone != Zone::Open) addToHessian(task, k);
        ++k;
    }
    hessian_.factor();
}

/// Adds ~Y G Y, where G is the derivative of the term's impulse.
void ConeNewton::addToHessian(const IslandTask& task, int index) {
    const ContactRows& contact = task.problem.contacts[task.island.contacts[index]];
    const Term& term = terms_[index];
    const Vec3 G[] = {term.applyDerivative({1, 0, 0}), term.applyDerivative({0, 1, 0}),
                      term.applyDerivative({0, 0, 1})};
    const int sideCount = contact.sides[1].node < 0 ? 1 : 2;
    Quad rows[3], sum;
    for (int right = 0; right < sideCount; ++right) {
        const int width = contact.sides[right].length, column = firstRows_[contact.sides[right].node];
        if (std::ssize(weighted_) < 3 * width) weighted_.resize(3 * std::size_t(width));
        Real* const GY = weighted_.data();
        for (int j = 0; j < width; j += 4) {
            CAROM_FOR_UNROLLED(k, 3) load(rows[k], contact.rowsOf(right) + k * width + j);
            CAROM_FOR_UNROLLED(k, 3)
            store(GY + k * width + j, G[k][0] * rows[0] + G[k][1] * rows[1] + G[k][2] * rows[2]);
        }
        for (int left = 0; left < sideCount; ++left) {
            const auto [node, start, length] = contact.sides[left];
            if (firstRows_[node] > column) continue;
            const Real* const Y = contact.rowsOf(left);
            for (int i = 0, count = std::min(length, task.problem.nodes[node].size); i < count; ++i) {
                const Real normal = Y[i], along = Y[length + i], across = Y[2 * length + i];
                Real* const target = hessian_.at(firstRows_[node] + i, column);
                for (int j = left == right ? i / 4 * 4 : 0; j < width; j += 4) {
                    CAROM_FOR_UNROLLED(k, 3) load(rows[k], GY + k * width + j);
                    load(sum, target + j);
                    store(target + j, sum + normal * rows[0] + along * rows[1] + across * rows[2]);
                }
            }
        }
    }
}

void ConeNewton::findDirection(const IslandTask& task) {
    Real* next = packed_.data();
    task.forEachSpeed([&](int i) { *next++ = -gradient_[i]; });
    hessian_.solve(next = packed_.data());
    task.forEachSpeed([&](int i) { direction_[i] = *next++; });
    for (std::size_t k = 0; k < terms_.size(); ++k)
        terms_[k].direction =
            ratesOf(task.problem.contacts[task.island.contacts[k]], direction_.data());
}

/// Finds where the slope along the direction has nearly vanished, and leaves the terms there. The
/// slope only rises, so Newton's method on it can be kept within a bracket.
Real ConeNewton::searchLine(Real alongW, Real length, Real firstSlope) {
    Real step = 1, low = 0, high = Infinity;
    for (int count = 0;; ++count) {
        ++gLine; //DEBUG
        Real slope = alongW + step * length, curvature = length;
        for (Term& term : terms_) {
            term.project(step);
            slope -= dot(term.impulse, term.direction);
        }
        if (std::abs(slope) <= -0.05 * firstSlope || count == 30) return step;
        for (const Term& term : terms_)
            curvature += dot(term.direction, term.applyDerivative(term.direction));
        (slope < 0 ? low : high) = step;
        step -= slope / curvature;
        if (!(step > low && step < high)) step = high < Infinity ? (low + high) / 2 : 2 * low;
    }
}

} // namespace carom::detail
