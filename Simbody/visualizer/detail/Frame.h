// What a replay is made of. Nothing here changes once it is made, so frames and threads share it.
#pragma once

#include "SimTKcommon/values/Vec.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace carom::detail {

/// Meshes, layers and casts take theirs from one rising sequence.
using PartId = long long;

struct Triangles {
    PartId id = 0;
    std::vector<float> vertices;
    std::vector<std::uint32_t> corners;
};

/// Decorations, each as the numbers that readShapes() in page/recording.js names.
struct Layer {
    PartId id = 0;
    std::vector<float> numbers;
    std::vector<std::string> texts;
    std::vector<std::shared_ptr<const Triangles>> meshes;
};

struct Series {
    std::string chart;
    std::string name;
};

/// The bodies that frames place, and the series that they give values for.
struct Cast {
    struct Body {
        std::string name;
        int parent;
        Vec3 inboard;  ///< Its joint, on the parent.
        Vec3 outboard; ///< Its joint, on itself.
        Vec3 massCenter;
    };

    PartId id = 0;
    std::vector<Body> bodies; ///< Ground is the first.
    std::vector<Series> series;
    std::vector<std::uint32_t> corners; ///< Of the triangles of deforming surfaces.
    bool showsSkeleton = true;
};

/// As far as the program has set it, in Ground. The rest is NaN, and is left to the page.
struct Camera {
    Vec3 eye{NaN}, forward{NaN}, target{NaN}, up{NaN};
};

struct Frame {
    long long serial = 0; ///< Among all that were reported.
    Real time = 0;
    std::shared_ptr<const Cast> cast;
    std::shared_ptr<const Layer> fixed, moving;
    std::vector<Real> values;    ///< By series.
    std::vector<float> poses;    ///< The origin and quaternion of each body.
    std::vector<float> contacts; ///< The point and force of each.
    std::vector<float> vertices; ///< The position and stress of each, for the cast's triangles.
    std::vector<float> camera;   ///< Its four vectors, or nothing.
};

inline void appendFloats(std::vector<float>& floats, const Vec3& v) {
    floats.insert(floats.end(), {float(v[0]), float(v[1]), float(v[2])});
}

} // namespace carom::detail
