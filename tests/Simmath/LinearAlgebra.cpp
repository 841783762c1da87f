#include "tests/support/Expectations.h"

namespace carom::test {

TEST(FactorLU, SolvesRandomSystemsAlsoInPlaceAndIntoViews) {
    Draw draw(1);
    for (const int n : {1, 2, 7, 40}) {
        const Matrix A = draw.matrix(n, n);
        const Vector x = draw.vector(n);
        Vector solved = A * x;
        FactorLU(A).solve(solved, solved);
        EXPECT_CLOSE(solved, x, 1e-9);

        Matrix columns(n, 2), inverse;
        FactorLU(A).solve(A * x, columns(1));
        EXPECT_CLOSE(columns(1), x, 1e-9);
        FactorLU(A).inverse(inverse);
        EXPECT_CLOSE(inverse * A * x, x, 1e-9);
    }
}

TEST(FactorLU, RefusesWhatItCannotSolve) {
    const FactorLU singular{Matrix(Mat22(1, 2, 2, 4))};
    Vector x;
    EXPECT_TRUE(singular.isSingular());
    EXPECT_ERROR(singular.solve(Vector(2, 1.0), x), "singular");
    EXPECT_ERROR(FactorLU().solve(Vector(2, 1.0), x), "factor");
    EXPECT_ERROR(FactorLU{Matrix(2, 3, 1.0)}, "size");
    EXPECT_ERROR(FactorLU{Matrix(2, 2, NaN)}, "NaN");
}

TEST(FactorQTZ, GivesThePseudoInverseOfAnyShapeAndRank) {
    Draw draw(2);
    for (const auto& [rows, columns] : {std::pair(6, 4), {3, 5}, {4, 4}}) {
        const Matrix A = draw.matrix(rows, 2) * draw.matrix(2, columns);
        const FactorQTZ factors(A);
        Matrix P;
        factors.inverse(P);
        EXPECT_EQ(factors.getRank(), 2);
        EXPECT_CLOSE(A * P * A, A, 1e-10); // Penrose's four conditions.
        EXPECT_CLOSE(P * A * P, P, 1e-10);
        EXPECT_CLOSE(~(A * P), A * P, 1e-10);
        EXPECT_CLOSE(~(P * A), P * A, 1e-10);
    }
}

TEST(Spline, TheNaturalCubicThroughThreePointsHasItsClosedForm) {
    const Spline spline = SplineFitter<Real>::fitForSmoothingParameter(
                              3, Vector(Vec4(-1, 0, 1, 2)), Vector(Vec4(0, 1, 0, -1.5)), 0)
                              .getSpline();
    // On [0, 1] it is 1 - 3 x^2 / 2 + x^3 / 2, and the fourth point lies on its straight
    // continuation.
    EXPECT_NEAR(spline.calcValue(0.5), 0.6875, 1e-13);
    EXPECT_NEAR(spline.calcDerivative(2, 0), -3, 1e-12);
    EXPECT_NEAR(spline.calcValue(5), -6, 1e-12);
}

TEST(Spline, ReproducesPolynomialsBelowHalfItsOrderHoweverSmoothed) {
    Draw draw(3);
    for (const int degree : {1, 3, 5, 7}) {
        const Function::Polynomial polynomial(draw.vector((degree + 1) / 2));
        Vector x(12), y(12);
        for (int i = 0; i < 12; ++i) {
            x[i] = i + 0.3 * draw.real();
            y[i] = polynomial.derivative(0, x[i]);
        }
        const Spline spline =
            SplineFitter<Real>::fitForSmoothingParameter(degree, x, y, 0.7).getSpline();
        for (const Real at : {-2.0, 4.4, 13.0})
            EXPECT_CLOSE(spline.calcValue(at), polynomial.derivative(0, at), 1e-8);
    }
}

TEST(Spline, SmoothingTradesMisfitAgainstSlope) {
    // The least of (y0 - a)^2 + (y1 - b)^2 + p (b - a)^2 has b - a = (y1 - y0) / (1 + 2 p).
    const Vector_<Vec2> y(Vec<2, Vec2>(Vec2(0, 0), Vec2(1, 4)));
    const auto spline =
        SplineFitter<Vec2>::fitForSmoothingParameter(1, Vector(Vec2(0, 1)), y, 1.5).getSpline();
    EXPECT_CLOSE(spline.calcDerivative(1, 0.5), Vec2(0.25, 1));
    EXPECT_ERROR(
        SplineFitter<Real>::fitForSmoothingParameter(1, Vector(Vec2(1, 0)), Vector(2, 0.0), 0),
        "increasing");
    EXPECT_ERROR(
        SplineFitter<Real>::fitForSmoothingParameter(2, Vector(Vec3(0, 1, 2)), Vector(3, 0.0), 0),
        "odd");
}

} // namespace carom::test
