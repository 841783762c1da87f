#include "Simmath/integrators/IntegrationMethod.h"

namespace carom {

void IntegrationMethod::interpolate(const Step& step, Real t, Vector& y) const {
    const Real h = step.size(), s = (t - step.t0) / h;
    const Real blend = s * s * (3 - 2 * s), slope0 = h * s * square(1 - s),
               slope1 = -h * s * s * (1 - s);
    for (int i = 0; i < y.size(); ++i)
        y[i] = step.y0[i] + (blend * (step.y1[i] - step.y0[i]) + slope0 * step.yDot0[i] +
                             slope1 * step.yDot1[i]);
}

void IntegrationMethod::transfer(Archive& archive) {
    archive.refuse("it does not override IntegrationMethod::transfer. Add that function, which "
                   "is empty if the method keeps nothing from one step to the next.");
}

} // namespace carom
