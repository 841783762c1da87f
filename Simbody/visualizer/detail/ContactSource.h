// The optional interface of a subsystem that has contacts for the Visualizer to show.
#pragma once

#include "SimTKcommon/state/State.h"

namespace carom::detail {

/// In Ground. The force is that on the second of the two bodies.
struct ShownContact {
    Vec3 point;
    Vec3 force;
};

class ContactSource {
public:
    /// Those that are closed, in a State at stage Velocity.
    virtual void appendContacts(const State& state, std::vector<ShownContact>& contacts) const = 0;

protected:
    ~ContactSource() = default;
};

} // namespace carom::detail
