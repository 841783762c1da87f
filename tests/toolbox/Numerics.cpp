// Factorizations, eigenvalues, roots, splines and surfaces.
#include "tests/support/Expectations.h"

namespace carom::test {

namespace {

Matrix diagonalOf(const Vector& values, int rows, int columns) {
    Matrix D(rows, columns, 0.0);
    D.updDiag() = values;
    return D;
}
Matrix identityOf(int n) { return diagonalOf(Vector(n, 1.0), n, n); }

/// How far each of the expected roots is from the nearest that was found, relative to its size.
Real worstMiss(const ComplexVector& found, const ComplexVector& expected) {
    Real worst = 0;
    for (const Complex root : expected) {
        Real nearest = Infinity;
        for (const Complex other : found) nearest = std::min(nearest, std::abs(other - root));
        worst = std::max(worst, nearest / std::max(std::abs(root), TinyReal));
    }
    return worst;
}

ComplexVector polynomialWith(const ComplexVector& roots) {
    ComplexVector c(roots.size() + 1, Complex(0));
    c[0] = 1;
    for (int n = 0; n < roots.size(); ++n)
        for (int k = n + 1; k > 0; --k) c[k] -= roots[n] * c[k - 1];
    return c;
}

struct NoisyWave {
    NoisyWave() {
        for (int i = 0; i < 30; ++i) {
            x[i] = 0.1 * i + 0.02 * sin(7.0 * i);
            y[i] = sin(2 * x[i]) + 0.1 * sin(37.0 * i * i);
        }
    }
    Vector x{30}, y{30};
};

} // namespace

TEST(FactorSVD, RebuildsRandomMatricesOfEveryShapeAndRank) {
    for (int seed = 1; seed <= 40; ++seed) {
        Draw draw(seed);
        const int m = draw.below(7), n = draw.below(7), rank = draw.below(std::min(m, n) + 1);
        const Matrix A = draw.matrix(m, rank) * draw.matrix(rank, n);
        const FactorSVD svd(A);
        Vector values, x, leastSquares;
        Matrix U, Vt, inverse;
        svd.getSingularValuesAndVectors(values, U, Vt);
        EXPECT_EQ(svd.getRank(), rank);
        EXPECT_CLOSE(U * diagonalOf(values, m, n) * Vt, A);
        EXPECT_CLOSE(~U * U, identityOf(m));
        EXPECT_CLOSE(Vt * ~Vt, identityOf(n));
        svd.inverse(inverse);
        EXPECT_CLOSE(A * inverse * A, A, 1e-10);
        const Vector b = draw.vector(m);
        svd.solve(b, x);
        FactorQTZ(A).solve(b, leastSquares);
        EXPECT_CLOSE(x, leastSquares, 1e-9);
    }
    EXPECT_ERROR(FactorSVD(Matrix(2, 2, NaN)), "NaN");
    EXPECT_ERROR(FactorSVD().getRank(), "factor()");
}

TEST(FactorLLT, HasThePublishedFactorAndRefusesAnIndefiniteMatrix) {
    const Matrix A(Mat33(4, 12, -16, 12, 37, -43, -16, -43, 98));
    Matrix L, U, inverse;
    FactorLLT(A).getL(L);
    EXPECT_CLOSE(L, Matrix(Mat33(2, 0, 0, 6, 1, 0, -8, 5, 3)));
    FactorLLT(A).inverse(inverse);
    EXPECT_CLOSE(inverse * A, identityOf(3), 1e-11);
    EXPECT_ERROR(FactorLLT{A - 1}, "not positive definite");

    const FactorLU lu(Matrix(Mat22(1, 2, 3, 5)));
    lu.getL(L);
    lu.getU(U);
    EXPECT_CLOSE(L * U, Matrix(Mat22(3, 5, 1, 2)));
}

TEST(Eigensystem, SatisfiesItsDefinition) {
    for (int seed = 1; seed <= 20; ++seed) {
        Draw draw(seed);
        const int n = 1 + draw.below(8);
        const Matrix A = draw.matrix(n, n);
        ComplexVector values;
        ComplexMatrix vectors;
        Eigensystem(A).getAllEigenValuesAndVectors(values, vectors);
        EXPECT_NEAR(std::abs(values.sum() - A.diag().sum()), 0, 1e-13);
        for (int j = 0; j < n; ++j) {
            EXPECT_NEAR(vectors(j).norm(), 1, 1e-14);
            EXPECT_LT((A * vectors(j) - values[j] * vectors(j)).norm(), 1e-13);
        }
    }
}

TEST(Eigensystem, GivesTheModesOfAString) {
    Matrix K = 2 * identityOf(9), vectors;
    for (int i = 1; i < 9; ++i) K(i, i - 1) = K(i - 1, i) = -1;
    Vector values;
    Eigensystem(K).getAllEigenValuesAndVectors(values, vectors);
    for (int k = 0; k < 9; ++k) EXPECT_NEAR(values[k], 2 - 2 * cos((k + 1) * Pi / 10), 1e-14);
    EXPECT_CLOSE(~vectors * K * vectors, diagonalOf(values, 9, 9));
    K(0, 1) = 1;
    EXPECT_ERROR(Eigensystem(K).getAllEigenValues(values), "transpose", "Complex");
}

TEST(PolynomialRootFinder, RecoversRandomRootsOfVeryDifferentSizes) {
    for (int seed = 1; seed <= 200; ++seed) {
        Draw draw(seed);
        ComplexVector roots(1 + draw.below(9)), found;
        for (Complex& root : roots)
            root = std::polar(std::pow(10, 12 * draw.real()), Pi * draw.real());
        PolynomialRootFinder::findRoots(polynomialWith(roots), found);
        EXPECT_LT(worstMiss(found, roots), 1e-11) << seed;

        for (int i = 0; i < roots.size(); ++i)
            roots[i] = i % 3 == 2                           ? std::conj(roots[i - 1])
                       : i % 3 == 1 && i + 1 < roots.size() ? roots[i]
                                                            : roots[i].real();
        const ComplexVector c = polynomialWith(roots);
        Vector real(c.size());
        for (int k = 0; k < c.size(); ++k) real[k] = c[k].real();
        PolynomialRootFinder::findRoots(real, found);
        EXPECT_LT(worstMiss(found, roots), 1e-9) << seed;
        EXPECT_EQ(worstMiss(found, found.map([](Complex z) { return std::conj(z); })), 0) << seed;
    }
}

TEST(PolynomialRootFinder, HandlesRepeatedRootsAndZeros) {
    Vec<3, Complex> roots;
    PolynomialRootFinder::findRoots(Vec4(1, -3, 3, -1), roots);
    for (int i = 0; i < 3; ++i) EXPECT_LT(std::abs(roots[i] - 1.0), 1e-4);
    PolynomialRootFinder::findRoots(Vec4(2, -6, 0, 0), roots);
    EXPECT_LT(worstMiss(ComplexVector(roots), ComplexVector(Vec<2, Complex>(3, 0))), 1e-15);
    EXPECT_NEAR(std::abs(roots.sum()), 3, 1e-15);
    EXPECT_THROW(PolynomialRootFinder::findRoots(Vec4(0, 1, 2, 3), roots),
                 PolynomialRootFinder::ZeroLeadingCoefficient);
    EXPECT_ERROR(PolynomialRootFinder::findRoots(Vec4(1, NaN, 2, 3), roots), "NaN");
}

// The figures are Simbody 3.8's: the parameter, the freedom, the error, and the value at 1.234.
TEST(SplineFitter, SmoothsAsSimbodyDoes) {
    const NoisyWave wave;
    const auto expectFit = [](const SplineFitter<Real>& fit, const Vec4& expected) {
        const Vec4 found(fit.getSmoothingParameter(), fit.getDegreesOfFreedom(),
                         fit.getMeanSquaredError(), fit.getSpline().calcValue(1.234));
        EXPECT_CLOSE(found.elementwiseDivide(expected), Vec4(1), 1e-5);
    };
    using Fitter = SplineFitter<Real>;
    expectFit(Fitter::fitForSmoothingParameter(1, wave.x, wave.y, 1e-3),
              {1e-3, 0.5649838583, 9.351845761e-05, 0.6324736041});
    expectFit(Fitter::fitFromGCV(3, wave.x, wave.y),
              {0.0006931630711, 17.47952883, 0.0008831202714, 0.6503068616});
    expectFit(Fitter::fitFromErrorVariance(5, wave.x, wave.y, 0.005),
              {5.222338521e-05, 20.93736635, -0.0001953209731, 0.6439630554});
    expectFit(Fitter::fitFromDOF(7, wave.x, wave.y, 20),
              {4.777653709e-07, 20, 0.0007169376958, 0.6504322239});
    EXPECT_ERROR(Fitter::fitFromDOF(3, wave.x, wave.y, 29), "29", "at most 28");
    EXPECT_ERROR(Fitter::fitFromErrorVariance(3, wave.x, wave.y, -1), "variance", "-1");
}

TEST(SplineFitter, CrossValidationRemovesMostOfRandomNoise) {
    for (const int degree : {3, 5}) {
        Draw draw(degree);
        Vector x(400), y(400);
        for (int i = 0; i < 400; ++i) x[i] = i / 100.0;
        y = sin(2 * x) + 0.1 * draw.vector(400);
        const Spline fit = SplineFitter<Real>::fitFromGCV(degree, x, y).getSpline();
        EXPECT_LT(x.map([&](Real t) { return fit.calcValue(t) - sin(2 * t); }).normRMS(),
                  0.1 / Sqrt3 / 4);
    }
}

TEST(BicubicSurface, AgreesWithSimbody) {
    Matrix f(4, 5);
    for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 5; ++j) f(i, j) = sin(i * 1.3 + j * j);
    const Vector x(Vec4(0, 1.1, 2.4, 3.9)), y(Vec5(0, 0.7, 1.4, 2.1, 2.8));
    const auto describe = [](const BicubicSurface& surface) {
        const Vec2 place(1.7, 1.1);
        Transform X;
        Vec2 k;
        surface.calcParaboloid(place, X, k);
        return Vec4(surface.calcValue(place), surface.calcDerivative({0, 1}, place), k[0], k[1]);
    };
    EXPECT_CLOSE(describe({x, y, f}), Vec4(-0.09975968765, 3.503959699, 1.675172127, -2.259003947),
                 1e-9);
    EXPECT_CLOSE(describe({x, y, f, 0.3}),
                 Vec4(-0.0923092941, 1.40232328, 0.8786589982, -0.9938338197), 1e-9);
    EXPECT_ERROR(BicubicSurface(x, y, f).calcValue(Vec2(4, 1)), "(4, 1)", "outside");
    EXPECT_ERROR(BicubicSurface(y, x, f), "4", "5");
}

