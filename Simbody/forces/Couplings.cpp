#include "Simbody/forces/Couplings.h"

namespace carom {

void Couplings::join(const std::vector<MobilizedBodyIndex>& bodies,
                     const std::vector<SystemZIndex>& variables) {
    links.push_back({bodies, variables});
}

void Couplings::join(const std::vector<MobilizedBodyIndex>& bodies) { join(bodies, {}); }

} // namespace carom
