// Leaves the page that its argument names, for the browser's tests.
#include "Carom.h"

#include <map>
#include <numbers>

using namespace carom;

namespace {

struct Swing {
    Swing() {
        Force::Gravity(forces, matter, -YAxis, 9.81);
        bob.addBodyDecoration(DecorativeSphere(0.3).setColor(Red));
    }
    State start() const {
        State state = system.realizeTopology();
        bob.setAngle(state, 0.1);
        return state;
    }

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    MobilizedBody::Pin bob{matter.Ground(), Transform(), MassProperties(1, Vec3(0), Inertia(0)),
                           Vec3(0, 1, 0)};
};

void showHostileNames() {
    const std::string markup = "</script><b>x";
    Swing swing;
    swing.bob.setName(markup);
    MobilizedBody::Pin(swing.matter.Ground(), Vec3(0, 0, -0.5),
                       MassProperties(1, Vec3(0), Inertia(1)), Vec3(0))
        .setName("=1+1");
    swing.bob.addBodyDecoration(DecorativeText("<!--<script><img src=x onerror=alert(1)>"));
    recordReplay(swing.system)
        .addPlot(
            "a,\"b\"\n\xFF\u00e9", [](const State&) { return NaN; }, markup)
        .setWindowTitle("</title>" + markup);
    simulate(swing.system, swing.start(), 1);
}

class Clock : public DecorationGenerator {
    void generateDecorations(const State& state, Array_<DecorativeGeometry>& geometry) override {
        geometry.push_back(DecorativeText("time " + String(state.getTime())).setIsScreenText(true));
    }
};

/// Each in a colour of its own.
void showEveryShape() {
    PolygonalMesh pyramid;
    for (const Vec3& corner :
         {Vec3(-1, -1, 1), Vec3(1, -1, 1), Vec3(1, -1, -1), Vec3(-1, -1, -1), Vec3(0, 1, 0)})
        pyramid.addVertex(0.35 * corner);
    pyramid.addFace({3, 2, 1, 0});
    for (int i = 0; i < 4; ++i) pyramid.addFace({i, (i + 1) % 4, 4});
    std::ofstream("tile.obj") << "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";

    const Vec3 low(-0.3, -0.3, 0), high(0.3, 0.3, 0);
    const std::vector<DecorativeGeometry> shapes{
        DecorativePoint().setLineThickness(3),
        DecorativeLine(low, high).setLineThickness(3),
        DecorativeCircle(0.35).setLineThickness(3),
        DecorativeSphere(0.35),
        DecorativeEllipsoid(Vec3(0.4, 0.2, 0.2)),
        DecorativeBrick(Vec3(0.3, 0.2, 0.1)),
        DecorativeCylinder(0.2, 0.35),
        DecorativeCone(Vec3(0, 0.35, 0), -YAxis, 0.7, 0.3),
        DecorativeTorus(0.3, 0.1),
        DecorativeArrow(low, high, 0.3),
        DecorativeFrame(0.45).setLineThickness(2),
        DecorativeMesh(pyramid),
        DecorativeMeshFile("tile.obj").setScale(0.3),
        Decorations()
            .addDecoration(low, DecorativeSphere(0.12))
            .addDecoration(high, DecorativeSphere(0.12)),
        DecorativeSphere(0.35).setRepresentation(DecorativeGeometry::DrawWireframe)};

    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    system.setUseUniformBackground(true);
    Visualizer view = recordReplay(system, 0.5);
    for (int i = 0; DecorativeGeometry shape : shapes) {
        const auto channel = [&](Real lag) { return 0.5 + 0.45 * cos(2 * Pi * (i / 15.0 - lag)); };
        const int row = i / 5, column = i % 5;
        view.addDecoration(GroundIndex, Vec3(column, -row, 0),
                           shape.setColor(Vec3(channel(0), channel(1.0 / 3), channel(2.0 / 3))));
        ++i;
    }
    view.addDecoration(GroundIndex, Vec3(0, 0.5, 0), DecorativeText("a label"));
    view.addDecoration(GroundIndex, Vec3(0), DecorativeMeshFile("lost.stl"));
    view.addDecorationGenerator(new Clock);
    simulate(system, system.realizeTopology(), 1);
}

void runLong() {
    Swing swing;
    recordReplay(swing.system, 0.01).setReplaySizeLimit(100'000);
    reportWhen(swing.system, crossing([&](const State& s) { return swing.bob.getAngle(s); }),
               [](const State&) {});
    simulate(swing.system, swing.start(), 100.005);
}

void throwMidway() {
    Swing swing;
    recordReplay(swing.system, 0.1);
    handleAt(swing.system, 0.55,
             [](State&) { throw std::runtime_error("the <b>rope</b> snapped"); });
    simulate(swing.system, swing.start(), 1);
}

void followFarFlight() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    MobilizedBody::Free brick(matter.Ground(), MassProperties(1, Vec3(0), Inertia(1)));
    brick.addBodyDecoration(DecorativeBrick(Vec3(0.2, 0.1, 0.1)).setColor(Red));
    recordReplay(system).addFrameController(new Visualizer::BodyFollower(brick));
    State state = system.realizeTopology();
    brick.setUToFitLinearVelocity(state, Vec3(100, 0, 0));
    simulate(system, state, 2);
}

void runTwice() {
    Swing swing;
    recordReplay(swing.system, 0.1);
    for (const Real duration : {1, 2}) simulate(swing.system, swing.start(), duration);
}

/// At rest, and then under a uniform stress of 400.
void pressCube() {
    MultibodySystem system;
    const SimbodyMatterSubsystem matter(system);
    DeformableSubsystem meshes(system);
    const auto mesh = TetrahedralMesh::box(Vec3(0), Vec3(1), {2, 2, 2});
    meshes.addBody(mesh, {1000, 0}, Elasticity::Linear)
        .fix(mesh.regionAt(YAxis, 0))
        .addPressure(mesh.regionAt(YAxis, 1), 400);
    const Visualizer viewer(system);
    State state = system.realizeTopology();
    viewer.report(state);
    meshes.solveStatics(state);
    viewer.report(state);
}

void reportNothing() {
    const Swing swing;
    const Visualizer unused(swing.system);
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): one scene ends so.
int main(int count, char** arguments) {
    const std::map<std::string, void (*)()> scenes{
        {"names", showHostileNames}, {"shapes", showEveryShape},  {"long", runLong},
        {"throws", throwMidway},     {"follow", followFarFlight}, {"twice", runTwice},
        {"empty", reportNothing},    {"pressed", pressCube}};
    scenes.at(count > 1 ? arguments[1] : "")();
}