// Opposite points on a sphere fix it, whatever else lies within.
TEST(Geo, BoundsRandomClouds) {
    for (int seed = 1; seed <= 40; ++seed) {
        Draw draw(seed);
        const Transform X = draw.transform();
        Array_<Vec3> cloud;
        for (int i = 0; i < 2 + seed % 3; ++i) // A pair, a triangle or a tetrahedron, all regular.
            cloud.push_back(
                X * (seed % 3 == 2 ? Vec3(i / 2 * 2 - 1, i % 2 * 2 - 1, i % 3 == 0 ? 1 : -1) / Sqrt3
                                   : Rotation(2 * Pi * i / (2 + seed % 3), ZAxis) * Vec3(1, 0, 0)));
        for (int i = 0; i < seed; ++i)
            cloud.push_back(X * (UnitVec3(draw.vec3()) * (i % 2 == 0 ? 1 : draw.real())));
        const Geo::Sphere sphere = Geo::Point::calcBoundingSphere(cloud);
        EXPECT_NEAR(sphere.getRadius(), 1, 1e-9) << seed;
        EXPECT_CLOSE(sphere.getCenter(), X.p(), 1e-7);
        for (const Vec3& point : cloud)
            EXPECT_TRUE(!sphere.isPointOutside(point) &&
                        Geo::Point::calcOrientedBoundingBox(cloud).containsPoint(point) &&
                        Geo::Point::calcAxisAlignedBoundingBox(cloud).containsPoint(point));
    }
    EXPECT_ERROR(Geo::Point::calcCentroid({}), "no points");
}

