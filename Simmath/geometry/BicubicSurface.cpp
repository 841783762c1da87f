#include "Simmath/geometry/BicubicSurface.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/geometry/DecorativeShapes.h"
#include "Simmath/geometry/detail/Shape.h"
#include "Simmath/splines/Spline.h"

namespace carom::detail {

namespace {

/// Row k has the k-th derivatives of the four cubics that weigh the value and slope at a cell's
/// start, and those at its end.
Mat44 hermiteWeights(Real u, Real h) {
    const Real v = 1 - u, rise = 6 * u * v / h, bend = (6 - 12 * u) / (h * h), jerk = -12 / cube(h);
    return {v * v * (1 + 2 * u),
            h * u * v * v,
            u * u * (1 + 2 * v),
            -h * u * u * v,
            -rise,
            v * (1 - 3 * u),
            rise,
            u * (3 * u - 2),
            -bend,
            (6 * u - 4) / h,
            bend,
            (6 * u - 2) / h,
            -jerk,
            6 / (h * h),
            jerk,
            6 / (h * h)};
}

Vector evenlySpaced(Real first, Real spacing, int count) {
    Vector places(count);
    for (int i = 0; i < count; ++i) places[i] = first + i * spacing;
    return places;
}

/// A derivative, at the knots, of the splines through each column.
Matrix differentiateColumns(const Vector& knots, const Matrix& f, int order, Real smoothness) {
    const NaturalSplineBasis basis(3, knots);
    requireSize("The heights of a BicubicSurface along an axis", f.nrow(), knots.size());
    const Matrix coefficients = basis.fit(f, smoothness);
    Matrix result(f.nrow(), f.ncol());
    for (int j = 0; j < f.ncol(); ++j)
        for (int i = 0; i < f.nrow(); ++i)
            result(i, j) = basis.evaluate(coefficients, j, order, knots[i]);
    return result;
}

} // namespace

class BicubicGrid {
public:
    BicubicGrid(const Vector& givenX, const Vector& givenY, const std::array<Matrix, 4>& values)
        : x(givenX), y(givenY), values_(values) {
        for (const Vector* knots : {&x, &y}) NaturalSplineBasis(1, *knots); // It checks them.
        for (const Matrix& part : values_)
            if (part.nrow() != x.size() || part.ncol() != y.size() || !part.isFinite())
                failArgument("A BicubicSurface on {} x {} points was given a {} x {} matrix{}. "
                             "Give a finite number for each point.",
                             x.size(), y.size(), part.nrow(), part.ncol(),
                             part.isFinite() ? "" : " with NaN or infinity");
    }

    /// Entry (a, b) is differentiated a times by x and b times by y. The outer patches go on past
    /// the grid.
    Mat44 derivativesAt(const Vec2& place) const {
        const int i = cellOf(x, place[0]), j = cellOf(y, place[1]);
        Mat44 corners;
        for (int a = 0; a < 4; ++a)
            for (int b = 0; b < 4; ++b)
                corners(a, b) = values_[a % 2 + 2 * (b % 2)](i + a / 2, j + b / 2);
        const Real width = x[i + 1] - x[i], depth = y[j + 1] - y[j];
        return hermiteWeights((place[0] - x[i]) / width, width) * corners *
               ~hermiteWeights((place[1] - y[j]) / depth, depth);
    }

    const Vector x, y;

private:
    static int cellOf(const Vector& knots, Real place) {
        return static_cast<int>(std::upper_bound(knots.begin() + 1, knots.end() - 1, place) -
                                knots.begin()) -
               1;
    }

    std::array<Matrix, 4> values_; // f, fx, fy and fxy.
};

namespace {

struct HeightMapShape final : Shape {
    explicit HeightMapShape(const BicubicSurface& given)
        : Shape(ShapeType::SmoothHeightMap, Vec3(leastSpacing(given.grid())), 0), surface(given) {
        const PolygonalMesh mesh = surface.createPolygonalMesh(3);
        center = mesh.getVertexPosition(mesh.getNumVertices() / 2);
        for (int i = 0; i < mesh.getNumVertices(); ++i) // The margin covers what lies between them.
            reach = std::max(reach, 1.1 * (mesh.getVertexPosition(i) - center).norm());
    }
    static Real leastSpacing(const BicubicGrid& grid) {
        const auto along = [](const Vector& knots) {
            return min(knots(1, knots.size() - 1) - knots(0, knots.size() - 1));
        };
        return std::min(along(grid.x), along(grid.y));
    }

