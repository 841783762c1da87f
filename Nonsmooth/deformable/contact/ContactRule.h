#pragma once

namespace carom {

/// Which features of two surfaces are kept apart.
enum class ContactRule {
    /// Each one's nodes from the other's faces, and edges from edges. Nothing overlaps.
    Full,
    /// Only the first's nodes from the second. That is faster, and gives smoother pressures on a
    /// curved surface, but the second can bulge in between those nodes.
    Nodes,
    None,
};

} // namespace carom
