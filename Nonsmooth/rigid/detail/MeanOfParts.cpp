#include "Nonsmooth/rigid/detail/MeanOfParts.h"

namespace carom::detail {

void MeanOfParts::add(int part, const ShapeMemory& ofShapes, const ContactMemory& ofListed) {
    const std::size_t rowCount = ofListed.statuses.size();
    if (part == 0) {
        error_ = 0;
        pushes_.clear();
        statuses_.assign(rowCount, ContactStatus::Open);
        impulses_.assign(rowCount, 0);
        forces_.assign(rowCount, 0);
    }
    count_ = part + 1;
    error_ = std::max(error_, ofShapes.error);
    for (const KeptContact& contact : ofShapes.contacts) pushes_.push_back({contact, part});
    for (std::size_t row = 0; row < rowCount; ++row) {
        if (ofListed.statuses[row] != ContactStatus::Open) statuses_[row] = ofListed.statuses[row];
        impulses_[row] += ofListed.impulses[row];
        forces_[row] += ofListed.forces[row];
    }
}

void MeanOfParts::write(ShapeMemory& ofShapes, ContactMemory& ofListed) {
    const auto nameOf = [](const KeptContact& own) {
        return std::pair(own.point.shapes, own.point.id);
    };
    std::ranges::sort(pushes_, {},
                      [&](const Push& own) { return std::pair(nameOf(own.contact), -own.part); });
    std::vector<KeptContact>& joined = ofShapes.contacts;
    joined.clear();
    for (const auto& [contact, part] : pushes_) {
        if (joined.empty() || nameOf(joined.back()) != nameOf(contact))
            joined.push_back({contact.point, Vec3(0), contact.status});
        joined.back().force += contact.force / count_;
    }
    ofShapes.error = error_;

    ofListed.statuses = statuses_;
    ofListed.impulses = impulses_;
    for (std::size_t row = 0; row < forces_.size(); ++row)
        ofListed.forces[row] = forces_[row] / count_;
}

} // namespace carom::detail
