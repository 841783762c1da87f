#include "Nonsmooth/deformable/contact/detail/Surfaces.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/utilities/detail/IndexSets.h"
#include "Simmath/geometry/detail/MeshShape.h"

#include <numeric>

namespace carom::detail {

namespace {

/// For each node, the least of those that tetrahedra join it to.
std::vector<int> findPieces(const TetrahedralMesh& mesh) {
    DisjointSets pieces(mesh.nodes().size());
    for (const Tetrahedron& element : mesh.tetrahedra())
        for (int k = 1; k < 4; ++k) pieces.join(element[0], element[k]);
    std::vector<int> leaders(mesh.nodes().size());
    for (int node = 0; int& leader : leaders) leader = pieces.leaderOf(node++);
    return leaders;
}

/// Appends its corners, of which the last two are the middles of the ends.
std::vector<SurfaceTriangle> makePrism(const Shape& cylinder, std::vector<Vec3>& points) {
    constexpr int Sides = 128, Bottom = 2 * Sides, Top = Bottom + 1;
    const Real radius = cylinder.size[0], half = cylinder.size[2];
    std::vector<SurfaceTriangle> triangles;
    for (int k = 0; k < Sides; ++k) {
        const Real angle = 2 * Pi * k / Sides;
        for (const Real z : {-half, half})
            points.emplace_back(radius * std::cos(angle), radius * std::sin(angle), z);
        const int own = 2 * k, next = (own + 2) % Bottom;
        triangles.insert(triangles.end(), {{own, next, next + 1},
                                           {own, next + 1, own + 1},
                                           {Bottom, next, own},
                                           {Top, own + 1, next + 1}});
    }
    points.insert(points.end(), {Vec3(0, 0, -half), Vec3(0, 0, half)});
    return triangles;
}

} // namespace

void Surfaces::compile(const ElasticModel& model) {
    surfaces.clear();
    faces.clear();
    vertices_.clear();
    std::vector<Vec3> points = model.positions;
    for (Party party = 0; const ElasticSolid& solid : model.solids)
        addPieces(solid, party++, points);
    for (int index = 0; index < std::ssize(obstacles); ++index) addObstacle(index, points);
    joinFaces(points);
    listMeetings();
}

void Surfaces::addPieces(const ElasticSolid& solid, Party party, std::span<const Vec3> points) {
    const std::vector<int> leaders = findPieces(solid.mesh);
    std::map<int, std::vector<SurfaceTriangle>> pieces;
    for (const auto& [a, b, c] : solid.mesh.surface())
        pieces[leaders[a]].push_back(
            {solid.firstNode + a, solid.firstNode + b, solid.firstNode + c});
    for (const auto& [leader, triangles] : pieces)
        addSurface({party, pieces.size() == 1
                               ? solid.name
                               : fmt::format("the piece of {} with node {}", solid.name, leader)},
                   triangles, points);
}

void Surfaces::addObstacle(int index, std::vector<Vec3>& points) {
    const Shape& shape = obstacles[index].geometry.shape();
    const int first = static_cast<int>(points.size());
    std::vector<SurfaceTriangle> triangles;
    const Surface surface{partyOfObstacle(index),
                          fmt::format("obstacle {} (a {} on body {})", index, nameOf(shape.type),
                                      obstacles[index].body),
                          &shape};
    if (shape.type == ShapeType::Cylinder) {
        addSurface(surface, {}, points);
        triangles = makePrism(shape, points);
    } else if (shape.type == ShapeType::Brick) {
        const TetrahedralMesh cell = TetrahedralMesh::box(-shape.size, shape.size, {1, 1, 1});
        points.insert(points.end(), cell.nodes().begin(), cell.nodes().end());
        triangles = cell.surface();
    } else if (const auto* mesh = dynamic_cast<const MeshShape*>(&shape)) {
        for (const MeshShape::Vertex& vertex : mesh->vertices) points.push_back(vertex.position);
        for (const MeshShape::Face& face : mesh->faces) triangles.push_back(face.vertices);
    }
    for (SurfaceTriangle& triangle : triangles)
        for (int& corner : triangle) corner += first;
    for (const Vec3& vertex : std::span(points).subspan(first))
        vertices_.emplace_back(index, vertex);
    addSurface(surface, triangles, points);
}

void Surfaces::addSurface(Surface surface, const std::vector<SurfaceTriangle>& triangles,
                          std::span<const Vec3> points) {
    surface.firstFace = static_cast<int>(faces.size());
    std::vector<Vec3> centers;
    for (const SurfaceTriangle& triangle : triangles) {
        faces.push_back({triangle});
        centers.push_back((points[triangle[0]] + points[triangle[1]] + points[triangle[2]]) / 3);
    }
    surface.endFace = static_cast<int>(faces.size());
    if (!surface.isSmooth()) surface.tree = BoxTree(centers, surface.firstFace);
    surfaces.push_back(std::move(surface));
}

// A closed surface runs through each edge as often one way as the other.
void Surfaces::joinFaces(std::span<const Vec3> points) {
    starts_.assign(points.size() + 1, 0);
    for (const Face& face : faces)
        for (const int corner : face.corners) ++starts_[corner];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    neighbours_.resize(3 * faces.size());
    wings_.resize(3 * faces.size());
    sizes.assign(points.size(), 0);
    for (Face& face : faces)
        for (int k = 0; k < 3; ++k) {
            const int from = face.corners[k], to = face.corners[(k + 1) % 3];
            if (sizes[from] == 0) face.ownPoints[k] = from;
            sizes[from] += (points[to] - points[from]).norm();
            neighbours_[--starts_[from]] = to;
            wings_[starts_[from]] = face.corners[(k + 2) % 3];
        }
    for (std::size_t point = 0; point < points.size(); ++point)
        sizes[point] /= std::max(starts_[point + 1] - starts_[point], 1);

    edges.clear();
    for (Face& face : faces)
        for (int k = 0; k < 3; ++k) {
            const int from = face.corners[k], to = face.corners[(k + 1) % 3];
            if (from > to) continue;
            const std::span<const int> around = neighboursOf(to);
            const auto back = starts_[to] + (std::ranges::find(around, from) - around.begin());
            face.ownEdges[k] = static_cast<int>(edges.size());
            edges.push_back({{from, to}, {face.corners[(k + 2) % 3], wings_[back]}});
        }
}

Vec3 Surfaces::findOutward(int point, const Placement& at) const {
    Vec3 sum(0);
    for (int k = starts_[point]; k < starts_[point + 1]; ++k)
        sum += calcAreaVector({at.points[point], at.points[neighbours_[k]], at.points[wings_[k]]});
    return sum;
}

void Surfaces::listMeetings() {
    meetings.clear();
    for (int one = 0; one < std::ssize(surfaces) && surfaces[one].isElastic(); ++one)
        for (int other = one + 1; other < std::ssize(surfaces); ++other) {
            const Party a = surfaces[one].party, b = surfaces[other].party;
            const bool isReversed = a != b && rules.contains({b, a});
            const auto given = rules.find(isReversed ? std::pair(b, a) : std::pair(a, b));
            const ContactRule rule = given == rules.end() ? ContactRule::Full : given->second;
            if (rule == ContactRule::Full ||
                (rule == ContactRule::Nodes && !surfaces[other].isLining()))
                meetings.push_back({isReversed ? other : one, isReversed ? one : other,
                                    rule == ContactRule::Full});
        }
}

void Surfaces::place(const ElasticModel& model, NodeView u, Placement& placement) const {
    placement.points.resize(u.size() + vertices_.size());
    Vec3* point = placement.points.data();
    for (std::size_t node = 0; node < u.size(); ++node) *point++ = model.positions[node] + u[node];
    for (const auto& [obstacle, vertex] : vertices_)
        *point++ = placement.obstacles[obstacle] * vertex;
}

void Surfaces::fitBoxes(const Placement& from, const Placement& to, Real shareOfSize, Real distance,
                        std::vector<BoxTree::Boxes>& boxes) const {
    boxes.resize(surfaces.size());
    for (std::size_t s = 0; s < surfaces.size(); ++s)
        surfaces[s].tree.fit(boxes[s], [&](int face) {
            AlignedBox box;
            for (const int corner : faces[face].corners) {
                const Real room =
                    surfaces[s].isElastic() ? std::max(shareOfSize * sizes[corner], distance) : 0;
                box.include(from.points[corner], room);
                box.include(to.points[corner], room);
            }
            return box;
        });
}

} // namespace carom::detail
