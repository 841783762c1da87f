// A symmetric positive definite matrix whose entries lie near the diagonal, factored in place.
#pragma once

#include "Nonsmooth/rigid/detail/ConeProblem.h"

namespace carom::detail {

/// It keeps the upper triangle by rows. Each has zeros after its end, and room before its diagonal,
/// so that it can be worked on in whole Quads.
class BandCholesky {
public:
    void clear() {
        rows_.clear();
        entryCount_ = 0;
    }
    /// The next row may be written from column `first`, and has zeros from `end` on.
    void addRow(int first, int end) {
        if (!rows_.empty()) end = std::max(end, rows_.back().end); // The factor fills these in.
        rows_.push_back({entryCount_ - first, end});
        entryCount_ += end + 4 - first;
    }
    int size() const { return static_cast<int>(rows_.size()); }
    std::ptrdiff_t entryCount() const { return entryCount_; }

    void setToIdentity() {
        entries_.assign(entryCount_, 0);
        for (int i = 0; i < size(); ++i) *at(i, i) = 1;
    }
    Real* at(int row, int column) { return entries_.data() + (rows_[row].origin + column); }

    /// As ~U inverse(D) U, where D is the diagonal of U, which keeps its inverse.
    void factor() {
        for (int k = 0; k < size(); ++k) {
            const int count = rows_[k].end - k;
            Real* const pivotRow = at(k, k);
            const Real inverse = 1 / pivotRow[0];
            for (int i = 1; i < count; ++i)
                if (pivotRow[i] != 0)
                    subtract(pivotRow[i] * inverse, pivotRow + i, count - i, at(k + i, k + i));
            pivotRow[0] = inverse;
        }
    }

    void solve(Real* x) {
        for (int k = 0; k < size(); ++k) {
            const Real* const row = at(k, k);
            const Real share = x[k] * row[0];
            for (int j = 1; j < rows_[k].end - k; ++j) x[k + j] -= share * row[j];
        }
        for (int k = size() - 1; k >= 0; --k) {
            const Real* const row = at(k, k);
            Real sum = x[k];
            for (int j = rows_[k].end - k - 1; j > 0; --j) sum -= row[j] * x[k + j];
            x[k] = sum * row[0];
        }
    }

private:
    struct Row {
        std::ptrdiff_t origin; // Where its column 0 would be.
        int end;
    };

    CAROM_INLINE static void subtract(Real factor, const Real* source, int count, Real* target) {
        Quad from, to;
        for (int j = 0; j < count; j += 4) {
            load(from, source + j);
            load(to, target + j);
            store(target + j, to - factor * from);
        }
    }

    std::vector<Row> rows_;
    std::vector<Real> entries_;
    std::ptrdiff_t entryCount_ = 0;
};

} // namespace carom::detail
