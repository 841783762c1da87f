// Times the derivatives of forward and inverse dynamics, from a new q and u each time.
#include "../multibody/world.h"
#include "Carom.h"
#include "cases.h"

int main() {
    using namespace bench;
    for (const Tree& tree : derivativeTrees()) {
        World world;
        addTree(world, tree);
        State state = world.finish();
        std::vector<Vector> samples;
        for (const std::vector<JointState>& joints : tree.samples) {
            for (MobilizedBodyIndex b(1); const JointState& joint : joints) {
                const MobilizedBody& body = world.matter.getMobilizedBody(b++);
                if (MobilizedBody::Pin::isInstanceOf(body)) body.setOneQ(state, 0, joint.angle);
                else body.setQToFitTransform(state, toTransform(joint.pose));
                body.setUToFitVelocity(state, {toVec3(joint.w), toVec3(joint.v)});
            }
            samples.push_back(state.getY());
        }
        carom::DynamicsDerivatives derivatives(world.matter, Vec3(0, 0, -kGravity));
        const Vector input(state.getNU(), 1.0);
        for (const bool isForward : {true, false}) {
            const carom::DynamicsSlopes* slopes = nullptr;
            const auto find = [&](int sample) {
                state.setY(samples[sample]);
                world.system.realize(state, Stage::Position);
                slopes = isForward ? &derivatives.ofForwardDynamics(state, input)
                                   : &derivatives.ofInverseDynamics(state, input);
            };
            print((isForward ? "fd_" : "id_") + tree.name, overSamples(find, [&](int) {
                      return sumOfNorms(tree, slopes->byQ.norm(), slopes->byU.norm(),
                                        slopes->byInput.norm());
                  }));
        }
    }
}
