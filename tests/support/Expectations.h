// Checks that many tests share.
#pragma once

#include "Carom.h"
#include "ErrorChecks.h"

namespace carom::test {

/// Element by element: relative to the larger magnitude, and absolute below 1.
template <class A, class B>
testing::AssertionResult isClose(const A& a, const B& b, Real tolerance = 1e-12) {
    if (SimTK::Test::numericallyEqual(a, b, 1, tolerance)) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << std::setprecision(15) << a << " and " << b << " differ by more than " << tolerance;
}

/// Random values from a seed, for property tests.
class Draw {
public:
    explicit Draw(int seed) { uniform_.setSeed(seed); }

    Real real() { return uniform_.getValue(); }
    int below(int count) { return static_cast<int>(std::abs(real()) * count) % count; }
    Vec3 vec3() { return Vec3{real(), real(), real()}; }
    SpatialVec spatialVec() { return SpatialVec{vec3(), vec3()}; }
    Rotation rotation() { return Rotation(Quaternion(Vec4{real(), real(), real(), real()})); }
    Transform transform() { return Transform{rotation(), vec3()}; }
    Matrix matrix(int rows, int columns) {
        Matrix m(rows, columns);
        m.forEach([this](Real& x) { x = real(); });
        return m;
    }
    Vector vector(int n) { return matrix(n, 1)(0); }
    MassProperties massProperties() {
        const Real mass = 2 + real();
        const MassProperties brick(mass, Vec3(0), UnitInertia::brick(0.3 * vec3() + 0.5));
        return brick.calcTransformedMassProps(transform());
    }

private:
    Random::Uniform uniform_{-1, 1};
};

} // namespace carom::test

#define EXPECT_CLOSE(...) EXPECT_TRUE(::carom::test::isClose(__VA_ARGS__))
