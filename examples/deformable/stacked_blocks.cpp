// A stiff cube stands on a soft one, under a pressure of 10, and the top should sink by 0.015.
// Their meshes do not match, so it takes the contacts of edges to pass that pressure on evenly.
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main() {
    std::printf("%-6s %8s %12s %10s\n", "rule", "contacts", "top sinks", "support");
    for (const ContactRule rule : {ContactRule::Nodes, ContactRule::Full}) {
        MultibodySystem system;
        const SimbodyMatterSubsystem matter(system);
        DeformableSubsystem meshes(system);
        ElasticBody lower =
            meshes.addBody(TetrahedralMesh::box(Vec3(0), Vec3(1), {4, 4, 4}),
                           {.youngsModulus = 1000, .poissonsRatio = 0.3}, Elasticity::Linear);
        ElasticBody upper =
            meshes.addBody(TetrahedralMesh::box(Vec3(0, 0, 1), Vec3(1, 1, 2), {5, 5, 5}),
                           {.youngsModulus = 2000, .poissonsRatio = 0.3}, Elasticity::Linear);
        meshes.setContact(upper, lower, rule);

        // Without friction, rollers must keep each cube from sliding away.
        for (ElasticBody body : {lower, upper})
            for (const CoordinateAxis axis : std::array<CoordinateAxis, 2>{XAxis, YAxis})
                body.fixAlong(body.getMesh().regionAt(axis, 0), axis);
        const MeshRegion base = lower.getMesh().regionAt(ZAxis, 0),
                         top = upper.getMesh().regionAt(ZAxis, 2);
        lower.fixAlong(base, ZAxis);
        upper.addPressure(top, 10);

        State state = system.realizeTopology();
        meshes.solveStatics(state);
        std::printf("%-6s %8zu %12.6f %10.4f\n", rule == ContactRule::Full ? "Full" : "Nodes",
                    meshes.findContacts(state).size(), -upper.calcMeanDisplacement(state, top)[2],
                    lower.calcSupportForce(state, base)[2]);
    }
}
