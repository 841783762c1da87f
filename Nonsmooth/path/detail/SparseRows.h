// A sparse matrix that is built row by row, and keeps its memory when it is cleared.
#pragma once

#include "SimTKcommon/values/Scalar.h"

#include <span>
#include <utility>
#include <vector>

namespace carom::detail {

struct SparseEntry {
    int index;
    Real value;
};

/// In any order. Entries with the same index add up.
using SparseRow = std::span<const SparseEntry>;

inline Real dotRow(SparseRow row, const Real* x) {
    Real sum = 0;
    for (const SparseEntry& entry : row) sum += entry.value * x[entry.index];
    return sum;
}

inline void addRow(Real factor, SparseRow row, Real* x) {
    for (const SparseEntry& entry : row) x[entry.index] += factor * entry.value;
}

class SparseRows {
public:
    int size() const { return static_cast<int>(ends_.size()); }
    bool isEmpty() const { return ends_.empty(); }
    SparseRow entries() const { return entries_; }
    SparseRow operator[](int row) const {
        return {entries_.data() + (row > 0 ? ends_[row - 1] : 0), entries_.data() + ends_[row]};
    }

    void clear() {
        ends_.clear();
        entries_.clear();
    }
    /// Adds to the row in hand. Zeros are left out.
    void add(int index, Real value) {
        if (value != 0) entries_.push_back({index, value});
    }
    void add(SparseRow row, Real factor = 1, int shift = 0) {
        for (const SparseEntry& entry : row) add(entry.index + shift, factor * entry.value);
    }
    void endRow() { ends_.push_back(static_cast<int>(entries_.size())); }
    /// Ends the row in hand, and adds empty ones, if there are fewer rows than this.
    void padTo(int rows) {
        while (size() < rows) endRow();
    }

    /// Writes those entries of the product with x.
    void multiply(const Real* x, Real* product, int firstRow, int endRow) const {
        if (firstRow == endRow) return;
        const SparseEntry* entry = (*this)[firstRow].data();
        for (int i = firstRow; i < endRow; ++i) {
            Real sum = 0;
            for (const SparseEntry* const end = entries_.data() + ends_[i]; entry != end; ++entry)
                sum += entry->value * x[entry->index];
            product[i] = sum;
        }
    }

    /// Makes this the transpose of a matrix with so many columns.
    void transpose(const SparseRows& other, int columns) {
        ends_.assign(columns, 0);
        for (const SparseEntry& entry : other.entries_) ++ends_[entry.index];
        for (int start = 0; int& count : ends_) count = std::exchange(start, start + count);
        entries_.resize(other.entries_.size());
        for (int i = 0; i < other.size(); ++i)
            for (const SparseEntry& entry : other[i])
                entries_[ends_[entry.index]++] = {i, entry.value};
    }

private:
    std::vector<int> ends_;
    std::vector<SparseEntry> entries_;
};

/// Sums the entries that go into one row.
class RowSum {
public:
    void reserve(int columns) {
        if (std::ssize(places_) < columns) places_.resize(columns, -1);
    }
    void add(int index, Real value) {
        if (places_[index] >= 0) {
            sums_[places_[index]].value += value;
        } else {
            places_[index] = static_cast<int>(sums_.size());
            sums_.push_back({index, value});
        }
    }
    void add(SparseRow row, Real factor = 1) {
        for (const SparseEntry& entry : row) add(entry.index, factor * entry.value);
    }
    /// Appends the sum as a row, and starts another.
    void moveTo(SparseRows& rows) {
        for (const SparseEntry& entry : sums_) places_[entry.index] = -1;
        rows.add(sums_);
        rows.endRow();
        sums_.clear();
    }

private:
    std::vector<int> places_;
    std::vector<SparseEntry> sums_;
};

} // namespace carom::detail
