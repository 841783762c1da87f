#include "Nonsmooth/multibody/detail/MatterProvider.h"

#include "Simbody/constraints/detail/Equations.h"

namespace carom::detail {

MatterProvider::MatterProvider(const Matter& matter, const std::vector<Element>& elements)
    : matter_(matter), elements_(elements) {
    std::vector<Site> listed;
    listed.reserve(elements.size());
    for (const Element& element : elements) listed.push_back({listed.size(), element.law.get()});
    setSites(std::move(listed), 0);
}

/// Leaves each part's position errors and rows in hand while it is visited.
template <class Visit> void MatterProvider::forEachPart(const Instant& at, int site, Visit visit) {
    int firstRow = 0;
    for (const Constraint& constraint : elements_[site].constraints) {
        const ConstraintStructure& structure = constraint.element().structure();
        const Part part{constraint.element(), structure, firstRow, structure.counts.total(),
                        firstRow == 0 ? elements_[site].sign : 1};
        poses_.clear();
        for (const int b : structure.bodies) poses_.push_back(calcBodyPose(at.tree, at.cache, b));
        bodyRows_.assign(structure.bodies.size() * part.rowCount, SpatialVec(Vec3(0)));
        speedRows_.assign(structure.mobilizers.size() * part.rowCount, Vec6(0));
        errors_.assign(part.rowCount, 0);
        ConstraintRows rows(part.element, at, bodyRows_.data(), speedRows_.data(), part.rowCount);
        part.element.calcPosition(motionOf(at), errors_.data(), rows);
        visit(part);
        firstRow += part.rowCount;
    }
}

void MatterProvider::multiplyRows(const Part& part, const std::vector<SpatialVec>& motions,
                                  Real* products) const {
    std::fill_n(products, part.rowCount, 0);
    for (const SpatialVec* row = bodyRows_.data(); const SpatialVec& motion : motions)
        for (int r = 0; r < part.rowCount; ++r) products[r] += dot(*row++, motion);
}

void MatterProvider::calcRates(const Instant& at, const Part& part, Real* rates) {
    velocities_.clear();
    for (const int b : part.structure.bodies) velocities_.push_back(calcBodyVelocity(at.cache, b));
    multiplyRows(part, velocities_, rates);
    part.element.completeVelocityErrors(motionOf(at), rates);
    rates[0] *= part.sign;
}

void MatterProvider::measure(const State& state, int site, Real* gaps, Real* rates) {
    matter_.cache(state, rates ? Stage::Velocity : Stage::Position, "Reading a contact");
    const Instant at(matter_, state);
    forEachPart(at, site, [&](const Part& part) {
        for (int r = 0; r < part.rowCount; ++r)
            gaps[part.firstRow + r] = part.signOf(r) * errors_[r];
        if (rates) calcRates(at, part, rates + part.firstRow);
    });
}

RelationRows MatterProvider::rows(int site) {
    const Instant at(matter_, *linearizedAt_);
    refreshBranches(at);
    rows_.H.clear();
    rows_.R.clear();
    rows_.bias.resize(sites()[site].size);
    forEachPart(at, site, [&](const Part& part) {
        calcRates(at, part, &rows_.bias[part.firstRow]);
        for (int r = 0; r < part.rowCount; ++r) {
            addRowOfH(at, part, r);
            const SparseRow H = rows_.H[part.firstRow + r];
            rows_.bias[part.firstRow + r] -= dotRow(H, at.state.getU().data());
            addResponse(at, H);
        }
    });
    return rows_.view();
}

void MatterProvider::addRowOfH(const Instant& at, const Part& part, int row) {
    const int start = matter_.getUStart(at.state), ancestor = part.structure.ancestor;
    for (int k = 0; const int body : part.structure.bodies) {
        SpatialVec F = shiftForceBy(part.signOf(row) * bodyRows_[k++ * part.rowCount + row],
                                    -at.cache.pos.bodies[body].p_MB);
        for (int b = body; b != ancestor; b = at.tree.joints[b].parent) {
            const Joint& joint = at.tree.joints[b];
            for (int i = joint.u; i < joint.u + joint.nu; ++i)
                sum_.add(start + i, alongSpeed(joint, at.cache.pos.H[i], F));
            F = shiftForceBy(F, -at.cache.pos.bodies[b].p_PM);
        }
    }
    for (int k = 0; const int body : part.structure.mobilizers) {
        const Joint& joint = at.tree.joints[body];
        for (int i = 0; i < joint.nu; ++i)
            sum_.add(start + joint.u + i,
                     part.signOf(row) * speedRows_[k * part.rowCount + row][i]);
        ++k;
    }
    sum_.moveTo(rows_.H);
}

void MatterProvider::addResponse(const Instant& at, SparseRow H) {
    const int start = matter_.getUStart(at.state);
    const MassFactor& mass = at.massFactor();
    branchesInRow_.clear();
    for (const auto [index, value] : H) {
        bySpeed_[index - start] = value;
        if (const int branch = branches_.ofSpeed(index - start);
            std::ranges::count(branchesInRow_, branch) == 0)
            branchesInRow_.push_back(branch);
    }

    const auto forEachSpeed = [&](int branch, auto visit) {
        for (const int b : branches_[branch])
            for (int i = 0; i < at.tree.joints[b].nu; ++i) visit(at.tree.joints[b].u + i);
    };
    const auto forEachConstrainedSpeed = [&](auto visit) {
        for (const int branch : branchesInRow_)
            if (branches_.isConstrained(branch)) forEachSpeed(branch, visit);
    };
    const auto calcMobility = [&] {
        Real sum = 0;
        forEachConstrainedSpeed([&](int i) {
            sum += mass.inversePivots[i] > 0 ? square(bySpeed_[i]) / mass.inversePivots[i] : 0;
        });
        return sum;
    };
    for (const int branch : branchesInRow_) {
        for (const int b : branches_[branch]) byBody_[b] = SpatialVec(Vec3(0));
        reduceForces(at.tree, at.cache.pos, mass, branches_[branch], byBody_.data(),
                     bySpeed_.data());
        forEachSpeed(branch, [&](int i) { bySpeed_[i] *= mass.inversePivots[i]; });
    }
    if (const Real unconstrained = calcMobility(); unconstrained > 0) {
        std::ranges::fill(multipliers_, 0);
        constrain(at, mass, bySpeed_.data(), multipliers_.data(),
                  multipliers_.data() + at.plan.counts.total());
        // If the constraints forbid the motion, what is left of it is round-off.
        if (calcMobility() < 1e-16 * unconstrained)
            forEachConstrainedSpeed([&](int i) { bySpeed_[i] = 0; });
    }
    for (const int branch : branchesInRow_) {
        for (const int b : branches_[branch])
            byBody_[at.tree.joints[b].parent] = SpatialVec(Vec3(0)); // A pedestal stays still.
        expandAccelerations(at.tree, at.cache.pos, mass, branches_[branch], bySpeed_.data(),
                            byBody_.data());
        forEachSpeed(branch, [&](int i) { rows_.R.add(start + i, std::exchange(bySpeed_[i], 0)); });
    }
    rows_.R.endRow();
}

void MatterProvider::refreshBranches(const Instant& at) {
    if (!branches_.refresh(at)) return;
    const Tree& tree = at.tree;
    bySpeed_.assign(tree.nu, 0);
    byBody_.assign(tree.size(), SpatialVec(Vec3(0)));
    multipliers_.resize(2 * std::size_t(at.plan.counts.total()));
    sum_.reserve(at.state.getNU());
}

void MatterProvider::calcFreeAccelerations(const State& state) {
    const Instant at(matter_, state);
    const int equationCount = at.plan.counts.total();
    freeUDot_.resize(at.tree.nu);
    multipliers_.resize(2 * std::size_t(equationCount));
    solveAccelerations(
        at, at.cache.bodyForces.data(), at.cache.mobilityForces.data(),
        {freeUDot_.data(), added_, multipliers_.data(), multipliers_.data() + equationCount});
}

void MatterProvider::calcAccelerations(const Instant& at, int site, const Real* udot,
                                       const SpatialVec* added, Real* result) {
    forEachPart(at, site, [&](const Part& part) {
        Real* const own = result + part.firstRow;
        calcRates(at, part, own);
        accelerations_.clear();
        for (const int b : part.structure.bodies)
            accelerations_.push_back(calcBodyAcceleration(at.cache, b, added[b]));
        multiplyRows(part, accelerations_, own);
        part.element.completeAccelerationErrors(motionOf(at, udot), own);
        own[0] *= part.sign;
    });
}

void MatterProvider::measureAccelerations(const State& state, int site, Real* accelerations) {
    calcAccelerations(Instant(matter_, state), site, freeUDot_.data(), added_.data(),
                      accelerations);
}

Real MatterProvider::calcGapAcceleration(const State& state, int site) {
    const MatterCache& cache =
        matter_.cache(state, Stage::Acceleration, "UnilateralContact::getAerr");
    Vec3 accelerations;
    calcAccelerations(Instant(matter_, state), site, matter_.getUDot(state).data(),
                      cache.acc.A.data(), &accelerations[0]);
    return accelerations[0];
}

void MatterProvider::addForces(const State& state, int site, const Real* forces) {
    const Instant at(matter_, state);
    forEachPart(at, site, [&](const Part& part) {
        for (int r = 0; r < part.rowCount; ++r) {
            const Real force = part.signOf(r) * forces[part.firstRow + r];
            for (int k = 0; const int b : part.structure.bodies)
                at.cache.bodyForces[b] += force * bodyRows_[k++ * part.rowCount + r];
            for (int k = 0; const int b : part.structure.mobilizers) {
                const Joint& joint = at.tree.joints[b];
                for (int i = 0; i < joint.nu; ++i)
                    at.cache.mobilityForces[joint.u + i] +=
                        force * speedRows_[k * part.rowCount + r][i];
                ++k;
            }
        }
    });
}

ShownContact MatterProvider::calcBodyForce(const State& state, int site, const Real* forces) {
    SpatialVec F(Vec3(0));
    Vec3 origin(NaN);
    forEachPart(Instant(matter_, state), site, [&](const Part& part) {
        if (poses_.empty()) return;
        origin = poses_.back().p();
        for (int r = 0; r < part.rowCount; ++r)
            F += part.signOf(r) * forces[part.firstRow + r] *
                 bodyRows_[(poses_.size() - 1) * part.rowCount + r];
    });
    return {origin + F[1] % F[0] / std::max(F[1].normSqr(), LeastPositiveReal), F[1]};
}

void MatterProvider::calcKineticEnergies(const State& state, Real* energies) {
    const Instant at(matter_, state);
    refreshBranches(at);
    energies += matter_.getUStart(state);
    for (int branch = 0; branch < branches_.size(); ++branch) {
        const std::vector<int>& bodies = branches_[branch];
        Real twice = 0;
        for (const int b : bodies)
            twice += dot(at.cache.vel.bodies[b].V,
                         at.cache.pos.bodies[b].inertia * at.cache.vel.bodies[b].V);
        for (const int b : bodies)
            std::fill_n(energies + at.tree.joints[b].u, at.tree.joints[b].nu, twice / 2);
    }
}

} // namespace carom::detail
