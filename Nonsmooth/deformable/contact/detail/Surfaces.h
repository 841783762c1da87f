// Everything that an elastic body can touch. Each connected piece of a mesh is a surface of
// triangles, and so is a rigid polyhedron. Any other rigid shape is "smooth", and is convex.
// A cylinder also has a lining: a prism of many sides, whose corners and edges stand in for its
// rims where an end lies nearly flat. The nearest point of a true rim would leap about there.
//
// The points are the nodes of the elastic bodies, and then the vertices of the polyhedra.
#pragma once

#include "Nonsmooth/deformable/contact/ContactRule.h"
#include "Nonsmooth/deformable/contact/detail/BoxTree.h"
#include "Nonsmooth/deformable/elements/detail/ElasticModel.h"
#include "Simmath/geometry/detail/Shape.h"

namespace carom::detail {

struct GivenObstacle {
    int body;
    ContactGeometry geometry;
    Transform X_BS;
};

/// Where all the surfaces are, in Ground.
struct Placement {
    std::vector<Vec3> points;
    std::vector<Transform> obstacles;
};

class Surfaces {
public:
    /// An elastic body's index, or -1 less an obstacle's.
    using Party = int;
    static Party partyOfObstacle(int obstacle) { return -1 - obstacle; }

    /// So that a search meets each point and edge once, just one face owns it.
    struct Face {
        SurfaceTriangle corners;
        std::array<int, 3> ownPoints{-1, -1, -1}, ownEdges{-1, -1, -1};
    };
    struct Edge {
        std::array<int, 2> ends;
        /// The third corners of its faces. The first face runs from the first end to the second.
        std::array<int, 2> wings;
    };
    struct Surface {
        bool isElastic() const { return party >= 0; }
        bool isSmooth() const { return firstFace == endFace; }
        bool isLining() const { return shape && shape->type == ShapeType::Cylinder && !isSmooth(); }
        int obstacle() const { return -1 - party; } ///< Negative if it is elastic.

        Party party;
        std::string name;
        const Shape* shape = nullptr; ///< Of an obstacle.
        int firstFace = 0, endFace = 0;
        BoxTree tree = {};
    };
    /// Two surfaces that may touch. The first is elastic.
    struct Meeting {
        int first, second;
        bool isFull;
    };

    void setRule(Party first, Party second, ContactRule rule) {
        rules.erase({second, first});
        rules[{first, second}] = rule;
    }
    void compile(const ElasticModel& model);
    /// The placement comes with the poses of the obstacles.
    void place(const ElasticModel& model, NodeView u, Placement& placement) const;
    /// Around each face as it moves from one placement to another, with room to spare.
    void fitBoxes(const Placement& from, const Placement& to, Real shareOfSize, Real distance,
                  std::vector<BoxTree::Boxes>& boxes) const;

    std::span<const int> neighboursOf(int point) const {
        return {neighbours_.data() + starts_[point],
                std::size_t(starts_[point + 1] - starts_[point])};
    }
    /// The sum of its faces' areas, as vectors.
    Vec3 findOutward(int point, const Placement& at) const;
    std::string describe(int one, int other) const {
        return surfaces[one].name + " and " + surfaces[other].name;
    }

    std::vector<GivenObstacle> obstacles;
    std::map<std::pair<Party, Party>, ContactRule> rules;

    std::vector<Surface> surfaces;
    std::vector<Meeting> meetings;
    std::vector<Face> faces;
    std::vector<Edge> edges;
    /// By point: the mean length of its edges. Tolerances on gaps are shares of it.
    std::vector<Real> sizes;

private:
    void addPieces(const ElasticSolid& solid, Party party, std::span<const Vec3> points);
    void addObstacle(int index, std::vector<Vec3>& points);
    void addSurface(Surface surface, const std::vector<SurfaceTriangle>& triangles,
                    std::span<const Vec3> points);
    void joinFaces(std::span<const Vec3> points);
    void listMeetings();

    std::vector<std::pair<int, Vec3>> vertices_; // With their obstacles, and in their frames.
    // For each point, and each of its faces: the next corner, and the one after that.
    std::vector<int> starts_, neighbours_, wings_;
};

} // namespace carom::detail
