#include "Nonsmooth/path/detail/ImpulseProblem.h"

namespace carom::detail {

namespace {

/// The closed form for a row that is coupled to no other. Returns false if it does not apply.
bool solveAlone(ImpulseRow& row) {
    if (!(row.mobility > 0) || !isFinite(row.free)) return false;
    row.impulse = std::clamp(-row.free / row.mobility, row.bounds.lower, row.bounds.upper);
    row.value = row.free + row.mobility * row.impulse;
    return true;
}

} // namespace

void ImpulseProblem::clear() {
    rows.clear();
    for (SparseRows* matrix : {&H, &R, &D}) matrix->clear();
}

ImpulseRow& ImpulseProblem::endRow() {
    for (SparseRows* matrix : {&H, &R, &D}) matrix->endRow();
    return rows.emplace_back();
}

bool ImpulseProblem::solve(int speedCount, const ImpulseSolverOptions& options) {
    if (rows.empty()) return true;
    formW(speedCount);
    if (size() == 1 && solveAlone(rows[0])) return true;
    findIslands();
    for (int root = 0; root < size(); ++root) {
        const SparseRow members = islands_[root];
        if (members.empty() || (members.size() == 1 && solveAlone(rows[root]))) continue;
        if (!solveIsland(members, options)) return false;
    }
    return true;
}

void ImpulseProblem::formW(int speedCount) {
    bySpeed_.transpose(R, speedCount);
    W_.clear();
    sum_.reserve(size());
    for (int i = 0; i < size(); ++i) {
        for (const SparseEntry& entry : H[i]) sum_.add(bySpeed_[entry.index], entry.value);
        sum_.add(D[i]);
        sum_.moveTo(W_);
        for (const SparseEntry& entry : W_[i])
            if (entry.index == i) rows[i].mobility = entry.value;
    }
}

void ImpulseProblem::findIslands() {
    coupled_.reset(size());
    for (int i = 0; i < size(); ++i) {
        for (const SparseEntry& entry : W_[i]) coupled_.join(i, entry.index);
        for (int k = 1; k <= rows[i].bounds.tangents; ++k) coupled_.join(i, i + k);
    }
    rootOfRow_.clear();
    for (int i = 0; i < size(); ++i) {
        rootOfRow_.add(coupled_.leaderOf(i), 1);
        rootOfRow_.endRow();
    }
    islands_.transpose(rootOfRow_, size());
}

// These make all the rows comparable, whatever their units. The tangents of a contact share a
// scale, so that their disc stays round.
void ImpulseProblem::chooseScales(SparseRow members) {
    const auto mobilityOf = [this](int i) {
        Real largest = std::abs(rows[i].mobility);
        if (largest == 0)
            for (const SparseEntry& entry : W_[i])
                largest = std::max(largest, std::abs(entry.value));
        return largest;
    };
    scales_.resize(size());
    for (std::size_t k = 0; k < members.size(); k += 1 + rows[members[k].index].bounds.tangents) {
        const int i = members[k].index, tangents = rows[i].bounds.tangents;
        Real normal = mobilityOf(i), tangential = 0;
        for (int t = 1; t <= tangents; ++t) tangential += mobilityOf(i + t) / tangents;
        if (normal == 0) normal = tangential > 0 ? tangential : 1;
        // Tangents that barely move would have their round-off magnified.
        if (tangential < 1e-6 * normal) tangential = normal;
        scales_[i] = 1 / std::sqrt(normal);
        for (int t = 1; t <= tangents; ++t) scales_[i + t] = 1 / std::sqrt(tangential);
    }
}

bool ImpulseProblem::solveIsland(SparseRow members, const ImpulseSolverOptions& options) {
    chooseScales(members);
    places_.resize(size());
    for (int place = 0; const SparseEntry& member : members) places_[member.index] = place++;
    island_.W.clear();
    island_.b.clear();
    island_.bounds.clear();
    island_.noise = 0;
    island_.needsSmoothShares = needsSmoothShares;
    x_.clear();
    for (const SparseEntry& member : members) {
        const int i = member.index;
        const ImpulseBounds& bounds = rows[i].bounds;
        const Real scale = scales_[i];
        for (const SparseEntry& entry : W_[i])
            island_.W.add(places_[entry.index], scale * entry.value * scales_[entry.index]);
        island_.W.endRow();
        island_.b.push_back(scale * rows[i].free);
        island_.bounds.push_back(
            {bounds.lower / scale, bounds.upper / scale, bounds.tangents,
             bounds.tangents > 0 ? bounds.friction * scale / scales_[i + 1] : 0});
        island_.noise = std::max(island_.noise, scale * rows[i].noise);
        if (bounds.tangents > 0) island_.needsSmoothShares = true;
        x_.push_back(rows[i].impulse / scale);
    }

    if (!solver_.solve(island_, options, x_)) {
        failure_ = {members[solver_.worstRow()].index, island_.size(), solver_.relativeError()};
        return false;
    }
    for (const SparseEntry& member : members) {
        const int i = member.index;
        rows[i].impulse = scales_[i] * x_[places_[i]];
        rows[i].value = solver_.y()[places_[i]] / scales_[i];
    }
    return true;
}

} // namespace carom::detail
