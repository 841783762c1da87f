// How answers to friction problems are judged.
#pragma once

#include "Nonsmooth/solvers/core/detail/Monitor.h"
#include "Nonsmooth/solvers/friction/FrictionProblem.h"

namespace carom::detail {

/// u = W r + q.
DenseVector contactVelocities(const FrictionProblem& problem, const DenseVector& r);
DenseVector diagonalOfW(const FrictionProblem& problem);

/// The error measure of reactions r and velocities u, where `scale` is |q|.
Real coulombError(const DenseVector& mu, const DenseVector& r, const DenseVector& u, Real scale);
/// The same, with each reaction as the velocity that it causes along its own normal.
Real balancedCoulombError(const DenseVector& mu, const DenseVector& diagonal, DenseVector r,
                          const DenseVector& u, Real scale);
void projectOnCones(const DenseVector& mu, DenseVector& r);

Yardstick yardstickOf(const FrictionProblem& problem);

} // namespace carom::detail
