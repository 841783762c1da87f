// A copy of KLU's factors, laid out for many solutions.
//
// KLU walks U backwards, a column at a time, and each column forwards. No prefetcher follows that,
// so once the factors outgrow the cache it waits for memory at every column. It also keeps the
// zeros that a pattern of whole blocks brings. Here the other entries lie in the order of their
// use.
#pragma once

#include "SimTKcommon/errors/detail/Fail.h"

#include <klu.h>

#include <vector>

namespace carom::detail {

class StreamedFactors {
public:
    void read(klu_symbolic& symbolic, klu_numeric& numeric, klu_common& common) {
        const int order = symbolic.n;
        L_.resize(order, numeric.lnz);
        U_.resize(order, numeric.unz);
        F_.resize(order, numeric.nzoff);
        for (std::vector<int>* const indices : {&rowOrder_, &columnOrder_}) indices->resize(order);
        for (std::vector<Real>* const numbers : {&rowScales_, &x_}) numbers->resize(order);
        if (klu_extract(&numeric, &symbolic, L_.starts.data(), L_.rows.data(), L_.values.data(),
                        U_.starts.data(), U_.rows.data(), U_.values.data(), F_.starts.data(),
                        F_.rows.data(), F_.values.data(), rowOrder_.data(), columnOrder_.data(),
                        rowScales_.data(), nullptr, &common) == 0)
            fail("KLU failed to give its factors, with the status {}. Factor the matrix again.",
                 common.status);

        substitutions_.clear();
        rows_.resize(L_.rows.size() + U_.rows.size() + F_.rows.size());
        values_.resize(rows_.size());
        for (int block = symbolic.nblocks - 1; block >= 0; --block) {
            const int first = symbolic.R[block], end = symbolic.R[block + 1];
            for (int k = first; k < end; ++k) addSubstitution(k, {&L_});
            for (int k = end - 1; k >= first; --k) addSubstitution(k, {&U_, &F_});
        }
    }

    void solve(Real* b) {
        Real* const x = x_.data();
        for (std::size_t k = 0; k < x_.size(); ++k) x[k] = b[rowOrder_[k]] / rowScales_[k];
        for (std::size_t next = 0; const auto& [unknown, end, inversePivot] : substitutions_) {
            const Real known = x[unknown] *= inversePivot;
#pragma GCC unroll 4
            for (; next < end; ++next) x[rows_[next]] -= values_[next] * known;
        }
        for (std::size_t k = 0; k < x_.size(); ++k) b[columnOrder_[k]] = x[k];
    }

private:
    struct Columns {
        void resize(int order, int count) {
            starts.assign(order + 1, 0);
            rows.resize(count);
            values.resize(count);
        }

        std::vector<int> starts, rows;
        std::vector<Real> values;
    };

    /// Finds an unknown, and takes it out of other equations.
    struct Substitution {
        int unknown;
        std::size_t end; // Of its entries in rows_ and values_.
        Real inversePivot;
    };

    void addSubstitution(int k, std::initializer_list<const Columns*> factors) {
        Substitution added{k, substitutions_.empty() ? 0 : substitutions_.back().end, 1};
        for (const Columns* const factor : factors)
            for (int i = factor->starts[k]; i < factor->starts[k + 1]; ++i) {
                const int row = rows_[added.end] = factor->rows[i];
                const Real value = values_[added.end] = factor->values[i];
                if (row == k) added.inversePivot = 1 / value;
                else added.end += value != 0 ? 1 : 0;
            }
        substitutions_.push_back(added);
    }

    // L U + F is the matrix, permuted and with its rows scaled. F lies above the diagonal blocks.
    // They are members so that the next read() allocates nothing.
    Columns L_, U_, F_;
    std::vector<int> rowOrder_, columnOrder_;
    std::vector<Real> rowScales_; // In the order of the pivots.

    std::vector<Substitution> substitutions_;
    std::vector<int> rows_;
    std::vector<Real> values_;
    std::vector<Real> x_;
};

} // namespace carom::detail
