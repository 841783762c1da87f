// The trees on which derivatives are timed.
#pragma once

#include "../multibody/timing.h"

namespace bench {

inline std::vector<Tree> derivativeTrees() {
    return {chain(Joint::Pin, 7), chain(Joint::Pin, 30), humanoid()};
}

/// Engines differ in the speeds of a free joint, which leaves only the norm of M the same.
inline double sumOfNorms(const Tree& tree, double byQ, double byU, double byInput) {
    return tree.links[0].joint == Joint::Pin ? byQ + byU + byInput : byInput;
}

} // namespace bench
