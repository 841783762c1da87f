#include "Nonsmooth/graph/detail/GraphDynamics.h"
#include "Nonsmooth/graph/detail/RigidPose.h"

namespace carom::detail {

void addNonlinearForces(const SystemBlock& block, const GraphPoint& at, Vector& scratch,
                        Real* forces) {
    const Equation& equation = block.system->equation();
    const auto windowOn = [](const Real* values, int size) {
        return Vector(size, const_cast<Real*>(values), true);
    };
    const auto add = [&](const char* what, int size, Real factor, Real* sum, auto call) {
        Vector result = windowOn(scratch.data(), size);
        result.setToZero();
        call(result);
        if (!result.isFinite())
            fail("The function for the {} of {} gives NaN or infinity at t = {}. Make it finite "
                 "for every State that "
                 "the motion can reach.",
                 what, block.system->describe(), Shown{at.time});
        for (int i = 0; i < size; ++i) sum[i] += factor * result[i];
    };

    Real* const own = forces + block.place.v;
    const Vector q = windowOn(at.q + block.place.q, block.nq),
                 v = windowOn(at.v + block.place.v, block.nv);
    const bool isMechanical = block.nq > 0;
    if (equation.forceOf)
        add(isMechanical ? "external force" : "b", block.isRigid() ? 3 : block.nv, 1, own,
            [&](Vector& result) { equation.forceOf(at.time, result); });
    if (equation.internal)
        add(isMechanical ? "internal force" : "f", block.nv, isMechanical ? -1 : 1, own,
            [&](Vector& result) { equation.internal(at.time, q, v, result); });
    if (equation.gyroscopic)
        add("gyroscopic force", block.nv, -1, own,
            [&](Vector& result) { equation.gyroscopic(q, v, result); });
    if (!block.isRigid()) return;

    Vec3 moment(0), momentum(0);
    if (equation.moment) {
        requireLength(*equation.moment, 3, "moment", *block.system);
        moment = Vec3::getAs(equation.moment->data());
    }
    if (equation.momentOf)
        add("moment", 3, 1, &moment[0],
            [&](Vector& result) { equation.momentOf(at.time, result); });
    if (equation.isMomentInGround) moment = ~poseOf(q.data()).R() * moment;
    for (int i = 0; i < 3; ++i)
        for (int j = 0; j < 3; ++j) momentum[i] += equation.mass->getValue(3 + i, 3 + j) * v[3 + j];
    Vec3::updAs(own + 3) += moment - Vec3::getAs(v.data() + 3) % momentum;
}

} // namespace carom::detail
