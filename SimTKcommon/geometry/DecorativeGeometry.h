// Shapes that are only for show. They are values, and are copied when attached.
#pragma once

#include "SimTKcommon/geometry/PolygonalMesh.h"
#include "SimTKcommon/utilities/detail/Owned.h"

#include <memory>
#include <string>

namespace SimTK::inline carom_abi {

class State;

inline constexpr Vec3 Black(0, 0, 0), Gray(0.5, 0.5, 0.5), White(1, 1, 1);
inline constexpr Vec3 Red(1, 0, 0), Green(0, 1, 0), Blue(0, 0, 1);
inline constexpr Vec3 Yellow(1, 1, 0), Orange(1, 0.5, 0), Cyan(0, 1, 1);
inline constexpr Vec3 Magenta(1, 0, 1), Purple(0.5, 0, 0.5);

/// Holds the data of every shape, so that slicing a derived class loses nothing. A setting of -1
/// leaves the choice to the viewer.
class DecorativeGeometry {
public:
    enum Representation {
        Hide = 0,
        DrawPoints = 1,
        DrawWireframe = 2,
        DrawSurface = 3,
        DrawDefault = -1
    };
    enum class Kind {
        None,
        Point,
        Line,
        Circle,
        Sphere,
        Ellipsoid,
        Brick,
        Cylinder,
        Cone,
        Torus,
        Arrow,
        Frame,
        Text,
        Mesh,
        MeshFile,
        Group
    };

    /// The meaning of each field is given by the accessors of the derived class.
    struct Shape {
        Kind kind = Kind::None;
        Vec3 size{0};
        Vec3 point1{0};
        Vec3 point2{0};
        std::string text{};
        bool isScreenText = false;
        std::shared_ptr<const PolygonalMesh> mesh{};
        std::vector<std::shared_ptr<const DecorativeGeometry>> parts{};
    };

    DecorativeGeometry();
    CAROM_DECLARE_COPYING(DecorativeGeometry);

    DecorativeGeometry& setBodyId(int body) {
        bodyId_ = body;
        return *this;
    }
    DecorativeGeometry& setIndexOnBody(int index) {
        indexOnBody_ = index;
        return *this;
    }
    DecorativeGeometry& setUserRef(void* reference) {
        userRef_ = reference;
        return *this;
    }
    DecorativeGeometry& setTransform(const Transform& X_BD) {
        X_BD_ = X_BD;
        return *this;
    }
    DecorativeGeometry& setResolution(Real resolution) {
        resolution_ = resolution;
        return *this;
    }
    DecorativeGeometry& setScaleFactors(const Vec3& scale) {
        scale_ = scale;
        return *this;
    }
    DecorativeGeometry& setScale(Real scale) { return setScaleFactors(Vec3(scale)); }
    DecorativeGeometry& setColor(const Vec3& rgb) {
        color_ = rgb;
        return *this;
    }
    DecorativeGeometry& setOpacity(Real opacity) {
        opacity_ = opacity;
        return *this;
    }
    DecorativeGeometry& setLineThickness(Real thickness) {
        thickness_ = thickness;
        return *this;
    }
    DecorativeGeometry& setFaceCamera(int shouldFace) {
        faceCamera_ = shouldFace;
        return *this;
    }
    DecorativeGeometry& setRepresentation(Representation how) {
        representation_ = how;
        return *this;
    }

    int getBodyId() const { return bodyId_; }
    int getIndexOnBody() const { return indexOnBody_; }
    void* getUserRef() const { return userRef_; }
    const Transform& getTransform() const { return X_BD_; }
    Real getResolution() const { return resolution_; }
    const Vec3& getScaleFactors() const { return scale_; }
    Real getScale() const { return scale_.sum() / 3; }
    const Vec3& getColor() const { return color_; }
    Real getOpacity() const { return opacity_; }
    Real getLineThickness() const { return thickness_; }
    int getFaceCamera() const { return faceCamera_; }
    Representation getRepresentation() const { return representation_; }
    const Shape& getShape() const { return shape_; }

    /// A copy that is fixed to a body, with its own transform taken to start from X_BD.
    DecorativeGeometry placedOn(int body, const Transform& X_BD) const;

protected:
    Shape shape_;

private:
    int bodyId_ = 0;
    int indexOnBody_ = -1;
    int faceCamera_ = -1;
    void* userRef_ = nullptr;
    Transform X_BD_;
    Vec3 scale_{-1};
    Vec3 color_{-1};
    Real resolution_ = -1;
    Real opacity_ = -1;
    Real thickness_ = -1;
    Representation representation_ = DrawDefault;
};

/// Supplies the decorations that change from frame to frame.
class DecorationGenerator {
public:
    virtual ~DecorationGenerator() = default;
    virtual void generateDecorations(const State& state, Array_<DecorativeGeometry>& geometry) = 0;
};

} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// Gives a shape setters that return its own type, so that its own setters can follow in a chain.
template <class Derived> class Decoration : public DecorativeGeometry {
public:
    Derived& setBodyId(int body) { return own(DecorativeGeometry::setBodyId(body)); }
    Derived& setIndexOnBody(int index) { return own(DecorativeGeometry::setIndexOnBody(index)); }
    Derived& setUserRef(void* reference) { return own(DecorativeGeometry::setUserRef(reference)); }
    Derived& setTransform(const Transform& X_BD) {
        return own(DecorativeGeometry::setTransform(X_BD));
    }
    Derived& setResolution(Real r) { return own(DecorativeGeometry::setResolution(r)); }
    Derived& setScaleFactors(const Vec3& s) { return own(DecorativeGeometry::setScaleFactors(s)); }
    Derived& setScale(Real scale) { return own(DecorativeGeometry::setScale(scale)); }
    Derived& setColor(const Vec3& rgb) { return own(DecorativeGeometry::setColor(rgb)); }
    Derived& setOpacity(Real opacity) { return own(DecorativeGeometry::setOpacity(opacity)); }
    Derived& setLineThickness(Real t) { return own(DecorativeGeometry::setLineThickness(t)); }
    Derived& setFaceCamera(int face) { return own(DecorativeGeometry::setFaceCamera(face)); }
    Derived& setRepresentation(Representation how) {
        return own(DecorativeGeometry::setRepresentation(how));
    }

private:
    friend Derived;
    explicit Decoration(Kind kind) { shape_.kind = kind; }
    static Derived& own(DecorativeGeometry& base) { return static_cast<Derived&>(base); }
};

} // namespace carom::detail
