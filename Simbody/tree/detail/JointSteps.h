// A joint as a row of turns and slides, each along an axis of the frame that the last one left.
#pragma once

#include "Simbody/tree/detail/Tree.h"

namespace carom::detail {

struct JointStep {
    /// A Ball has three speeds, about axes that it does not turn.
    enum class Kind { Turn, Slide, Ball };

    int speedCount() const { return kind == Kind::Ball ? 3 : 1; }

    Kind kind;
    int axis;
    int u, q; ///< Where its own start, in the whole tree's.
};

/// Is the joint of a kind that has steps?
bool hasSteps(const Joint& joint);
/// By body. Throws, in the name of the caller, for a joint that has none.
std::vector<std::vector<JointStep>> listSteps(const Tree& tree, const char* caller);

} // namespace carom::detail
