// Finds the stiffness and damping of a sprung mass from a noisy record of its motion. Each trial of
// the Optimizer is a simulation. The record is of 40 N/m and 1.2 N s/m.
#include "Carom.h"

#include <cstdio>

using namespace carom;

constexpr Real Mass = 2, Interval = 0.05;

/// A sensor's readings of the mass, which is let go from 0.1 m.
Vector measure() {
    const Real decay = 1.2 / (2 * Mass), rate = std::sqrt(40 / Mass - square(decay));
    Random::Gaussian noise(0, 0.0005);
    noise.setSeed(1);
    Vector record(100);
    for (int i = 0; i < record.size(); ++i) {
        const Real t = i * Interval;
        record[i] = 0.1 * exp(-decay * t) * (cos(rate * t) + decay / rate * sin(rate * t)) +
                    noise.getValue();
    }
    return record;
}

class SpringFit : public OptimizerSystem {
public:
    explicit SpringFit(Vector record) : OptimizerSystem(2), record_(std::move(record)) {
        setParameterLimits(Vector(Vec2(1, 0)), Vector(Vec2(200, 20)));
        slider_.setDefaultLength(0.1);
        system_.realizeTopology();
    }

    /// The mean square of the errors, in square millimetres.
    int objectiveFunc(const Vector& parameters, bool, Real& cost) const override {
        State state = system_.getDefaultState();
        spring_.setStiffness(state, parameters[0]);
        damper_.setDamping(state, parameters[1]);
        // Fixed steps keep the cost a smooth function of the parameters.
        RungeKuttaMersonIntegrator integrator(system_);
        integrator.setFixedStepSize(Interval / 4);
        TimeStepper stepper(system_, integrator);
        stepper.initialize(state);
        cost = 0;
        for (int i = 0; i < record_.size(); ++i) {
            stepper.stepTo(i * Interval);
            cost += square(1000 * (slider_.getLength(stepper.getState()) - record_[i])) /
                    record_.size();
        }
        return 0;
    }

private:
    Vector record_;
    MultibodySystem system_;
    SimbodyMatterSubsystem matter_{system_};
    GeneralForceSubsystem forces_{system_};
    MobilizedBody::Slider slider_{matter_.Ground(), MassProperties(Mass, Vec3(0), Inertia(1))};
    Force::MobilityLinearSpring spring_{forces_, slider_, MobilizerQIndex(0), 1, 0};
    Force::MobilityLinearDamper damper_{forces_, slider_, MobilizerUIndex(0), 0};
};

int main() {
    const SpringFit fit(measure());
    Optimizer optimizer(fit);
    optimizer.useNumericalGradient(true, 1e-12);
    optimizer.setConvergenceTolerance(1e-4);
    Vector parameters(Vec2(30, 3));
    const Real cost = optimizer.optimize(parameters);
    std::printf("%10s %10s %10s\n%10.3f %10.3f %10.3f\n", "stiffness", "damping", "error, mm",
                parameters[0], parameters[1], std::sqrt(cost));
}
