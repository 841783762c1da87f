// A table on four legs is pushed harder and harder, until it slides. Four contacts hold six degrees
// of freedom, so W is singular and the load on each leg is not unique. The motion is.
#include "CaromSolvers.h"

#include <Eigen/Geometry>

#include <cstdio>

using namespace carom;

int main() {
    const Real mass = 10, g = 9.81, mu = 0.3, step = 0.01;
    const Eigen::Vector<Real, 6> inertia(mass, mass, mass, 1.3, 1.3, 1.7);

    // Each column of H is the force and moment of one reaction: the normal, and then two tangents.
    DenseMatrix H(6, 12);
    for (int leg = 0; leg < 4; ++leg)
        for (int k = 0; k < 3; ++k) {
            const Eigen::Vector3d foot(leg % 2 - 0.5, (leg < 2 ? -0.5 : 0.5), -0.7);
            const Eigen::Vector3d direction = Eigen::Vector3d::Unit((k + 2) % 3);
            H.col(3 * leg + k) << direction, foot.cross(direction);
        }

    std::puts("push (N)  support (N)  acceleration (m/s^2)");
    SolveReport report;
    for (const Real push : {10, 20, 30, 40}) {
        const Eigen::Vector<Real, 6> force(push, 0, -mass * g, 0, 0, 0);
        const GlobalFrictionProblem table(3, DenseMatrix(inertia.asDiagonal()), H, step * force,
                                          DenseVector::Zero(12), DenseVector::Constant(4, mu));
        report = solveFriction(table, {.tolerance = 1e-10, .start = report.solution});
        if (!report.converged()) return 1;
        const Real support = H.row(2).dot(report.solution) / step;
        std::printf("%8.0f %12.4f %21.6f\n", push, support,
                    table.velocities(report.solution)[0] / step);
    }
}
