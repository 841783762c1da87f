#include "SimTKcommon/values/EigenMaps.h"
#include "tests/support/Expectations.h"

namespace carom::test {

TEST(Vec, AScalarFillsAVectorButOnlyTheDiagonalOfAMatrix) {
    EXPECT_EQ(Vec3(0), Vec3(0, 0, 0));
    EXPECT_EQ(Vec2(1, 2) + 1, Vec2(2, 3));
    EXPECT_EQ(Mat22(3) + 1, Mat22(4, 0, 0, 4));
    Matrix m(2, 2, 7.0);
    EXPECT_EQ(m(0, 1), 7);
    m = 3;
    EXPECT_CLOSE(m + 1, Mat22(4, 0, 0, 4));
    EXPECT_CLOSE(Vector(2, 0) + 1, Vec2(1, 1));
}

TEST(Vec, PartsWriteThroughAndCopiesDoNot) {
    Mat33 m(0);
    m[0][1] = 7;
    auto row = m[0];
    row[1] = 8;
    m.updSubMat<2, 2>(1, 1) = Mat22(1, 2, 3, 4);
    m(0) = {9, 8, 7};
    EXPECT_EQ(m, Mat33(9, 7, 0, 8, 1, 2, 7, 3, 4));
    EXPECT_EQ(m.diag(), Vec3(9, 1, 4));

    Vec4 v(1, 2, 3, 4);
    v.updSubVec<2>(1) *= 10;
    EXPECT_EQ(v.drop1(0).append1(5).insert1(1, 6), Vec5(20, 6, 30, 4, 5));
}

TEST(Vec, AWriteThroughATransposeIsNeverLost) {
    Vec2 v(1, 2);
    (~v)[0] = 7;
    EXPECT_EQ(v, Vec2(7, 2));
    static_assert(!std::is_assignable_v<decltype(~std::declval<Mat33&>()), Mat33>);
    static_assert(!std::is_assignable_v<decltype(~std::declval<Transform&>()), Transform>);
}

TEST(Matrix, ReductionsWorkDownTheColumns) {
    const Mat22 m(3, 0, 1, 4);
    EXPECT_EQ(max(m), Row2(3, 4));
    EXPECT_CLOSE(mean(Matrix(m)), Row2(2, 2));
    EXPECT_CLOSE(max(Matrix(m)), Row2(3, 4));
    EXPECT_CLOSE(sort(Matrix(m)), Mat22(1, 0, 3, 4));
    EXPECT_CLOSE(Matrix(m).colScale(Vector(Vec2(2, 3))), Mat22(6, 0, 2, 12));
    EXPECT_EQ(m.appendRow(Row2(5, 6)).dropRow(0), Mat22(1, 4, 5, 6));
    EXPECT_EQ(sort(Vec3(2, 3, 1)).toString(), "~[1,2,3]");
    EXPECT_EQ((Transform(Vec3(1)) * Vector_<Vec3>(1, Vec3(1)))[0], Vec3(2));
}

TEST(Vec, ProductsObeyTheirIdentities) {
    Draw draw(1);
    for (int trial = 0; trial < 50; ++trial) {
        const Vec3 a = draw.vec3(), b = draw.vec3(), c = draw.vec3();
        const Mat33 m(a, b, c);
        EXPECT_CLOSE(a % (b % c), b * (~a * c) - c * (~a * b));
        EXPECT_CLOSE(crossMat(a) * b, a % b);
        EXPECT_CLOSE(crossMatSq(a).toMat(), ~crossMat(a) * crossMat(a));
        EXPECT_CLOSE(m.invert() * m, Mat33(1), 1e-13 / std::abs(det(m)));
        const Mat44 large = draw.transform().toMat44();
        EXPECT_CLOSE(det(large), 1);
        EXPECT_CLOSE(large.invert() * large, Mat44(1));
    }
    EXPECT_ERROR(Mat33(0).invert(), "singular");
}

TEST(Vector, ViewsWriteThroughAndVectorsMadeFromThemAreCopies) {
    Vector v(Vec4(1, 2, 3, 4));
    Vector copy = v(1, 2);
    copy = 0;
    const auto doubleIt = [](Vector& x) { x *= 2; };
    doubleIt(v(2, 2));
    EXPECT_CLOSE(v, Vec4(1, 2, 6, 8));
    EXPECT_ERROR(v(1, 2) = Vector(3, 0.0), "size");
    EXPECT_ERROR(v(3, 2), "index");

    Matrix m(2, 3, 0.0);
    m[1] = ~Vector(Vec3(1, 2, 3));
    m(0) += 10;
    (~m)(2, 0) = 5;
    EXPECT_CLOSE(m, Mat23(10, 0, 5, 11, 2, 3));
}

TEST(Vector, OverlappingAssignmentsAreRight) {
    Matrix m(Mat23(1, 2, 3, 4, 5, 6));
    m = ~m;
    EXPECT_CLOSE(m, Mat32(1, 4, 2, 5, 3, 6));
    m = m(0, 0, 2, 2);
    m += ~m;
    EXPECT_CLOSE(m, Mat22(2, 6, 6, 10));
    Vector v(Vec4(1, 2, 3, 4));
    v(1, 3) = v(0, 3);
    EXPECT_CLOSE(v, Vec4(1, 1, 2, 3));
}

TEST(Vector, AViewOfATemporaryKeepsItsElements) {
    const auto row = ~(2 * Vector(Vec3(1, 2, 3)));
    const Vector other(3, -1.0);
    EXPECT_EQ(row * other, -12);
}

TEST(Vector, SizesMustMatch) {
    EXPECT_ERROR(Vector(4, 1.0) + Vector(2, 1.0), "size", "4", "2");
    EXPECT_ERROR(Matrix(2, 3, 1.0) * Vector(2, 1.0), "size");
    EXPECT_ERROR(Vector{-1}, "size", "-1");
}

TEST(Matrix, ProductsOfAnyLayoutAgreeWithTheirDefinition) {
    Draw draw(2);
    const Matrix a = draw.matrix(9, 7), b = draw.matrix(8, 9);
    const Matrix product = ~a(1, 2, 6, 4) * ~b(0, 3, 5, 6);
    for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 5; ++j) EXPECT_CLOSE(product(i, j), ~a(2 + i)(1, 6) * ~b[j](3, 6));

