// A crane for the live view: a slider sends the trolley along, and Esc ends the run. Run it with
// CAROM_VIEW=live. Without that, it takes its input from the script that CAROM_INPUT names, if any.
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, -YAxis, 9.81);

    MobilizedBody::Slider trolley(matter.Ground(), Vec3(0, 1.5, 0),
                                  MassProperties(5, Vec3(0), Inertia(1)), Vec3(0));
    MobilizedBody::Pin load(trolley, Vec3(0), MassProperties(1, Vec3(0), Inertia(0)),
                            Vec3(0, 1.2, 0));
    const Force::MobilityLinearSpring drive(forces, trolley, MobilizerQIndex(0), 60, 0);
    Force::MobilityLinearDamper(forces, trolley, MobilizerUIndex(0), 30);
    trolley.setName("trolley").addBodyDecoration(DecorativeBrick(Vec3(0.15, 0.06, 0.08)));
    load.setName("load").addBodyDecoration(DecorativeSphere(0.1));
    matter.updGround().addBodyDecoration(Vec3(0, 1.5, 0), DecorativeBrick(Vec3(1.2, 0.02, 0.02)));

    auto* const input = new Visualizer::InputSilo;
    Visualizer view = recordReplay(system);
    view.setMode(Visualizer::RealTime).addSlider("Target, m", 1, -1, 1, 0).addInputListener(input);
    view.setCameraTransform(Vec3(0.8, 1.4, 4.5)).pointCameraAt(Vec3(0, 0.8, 0), Vec3(0, 1, 0));

    handleEvery(system, 0.05, [&](State& state) {
        int slider = 0;
        if (Real target = 0; input->takeSliderMove(slider, target)) {
            drive.setQZero(state, target);
            std::printf("%6.2f %7.3f\n", state.getTime(), target);
        }
        unsigned key = 0, modifiers = 0;
        const bool isEsc =
            input->takeKeyHit(key, modifiers) && key == Visualizer::InputListener::KeyEsc;
        return isEsc ? Then::Stop : Then::Continue;
    });

    std::printf("%6s %7s\n", "time", "target");
    const State last = simulate(system, system.realizeTopology(), 120, {.maximumStep = 0.05});
    std::printf("%6.2f %7.3f\n", last.getTime(), trolley.getLength(last));
}
