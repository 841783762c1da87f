// Two meshes. A peak of one meets a face of the other, or a ridge crosses a ridge. While they are
// apart, a peak may also be nearest to a ridge or to a peak.
#include "Simmath/collision/detail/MeshFeatures.h"

#include <optional>

namespace carom::detail {

namespace {

/// A feature that trails by less than 6 degrees may come to lead within a step.
constexpr Real TrailingRise = 0.1;

/// One of the two meshes, as seen in the first's frame.
struct PlacedMesh {
    Vec3 position(int vertex) const { return X * mesh.vertices[vertex].position; }
    Vec3 toOwnAxes(const Vec3& direction) const { return alongAxesOf(X.R(), direction); }
    MeshPoint findNearest(const Vec3& point) const {
        return mesh.findNearest(X.shiftBaseStationToFrame(point));
    }

    const MeshShape& mesh;
    Transform X;
};

struct PlacedFace {
    PlacedFace(const PlacedMesh& owner, int givenIndex)
        : face(owner.mesh.faces[givenIndex]), index(givenIndex),
          corners{owner.position(face.vertices[0]), owner.position(face.vertices[1]),
                  owner.position(face.vertices[2])},
          normal(owner.X.R() * face.normal.asVec3()) {}

    Real heightOf(const Vec3& point) const { return dot(normal, point - corners[0]); }
    Vec3 heightsOf(const PlacedFace& other) const {
        return {heightOf(other.corners[0]), heightOf(other.corners[1]), heightOf(other.corners[2])};
    }
    /// How far a point is beyond an edge, as seen along the normal.
    Real excessOver(int k, const Vec3& point) const {
        const Vec3 outward = (corners[(k + 1) % 3] - corners[k]) % normal;
        return dot(outward, point - corners[k]) / outward.norm();
    }

    const MeshShape::Face& face;
    int index;
    Candidate::Piece corners;
    Vec3 normal;
};

using Witness = std::optional<Vec3>; ///< A point in both solids.

/// A feature of each mesh.
struct NearFeatures {
    bool operator<(const NearFeatures& other) const {
        return std::tuple(first, second, !witness) <
               std::tuple(other.first, other.second, !other.witness);
    }
    /// So of those that repeat, one with a witness stays.
    bool operator==(const NearFeatures& other) const {
        return first == other.first && second == other.second;
    }

    int first, second;
    Witness witness; ///< Where a face at one passes through a face at the other.
};

/// What a search remembers.
struct MeshPairScratch {
    using Pairs = std::vector<NearFeatures>;

    // By the mesh that has the peak or the vertex.
    std::array<Pairs, 2> peaksAndFaces;
    std::array<std::vector<int>, 2> suspects; ///< Vertices that may be inside the other.
    Pairs ridges;
    std::vector<bool> isQueued; ///< All false between searches.
};

template <class List> List& withoutRepeats(List& list) {
    std::sort(list.begin(), list.end());
    list.erase(std::unique(list.begin(), list.end()), list.end());
    return list;
}

/// A side is 0 for the first mesh, and 1 for the second.
class MeshAndMesh {
public:
    MeshAndMesh(const MeshShape& first, const MeshShape& second, const Transform& X_12,
                Candidates& found, MeshPairScratch& scratch)
        : sides_{PlacedMesh{first, Transform()}, PlacedMesh{second, X_12}}, found_(found),
          scratch_(scratch), tolerance_(found.tolerance) {}

    void run();

private:
    using Origin = Candidate::Origin;

    void searchTrees();
    void noteFaces(const PlacedFace& first, const PlacedFace& second);
    Witness notePiercingEdges(int side, const PlacedFace& own, const PlacedFace& other,
                              const Vec3& heights);
    void notePeaks(int side, const PlacedFace& own, int otherFace, const Vec3& heights,
                   const Witness& witness);
    void searchBuried(int side);
    bool isOver(int side, const PlacedFace& face, const Vec3& point) const;
    Witness findWitness(const Vec3& middle, Real gap) const;
    void addPeakAndFace(int side, int vertex, int face, const Witness& witness);
    void addRidges(const Ridge& first, const Ridge& second, const Witness& witness);
    void addCrossing(const Ridge& first, const Ridge& second, const Vec3& normal, bool leads,
                     const Witness& witness);
    void addPeakAndRidge(int side, int vertex, const Ridge& ridge);

