// A smooth height over a grid, and the shape that it makes.
#pragma once

#include "SimTKcommon/utilities/Function.h"
#include "Simmath/geometry/ContactGeometry.h"

namespace carom::detail {
class BicubicGrid;
} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// z = f(x, y), where f(i, j) lies over x[i] and y[j]. Its copies are cheap, and threads may share
/// it. A point outside the grid is an error.
class BicubicSurface {
public:
    /// Simbody speeds its searches with this. Here it holds nothing.
    class PatchHint {
    public:
        bool isEmpty() const { return true; }
        void clear() {}
    };

    BicubicSurface() = default;
    /// Natural cubic splines along both axes. A smoothness of 0 interpolates, and one near 1 is
    /// flat.
    BicubicSurface(const Vector& x, const Vector& y, const Matrix& f, Real smoothness = 0);
    BicubicSurface(const Vec2& corner, const Vec2& spacing, const Matrix& f, Real smoothness = 0);
    BicubicSurface(const Vector& x, const Vector& y, const Matrix& f, const Matrix& fx,
                   const Matrix& fy, const Matrix& fxy);
    BicubicSurface(const Vec2& corner, const Vec2& spacing, const Matrix& f, const Matrix& fx,
                   const Matrix& fy, const Matrix& fxy);
    bool isEmpty() const { return !grid_; }
    void clear() { grid_.reset(); }

    Real calcValue(const Vec2& XY, const PatchHint& hint = {}) const;
    /// One component for each differentiation: 0 for x, and 1 for y.
    Real calcDerivative(const Array_<int>& components, const Vec2& XY,
                        const PatchHint& hint = {}) const;
    UnitVec3 calcUnitNormal(const Vec2& XY, const PatchHint& hint = {}) const;
    /// The frame has z along the normal, and x along the larger principal curvature. A hill's are
    /// positive.
    void calcParaboloid(const Vec2& XY, Transform& X_SP, Vec2& curvatures) const;
    void calcParaboloid(const Vec2& XY, const PatchHint&, Transform& X_SP, Vec2& curvatures) const {
        calcParaboloid(XY, X_SP, curvatures);
    }

    bool isSurfaceDefined(const Vec2& XY) const;
    Vec2 getMinXY() const;
    Vec2 getMaxXY() const;
    void getNumPatches(int& nx, int& ny) const;
    /// Each patch is cut 1 + resolution times along each side.
    PolygonalMesh createPolygonalMesh(Real resolution = 1) const;

    const carom::detail::BicubicGrid& grid() const;

private:
    std::shared_ptr<const carom::detail::BicubicGrid> grid_;
};

class BicubicFunction : public Function {
public:
    BicubicFunction(const BicubicSurface& surface) : surface_(surface) {}
    const BicubicSurface& getBicubicSurface() const { return surface_; }

    using Function::calcDerivative;
    Real calcValue(const Vector& XY) const override;
    Real calcDerivative(const Array_<int>& components, const Vector& XY) const override;
    int getArgumentSize() const override { return 2; }
    int getMaxDerivativeOrder() const override { return std::numeric_limits<int>::max(); }
    BicubicFunction* clone() const override;

private:
    BicubicSurface surface_;
};

/// The solid below a surface, for cables to wrap over. For contact, use a HeightField.
class ContactGeometry::SmoothHeightMap
    : public carom::detail::GeometryOf<SmoothHeightMap, carom::detail::ShapeType::SmoothHeightMap> {
public:
    explicit SmoothHeightMap(const BicubicSurface& surface);
    const BicubicSurface& getBicubicSurface() const;
};

} // namespace SimTK::inline carom_abi
