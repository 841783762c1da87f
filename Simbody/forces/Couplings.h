// Which parts of a model a force joins. Sparse Jacobians are laid out by this.
#pragma once

#include "SimTKcommon/state/State.h"
#include "Simbody/Indices.h"

#include <vector>

namespace carom {

/// A force on one body that depends on that body's motion alone joins nothing. Leaving a coupling
/// out makes Newton's method slow or fail, but makes no result wrong.
struct Couplings {
    struct Link {
        std::vector<MobilizedBodyIndex> bodies;
        std::vector<SystemZIndex> variables;
    };

    /// Some forces on these bodies, and the rates of these z, depend on all of them. Those rates
    /// must be set by stage Dynamics.
    void join(const std::vector<MobilizedBodyIndex>& bodies,
              const std::vector<SystemZIndex>& variables);
    void join(const std::vector<MobilizedBodyIndex>& bodies);
    void joinEverything() { isComplete = true; }

    std::vector<Link> links;
    bool isComplete = false;
};

} // namespace carom
