#include "Nonsmooth/rigid/detail/ListedContacts.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

bool isPlainContact(const PosedLaw& law, const PosedRow& row) {
    return row.gap == Gap::Unilateral && row.lower == 0 && row.upper == Infinity &&
           row.offset == 0 && row.compliance == 0 && !(law.isPoisson && row.restitution > 0);
}

} // namespace

void ListedContacts::read(const Assembler& path, const ContactMemory& memory,
                          const ScaledSpeeds& speeds, const ConeProblem& problem) {
    contacts_.clear();
    H_.clear();
    for (const PosedLaw& law : path.laws) {
        const auto refuse = [&](const char* reason) {
            fail("RigidContact cannot follow {}, {}. Use a Constraint or a Force in its place, or "
                 "MoreauJeanIntegrator with listed contacts in place of the shapes.",
                 path.provider().describe(law.site), reason);
        };
        const RelationRows relation = path.provider().rows(law.site);
        const int rowCount = law.hasFriction() ? law.count : 1;
        for (int i = law.first; i < law.first + law.count; i += rowCount) {
            const PosedRow& normal = path.posed[i];
            if (!isPlainContact(law, normal))
                refuse("whose law is not that of a rigid contact with Newton's restitution");
            Contact& contact = contacts_.emplace_back(Contact{law.site,
                                                              normal.row,
                                                              rowCount,
                                                              path.gaps[normal.row],
                                                              law.hasFriction() ? law.friction : 0,
                                                              normal.restitution,
                                                              Vec3(0),
                                                              Vec3(0),
                                                              {}});
            for (int k = 0; k < rowCount; ++k) {
                const SparseRow H = relation.H[normal.source + k];
                contact.bias[k] = relation.bias[normal.source + k];
                contact.force[k] = memory.forces[normal.row + k];
                H_.add(H);
                H_.endRow();
                for (const SparseEntry& entry : H) {
                    const int node = speeds.sideOf(speeds.bodyOfSpeed(entry.index)).node;
                    auto* const side = std::ranges::find_if(contact.sides, [&](const auto& own) {
                        return own.node == node || own.node < 0;
                    });
                    if (side == contact.sides.end()) refuse("which joins more than two trees");
                    *side = {node, problem.nodes[node].start,
                             roundUpToQuads(problem.nodes[node].size)};
                }
            }
            H_.padTo(3 * size());
            // One that nothing moves gets rows of zeros.
            if (contact.sides[0].node < 0) contact.sides[0].node = Branches::Empty;
        }
    }
}

} // namespace carom::detail
