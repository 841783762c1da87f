// Users' vectors may be strided views, and an output may be one of the inputs. The passes want
// neither, so the operators copy through the State's work space.
#pragma once

#include "Simbody/system/detail/Instant.h"

#include <algorithm>

namespace carom::detail {

inline Real* readOperand(const Vector& given, int size, const char* what, std::vector<Real>& copy) {
    requireSize(what, given.size(), size);
    copy.assign(given.begin(), given.end());
    return copy.data();
}

/// The copy lasts until the next.
inline Real* readSpeeds(const Instant& at, const Vector& given, const char* what) {
    return readOperand(given, at.tree.nu, what, at.cache.scratch.speeds);
}

inline void writeResult(std::span<const Real> values, Vector& result) {
    result.resize(static_cast<int>(values.size()));
    std::copy(values.begin(), values.end(), result.begin());
}

/// Forms a matrix from a function that multiplies by it, as multiply(in, out).
template <class Multiply>
void formByColumns(int rows, int columns, Matrix& matrix, Multiply multiply) {
    matrix.resize(rows, columns);
    Vector unit(columns, 0.0);
    for (int j = 0; j < columns; ++j) {
        unit[j] = 1;
        multiply(unit, matrix(j));
        unit[j] = 0;
    }
}

} // namespace carom::detail
