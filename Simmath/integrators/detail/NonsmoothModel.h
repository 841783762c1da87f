// The optional interface of a System that has nonsmooth laws, such as those of rigid contact.
#pragma once

#include "Simmath/integrators/IntegrationMethod.h"

namespace carom::detail {

/// One subsystem of a System may implement this.
class NonsmoothModel {
public:
    /// Null if the System has none.
    static const NonsmoothModel* of(const System& system) {
        return findGuts<NonsmoothModel>(system);
    }

    /// Readies a State for a run by this method. Throws if the method would ignore the laws.
    virtual void start(State& state, const IntegrationMethod::Traits& method,
                       Real constraintTolerance) const = 0;
    /// Has the model itself changed since the State last passed through absorbJump?
    virtual bool hasChanged(const State& state) const = 0;
    /// Brings a State that has jumped into line with the laws. Returns true if that may have moved
    /// it.
    virtual bool absorbJump(State& state) const = 0;
    /// How long a smooth step may be, if no contact is to close and open again unseen. Needs stage
    /// Acceleration.
    virtual Real calcLongestStep(const State& state) const = 0;
    /// Saves or restores what its solvers keep beside the variables of a State.
    virtual void transferWarmStart(Archive& archive, const State& state) const = 0;

protected:
    ~NonsmoothModel() = default;
};

} // namespace carom::detail
