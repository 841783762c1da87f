// Simbody's test macros, for test programs that were written against it.
#pragma once

#include "SimTKcommon/mechanics/MassProperties.h"
#include "SimTKcommon/utilities/Random.h"
#include "SimTKcommon/values/Matrix.h"

#include <iostream>
#include <string>

namespace SimTK::inline carom_abi {

class Test {
public:
    template <class T> static double defTol() { return SignificantReal; }

    /// |a - b| < n * tolerance * max(|a|, |b|, 1), for each pair of elements.
    template <class A, class B>
    static bool numericallyEqual(const A& a, const B& b, int n,
                                 double tolerance = SignificantReal) {
        if constexpr (carom::detail::Number<A>) {
            const Real x = a, y = b;
            return std::abs(x - y) <
                   n * tolerance * std::fmax(1, std::fmax(std::abs(x), std::abs(y)));
        } else if constexpr (requires { a.toMat44(); }) {
            return numericallyEqual(a.toMat44(), b.toMat44(), n, tolerance);
        } else if constexpr (requires { a.asSymMat33(); }) {
            return numericallyEqual(a.asSymMat33(), b.asSymMat33(), n, tolerance);
        } else {
            if (a.nrow() != b.nrow() || a.ncol() != b.ncol()) return false;
            for (int i = 0; i < a.nrow(); ++i)
                for (int j = 0; j < a.ncol(); ++j)
                    if (!numericallyEqual(element(a, i, j), element(b, i, j), n, tolerance))
                        return false;
            return true;
        }
    }

    /// Uniform over [-1, 1).
    static Real randReal();
    static double randDouble() { return randReal(); }
    template <int N> static Vec<N> randVec() {
        Vec<N> v;
        for (int i = 0; i < N; ++i) v[i] = randReal();
        return v;
    }
    template <int N> static Row<N> randRow() { return ~randVec<N>(); }
    template <int M, int N> static Mat<M, N> randMat() { return Mat<M, N>(&randVec<M * N>()[0]); }
    template <int N> static SymMat<N> randSymMat() { return SymMat<N>(randMat<N, N>()); }
    static Vec3 randVec3();
    static Mat33 randMat33();
    static SymMat33 randSymMat33();
    static SpatialVec randSpatialVec();
    static SpatialMat randSpatialMat();
    static Rotation randRotation();
    static Transform randTransform();
    static Matrix randMatrix(int rows, int columns);
    static Vector randVector(int n);

    /// Runs `action` and tells whether it threw an Error.
    template <class Error, class Action> static bool throws(Action action) {
        try {
            action();
        } catch (const Error&) {
            return true;
        }
        return false;
    }

private:
    template <class T> static auto element(const T& x, int i, int j) {
        if constexpr (requires { x.getElt(i, j); }) return x.getElt(i, j);
        else if constexpr (requires { x(i, j); }) return x(i, j);
        else return x[i + j];
    }
};

} // namespace SimTK::inline carom_abi

#define SimTK_START_TEST(name)                                                                     \
    const std::string caromTestName(name);                                                         \
    try {
#define SimTK_END_TEST()                                                                           \
    }                                                                                              \
    catch (const std::exception& error) {                                                          \
        std::cerr << caromTestName << " failed: " << error.what() << '\n';                         \
        return 1;                                                                                  \
    }                                                                                              \
    std::clog << caromTestName << " passed\n";                                                     \
    return 0;

#define SimTK_SUBTEST(function, ...)                                                               \
    {                                                                                              \
        (function)(__VA_ARGS__);                                                                   \
    }
#define SimTK_SUBTEST1 SimTK_SUBTEST
#define SimTK_SUBTEST2 SimTK_SUBTEST
#define SimTK_SUBTEST3 SimTK_SUBTEST
#define SimTK_SUBTEST4 SimTK_SUBTEST

#define CAROM_TEST_THAT(condition, ...)                                                            \
    {                                                                                              \
        CAROM_CHECK(Assert, condition, __FILE__ ":" + std::to_string(__LINE__), __VA_ARGS__);      \
    }
#define SimTK_TEST(condition) CAROM_TEST_THAT(condition, "the check failed")
#define SimTK_TEST_FAILED(...) CAROM_TEST_THAT(false, __VA_ARGS__)
#define SimTK_TEST_FAILED1 SimTK_TEST_FAILED
#define SimTK_TEST_FAILED2 SimTK_TEST_FAILED
#define SimTK_TEST_EQ_SIZE(a, b, n) SimTK_TEST(::SimTK::Test::numericallyEqual(a, b, n))
#define SimTK_TEST_EQ_TOL(a, b, tol) SimTK_TEST(::SimTK::Test::numericallyEqual(a, b, 1, tol))
#define SimTK_TEST_EQ(a, b) SimTK_TEST_EQ_SIZE((a), (b), 1)
#define SimTK_TEST_NOTEQ_SIZE(a, b, n) SimTK_TEST(!::SimTK::Test::numericallyEqual(a, b, n))
#define SimTK_TEST_NOTEQ_TOL(a, b, tol) SimTK_TEST(!::SimTK::Test::numericallyEqual(a, b, 1, tol))
#define SimTK_TEST_NOTEQ(a, b) SimTK_TEST_NOTEQ_SIZE((a), (b), 1)
#define SimTK_TEST_MUST_THROW_EXC(statement, Error)                                                \
    SimTK_TEST(::SimTK::Test::throws<Error>([&] { statement; }))
#define SimTK_TEST_MUST_THROW(statement) SimTK_TEST_MUST_THROW_EXC(statement, std::exception)
#define SimTK_TEST_MUST_THROW_SHOW SimTK_TEST_MUST_THROW
#ifdef NDEBUG
#define SimTK_TEST_MUST_THROW_DEBUG(statement)                                                     \
    {                                                                                              \
    }
#define SimTK_TEST_MUST_THROW_EXC_DEBUG(statement, Error)                                          \
    {                                                                                              \
    }
#else
#define SimTK_TEST_MUST_THROW_DEBUG SimTK_TEST_MUST_THROW
#define SimTK_TEST_MUST_THROW_EXC_DEBUG SimTK_TEST_MUST_THROW_EXC
#endif
