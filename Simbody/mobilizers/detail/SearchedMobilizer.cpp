#include "Simbody/mobilizers/detail/SearchedMobilizer.h"

#include "Simmath/linear/Factorizations.h"

namespace carom::detail {

// Gauss-Newton steps on differences, halved until they help.
void searchForPose(const std::function<Transform(const Real*)>& poseOf, const Transform& target,
                   int nq, Real* q) {
    const auto missAt = [&](const Vector& x) {
        const Transform X = poseOf(x.data());
        const Vec4 turn = Rotation(X.R() * ~target.R()).convertRotationToAngleAxis();
        const Vec3 shift = X.p() - target.p();
        return Vector(Vec6(turn[0] * turn[1], turn[0] * turn[2], turn[0] * turn[3], shift[0],
                           shift[1], shift[2]));
    };
    constexpr int MostSteps = 100;
    constexpr Real Difference = 1e-6, ShortestStep = 1e-14;
    Vector x(nq, q, true), step;
    Matrix slopes(6, nq);
    for (int count = 0; count < MostSteps && nq > 0; ++count) {
        const Vector miss = missAt(x);
        for (int i = 0; i < nq; ++i) {
            Vector moved = x;
            moved[i] += Difference;
            const Vector ahead = missAt(moved);
            moved[i] -= 2 * Difference;
            // At half a turn the miss jumps, and only the difference that stays on its side has
            // meaning.
            const Vector behind = missAt(moved), forward = ahead - miss, backward = miss - behind;
            const bool isSmooth = (forward - backward).norm() < 1;
            slopes(i) = (isSmooth                           ? (forward + backward) / 2
                         : forward.norm() < backward.norm() ? forward
                                                            : backward) /
                        Difference;
        }
        if (!miss.isFinite() || !slopes.isFinite()) return;
        FactorQTZ(slopes, 1e-7).solve(miss, step);
        while (step.norm() > ShortestStep && !(missAt(x - step).norm() < miss.norm())) step /= 2;
        if (step.norm() <= ShortestStep) return;
        x -= step;
    }
}

} // namespace carom::detail
