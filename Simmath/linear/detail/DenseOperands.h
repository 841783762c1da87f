// What the dense factorizations share.
#pragma once

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/values/Matrix.h"

namespace carom::detail {

inline void requireFiniteMatrix(const char* user, const Matrix& A) {
    if (!A.isFinite())
        failArgument("{}: the matrix holds NaN or infinity. Give finite numbers.", user);
}

inline Matrix identityMatrix(int size) {
    Matrix identity(size, size);
    identity = 1;
    return identity;
}

template <class Factor> void solveAsMatrix(const Factor& factor, const Vector& b, Vector& x) {
    Matrix solution;
    factor.solve(Matrix(b), solution);
    x = solution(0);
}

} // namespace carom::detail
