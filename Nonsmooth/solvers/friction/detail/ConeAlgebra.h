// The Jordan algebra of the cone |xT| <= xN, in which x o y = (x . y, xN yT + yN xT) and the
// eigenvalues of x are xN +- |xT|. See Vandenberghe, "The CVXOPT linear and quadratic cone program
// solvers" (2010).
#pragma once

#include "Nonsmooth/solvers/friction/detail/ContactAlgebra.h"

namespace carom::detail {

/// The matrix that multiplies by x.
template <int D> CAROM_INLINE LocalMatrix<D> arrow(const Local<D>& x) {
    LocalMatrix<D> result = x[0] * LocalMatrix<D>::Identity();
    result.col(0) = x;
    result.row(0) = x.transpose();
    return result;
}

/// The product of the eigenvalues, which is positive inside the cone.
template <int D> Real coneDeterminant(const Local<D>& x) {
    const Real radius = tangentNorm(x);
    return (x[0] - radius) * (x[0] + radius);
}

/// The solution of x o result = b.
template <int D> Local<D> coneQuotient(const Local<D>& b, const Local<D>& x) {
    const Real normal = (2 * x[0] * b[0] - x.dot(b)) / coneDeterminant(x);
    return withNormal<D>(normal, b - normal * x, 1 / x[0]);
}

/// The reciprocal of the longest step from x along dx that stays in the cone, or at most zero.
template <int D> Real inverseStepToSurface(const Local<D>& x, const Local<D>& dx) {
    const Real c = coneDeterminant(x), b = 2 * x[0] * dx[0] - x.dot(dx);
    return (std::sqrt(std::max(b * b - coneDeterminant(dx) * c, 0.0)) - b) / c;
}

/// The symmetric G that makes G x and inv(G) s the same point.
template <int D> struct NesterovTodd {
    NesterovTodd() = default;
    NesterovTodd(const Local<D>& x, const Local<D>& s) {
        const Real xSize = std::sqrt(coneDeterminant(x)), sSize = std::sqrt(coneDeterminant(s));
        const Real gamma = std::sqrt((1 + x.dot(s) / (xSize * sSize)) / 2);
        const Local<D> w = (s / sSize + withNormal(x[0], x, -1) / xSize) / (2 * gamma);
        G = LocalMatrix<D>::Identity() + w * w.transpose() / (1 + w[0]);
        G.col(0) = w;
        G.row(0) = w.transpose();
        G *= std::sqrt(sSize / xSize);
        point = G * x;
    }

    LocalMatrix<D> G;
    Local<D> point;
};

} // namespace carom::detail
