// Functions of one scaled contact that are zero exactly where it obeys Coulomb's law.
#pragma once

#include "Nonsmooth/solvers/friction/detail/ConeAlgebra.h"

namespace carom::detail {

/// A residual of the reaction x and the velocity y, and one of its generalized Jacobians.
template <int D> struct Residual {
    Local<D> value;
    LocalMatrix<D> byX, byY;
};

/// (0, xT / |xT|), or zero.
template <int D> CAROM_INLINE Local<D> tangentDirection(const Local<D>& x, Real length) {
    return withNormal(0, x, length > 0 ? 1 / length : 0);
}

/// Turns a derivative by De Saxcé's velocity into one by y, where `slip` is the gradient of |yT|.
template <int D>
CAROM_INLINE LocalMatrix<D> throughSlipTerm(const LocalMatrix<D>& derivative,
                                            const Local<D>& slip) {
    return derivative + derivative.col(0) * slip.transpose();
}

/// The Jacobian of a function that acts on the two eigenvalues xN +- |xT| of a vector in the
/// algebra of the cone. It has those slopes at them, and the secant slope between them.
template <int D>
CAROM_INLINE LocalMatrix<D> spectralJacobian(const Local<D>& direction, Real upperSlope,
                                             Real lowerSlope, Real secant) {
    const Real mean = (upperSlope + lowerSlope) / 2;
    LocalMatrix<D> result = (mean - secant) * direction * direction.transpose();
    result.diagonal().array() += secant;
    result.col(0) = withNormal(mean, direction, (upperSlope - lowerSlope) / 2);
    result.row(0) = result.col(0).transpose().eval();
    return result;
}

/// Alart and Curnier, Comput. Methods Appl. Mech. Engrg. 92 (1991).
template <int D> Residual<D> alartCurnier(const Local<D>& x, const Local<D>& y, Real tangentStep) {
    const Local<D> steps = withNormal<D>(1, Local<D>::Ones(), tangentStep);
    const Local<D> trial = x - steps.cwiseProduct(y);
    const Real normal = std::max(trial[0], 0.0), length = tangentNorm(trial);
    LocalMatrix<D> slope = LocalMatrix<D>::Identity();
    if (trial[0] < 0) slope.setZero();
    else if (length > normal) {
        const Local<D> direction = tangentDirection(trial, length);
        slope = normal / length * (slope - direction * direction.transpose());
        slope.col(0) = withNormal(1, direction);
    }
    return {x - projectOnDisc(normal, trial, normal), LocalMatrix<D>::Identity() - slope,
            slope * steps.asDiagonal()};
}

/// x - P(x - y - (|yT|, 0)). With smoothing s, the kinks of P are rounded over a width s (Chen,
/// Harker, Kanzow and Smale), and the zeros are the central path of an interior-point method.
template <int D> Residual<D> naturalMap(const Local<D>& x, const Local<D>& y, Real smoothing) {
    const Real slip = tangentNorm(y);
    const Local<D> trial = x - withNormal(y[0] + slip, y);
    const Real length = tangentNorm(trial), upper = trial[0] + length, lower = trial[0] - length;
    const Real spread = 4 * smoothing * smoothing + std::numeric_limits<Real>::min();
    const Real upperRoot = std::sqrt(upper * upper + spread);
    const Real lowerRoot = std::sqrt(lower * lower + spread);
    const Real upperValue = (upper + upperRoot) / 2, lowerValue = (lower + lowerRoot) / 2;
    const Real secant = (upperValue + lowerValue) / (upperRoot + lowerRoot);
    const LocalMatrix<D> slope = spectralJacobian(
        tangentDirection(trial, length), upperValue / upperRoot, lowerValue / lowerRoot, secant);
    return {x - withNormal((upperValue + lowerValue) / 2, trial, secant),
            LocalMatrix<D>::Identity() - slope, throughSlipTerm(slope, tangentDirection(y, slip))};
}

/// x + s - sqrt(x o x + s o s), where s is De Saxcé's velocity (Fukushima, Luo and Tseng, SIAM J.
/// Optim. 12, 2002).
template <int D> Residual<D> fischerBurmeister(const Local<D>& x, const Local<D>& y) {
    const Real slip = tangentNorm(y);
    const Local<D> s = withNormal(y[0] + slip, y), square = 2 * (x[0] * x + s[0] * s);
    const Real length = tangentNorm(square);
    const Local<D> direction = length > 0 ? tangentDirection(square, length) : Local<D>::Unit(1);
    // As sums of squares the eigenvalues keep their digits on the surface of the cone.
    const auto root = [&](Real sign) {
        return std::sqrt(squaredTangent<D>(x + sign * x[0] * direction) +
                         squaredTangent<D>(s + sign * s[0] * direction));
    };
    const Real upper = root(1), lower = root(-1), floor = 1e-10 * upper + 1e-150;
    const LocalMatrix<D> inverse = spectralJacobian(
        direction, 1 / (upper + floor), 1 / (lower + floor), 2 / (upper + lower + floor));
    const LocalMatrix<D> identity = LocalMatrix<D>::Identity();
    return {x + s - withNormal((upper + lower) / 2, direction, (upper - lower) / 2),
            identity - inverse * arrow(x),
            throughSlipTerm<D>(identity - inverse * arrow(s), tangentDirection(y, slip))};
}

} // namespace carom::detail
