#include "Simmath/integrators/detail/Sundials.h"

#include <algorithm>

namespace carom::detail {

SundialsPointer<N_Vector> makeSundialsVector(int size, SUNContext context) {
    SundialsPointer<N_Vector> vector = own(N_VNew_Serial(size, context));
    // Debian builds SUNDIALS without optimization. These four take most of its time, and the
    // vectors that it clones from this one inherit them.
    vector->ops->nvconst = [](Real c, N_Vector z) { std::fill_n(NV_DATA_S(z), NV_LENGTH_S(z), c); };
    vector->ops->nvscale = [](Real c, N_Vector x, N_Vector z) {
        std::transform(NV_DATA_S(x), NV_DATA_S(x) + NV_LENGTH_S(x), NV_DATA_S(z),
                       [c](Real xi) { return c * xi; });
    };
    vector->ops->nvlinearsum = [](Real a, N_Vector x, Real b, N_Vector y, N_Vector z) {
        std::transform(NV_DATA_S(x), NV_DATA_S(x) + NV_LENGTH_S(x), NV_DATA_S(y), NV_DATA_S(z),
                       [a, b](Real xi, Real yi) { return a * xi + b * yi; });
    };
    vector->ops->nvwrmsnorm = [](N_Vector x, N_Vector weights) {
        Real sum = 0;
        for (sunindextype i = 0; i < NV_LENGTH_S(x); ++i)
            sum += square(NV_DATA_S(x)[i] * NV_DATA_S(weights)[i]);
        return std::sqrt(sum / static_cast<Real>(NV_LENGTH_S(x)));
    };
    return vector;
}

} // namespace carom::detail
