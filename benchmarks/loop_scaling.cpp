// Time and memory for each loop of a ladder of four-bars, from 10 loops to 10,000.
//
// Each loop is closed by a Ball constraint, of whose equations one is redundant. In the upright
// ladder that one is a row of zeros. In the tilted one it is a combination of the others, and each
// constraint is also given twice, so that the multipliers of least norm have to be worked for.
#include "Measuring.h"

#include <cstdio>

using namespace SimTK;

namespace {

struct SwingingLadder {
    SwingingLadder(int loops, bool isTilted) {
        Force::Gravity(forces, matter, -YAxis, 9.81);
        const Body::Rigid bar(MassProperties(1, Vec3(0), Inertia(1.0 / 12)));
        const Transform plane(Rotation(isTilted ? 0.7 : 0, UnitVec3(1, 2, 3)));
        const Vec3 top(0, 0.5, 0), right(0.5, 0, 0);
        MobilizedBody::Pin crank(matter.Ground(), plane, bar, top);
        for (int i = 1; i <= loops; ++i) {
            MobilizedBody::Pin coupler(crank, -top, bar, -right);
            crank = MobilizedBody::Pin(matter.Ground(), plane * Transform(Vec3(i, 0, 0)), bar, top);
            for (int copy = 0; copy < (isTilted ? 2 : 1); ++copy)
                Constraint::Ball(coupler, right, crank, -top);
        }
        state = system.realizeTopology();
        swing(0);
        system.realize(state, Stage::Acceleration);
    }

    /// The couplers are `error` out of place.
    void swing(Real error) {
        Vector& q = state.updQ();
        for (int i = 0; i < q.size(); ++i) q[i] = i % 2 == 0 ? 0.5 : error - 0.5;
    }

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    State state;
};

void measure(int loops, bool isTilted) {
    const int calls = std::max(1, 10'000 / loops);
    const double life =
        bestSeconds(std::max(1, calls / 10), [&] { const SwingingLadder ladder(loops, isTilted); });
    const double heapBefore = heapBytes();
    SwingingLadder ladder(loops, isTilted);
    const double dynamics = bestSeconds(calls, [&] {
        ladder.swing(0);
        ladder.system.realize(ladder.state, Stage::Acceleration);
    });
    const Real udot = ladder.state.getUDot()[0];
    const double projection = bestSeconds(calls, [&] {
        ladder.swing(0.01);
        ladder.system.projectQ(ladder.state, 1e-10);
    });
    std::printf("%-8s %6d %17.0f %19.0f %13.0f %16.0f %10.6f\n", isTilted ? "tilted" : "upright",
                loops, 1e9 * dynamics / loops, 1e9 * projection / loops, 1e9 * life / loops,
                (heapBytes() - heapBefore) / loops, udot);
}

} // namespace

int main() {
    std::printf("%-8s %6s %17s %19s %13s %16s %10s\n", "ladder", "loops", "dynamics ns/loop",
                "projection ns/loop", "life ns/loop", "heap bytes/loop", "udot[0]");
    for (const bool isTilted : {false, true})
        for (const int loops : {10, 100, 1000, 10'000}) measure(loops, isTilted);
}
