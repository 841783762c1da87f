// The optional interface of the one subsystem that has deforming surfaces for the Visualizer to
// show.
#pragma once

#include "SimTKcommon/state/State.h"

#include <array>

namespace carom::detail {

struct ShownVertex {
    Vec3 position; ///< In Ground.
    Real stress;   ///< It gives the colour.
};

class SurfaceSource {
public:
    /// By the numbers of its own vertices. They hold while the topology does.
    virtual std::vector<std::array<int, 3>> listTriangles() const = 0;
    virtual std::vector<ShownVertex> findVertices(const State& state) const = 0;

protected:
    ~SurfaceSource() = default;
};

} // namespace carom::detail