    [[noreturn]] static void refuse() {
        fail("A ContactGeometry::SmoothHeightMap has no nearest points or rays. Sample it into a "
             "HeightField.");
    }
    SurfacePoint nearest(const Vec3&) const override { refuse(); }
    Real castRay(const Vec3&, const Vec3&) const override { refuse(); }
    DecorativeGeometry decoration() const override {
        return DecorativeMesh(surface.createPolygonalMesh(5));
    }
    bool covers(const Vec3& p) const override {
        return surface.isSurfaceDefined(p.getSubVec<2>(0));
    }
    ImplicitValue implicit(const Vec3& p) const override {
        const Mat44 f = surface.grid().derivativesAt(p.getSubVec<2>(0));
        return {f(0, 0) - p[2], Vec3(f(1, 0), f(0, 1), -1),
                Mat33(f(2, 0), f(1, 1), 0, f(1, 1), f(0, 2), 0, 0, 0, 0)};
    }

    BicubicSurface surface;
};

Mat44 derivativesWithin(const BicubicSurface& surface, const Vec2& XY) {
    if (!surface.isSurfaceDefined(XY))
        failArgument("A BicubicSurface was asked about ({}, {}), which is outside its grid. Ask "
                     "isSurfaceDefined first.",
                     Shown{XY[0]}, Shown{XY[1]});
    return surface.grid().derivativesAt(XY);
}

} // namespace

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using namespace carom::detail;

BicubicSurface::BicubicSurface(const Vector& x, const Vector& y, const Matrix& f, const Matrix& fx,
                               const Matrix& fy, const Matrix& fxy)
    : grid_(std::make_shared<BicubicGrid>(x, y, std::array{f, fx, fy, fxy})) {}

BicubicSurface::BicubicSurface(const Vector& x, const Vector& y, const Matrix& f, Real smoothness) {
    requireNonNegative("A BicubicSurface's smoothness",
                       requireFinite("A BicubicSurface's smoothness", smoothness));
    const auto byX = [&](const Matrix& g, int order, Real p) {
        return differentiateColumns(x, g, order, p);
    };
    const auto byY = [&](const Matrix& g, int order, Real p) {
        return Matrix(~differentiateColumns(y, ~g, order, p));
    };
    const Matrix heights = smoothness > 0 ? (byX(f, 0, smoothness) + byY(f, 0, smoothness)) / 2 : f,
                 fx = byX(heights, 1, 0);
    *this = BicubicSurface(x, y, heights, fx, byY(heights, 1, 0), byY(fx, 1, 0));
}

BicubicSurface::BicubicSurface(const Vec2& corner, const Vec2& spacing, const Matrix& f,
                               Real smoothness)
    : BicubicSurface(evenlySpaced(corner[0], spacing[0], f.nrow()),
                     evenlySpaced(corner[1], spacing[1], f.ncol()), f, smoothness) {}

BicubicSurface::BicubicSurface(const Vec2& corner, const Vec2& spacing, const Matrix& f,
                               const Matrix& fx, const Matrix& fy, const Matrix& fxy)
    : BicubicSurface(evenlySpaced(corner[0], spacing[0], f.nrow()),
                     evenlySpaced(corner[1], spacing[1], f.ncol()), f, fx, fy, fxy) {}

const BicubicGrid& BicubicSurface::grid() const {
    if (!grid_) failEmptyHandle("BicubicSurface");
    return *grid_;
}

Real BicubicSurface::calcValue(const Vec2& XY, const PatchHint&) const {
    return derivativesWithin(*this, XY)(0, 0);
}

Real BicubicSurface::calcDerivative(const Array_<int>& components, const Vec2& XY,
                                    const PatchHint&) const {
    std::array<int, 2> orders{};
    for (const int component : components) {
        requireIndex("A component of a BicubicSurface's derivative", component, 2);
        ++orders[component];
    }
    const Mat44 f = derivativesWithin(*this, XY);
    return orders[0] < 4 && orders[1] < 4 ? f(orders[0], orders[1]) : 0;
}

UnitVec3 BicubicSurface::calcUnitNormal(const Vec2& XY, const PatchHint&) const {
    const Mat44 f = derivativesWithin(*this, XY);
    return {-f(1, 0), -f(0, 1), 1};
}

void BicubicSurface::calcParaboloid(const Vec2& XY, Transform& X_SP, Vec2& curvatures) const {
    const Mat44 f = derivativesWithin(*this, XY);
    const UnitVec3 normal = calcUnitNormal(XY), a(1, 0, f(1, 0)), b(normal % a);
    const auto bend = [&](const Vec3& u, const Vec3& v) {
        return -normal[2] * (f(2, 0) * u[0] * v[0] + f(1, 1) * (u[0] * v[1] + u[1] * v[0]) +
                             f(0, 2) * u[1] * v[1]);
    };
    const Real half = (bend(a, a) - bend(b, b)) / 2, turn = std::atan2(bend(a, b), half) / 2;
    curvatures = (bend(a, a) + bend(b, b)) / 2 + std::hypot(half, bend(a, b)) * Vec2(1, -1);
    X_SP = {Rotation(normal, ZAxis, std::cos(turn) * a + std::sin(turn) * b, XAxis),
            XY.append1(f(0, 0))};
}

bool BicubicSurface::isSurfaceDefined(const Vec2& XY) const {
    return XY >= getMinXY() && XY <= getMaxXY();
}
Vec2 BicubicSurface::getMinXY() const { return {grid().x[0], grid().y[0]}; }
Vec2 BicubicSurface::getMaxXY() const { return {grid().x.end()[-1], grid().y.end()[-1]}; }
void BicubicSurface::getNumPatches(int& nx, int& ny) const {
    nx = grid().x.size() - 1;
    ny = grid().y.size() - 1;
}

PolygonalMesh BicubicSurface::createPolygonalMesh(Real resolution) const {
    if (!(resolution >= 0 && resolution <= 1000))
        failArgument("The resolution of a BicubicSurface's mesh is {}. Give 0 to 1000.",
                     Shown{resolution});
    const int cuts = 1 + static_cast<int>(std::lround(resolution));
    const auto placeOf = [&](const Vector& knots, int i) {
        return i % cuts == 0
                   ? knots[i / cuts]
                   : std::lerp(knots[i / cuts], knots[i / cuts + 1], Real(i % cuts) / cuts);
    };
    const int rows = (grid().x.size() - 1) * cuts + 1, columns = (grid().y.size() - 1) * cuts + 1;
    PolygonalMesh mesh;
    for (int i = 0; i < rows; ++i)
        for (int j = 0; j < columns; ++j) {
            const Vec2 XY(placeOf(grid().x, i), placeOf(grid().y, j));
            const int last = mesh.addVertex(XY.append1(calcValue(XY)));
            if (i > 0 && j > 0) mesh.addFace({last, last - columns, last - columns - 1, last - 1});
        }
    return mesh;
}

Real BicubicFunction::calcValue(const Vector& XY) const {
    return calcDerivative(Array_<int>(), XY);
}
Real BicubicFunction::calcDerivative(const Array_<int>& components, const Vector& XY) const {
    requireSize("The argument of a BicubicFunction", XY.size(), 2);
    return surface_.calcDerivative(components, Vec2(XY[0], XY[1]));
}
BicubicFunction* BicubicFunction::clone() const { return new BicubicFunction(*this); }

ContactGeometry::SmoothHeightMap::SmoothHeightMap(const BicubicSurface& surface) {
    shape_ = std::make_shared<HeightMapShape>(surface);
}
const BicubicSurface& ContactGeometry::SmoothHeightMap::getBicubicSurface() const {
    return static_cast<const HeightMapShape&>(shape()).surface;
}

} // namespace SimTK::inline carom_abi
