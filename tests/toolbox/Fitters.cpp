// The LocalEnergyMinimizer, the ObservedPointFitter and the Thermostat.
#include "tests/support/Expectations.h"

namespace carom::test {

namespace {

struct BallChain {
    explicit BallChain(int count) {
        for (int i = 0; i < count; ++i)
            links.push_back(
                MobilizedBody::Ball(i == 0 ? matter.Ground() : links.back(), Transform(),
                                    MassProperties(1, Vec3(0), Inertia(0.1)), Vec3(0, 1, 0)));
    }
    State drawState(Draw& draw, Real angle) const {
        State state = system.getDefaultState();
        for (const MobilizedBody& link : links)
            link.setQToFitRotation(state, Rotation(angle * draw.real(), draw.vec3()));
        system.realize(state, Stage::Position);
        return state;
    }

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    std::vector<MobilizedBody> links;
};

} // namespace

// With its end pinned 2 m to the side, a chain of three unit links hangs as a trapezium.
TEST(LocalEnergyMinimizer, HangsAChainBetweenTwoPins) {
    BallChain chain(3);
    Force::Gravity(chain.forces, chain.matter, -YAxis, 9.81);
    Constraint::Ball(chain.matter.Ground(), Vec3(2, 0, 0), chain.links[2], Vec3(0));
    chain.system.realizeTopology();
    for (int seed = 1; seed <= 3; ++seed) {
        Draw draw(seed);
        State state = chain.drawState(draw, 0.5);
        LocalEnergyMinimizer::minimizeEnergy(chain.system, state, 1e-3);
        EXPECT_CLOSE(chain.links[0].getBodyOriginLocation(state), Vec3(0.5, -Sqrt3 / 2, 0), 1e-5);
        EXPECT_CLOSE(chain.links[1].getBodyOriginLocation(state), Vec3(1.5, -Sqrt3 / 2, 0), 1e-5);
    }
}

TEST(ObservedPointFitter, RecoversRandomPosesAndGivesTheDistanceThatIsLeft) {
    BallChain chain(4);
    chain.system.realizeTopology();
    for (int seed = 1; seed <= 10; ++seed) {
        Draw draw(seed);
        const State truth = chain.drawState(draw, 2.5);
        std::vector<MobilizedBodyIndex> bodies;
        std::vector<std::vector<Vec3>> stations(4), targets(4);
        for (int b = 0; b < 4; ++b) {
            bodies.push_back(chain.links[b]);
            for (int k = 0; k < 3; ++k) { // Each has two targets, 0.01 to either side of the truth.
                const Vec3 station = draw.vec3(), error = 0.01 * UnitVec3(draw.vec3()),
                           place = chain.links[b].findStationLocationInGround(truth, station);
                stations[b].insert(stations[b].end(), {station, station});
                targets[b].insert(targets[b].end(), {place + error, place - error});
            }
        }
        State state = chain.system.getDefaultState();
        EXPECT_NEAR(
            ObservedPointFitter::findBestFit(chain.system, state, bodies, stations, targets), 0.01,
            1e-9)
            << seed;
        EXPECT_CLOSE(chain.links[3].getBodyTransform(state), chain.links[3].getBodyTransform(truth),
                     1e-5);
        targets[1].pop_back();
        EXPECT_ERROR(
            ObservedPointFitter::findBestFit(chain.system, state, bodies, stations, targets),
            "targets", "5", "6");
    }
}

// The temperature and the chain are Simbody 3.8's.
TEST(Thermostat, HeatsAsSimbodysDoesAndAccountsForTheEnergy) {
    BallChain chain(3);
    const Force::Thermostat bath(chain.forces, chain.matter, 0.01, 300, 0.1, 0);
    State state = chain.system.realizeTopology();
    bath.setNumChains(state, 2);
    chain.system.realizeModel(state);
    for (int i = 0; i < 9; ++i) state.updU()[i] = sin(i + 1.0);
    chain.system.realize(state, Stage::Velocity);
    const Real energy = chain.system.calcEnergy(state);

    RungeKuttaMersonIntegrator integrator(chain.system);
    integrator.setAccuracy(1e-9);
    TimeStepper stepper(chain.system, integrator);
    stepper.initialize(state);
    stepper.stepTo(0.5);
    const State& end = stepper.getState();
    EXPECT_NEAR(bath.getCurrentTemperature(end), 270.6630559, 1e-4);
    EXPECT_CLOSE(bath.getChainState(end),
                 Vector(Vec4(0.4013550619, -8.49056582, -0.8170794454, 3.718233851)), 1e-6);
    EXPECT_NEAR(chain.system.calcEnergy(end) + bath.calcBathEnergy(end), energy, 1e-6);
    EXPECT_NEAR(chain.system.calcEnergy(end) - bath.getExternalWork(end), energy, 1e-6);
    EXPECT_ERROR(bath.setBathTemperature(state, -3), "temperature", "-3");
}

} // namespace carom::test