    const Vector_<Vec3> points(2, Vec3(1, 2, 3));
    EXPECT_EQ(~points * points, 28);
    EXPECT_EQ((Matrix(1, 2, 0.5) * points)[0], Vec3(1, 2, 3));
}

TEST(Matrix, SharesMemoryWithEigen) {
    Matrix m(Mat22(1, 2, 3, 4));
    asEigen(m)(0, 1) = 9;
    EXPECT_EQ(m(0, 1), 9);
    Eigen::VectorXd v = Eigen::VectorXd::Zero(2);
    asSimTK(v) = ~m[1];
    EXPECT_EQ(v[1], 4);
}

TEST(Printing, FollowsSimbody) {
    EXPECT_EQ(std::string(String(Vec3(1, 2, 3))), "~[1,2,3]");
    EXPECT_EQ(std::string(String(Row2(1, 2))), "[1,2]");
    EXPECT_EQ(std::string(String(Vector(Vec3(1, 2, 3)))), "~[1 2 3]");
    EXPECT_EQ(std::string(String(SpatialVec(Vec3(1, 2, 3), Vec3(4, 5, 6)))),
              "~[~[1,2,3],~[4,5,6]]");
    EXPECT_EQ(std::string(String(Array_<int>{1, 2, 3})), "(1,2,3)");
    EXPECT_EQ(std::string(String(Mat22(1, 2, 3, 4))), "\n[1,2]\n[3,4]\n");
    EXPECT_EQ(std::string(String(0.1)), "0.10000000000000001");
}

TEST(String, ConvertsOnlyWholeValues) {
    EXPECT_EQ(String(" +2.5e1\r\n").convertTo<Real>(), 25);
    EXPECT_EQ(String("-Inf").convertTo<Real>(), -Infinity);
    EXPECT_EQ(String("~[1, 2,3]").convertTo<Vec3>(), Vec3(1, 2, 3));
    EXPECT_TRUE(String("TRUE").convertTo<bool>());
    EXPECT_ERROR(String("12 m").convertTo<int>(), "12 m");
    EXPECT_ERROR(String("").convertTo<Real>(), "convertTo");
}

TEST(Array, TakesTypedIndicesAndHoldsRealBools) {
    Array_<bool, MobilizedBodyIndex> flags(3, false);
    bool& flag = flags[MobilizedBodyIndex(1)];
    flag = true;
    flags.erase(flags.begin());
    EXPECT_EQ(flags, (Array_<bool>{true, false}));
    Array_<int> numbers = std::vector<int>{1, 2, 3, 4};
    numbers(1, 2) = numbers(0, 2);
    EXPECT_EQ(numbers, (Array_<int>{1, 1, 2, 4}));
    EXPECT_ERROR(numbers.at(4), "index 4");
}

TEST(Value, RefusesTheWrongType) {
    Value<int> value(3);
    AbstractValue& abstract = value;
    abstract = Value<int>(4);
    EXPECT_EQ(value.get(), 4);
    EXPECT_ERROR(Value<Real>::downcast(abstract), "Value<int>", "Value<double>");
}

TEST(Function, DerivativesMatchDifferences) {
    const Function::Polynomial polynomial(Vector(Vec4(2, -1, 0.5, 3)));
    const Function::Sinusoid sinusoid(1.2, 3, 0.4);
    const Function::Step step(-1, 2, 1.5, 0.5);
    for (const Function* f : std::initializer_list<const Function*>{&polynomial, &sinusoid, &step})
        for (unsigned order = 0; order < 3; ++order) {
            const auto at = [&](unsigned n, Real x) {
                return f->calcDerivative(Array_<int>(n, 0), Vector(1, x));
            };
            EXPECT_CLOSE(at(order + 1, 0.8), (at(order, 0.8 + 1e-6) - at(order, 0.8 - 1e-6)) / 2e-6,
                         1e-7);
        }
}

TEST(Random, HasItsMomentsAndRepeatsFromASeed) {
    Random::Gaussian gaussian(3, 2);
    gaussian.setSeed(7);
    Vector sample(20000);
    gaussian.fillArray(sample.data(), sample.size());
    EXPECT_NEAR(mean(sample), 3, 0.06); // Four standard errors.
    EXPECT_NEAR((sample - 3).normRMS(), 2, 0.04);
    gaussian.setSeed(7);
    EXPECT_EQ(gaussian.getValue(), sample[0]);
}

TEST(SimbodysMacros, ThrowWithTheirMessages) {
    EXPECT_ERROR(SimTK_ERRCHK2_ALWAYS(Pi < 3, "here", "%d of %s", 5, "these"), "here: 5 of these");
    EXPECT_ERROR(SimTK_TEST_EQ(Vec2(1, 2), Vec2(1, 2.001)), "failed");
    EXPECT_ERROR(SimTK_TEST_MUST_THROW(sum(Vec2(1, 2))), "failed");
}

} // namespace carom::test
