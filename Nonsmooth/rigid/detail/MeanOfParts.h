// Joins the results of the parts of a divided step, so that no impulse goes unreported.
#pragma once

#include "Nonsmooth/path/detail/ContactMemory.h"
#include "Nonsmooth/rigid/detail/RigidShapes.h"

namespace carom::detail {

class MeanOfParts {
public:
    /// Part 0 starts afresh. The parts are equally long.
    void add(int part, const ShapeMemory& ofShapes, const ContactMemory& ofListed);
    /// Gives each contact its mean force, with its place and status when it last pushed.
    void write(ShapeMemory& ofShapes, ContactMemory& ofListed);

private:
    struct Push {
        KeptContact contact;
        int part;
    };

    int count_ = 0;
    Real error_ = 0;
    std::vector<Push> pushes_;
    // By row of the listed contacts.
    std::vector<ContactStatus> statuses_;
    std::vector<Real> impulses_, forces_;
};

} // namespace carom::detail
