// The dense work of a supernodal factorization. Matrices are stored by columns, and their rows are
// taken in whole Quads.
#pragma once

#include "SimTKcommon/utilities/detail/Vectorized.h"

#include <cmath>
#include <utility>

namespace carom::detail {

template <int quads, int columns>
CAROM_INLINE void multiplyTile(const Real* a, const Real* b, int stride, int depth, Real* c,
                               int cStride) {
    Quad sums[columns][quads] = {}, left[quads];
    for (int k = 0; k < depth; ++k, a += stride, b += stride) {
        CAROM_FOR_UNROLLED(i, quads) load(left[i], a + 4 * i);
        CAROM_FOR_UNROLLED(j, columns) {
            CAROM_FOR_UNROLLED(i, quads) sums[j][i] += left[i] * b[j];
        }
    }
    CAROM_FOR_UNROLLED(j, columns) {
        CAROM_FOR_UNROLLED(i, quads) store(c + j * cStride + 4 * i, sums[j][i]);
    }
}

/// c = a b', where a and b are rows of one panel. It reads and writes up to three rows too many.
template <int columns>
CAROM_INLINE void multiplyRows(const Real* a, int rows, const Real* b, int stride, int depth,
                               Real* c, int cStride) {
    int i = 0;
    for (; i + 8 < rows; i += 12) multiplyTile<3, columns>(a + i, b, stride, depth, c + i, cStride);
    if (i + 4 < rows) multiplyTile<2, columns>(a + i, b, stride, depth, c + i, cStride);
    else if (i < rows) multiplyTile<1, columns>(a + i, b, stride, depth, c + i, cStride);
}

/// LU with partial pivoting, in place, with the pivots inverted. Step k swapped rows k and
/// swaps[k].
CAROM_INLINE bool factorPivotBlock(Real* a, int order, int stride, int* swaps) {
    for (int k = 0; k < order; ++k) {
        Real* column = a + k * stride;
        int largest = k;
        Real size = std::abs(column[k]);
        for (int i = k + 1; i < order; ++i)
            if (std::abs(column[i]) > size)
                [[unlikely]] { // A branch leaves the pivot free to go ahead.
                largest = i;
                size = std::abs(column[i]);
            }
        swaps[k] = largest;
        if (largest != k)
            for (int j = 0; j < order; ++j) std::swap(a[j * stride + k], a[j * stride + largest]);
        const Real inverse = column[k] = 1 / column[k];
        if (!std::isfinite(inverse)) return false;
        for (int i = k + 1; i < order; ++i) column[i] *= inverse;
        for (int j = k + 1; j < order; ++j) {
            Real* __restrict later = a + j * stride;
            const Real factor = later[k];
            for (int i = k + 1; i < order; ++i) later[i] -= factor * column[i];
        }
    }
    return true;
}

template <int quads, bool byUpper>
CAROM_INLINE void divideTile(Real* x, const Real* lu, int order, int stride) {
    Quad sums[quads], earlier;
    for (int j = 0; j < order; ++j) {
        CAROM_FOR_UNROLLED(i, quads) load(sums[i], x + j * stride + 4 * i);
        for (int k = 0; k < j; ++k) {
            const Real factor = byUpper ? lu[j * stride + k] : lu[k * stride + j];
            CAROM_FOR_UNROLLED(i, quads) {
                load(earlier, x + k * stride + 4 * i);
                sums[i] -= earlier * factor;
            }
        }
        CAROM_FOR_UNROLLED(i, quads) {
            if (byUpper) sums[i] *= lu[j * stride + j];
            store(x + j * stride + 4 * i, sums[i]);
        }
    }
}

/// x = x inv(U), or x = x inv(L'), with the factors of factorPivotBlock.
template <bool byUpper>
CAROM_INLINE void divideRows(Real* x, int rows, const Real* lu, int order, int stride) {
    int i = 0;
    for (; i + 20 < rows; i += 24) divideTile<6, byUpper>(x + i, lu, order, stride);
    for (; i + 4 < rows; i += 8) divideTile<2, byUpper>(x + i, lu, order, stride);
    if (i < rows) divideTile<1, byUpper>(x + i, lu, order, stride);
}

} // namespace carom::detail
