// An LU factorization for matrices whose pattern changes at every step.
//
// The packaged sparse factorizations analyze and allocate anew for each pattern, which costs more
// than the arithmetic of a small or banded matrix. This one only needs to know where each row
// starts.
#pragma once

#include "SimTKcommon/values/Scalar.h"

#include <algorithm>
#include <span>
#include <vector>

namespace carom::detail {

/// It does not pivot.
class EnvelopeLu {
public:
    /// Makes a matrix of zeros, in which row i and column i have no entry before firsts[i].
    void reset(std::span<const int> firsts) {
        firsts_.assign(firsts.begin(), firsts.end());
        bases_.resize(firsts.size());
        std::ptrdiff_t count = 0;
        for (int i = 0; i < size(); ++i) {
            bases_[i] = count - firsts[i];
            count += i - firsts[i];
        }
        lower_.assign(count, 0);
        upper_.assign(count, 0);
        pivots_.assign(firsts.size(), 0);
    }
    Real& operator()(int i, int j) {
        return i == j ? pivots_[i] : i > j ? lower_[bases_[i] + j] : upper_[bases_[j] + i];
    }

    /// Returns the least pivot, or NaN. A zero among them leaves solutions that are not finite.
    Real factor() {
        Real least = Infinity;
        for (int i = 0; i < size(); ++i) {
            const std::ptrdiff_t own = bases_[i];
            Real pivot = pivots_[i];
            for (int j = firsts_[i]; j < i; ++j) {
                Real l = lower_[own + j], u = upper_[own + j];
                for (int k = std::max(firsts_[i], firsts_[j]); k < j; ++k) {
                    l -= lower_[own + k] * upper_[bases_[j] + k];
                    u -= lower_[bases_[j] + k] * upper_[own + k];
                }
                lower_[own + j] = l *= pivots_[j];
                upper_[own + j] = u;
                pivot -= l * u;
            }
            if (pivot < least || isNaN(pivot)) least = pivot;
            pivots_[i] = 1 / pivot;
        }
        return least;
    }

    void solve(Real* x) const {
        for (int i = 0; i < size(); ++i)
            for (int j = firsts_[i]; j < i; ++j) x[i] -= lower_[bases_[i] + j] * x[j];
        for (int i = size() - 1; i >= 0; --i) {
            const Real solved = x[i] *= pivots_[i];
            for (int j = firsts_[i]; j < i; ++j) x[j] -= upper_[bases_[i] + j] * solved;
        }
    }

private:
    int size() const { return static_cast<int>(firsts_.size()); }

    std::vector<int> firsts_;
    std::vector<std::ptrdiff_t> bases_; // Where row i of L, and column i of U, would have entry 0.
    std::vector<Real> lower_, upper_;
    std::vector<Real> pivots_; // Their inverses, once factored.
};

} // namespace carom::detail
