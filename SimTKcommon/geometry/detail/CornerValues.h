// What a mesh may have at the corners of its faces, such as normals.
#pragma once

#include "SimTKcommon/values/Array.h"

namespace carom::detail {

/// Either each face lists a value for each of its corners, or no face does and there is one value
/// for each vertex. Anything else counts as none.
template <class T> struct CornerValues {
    using Faces = Array_<Array_<int, int>, int>;

    bool areAtVertices(int vertexCount) const {
        return ofFaces.empty() && !values.empty() && values.size() == vertexCount;
    }
    bool areAtFaces(int faceCount) const { return !ofFaces.empty() && ofFaces.size() == faceCount; }
    /// For each face, the indices of its values. Null if there are none.
    const Faces* indices(int vertexCount, const Faces& faces) const {
        return areAtFaces(faces.size()) ? &ofFaces : areAtVertices(vertexCount) ? &faces : nullptr;
    }

    Array_<T, int> values;
    Faces ofFaces;
};

} // namespace carom::detail
