#include "Simmath/dae/detail/DifferenceJacobian.h"

#include <algorithm>
#include <numeric>

namespace carom::detail {

DifferenceJacobian::DifferenceJacobian(const std::vector<std::vector<int>>& rowsOfColumns)
    : shift_(static_cast<int>(rowsOfColumns.size()), 0.0) {
    std::vector<int> waiting(rowsOfColumns.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    std::erase_if(waiting, [&](int column) { return rowsOfColumns[column].empty(); });
    std::vector<char> isTaken;
    while (!waiting.empty()) {
        Batch& batch = batches_.emplace_back();
        isTaken.assign(rowsOfColumns.size(), 0);
        std::erase_if(waiting, [&](int column) {
            const std::vector<int>& rows = rowsOfColumns[column];
            if (std::ranges::any_of(rows, [&](int row) { return isTaken[row] != 0; })) return false;
            for (const int row : rows) {
                isTaken[row] = 1;
                entries_.push_back({row, column, 0});
            }
            batch.columns.push_back(column);
            return true;
        });
        batch.end = entries_.size();
    }
}

const std::vector<SparseEntry>&
DifferenceJacobian::evaluate(const Vector& increments,
                             const std::function<const Vector&(const Vector& shift)>& difference) {
    for (std::size_t next = 0; const Batch& batch : batches_) {
        shift_.setToZero();
        for (const int column : batch.columns) shift_[column] = increments[column];
        const Real* const change = difference(shift_).data();
        for (; next < batch.end; ++next) {
            SparseEntry& entry = entries_[next];
            entry.value = change[entry.row] / shift_.data()[entry.column];
        }
    }
    return entries_;
}

std::vector<std::vector<int>> gatherNeighbors(const std::vector<std::vector<int>>& neighbors,
                                              const std::vector<int>& groupOfMember) {
    std::vector<std::vector<int>> gathered(neighbors.size());
    for (int member = 0; member < std::ssize(groupOfMember); ++member)
        if (groupOfMember[member] >= 0)
            for (const int group : neighbors[groupOfMember[member]])
                gathered[group].push_back(member);
    return gathered;
}

} // namespace carom::detail
