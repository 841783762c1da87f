#include "Simmath/dae/detail/Partition.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <algorithm>
#include <map>

namespace carom::detail {

// Gaussian elimination, row by row, each time on the largest entry that is left.
bool Partition::choose(const State& state) {
    equations_->model.listRowEntries(state, Stage::Velocity, rows_);
    std::vector<std::map<int, Real>> reduced(rowCount(Stage::Velocity));
    for (const auto& [row, speed, value] : rows_)
        if (equations_->isIndependent[row] != 0 && value != 0) reduced[row][speed] = value;

    const std::vector<int> before = std::exchange(speedOfRow_, std::vector(reduced.size(), -1));
    rowOfSpeed_.assign(state.getNU(), -1);
    for (int r = 0; r < std::ssize(reduced); ++r) {
        std::map<int, Real>& row = reduced[r];
        while (!row.empty()) {
            // An earlier row has no entry at the pivots before its own, so this ends.
            const auto first = std::ranges::min_element(row, {}, [&](const auto& entry) {
                return rowOfSpeed_[entry.first] < 0 ? r : rowOfSpeed_[entry.first];
            });
            const auto [pivot, value] = *first;
            if (rowOfSpeed_[pivot] < 0) break;
            const std::map<int, Real>& earlier = reduced[rowOfSpeed_[pivot]];
            const Real factor = value / earlier.at(pivot);
            for (const auto& [speed, entry] : earlier) row[speed] -= factor * entry;
            row.erase(pivot);
        }
        if (row.empty()) continue;
        speedOfRow_[r] = std::ranges::max_element(row, {}, [](const auto& entry) {
                             return std::abs(entry.second);
                         })->first;
        rowOfSpeed_[speedOfRow_[r]] = r;
    }
    steepnessWhenChosen_ = measureSteepness(state);
    return speedOfRow_ != before;
}

bool Partition::hasDegraded(const State& state) {
    constexpr Real MostGrowth = 3;
    return !(measureSteepness(state) <= MostGrowth * steepnessWhenChosen_);
}

/// The largest of all speeds, when the independent ones have irregular sizes of about 1.
Real Partition::measureSteepness(const State& state) {
    if (!factor(state, Stage::Velocity)) return Infinity;
    byRow_.resize(rowCount(Stage::Velocity));
    byRow_.setToZero();
    for (const auto& [row, speed, value] : rows_)
        if (speedOfRow_[row] >= 0 && rowOfSpeed_[speed] < 0)
            byRow_[row] += value * (1 + 0.4 * std::sin(speed));
    speedLu_.solve(byRow_);
    return std::max(1.0, byRow_.normInf());
}

/// Column k of the matrix is that of the speed that row k decides.
bool Partition::factor(const State& state, Stage stage) {
    equations_->model.listRowEntries(state, stage, rows_);
    entries_.clear();
    for (const auto& [row, speed, value] : rows_)
        if (speedOfRow_[row] >= 0 && isDependent(speed, stage))
            entries_.push_back({row, rowOfSpeed_[speed], value});
    for (int row = 0; row < rowCount(stage); ++row)
        if (speedOfRow_[row] < 0) entries_.push_back({row, row, 1});
    return lu(stage).factor(rowCount(stage), entries_);
}

Real Partition::solve(State& state, Real tolerance, bool polishes) {
    const System& system = equations_->system;
    system.realize(state, Stage::Time);
    system.prescribeQ(state);
    const Real ratio = iterate(state, Stage::Position, tolerance, polishes);
    system.prescribeU(state);
    iterate(state, Stage::Velocity, tolerance, polishes);
    return ratio;
}

Real Partition::iterate(State& state, Stage stage, Real tolerance, bool polishes) {
    constexpr int MostIterations = 12;
    constexpr Real RoundOff = 1e-11; // A relative change after which the next would be noise.
    const bool isPosition = stage == Stage::Position;
    const System& system = equations_->system;
    byRow_.resize(rowCount(stage));
    bySpeed_.resize(state.getNU());
    Real before = Infinity, ratio = 0;
    bool isAtRoundOff = false;
    for (int count = 0;; ++count) {
        system.realize(state, stage);
        const Vector& errors = isPosition ? state.getQErr() : state.getUErr();
        int worst = 0;
        for (int row = 0; row < byRow_.size(); ++row) {
            byRow_[row] = speedOfRow_[row] < 0 ? 0 : errors[row];
            if (!(std::abs(byRow_[row]) <= std::abs(byRow_[worst]))) worst = row;
        }
        const Real error = byRow_.size() > 0 ? std::abs(byRow_[worst]) : 0;
        if (isAtRoundOff || error == 0) return ratio;
        if (error <= tolerance && !std::exchange(polishes, false)) return ratio;
        ratio = std::max(ratio, error / before);
        if (count == MostIterations || !(error < before) || !factor(state, stage))
            fail("Newton's method for the dependent {} failed at t = {}. The worst equation is {}, "
                 "whose residual is {}. The mechanism may be jammed, or driven past its reach.",
                 isPosition ? "coordinates" : "speeds", Shown{state.getTime()},
                 equations_->model.describeRow(state, worst), Shown{byRow_[worst]});
        before = error;

        lu(stage).solve(byRow_);
        bySpeed_.setToZero();
        for (int row = 0; row < byRow_.size(); ++row)
            if (speedOfRow_[row] >= 0) bySpeed_[speedOfRow_[row]] = byRow_[row];
        if (isPosition) system.multiplyByN(state, bySpeed_, byCoordinate_);
        Vector& variables = isPosition ? state.updQ() : state.updU();
        variables -= isPosition ? byCoordinate_ : bySpeed_;
        isAtRoundOff = bySpeed_.normInf() <= RoundOff * std::max(1.0, variables.normInf());
    }
}

} // namespace carom::detail