TEST(Geo, MeasuresBoxesSegmentsAndCurves) {
    const Geo::Box box(Vec3(1, 2, 3));
    bool isInside = false;
    EXPECT_EQ(box.findArea(), 88);
    EXPECT_EQ(box.findClosestPointOnSurface(Vec3(0, 1.5, 0), isInside), Vec3(0, 2, 0));
    EXPECT_EQ(box.findDistanceSqrToSphere({Vec3(4, 6, 0), 2}), 9);
    EXPECT_TRUE(
        box.intersectsOrientedBox({Transform(Rotation(Pi / 4, ZAxis), Vec3(2.4, 0, 0)), Vec3(1)}));
    EXPECT_FALSE(
        box.intersectsOrientedBox({Transform(Rotation(Pi / 4, ZAxis), Vec3(2.5, 0, 0)), Vec3(1)}));
    EXPECT_EQ(Geo::LineSeg(Vec3(0), Vec3(2, 0, 0)).findDistanceToPoint(Vec3(5, 4, 0)), 5);
    EXPECT_EQ(Geo::Triangle(Vec3(0), Vec3(3, 0, 0), Vec3(0, 4, 0)).calcArea(), 6);

    // The curve (u, u^2, 0), whose curvature at its vertex is 2.
    const Geo::CubicBezierCurve parabola(
        {Vec3(0), Vec3(1, 0, 0) / 3, Vec3(2, 1, 0) / 3, Vec3(1, 1, 0)});
    EXPECT_CLOSE(parabola.calcCurvatureVector(0), Vec3(0, 2, 0));
    Geo::CubicBezierCurve before, after;
    parabola.split(0.4, before, after);
    EXPECT_CLOSE(before.evalP(0.5), Vec3(0.2, 0.04, 0));
    EXPECT_CLOSE(after.evalP(0.5), Vec3(0.7, 0.49, 0));
}

} // namespace carom::test