    /// From one that is written as if this side were the first.
    static Candidate seenFrom(int side, Candidate candidate, Feature own, Feature other) {
        candidate.id = side == 0 ? idOfFeatures(own, other) : idOfFeatures(other, own);
        if (side == 0) return candidate;
        candidate.onFirst = candidate.onSecond();
        candidate.normal = -candidate.normal;
        std::swap(candidate.first, candidate.second);
        return candidate;
    }

    std::array<PlacedMesh, 2> sides_;
    Candidates& found_;
    MeshPairScratch& scratch_;
    Real tolerance_;
    /// From the most deeply buried vertex to the surface.
    Candidate wayOut_{Vec3(0), Vec3(0), 0, -Infinity, 0, Origin::Vertex, false, {}, {}, Vec3(0)};
};

void MeshAndMesh::run() {
    scratch_.ridges.clear();
    for (const int side : {0, 1}) {
        scratch_.peaksAndFaces[side].clear();
        // One that is wholly inside the other is near no face.
        scratch_.suspects[side].assign(1, sides_[side].mesh.faces[0].vertices[0]);
    }
    searchTrees();
    for (const int side : {0, 1}) {
        searchBuried(side);
        for (const auto& [vertex, face, witness] : withoutRepeats(scratch_.peaksAndFaces[side]))
            addPeakAndFace(side, vertex, face, witness);
    }
    for (const auto& [first, second, witness] : withoutRepeats(scratch_.ridges))
        addRidges({sides_[0].mesh, first, sides_[0].X}, {sides_[1].mesh, second, sides_[1].X},
                  witness);
    found_.dropDetours();
    if (wayOut_.gap < 0 && found_.leastGap() > wayOut_.gap / 2) found_.add(wayOut_);
}

void MeshAndMesh::searchTrees() {
    std::array<std::pair<int, int>, 128> pending; // Both trees are balanced.
    pending[0] = {0, 0};
    for (int count = 1; count > 0;) {
        const auto [i, j] = pending[--count];
        const MeshShape::Node &a = sides_[0].mesh.nodes[i], &b = sides_[1].mesh.nodes[j];
        const PlacedBox boxA(a.bounds), boxB(sides_[1].X * b.bounds);
        if (!(boxA.clearanceOf(boxB) <= found_.limit && boxB.clearanceOf(boxA) <= found_.limit))
            continue;
        if (a.firstChild != 0 && (b.firstChild == 0 || max(boxA.half) > max(boxB.half)))
            for (const int k : {0, 1}) pending[count++] = {a.firstChild + k, j};
        else if (b.firstChild != 0)
            for (const int k : {0, 1}) pending[count++] = {i, b.firstChild + k};
        else
            for (const int g : b.faces) {
                const PlacedFace second(sides_[1], g);
                for (const int f : a.faces) noteFaces({sides_[0], f}, second);
            }
    }
}

void MeshAndMesh::noteFaces(const PlacedFace& first, const PlacedFace& second) {
    const Vec3 overFirst = first.heightsOf(second), overSecond = second.heightsOf(first);
    if (min(overFirst) > found_.limit || min(overSecond) > found_.limit) return;
    Witness witness = notePiercingEdges(0, first, second, overSecond);
    if (const Witness other = notePiercingEdges(1, second, first, overFirst)) witness = other;
    notePeaks(0, first, second.index, overSecond, witness);
    notePeaks(1, second, first.index, overFirst, witness);
    for (const int a : first.face.edges)
        for (const int b : second.face.edges)
            if (sides_[0].mesh.edges[a].bend > 0 && sides_[1].mesh.edges[b].bend > 0)
                scratch_.ridges.push_back({a, b, witness});
}

Witness MeshAndMesh::notePiercingEdges(int side, const PlacedFace& own, const PlacedFace& other,
                                       const Vec3& heights) {
    Witness witness;
    for (int k = 0; k < 3; ++k)
        for (const int end : {(k + 1) % 3, (k + 2) % 3}) {
            if (heights[k] >= -tolerance_ || heights[end] < -tolerance_) continue;
            const Real share = std::min(heights[k] / (heights[k] - heights[end]), 1.0);
            const Vec3 point = own.corners[k] + share * (own.corners[end] - own.corners[k]);
            if (std::max({other.excessOver(0, point), other.excessOver(1, point),
                          other.excessOver(2, point)}) > tolerance_)
                continue;
            scratch_.suspects[side].push_back(own.face.vertices[k]);
            if (heights[end] > tolerance_) witness = point;
        }
    return witness;
}

void MeshAndMesh::notePeaks(int side, const PlacedFace& own, int otherFace, const Vec3& heights,
                            const Witness& witness) {
    const Real highest = std::min(found_.limit, min(heights) + 2 * TrailingRise * own.face.reach);
    for (int k = 0; k < 3; ++k)
        if (const int vertex = own.face.vertices[k];
            heights[k] <= highest && sides_[side].mesh.vertices[vertex].isPeak)
            scratch_.peaksAndFaces[side].push_back({vertex, otherFace, witness});
}

// The deepest part of a fine mesh may be far from where the surfaces cross, so the search spreads
// from there along the edges.
void MeshAndMesh::searchBuried(int side) {
    const PlacedMesh &own = sides_[side], &other = sides_[1 - side];
    std::vector<int>& queue = withoutRepeats(scratch_.suspects[side]);
    std::vector<bool>& isQueued = scratch_.isQueued;
    isQueued.resize(std::max(isQueued.size(), own.mesh.vertices.size()));
    for (const int vertex : queue) isQueued[vertex] = true;
    for (std::size_t i = 0; i < queue.size(); ++i) {
        const int vertex = queue[i];
        const Vec3 point = own.position(vertex), local = other.X.shiftBaseStationToFrame(point);
        if (!other.mesh.nodes[0].bounds.containsPoint(local)) continue;
        const MeshPoint exit = other.mesh.findNearest(local);
        if (exit.distance >= -tolerance_) continue;
        if (own.mesh.vertices[vertex].isPeak)
            scratch_.peaksAndFaces[side].push_back({vertex, exit.face, point});
        if (exit.distance < wayOut_.gap) {
            const Vec3 inward = local - other.mesh.positionAt(exit.face, exit.weights);
            wayOut_.onFirst = point;
            wayOut_.normal = other.X.R() * inward.normalize();
            wayOut_.gap = exit.distance;
            wayOut_ = seenFrom(side, wayOut_, vertexFeature(vertex), faceFeature(0));
        }
        for (const int edge : own.mesh.edgesAt(vertex))
            if (const int next = own.mesh.otherEnd(edge, vertex); !isQueued[next]) {
                isQueued[next] = true;
                queue.push_back(next);
            }
    }
    for (const int vertex : queue) isQueued[vertex] = false;
}

// A face reaches a little beyond a valley, into the solid, or a corner that has sunk into a wall
// would lose the floor.
bool MeshAndMesh::isOver(int side, const PlacedFace& face, const Vec3& point) const {
    for (int k = 0; k < 3; ++k) {
        const Real bend = sides_[side].mesh.edges[face.face.edges[k]].bend;
        if (face.excessOver(k, point) > (bend < -TrailingRise ? 1e4 : 2) * tolerance_) return false;
    }
    return true;
}

// What is behind a face need not overlap it: it may be on the far side of a wall.
Witness MeshAndMesh::findWitness(const Vec3& middle, Real gap) const {
    const auto holds = [&](const PlacedMesh& side) {
        return side.findNearest(middle).distance <= 3 * tolerance_;
    };
    return gap >= -tolerance_ || std::ranges::all_of(sides_, holds) ? Witness(middle)
                                                                    : std::nullopt;
}

void MeshAndMesh::addPeakAndFace(int side, int vertex, int index, const Witness& witness) {
    const PlacedMesh &own = sides_[side], &other = sides_[1 - side];
    const PlacedFace face(other, index);
    const Vec3 peak = own.position(vertex), normal = -face.normal, local = own.toOwnAxes(normal);
    const Real gap = face.heightOf(peak);
    if (gap > found_.limit || !isOver(1 - side, face, peak) ||
        !isLeadingPeak(own.mesh, vertex, local, TrailingRise))
        return;
    const Witness proof = witness ? witness : findWitness(peak + gap / 2 * normal, gap);
    if (!proof) return;
    const bool leads = own.mesh.steepestRise(vertex, local) <= LeadingRise;
    found_.add(seenFrom(side,
                        {peak,
                         normal,
                         gap,
                         leads ? gap : -Infinity,
                         0,
                         Origin::Face,
                         !leads,
                         {peak, peak, peak},
                         face.corners,
                         *proof},
                        vertexFeature(vertex), featureOfSlope(face.face.normal)));
}

// Ridges that trail push along the normal of one of their faces, as the corners of the overlap of
// two faces do.
void MeshAndMesh::addRidges(const Ridge& first, const Ridge& second, const Witness& witness) {
    for (const int k : {0, 1}) {
        addPeakAndRidge(0, sides_[0].mesh.edges[first.index].vertices[k], second);
        addPeakAndRidge(1, sides_[1].mesh.edges[second.index].vertices[k], first);
    }
    const Vec3 cross = first.along % second.along;
    if (cross.norm() < 1e-7) return;
    const Vec3 across = cross.normalize();
    const auto riseAlong = [&](const Vec3& n) {
        return std::max({first.riseAlong(n), second.riseAlong(-n), std::abs(dot(n, first.along)),
                         std::abs(dot(n, second.along))});
    };
    for (const Vec3& normal : {across, -across})
        if (riseAlong(normal) <= LeadingRise)
            return addCrossing(first, second, normal, true, witness);
    Vec3 best(0);
    for (const Vec3& normal :
         {first.normals[0], first.normals[1], -second.normals[0], -second.normals[1]})
        if (std::abs(dot(normal, across)) > std::abs(dot(best, across)) &&
            riseAlong(normal) <= TrailingRise)
            best = normal;
    if (std::abs(dot(best, across)) > TrailingRise)
        addCrossing(first, second, best, false, witness);
}

// It solves s first.along + gap normal - t second.along = offset.
void MeshAndMesh::addCrossing(const Ridge& first, const Ridge& second, const Vec3& normal,
                              bool leads, const Witness& witness) {
    const Vec3 offset = second.ends[0] - first.ends[0], cross = first.along % second.along;
    const Real volume = dot(normal, cross), s = dot(normal, offset % second.along) / volume,
               t = dot(normal, offset % first.along) / volume, slack = 2 * tolerance_;
    if (s < -slack || s > first.length + slack || t < -slack || t > second.length + slack) return;
    const Vec3 onFirst = first.ends[0] + s * first.along,
               onSecond = second.ends[0] + t * second.along;
    const Real gap = dot(normal, onSecond - onFirst);
    if (gap > found_.limit) return;
    const Witness proof = witness ? witness : findWitness((onFirst + onSecond) / 2, gap);
    if (!proof) return;
    found_.add({onFirst, normal, gap, leads ? gap : -Infinity,
                idOfFeatures(edgeFeature(first.index), edgeFeature(second.index)), Origin::Edge,
                !leads, first.piece(), second.piece(), *proof});
}

void MeshAndMesh::addPeakAndRidge(int side, int vertex, const Ridge& ridge) {
    const PlacedMesh &own = sides_[side], &other = sides_[1 - side];
    const Vec3 peak = own.position(vertex);
    const Real place = std::clamp(dot(peak - ridge.ends[0], ridge.along), 0.0, ridge.length);
    const Vec3 offset = ridge.ends[0] + place * ridge.along - peak;
    const Real gap = offset.norm();
    if (gap > found_.limit || gap < tolerance_ / 10) return;
    const Vec3 normal = offset / gap;
    const bool isAtEnd = place == 0 || place == ridge.length;
    const int end = other.mesh.edges[ridge.index].vertices[place == 0 ? 0 : 1];
    if ((ridge.riseAlong(-normal) > LeadingRise && !(isAtEnd && other.mesh.vertices[end].isPeak)) ||
        !isLeadingPeak(own.mesh, vertex, own.toOwnAxes(normal), LeadingRise))
        return;
    // The end of a ridge leads as a peak, or else where the ridge runs straight on.
    if (isAtEnd && (other.mesh.steepestRise(end, other.toOwnAxes(-normal)) > LeadingRise ||
                    dot(other.mesh.vertices[end].normal, other.toOwnAxes(normal)) > 0))
        return;
    const Vec3 met = peak + offset;
    found_.add(seenFrom(side,
                        {peak,
                         normal,
                         gap,
                         gap,
                         0,
                         Origin::Vertex,
                         false,
                         {peak, peak, peak},
                         {met, met, met},
                         peak},
                        vertexFeature(vertex),
                        isAtEnd ? vertexFeature(end) : edgeFeature(ridge.index)));
}

} // namespace

void collideMeshes(const Shape& first, const Transform& X_G1, const Shape& second,
                   const Transform& X_G2, Real margin, std::vector<ManifoldPoint>& points) {
    thread_local MeshPairScratch scratch;
    Candidates found(std::min(first.reach, second.reach), margin);
    MeshAndMesh(static_cast<const MeshShape&>(first), static_cast<const MeshShape&>(second),
                ~X_G1 * X_G2, found, scratch)
        .run();
    found.appendTo(X_G1, points);
}

} // namespace carom::detail
