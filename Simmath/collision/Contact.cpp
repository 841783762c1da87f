#include "Simmath/collision/Contact.h"

namespace SimTK::inline carom_abi {

// A set that is up to date is left alone, so that its iterators stay valid.
const std::set<int>& TriangleMeshContact::asSet(const std::vector<int>& faces, std::set<int>& set) {
    if (!std::ranges::equal(faces, set)) set = std::set<int>(faces.begin(), faces.end());
    return set;
}

} // namespace SimTK::inline carom_abi
