#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/geometry/DecorativeShapes.h"
#include "Simmath/geometry/detail/MeshShape.h"

namespace carom::detail {

namespace {

/// The closed mesh of a height field. The top's vertices and faces come first.
struct GroundBlock {
    GroundBlock(const Matrix& heights, const Vec2& spacing)
        : rows(heights.nrow()), columns(heights.ncol()) {
        Real lowest = Infinity;
        for (int i = 0; i < rows; ++i)
            for (int j = 0; j < columns; ++j) {
                positions.push_back(Vec3(i * spacing[0], j * spacing[1], heights(i, j)));
                lowest = std::min(lowest, heights(i, j));
            }
        for (int i = 0; i + 1 < rows; ++i)
            for (int j = 0; j + 1 < columns; ++j)
                addQuadrilateral(at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1));
        const Vec2 extent = positions.back().getSubVec<2>(0);
        addWallsAndBase((extent / 2).append1(lowest - max(extent) / 4));
    }

    int at(int i, int j) const { return i * columns + j; }

    void addQuadrilateral(int a, int b, int c, int d) {
        for (const int vertex : {a, b, c, a, c, d}) triangles.push_back(vertex);
    }

    void addWallsAndBase(const Vec3& middleOfBase) {
        std::vector<int> border; // Counter-clockwise, as seen from above.
        border.reserve(2 * std::size_t(rows + columns));
        for (int i = 0; i + 1 < rows; ++i) border.push_back(at(i, 0));
        for (int j = 0; j + 1 < columns; ++j) border.push_back(at(rows - 1, j));
        for (int i = rows - 1; i > 0; --i) border.push_back(at(i, columns - 1));
        for (int j = columns - 1; j > 0; --j) border.push_back(at(0, j));

        const int foot = rows * columns, count = int(border.size());
        for (int k = 0; k < count; ++k) {
            const int next = (k + 1) % count;
            const Vec3 top = positions[border[k]];
            positions.push_back(Vec3(top[0], top[1], middleOfBase[2]));
            addQuadrilateral(border[k], foot + k, foot + next, border[next]);
            for (const int vertex : {foot + next, foot + k, foot + count})
                triangles.push_back(vertex);
        }
        positions.push_back(middleOfBase);
    }

    int rows, columns;
    Array_<Vec3> positions;
    Array_<int> triangles;
};

struct FieldShape final : MeshShape {
    FieldShape(const GroundBlock& block, Matrix givenHeights, const Vec2& givenSpacing)
        : MeshShape(block.positions, block.triangles, false, ShapeType::HeightField),
          heights(std::move(givenHeights)), spacing(givenSpacing) {}

    /// The top alone.
    DecorativeGeometry decoration() const override {
        PolygonalMesh top;
        const int rows = heights.nrow(), columns = heights.ncol();
        for (int v = 0; v < rows * columns; ++v) top.addVertex(vertices[v].position);
        for (const Face& face : std::span(faces).first(2 * (rows - 1) * (columns - 1)))
            top.addFace({face.vertices[0], face.vertices[1], face.vertices[2]});
        return DecorativeMesh(top);
    }

    Matrix heights;
    Vec2 spacing;
};

const FieldShape& fieldOf(const ContactGeometry& geometry) {
    return static_cast<const FieldShape&>(geometry.shape());
}

} // namespace

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using namespace carom::detail;

ContactGeometry::HeightField::HeightField(const Matrix& heights, const Vec2& spacing) {
    if (heights.nrow() < 2 || heights.ncol() < 2)
        failArgument("A ContactGeometry::HeightField was given {} by {} heights. Give at least two "
                     "rows and two columns.",
                     heights.nrow(), heights.ncol());
    for (int axis = 0; axis < 2; ++axis)
        if (!(spacing[axis] > 0 && spacing[axis] < Infinity))
            failArgument(
                "The spacing along {} of a ContactGeometry::HeightField is {}. Give a "
                "finite number above zero.",
                "xy" [axis], Shown { spacing[axis] });
    for (int i = 0; i < heights.nrow(); ++i)
        for (int j = 0; j < heights.ncol(); ++j)
            if (!std::isfinite(heights(i, j)))
                failArgument("Height ({}, {}) of a ContactGeometry::HeightField is {}. Give a "
                             "finite number, or use a TriangleMesh for ground with holes.",
                             i, j, Shown{heights(i, j)});
    shape_ = std::make_shared<FieldShape>(GroundBlock(heights, spacing), heights, spacing);
}

const Matrix& ContactGeometry::HeightField::getHeights() const { return fieldOf(*this).heights; }
Vec2 ContactGeometry::HeightField::getSpacing() const { return fieldOf(*this).spacing; }

Real ContactGeometry::HeightField::calcHeight(const Vec2& place) const {
    const Matrix& heights = getHeights();
    const Vec2 cells(heights.nrow() - 1, heights.ncol() - 1),
        at = place.elementwiseDivide(getSpacing()), limit = (1 + SignificantReal) * cells;
    if (!(at[0] >= 0 && at[0] <= limit[0] && at[1] >= 0 && at[1] <= limit[1]))
        failArgument("The place ({}, {}) is outside a ContactGeometry::HeightField. Give one "
                     "between (0, 0) and ({}, {}).",
                     Shown{place[0]}, Shown{place[1]}, Shown{cells[0] * getSpacing()[0]},
                     Shown{cells[1] * getSpacing()[1]});
    const int i = int(std::min(at[0], cells[0] - 1)), j = int(std::min(at[1], cells[1] - 1));
    const Real u = at[0] - i, v = at[1] - j;
    return (1 - std::max(u, v)) * heights(i, j) + std::min(u, v) * heights(i + 1, j + 1) +
           std::abs(u - v) * (u > v ? heights(i + 1, j) : heights(i, j + 1));
}

PolygonalMesh ContactGeometry::HeightField::createPolygonalMesh() const {
    return fieldOf(*this).asPolygons();
}

} // namespace SimTK::inline carom_abi
