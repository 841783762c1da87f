#include "Simbody/visualizer/detail/LayerMaker.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/visualizer/detail/Notice.h"

namespace carom::detail {

namespace {

using ShapeKind = DecorativeGeometry::Kind;

Vec3 scaleOf(const DecorativeGeometry& geometry) {
    Vec3 scale = geometry.getScaleFactors();
    for (int i = 0; i < 3; ++i)
        if (!(scale[i] > 0)) scale[i] = 1;
    return scale;
}

/// A part of a group goes where the group goes, and takes from it whatever it has not set itself.
DecorativeGeometry partWithin(const DecorativeGeometry& group, DecorativeGeometry part) {
    const Vec3 scale = scaleOf(group);
    const Transform X = part.getTransform();
    part.setBodyId(group.getBodyId())
        .setTransform(group.getTransform() * Transform(X.R(), scale.elementwiseMultiply(X.p())))
        .setScaleFactors(scale.elementwiseMultiply(scaleOf(part)));
    if (part.getColor()[0] < 0) part.setColor(group.getColor());
    if (part.getOpacity() < 0) part.setOpacity(group.getOpacity());
    if (part.getLineThickness() < 0) part.setLineThickness(group.getLineThickness());
    if (part.getRepresentation() == DecorativeGeometry::DrawDefault)
        part.setRepresentation(group.getRepresentation());
    return part;
}

} // namespace

void appendPose(std::vector<float>& floats, const Transform& X) {
    const Vec3& p = X.p();
    const Vec4 q = X.R().convertRotationToQuaternion();
    floats.insert(floats.end(), {float(p[0]), float(p[1]), float(p[2]), float(q[1]), float(q[2]),
                                 float(q[3]), float(q[0])});
}

std::shared_ptr<const Layer> LayerMaker::make(const Array_<DecorativeGeometry>& geometry,
                                              int bodyCount) {
    draft_.numbers.clear();
    draft_.texts.clear();
    draft_.meshes.clear();
    lastMeshes_ = std::exchange(meshes_, {});
    std::vector<DecorativeGeometry> parts;
    const auto add = [&](const DecorativeGeometry& one) {
        if (one.getRepresentation() == DecorativeGeometry::Hide) return;
        if (one.getShape().kind != ShapeKind::Group) return addShape(one);
        for (const auto& part : one.getShape().parts) parts.push_back(partWithin(one, *part));
    };
    for (const DecorativeGeometry& one : geometry) {
        if (one.getBodyId() < 0 || one.getBodyId() >= bodyCount)
            failArgument("A decoration is on body {}. Give it a body from 0 to {} with setBodyId.",
                         one.getBodyId(), bodyCount - 1);
        add(one);
        while (!parts.empty())
            for (const DecorativeGeometry& part : std::exchange(parts, {})) add(part);
    }

    if (!last_ || draft_.numbers != last_->numbers || draft_.texts != last_->texts ||
        draft_.meshes != last_->meshes) {
        draft_.id = ++lastId_;
        last_ = std::make_shared<const Layer>(draft_);
    }
    return last_;
}

void LayerMaker::addShape(const DecorativeGeometry& geometry) {
    const DecorativeGeometry::Shape& shape = geometry.getShape();
    ShapeKind kind = shape.kind;
    std::size_t content = 0;
    if (kind == ShapeKind::None) return;
    if (kind == ShapeKind::Text) {
        content = draft_.texts.size();
        draft_.texts.push_back(shape.text);
    } else if (kind == ShapeKind::Mesh || kind == ShapeKind::MeshFile) {
        auto triangles =
            kind == ShapeKind::Mesh ? trianglesOf(shape.mesh) : trianglesOf(shape.text);
        if (!triangles) return;
        kind = ShapeKind::Mesh;
        content = draft_.meshes.size();
        draft_.meshes.push_back(std::move(triangles));
    }
    std::vector<float>& numbers = draft_.numbers;
    numbers.insert(numbers.end(), {float(kind), float(geometry.getBodyId()), float(content),
                                   float(geometry.getRepresentation()), float(shape.isScreenText),
                                   float(geometry.getFaceCamera()), float(geometry.getOpacity()),
                                   float(geometry.getLineThickness())});
    appendPose(numbers, geometry.getTransform());
    for (const Vec3& vector :
         {scaleOf(geometry), geometry.getColor(), shape.size, shape.point1, shape.point2})
        appendFloats(numbers, vector);
}

std::shared_ptr<const Triangles> LayerMaker::triangulate(const PolygonalMesh& mesh) {
    Triangles made;
    for (int v = 0; v < mesh.getNumVertices(); ++v)
        appendFloats(made.vertices, mesh.getVertexPosition(v));
    for (int face = 0; face < mesh.getNumFaces(); ++face)
        for (int k = 2; k < mesh.getNumVerticesForFace(face); ++k)
            for (const int corner : {0, k - 1, k})
                made.corners.push_back(mesh.getFaceVertex(face, corner));

    // A generator may make an equal mesh for each frame.
    if (const std::size_t i = draft_.meshes.size(); last_ && i < last_->meshes.size())
        if (const auto& old = last_->meshes[i];
            old->vertices == made.vertices && old->corners == made.corners)
            return old;
    made.id = ++lastId_;
    return std::make_shared<const Triangles>(std::move(made));
}

std::shared_ptr<const Triangles>
LayerMaker::trianglesOf(const std::shared_ptr<const PolygonalMesh>& mesh) {
    auto& triangles = meshes_[mesh];
    if (!triangles) {
        const auto old = lastMeshes_.find(mesh);
        triangles = old != lastMeshes_.end() ? old->second : triangulate(*mesh);
    }
    return triangles;
}

std::shared_ptr<const Triangles> LayerMaker::trianglesOf(const std::string& path) {
    const auto [entry, isNew] = files_.try_emplace(path);
    if (!isNew) return entry->second;
    try {
        PolygonalMesh mesh;
        mesh.loadFile(path);
        entry->second = triangulate(mesh);
    } catch (const Exception::Base& error) { // A picture is not worth the loss of the run.
        const std::string note = fmt::format("A mesh is not shown. {}", error.what());
        if (recording_.addNote(note)) printNotice(note);
    }
    return entry->second;
}

} // namespace carom::detail
