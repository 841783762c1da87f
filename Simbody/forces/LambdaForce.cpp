#include "Simbody/forces/LambdaForce.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

class LambdaForce final : public Force::Custom::Implementation {
public:
    LambdaForce(std::function<void(const State&, AppliedForces&)> apply,
                std::function<Real(const State&)> energy)
        : apply_(std::move(apply)), energy_(std::move(energy)) {
        if (!apply_) failArgument("The function given to addForce is empty. Pass a function.");
    }

    void calcForce(const State& state, Vector_<SpatialVec>& bodyForces, Vector_<Vec3>&,
                   Vector& mobilityForces) const override {
        AppliedForces applied(state, bodyForces, mobilityForces);
        apply_(state, applied);
    }
    Real calcPotentialEnergy(const State& state) const override {
        return energy_ ? energy_(state) : 0;
    }
    bool needsRealizeCalls() const override { return false; }
    std::string getTypeName() const override { return "made by addForce"; }

private:
    std::function<void(const State&, AppliedForces&)> apply_;
    std::function<Real(const State&)> energy_;
};

} // namespace

} // namespace carom::detail

SimTK::Force carom::addForce(GeneralForceSubsystem& forces,
                             std::function<void(const State&, AppliedForces&)> apply,
                             std::function<Real(const State&)> potentialEnergy) {
    return Force::Custom(forces, std::make_unique<detail::LambdaForce>(std::move(apply),
                                                                       std::move(potentialEnergy)));
}
