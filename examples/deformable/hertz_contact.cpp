// A curved block is pressed on a flat one, and the patch on which they touch is compared with that
// of Hertz's theory for the same force. Usage: hertz_contact [FILE.vtu]
#include "CurvedBlocks.h"

#include <cstdio>

using namespace carom;

int main(int count, char** arguments) {
    const auto [modulus, ratio, density, damping] = CurvedBlocks::Material;
    const Real jointModulus = modulus / (2 * (1 - square(ratio)));
    std::printf("%8s %9s %8s %8s %8s\n", "approach", "force", "contacts", "radius", "Hertz's");
    for (const Real approach : {0.01, 0.02}) {
        const CurvedBlocks blocks(14, approach);
        State state = blocks.system.realizeTopology();
        blocks.meshes.solveStatics(state);

        // Under Hertz's pressure the mean square of the distance from the axis is 2 a^2 / 5.
        const std::vector<ElasticContact> contacts = blocks.meshes.findContacts(state);
        Real force = 0, moment = 0;
        for (const ElasticContact& contact : contacts) {
            force += contact.force[2];
            moment += contact.force[2] * (square(contact.point[0]) + square(contact.point[1]));
        }
        std::printf("%8.2f %9.4f %8zu %8.4f %8.4f\n", approach, force, contacts.size(),
                    std::sqrt(2.5 * moment / force),
                    std::cbrt(3 * force * CurvedBlocks::Radius / (4 * jointModulus)));
        if (count > 1) writeVtu(arguments[1], blocks.meshes, state);
    }
}
