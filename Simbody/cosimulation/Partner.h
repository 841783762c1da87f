// The other solver in a co-simulation, such as that of a fluid.
#pragma once

#include "SimTKcommon/mechanics/SpatialAlgebra.h"
#include "SimTKcommon/mechanics/Transform.h"

#include <memory>
#include <string>
#include <vector>

namespace carom {

/// Of a body's frame, in Ground.
struct BodyMotion {
    Transform pose;
    SpatialVec velocity;
    SpatialVec acceleration;
};

class Partner {
public:
    virtual ~Partner() = default;

    /// Tries the step from t0, where it last accepted one, to t1, where the bodies move as given.
    /// Returns the torque and force on each body at t1, in Ground, at the body's origin. The same
    /// step may be asked for again, with other motions. A run begins with a step of no length.
    virtual std::vector<SpatialVec> tryStep(Real t0, Real t1,
                                            const std::vector<BodyMotion>& motions) = 0;
    /// The step last tried stands.
    virtual void acceptStep() = 0;
};

/// Starts a program, with its arguments, and talks to it over its standard input and output, as
/// docs/cosimulation.md describes. It is an error if the program ends, or takes longer than the
/// timeout to answer, in seconds. Destroying the Partner ends the program.
std::unique_ptr<Partner> launchPartner(const std::vector<std::string>& command, Real timeout = 60);

/// For that program: answers on the standard streams until the input ends.
void servePartner(Partner& partner);

} // namespace carom
