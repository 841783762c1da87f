// The vector algebra of the tree's passes against the plain one, with AVX2 and without.
#include "Simbody/tree/detail/CosineAndSine.h"
#include "Simbody/tree/detail/Inertias.h"
#include "tests/support/Models.h"

namespace carom::test {

namespace {

/// Runs a kernel as any processor would, and then as this one does best.
template <class Kernel, class Check> void checkBothWays(const Kernel& kernel, const Check& check) {
    check(kernel());
    check(detail::vectorized(kernel));
}

} // namespace

TEST(PackedAlgebra, ShiftsAndAppliesAnInertiaAsThePlainOneDoes) {
    Draw draw(1);
    for (int trial = 0; trial < 50; ++trial) {
        const MassProperties body = draw.massProperties();
        const detail::RigidInertia rigid{body.getMass(), body.getMass() * body.getMassCenter(),
                                         body.getInertia().asSymMat33()};
        const SpatialVec U = draw.spatialVec(), A = draw.spatialVec();
        const Vec3 r = draw.vec3();
        const ArticulatedInertia plain =
            (ArticulatedInertia(SpatialInertia(body)) -
             ArticulatedInertia(SymMat33(outer(U[1], U[1])), outer(U[0], U[1]),
                                SymMat33(outer(U[0], U[0]))))
                .shift(r);
        checkBothWays(
            [&] {
                detail::PackedInertia P(rigid);
                P.subtractOuter(U, U);
                return std::pair(P.before(r).unpack(), (P.before(r) * A).unpack());
            },
            [&](const auto& packed) {
                EXPECT_CLOSE(packed.first.toSpatialMat(), plain.toSpatialMat());
                EXPECT_CLOSE(packed.second, plain * A);
            });
    }
}

TEST(PackedAlgebra, CosinesAndSinesAreTheLibrarysToTwoUnitsInTheLastPlace) {
    Draw draw(2);
    for (int trial = 0; trial < 4000; ++trial) {
        const Vec4 angles(4 * draw.real(), pow(10, 20 * draw.real()), 1e6 * draw.real(),
                          (trial - 2000) * (Pi / 2));
        checkBothWays(
            [&] {
                detail::Quad given, cosines, sines;
                detail::load(given, &angles[0]);
                detail::findCosineAndSine(given, cosines, sines);
                std::pair<Vec4, Vec4> found;
                detail::store(&found.first[0], cosines);
                detail::store(&found.second[0], sines);
                return found;
            },
            [&](const auto& found) {
                for (int i = 0; i < 4; ++i) {
                    const Real cosine = cos(angles[i]), sine = sin(angles[i]);
                    ASSERT_NEAR(found.first[i], cosine, 2 * Eps * std::abs(cosine)) << angles[i];
                    ASSERT_NEAR(found.second[i], sine, 2 * Eps * std::abs(sine)) << angles[i];
                }
            });
    }
}

} // namespace carom::test
