// A matrix whose entries lie near the diagonal, in a symmetric pattern. It is factored in place,
// without pivoting.
#pragma once

#include "Nonsmooth/rigid/detail/ConeProblem.h"

namespace carom::detail {

/// Each row has zeros after its end, so that it can be worked on in whole Quads.
class BandLu {
public:
    void clear() {
        rows_.clear();
        entryCount_ = 0;
    }
    /// The next row has zeros from column `end` on.
    void addRow(int end) {
        int first = 0;
        if (!rows_.empty()) {
            end = std::max(end, rows_.back().end); // The factors fill these in.
            for (first = rows_.back().first; first < size() && rows_[first].end <= size();) ++first;
        }
        rows_.push_back({entryCount_ - first, first, end});
        entryCount_ += end + 4 - first;
    }
    int size() const { return static_cast<int>(rows_.size()); }

    void setToIdentity() {
        entries_.assign(entryCount_, 0);
        for (int i = 0; i < size(); ++i) *at(i, i) = 1;
    }
    Real* at(int row, int column) { return entries_.data() + (rows_[row].origin + column); }

    /// L has a unit diagonal. That of U is kept as its inverse.
    void factor() {
        for (int k = 0; k < size(); ++k) {
            const int count = rows_[k].end - k - 1;
            Real* const pivot = at(k, k);
            const Real inverse = *pivot = 1 / *pivot;
            for (int i = 1; i <= count; ++i)
                if (Real* const below = at(k + i, k); *below != 0)
                    subtract(*below *= inverse, pivot + 1, count, below + 1);
        }
    }

    void solve(Real* x) {
        for (int k = 0; k < size(); ++k)
            x[k] -= dotOf(at(k, rows_[k].first), x + rows_[k].first, k - rows_[k].first);
        for (int k = size() - 1; k >= 0; --k)
            x[k] = (x[k] - dotOf(at(k, k + 1), x + k + 1, rows_[k].end - k - 1)) * *at(k, k);
    }

private:
    struct Row {
        std::ptrdiff_t origin; // Where its column 0 would be.
        int first, end;
    };

    CAROM_INLINE static void subtract(Real factor, const Real* source, int count, Real* target) {
        Quad from, to;
        for (int j = 0; j < count; j += 4) {
            load(from, source + j);
            load(to, target + j);
            store(target + j, to - factor * from);
        }
    }
    CAROM_INLINE static Real dotOf(const Real* a, const Real* b, int count) {
        Real sums[2] = {};
        for (int j = 0; j + 1 < count; j += 2)
            CAROM_FOR_UNROLLED(k, 2) sums[k] += a[j + k] * b[j + k];
        return sums[0] + sums[1] + (count % 2 != 0 ? a[count - 1] * b[count - 1] : 0);
    }

    std::vector<Row> rows_;
    std::vector<Real> entries_;
    std::ptrdiff_t entryCount_ = 0;
};

} // namespace carom::detail
