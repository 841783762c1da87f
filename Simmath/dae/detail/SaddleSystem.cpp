#include "Simmath/dae/detail/SaddleSystem.h"

namespace carom::detail {

void SaddleSystem::assemble(const State& state) {
    equations_->model.listMassEntries(state, mass_);
    equations_->model.listRowEntries(state, Stage::Acceleration, upperRows_);
    lowerRows_ = upperRows_;
}

void SaddleSystem::moveRowsTo(const State& state) {
    equations_->model.listRowEntries(state, Stage::Velocity, lowerRows_);
    for (const SparseEntry& entry : upperRows_)
        if (entry.row >= equations_->structure.velocityRows) lowerRows_.push_back(entry);
}

bool SaddleSystem::isLeftOut(int unknown) const {
    return unknown < speedCount()
               ? equations_->structure.isFree[unknown] == 0
               : unknown < order() && equations_->isIndependent[unknown - speedCount()] == 0;
}

// What is left out keeps its places, as zeros, so that a new choice of rows needs no analysis.
bool SaddleSystem::factor(Real massFactor, std::span<const SparseEntry> added, int addedOrder) {
    const int nu = speedCount();
    entries_.clear();
    const auto add = [this](int row, int column, Real value) {
        entries_.push_back({row, column, isLeftOut(row) || isLeftOut(column) ? 0 : value});
    };
    for (const auto& [row, column, value] : mass_) add(row, column, massFactor * value);
    for (const auto& [row, speed, value] : upperRows_) add(speed, nu + row, value);
    for (const auto& [row, speed, value] : lowerRows_) add(nu + row, speed, value);
    for (const auto& [row, column, value] : added) add(row, column, value);
    for (int i = 0; i < order(); ++i) entries_.push_back({i, i, isLeftOut(i) ? 1.0 : 0.0});
    return lu_.factor(order() + addedOrder, entries_);
}

void SaddleSystem::solve(Vector& b) {
    for (int i = 0; i < order(); ++i)
        if (isLeftOut(i)) b[i] = 0;
    lu_.solve(b);
}

void SaddleSystem::multiplyByMass(const Vector& speeds, Vector& momenta) const {
    momenta.setToZero();
    for (const auto& [row, column, value] : mass_) momenta[row] += value * speeds[column];
}

} // namespace carom::detail
