// Where the LU factors of a block-sparse matrix have entries.
#pragma once

#include "SimTKcommon/utilities/detail/Vectorized.h"

#include <cstddef>
#include <span>
#include <vector>

namespace carom::detail {

/// The blocks are ordered by minimum degree on the pattern of A + A', so that L and U' have the
/// same shape. A supernode is a run of pivots that share their rows, which makes its work dense.
struct SupernodalPattern {
    /// Its panel is a dense matrix by columns: the pivot block, over L's rows, over those of U'.
    struct Supernode {
        int first;       ///< Its first pivot, in blocks.
        int width;       ///< In numbers.
        int height;      ///< Of L and of U', in numbers.
        int parent;      ///< The supernode of its first row, or -1.
        int firstRow;    ///< In `rows`.
        int firstUpdate; ///< In `updates`.
        std::size_t panel;

        int lower() const { return roundUpToQuads(width); }
        int upper() const { return lower() + roundUpToQuads(height); }
        int stride() const { return upper() + roundUpToQuads(height); }
    };
    /// The rows of an earlier supernode that are pivots of a later one, counted in blocks.
    struct Update {
        int source, begin, end;
    };

    /// From the compressed rows of a square pattern, in which each row ascends.
    SupernodalPattern(std::span<const int> rowStarts, std::span<const int> columns, int blockSize);

    int count() const { return static_cast<int>(nodes.size()) - 1; }
    std::span<const int> rowsOf(int s) const {
        return {rows.data() + nodes[s].firstRow, rows.data() + nodes[s + 1].firstRow};
    }
    std::span<const Update> updatesOf(int s) const {
        return {updates.data() + nodes[s].firstUpdate, updates.data() + nodes[s + 1].firstUpdate};
    }
    std::size_t entries() const { return nodes.back().panel; }

    int blockSize;
    std::vector<int> order;       ///< The block of each pivot.
    std::vector<int> pivotOf;     ///< The inverse of `order`.
    std::vector<int> nodeOf;      ///< By pivot.
    std::vector<Supernode> nodes; ///< With one more, which ends the ranges.
    std::vector<int> rows;        ///< As pivots, ascending within each supernode.
    std::vector<Update> updates;
    int tallest = 0;
    Real multiplications = 0; ///< In one factorization.
    /// False if the factors would be past the limit on entries. There are then no supernodes.
    bool fits = true;

    static constexpr int widest = 24;
};

} // namespace carom::detail
