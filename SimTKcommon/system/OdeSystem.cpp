#include "SimTKcommon/system/OdeSystem.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom {

namespace {

/// The variables of either kind of equation. An entry that the equation leaves unwritten is NaN,
/// which the integrator reports.
class EquationSubsystem final : public Subsystem::Guts {
public:
    EquationSubsystem(Vector q, Vector u, Vector z, FirstOrderSystem::Equation first,
                      SecondOrderSystem::Equation second)
        : Guts("Equation", "1"), q_(std::move(q)), u_(std::move(u)), z_(std::move(z)),
          first_(std::move(first)), second_(std::move(second)) {
        if (!first_ && !second_)
            detail::failArgument("The equation of a System is empty. Pass a function.");
        detail::requireSize("The initial v of a SecondOrderSystem", u_.size(), q_.size());
    }

private:
    int realizeSubsystemTopologyImpl(State& state) const override {
        allocateQ(state, q_);
        allocateU(state, u_);
        allocateZ(state, z_);
        return 0;
    }
    bool isIdleAtImpl(Stage stage) const override {
        return stage != Stage::Velocity && stage != Stage::Acceleration;
    }
    int realizeSubsystemVelocityImpl(const State& state) const override {
        if (second_) updQDot(state) = getU(state);
        return 0;
    }
    int realizeSubsystemAccelerationImpl(const State& state) const override {
        Vector& result = first_ ? updZDot(state) : updUDot(state);
        result.setToNaN();
        if (first_) {
            first_(state.getTime(), getZ(state), result);
        } else {
            second_(state.getTime(), getQ(state), getU(state), result);
            updQDotDot(state) = result;
        }
        return 0;
    }

    Vector q_;
    Vector u_;
    Vector z_;
    FirstOrderSystem::Equation first_;
    SecondOrderSystem::Equation second_;
};

void install(System& system, const char* name, std::unique_ptr<Subsystem::Guts> equation) {
    system.adoptSystemGuts(std::make_unique<System::Guts>(name, "1"));
    Subsystem subsystem;
    subsystem.adoptSubsystemGuts(std::move(equation));
    system.adoptSubsystem(subsystem);
}

} // namespace

FirstOrderSystem::FirstOrderSystem(const Vector& initialY, Equation equation) {
    install(*this, "FirstOrderSystem",
            std::make_unique<EquationSubsystem>(Vector(), Vector(), initialY, std::move(equation),
                                                nullptr));
}

SecondOrderSystem::SecondOrderSystem(const Vector& initialQ, const Vector& initialV,
                                     Equation equation) {
    install(*this, "SecondOrderSystem",
            std::make_unique<EquationSubsystem>(initialQ, initialV, Vector(), nullptr,
                                                std::move(equation)));
}

} // namespace carom
