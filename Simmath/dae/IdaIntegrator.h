// BDF of variable order on the equations of motion as they stand, by SUNDIALS IDA.
#pragma once

#include "Simmath/integrators/Integrator.h"

namespace carom {

enum class DaeForm {
    /// The constraints on the positions alone. The accuracy then governs no speed that they bind.
    Index3,
    /// Those on the speeds as well (Gear, Gupta and Leimkuhler, 1985). It governs all of y.
    StabilizedIndex2,
    /// The same, with the multipliers as rates (Gear, 1990). It also governs the impulses of the
    /// constraints, for as long as the same rows stay independent.
    StabilizedIndex1,
};

/// For stiff mechanisms. Its Jacobian is sparse where the forces declare what they couple.
class IdaIntegrator : public Integrator {
public:
    explicit IdaIntegrator(const System& system, DaeForm form = DaeForm::StabilizedIndex2);

    /// From 1 to 5. Orders 1 and 2 are stable for any vibration, and damp those they do not follow.
    void setOrderLimit(int order);
};

} // namespace carom
