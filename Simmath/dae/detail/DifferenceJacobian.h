// A sparse Jacobian by finite differences. Columns that share no row are moved at once (Curtis,
// Powell and Reid, 1974), so the number of evaluations does not grow with the length of a chain.
#pragma once

#include "Simmath/linear/SparseLu.h"

#include <functional>

namespace carom::detail {

class DifferenceJacobian {
public:
    explicit DifferenceJacobian(const std::vector<std::vector<int>>& rowsOfColumns);

    /// `difference` gives the change in the function for a shift of its variables.
    const std::vector<SparseEntry>&
    evaluate(const Vector& increments,
             const std::function<const Vector&(const Vector& shift)>& difference);
    const std::vector<SparseEntry>& entries() const { return entries_; }

private:
    struct Batch {
        std::vector<int> columns;
        std::size_t end = 0; // Of its entries.
    };
    std::vector<Batch> batches_;
    std::vector<SparseEntry> entries_;
    Vector shift_;
};

/// For each group, the members of all its neighbors. A member whose group is negative has none.
std::vector<std::vector<int>> gatherNeighbors(const std::vector<std::vector<int>>& neighbors,
                                              const std::vector<int>& groupOfMember);

} // namespace carom::detail
