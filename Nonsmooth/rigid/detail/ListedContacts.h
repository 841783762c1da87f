// The stops, ropes and other unilateral laws that a model lists, as contacts of a ConeProblem. They
// then share their islands with the shapes.
#pragma once

#include "Nonsmooth/path/detail/Assembler.h"
#include "Nonsmooth/rigid/detail/ScaledSpeeds.h"

namespace carom::detail {

class ListedContacts {
public:
    struct Contact {
        int site;
        int row, rowCount; ///< Among those of the relations.
        Real gap, friction, restitution;
        Vec3 bias;  ///< Its rates for a u of zero.
        Vec3 force; ///< Of the last step.
        std::array<ContactSide, 2> sides;
    };

    /// Takes the laws that the path has posed. Throws for one of another kind.
    void read(const Assembler& path, const ContactMemory& memory, const ScaledSpeeds& speeds,
              const ConeProblem& problem);

    int size() const { return static_cast<int>(contacts_.size()); }
    const Contact& operator[](int index) const { return contacts_[index]; }
    /// Along the normal or a tangent.
    SparseRow row(int index, int axis) const { return H_[3 * index + axis]; }
    Vec3 calcRates(int index, const Real* u) const {
        return contacts_[index].bias +
               Vec3(dotRow(row(index, 0), u), dotRow(row(index, 1), u), dotRow(row(index, 2), u));
    }

private:
    std::vector<Contact> contacts_;
    SparseRows H_;
};

} // namespace carom::detail
