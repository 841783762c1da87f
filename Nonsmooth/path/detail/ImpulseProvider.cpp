#include "Nonsmooth/path/detail/ImpulseProvider.h"

#include "SimTKcommon/utilities/detail/Hash.h"

#include <algorithm>

namespace carom::detail {

void ImpulseProvider::linearize(Ode& ode, const Iterate& iterate, Real* change) {
    const Real* const slope = ode.evaluate(iterate.time, iterate.y).data() + ode.nq();
    for (int i = 0, count = ode.ny() - ode.nq(); i < count; ++i)
        change[i] = iterate.duration * slope[i] - (iterate.end[i] - iterate.start[i]);
}

RelationRows ImpulseProvider::rows(int) { failUnimplemented("ImpulseProvider::rows"); }

void ImpulseProvider::calcQDot(Ode& ode, Real time, const Vector& y, Real* qDot) {
    if (ode.nq() > 0) std::copy_n(ode.evaluateQDot(time, y).data(), ode.nq(), qDot);
}

void ImpulseProvider::setSites(std::vector<Site> sites, std::uint64_t revision) {
    sites_ = std::move(sites);
    rowCount_ = memoryCount_ = 0;
    Hash hash;
    hash.add(revision);
    for (Site& site : sites_) {
        site.size = site.law->size();
        site.leadingGaps = site.isFirstOrder ? 0 : site.law->leadingGaps();
        site.row = std::exchange(rowCount_, rowCount_ + site.size);
        site.memory = std::exchange(memoryCount_, memoryCount_ + site.law->memorySize());
        hash.add(site.id);
        hash.add(rowCount_);
        hash.add(memoryCount_);
    }
    signature_ = hash.value();
}

} // namespace carom::detail
