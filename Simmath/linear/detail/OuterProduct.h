// The inner loop of a sparse factorization: adding one column of a product of two panels.
#pragma once

#include "SimTKcommon/Namespaces.h"
#include "SimTKcommon/values/detail/Element.h"

#include <array>
#include <cstddef>

namespace carom::detail {

/// X W ~Y, for two matrices that are stored by columns with the same stride, and a diagonal W.
struct OuterProduct {
    const Real* X;
    const Real* Y;
    const Real* weights;
    std::ptrdiff_t stride;
    int width;

    /// The part that comes from some of their columns.
    OuterProduct terms(int first, int end) const {
        return {X + first * stride, Y + first * stride, weights + first, stride, end - first};
    }
};

template <int N, class Place>
CAROM_INLINE void addTerms(const OuterProduct& product, int k, int c, int first, int end,
                           Place place, Real* __restrict column) {
    const std::ptrdiff_t stride = product.stride;
    std::array<Real, N> factors;
    bool isZero = true;
    CAROM_FOR_UNROLLED(j, N) {
        factors[j] = product.weights[k + j] * product.Y[(k + j) * stride + c];
        isZero = isZero && factors[j] == 0;
    }
    if (isZero) return;
    const Real* __restrict const X = product.X + k * stride;
    for (int i = first; i < end; ++i) {
        Real sum = column[place(i)];
        CAROM_FOR_UNROLLED(j, N) sum += factors[j] * X[j * stride + i];
        column[place(i)] = sum;
    }
}

/// Adds rows `first` to `end` of the product's column c to column[place(row)].
template <class Place>
CAROM_INLINE void addColumn(const OuterProduct& product, int c, int first, int end, Place place,
                            Real* column) {
    int k = 0;
    for (; k + 4 <= product.width; k += 4) addTerms<4>(product, k, c, first, end, place, column);
    if (k + 2 <= product.width) {
        addTerms<2>(product, k, c, first, end, place, column);
        k += 2;
    }
    if (k < product.width) addTerms<1>(product, k, c, first, end, place, column);
}

/// From about this many rows on, vector instructions repay their setting up.
inline constexpr int LongColumn = 12;

/// The same for places that follow each other, from `target` on. It uses the widest vectors that
/// the processor has.
void addLongColumn(const OuterProduct& product, int c, int first, int end, Real* target);

/// The same where each row's place is itself.
CAROM_INLINE void addColumn(const OuterProduct& product, int c, int first, int end, Real* column) {
    if (end - first >= LongColumn) addLongColumn(product, c, first, end, column + first);
    else addColumn(product, c, first, end, [](int i) { return i; }, column);
}

} // namespace carom::detail
