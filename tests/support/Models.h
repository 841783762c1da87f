// Small models that many tests share, and the list of integrators to run them with.
#pragma once

#include "tests/support/Expectations.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

namespace carom::test {

inline constexpr Real G = 9.81;

struct World {
    explicit World(const Vec3& g = Vec3(0, -G, 0)) : gravity(forces, matter, g) {}

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    Force::Gravity gravity;
};

/// A slider of mass 1. With gravity it is a ball whose height is q; without, a cart.
struct Slide : World {
    explicit Slide(Real g) : World(Vec3(-g, 0, 0)) {}

    State stateAt(Real q, Real u) const {
        State state = system.realizeTopology();
        body.setQ(state, q);
        body.setU(state, u);
        return state;
    }
    void push(const std::function<Real(const State&)>& force) {
        addForce(forces, [this, force](const State& state, AppliedForces& applied) {
            applied.addAtMobility(body, 0, force(state));
        });
    }

    MobilizedBody::Slider body{matter.Ground(), MassProperties(1, Vec3(0), Inertia(1))};
};

/// A pin, with mass 1 at distance 1 and a central inertia of 1.
struct Pendulum : World {
    State stateAt(Real q) const {
        State state = system.realizeTopology();
        body.setQ(state, q);
        return state;
    }

    MobilizedBody::Pin body{matter.Ground(), Transform(), MassProperties(1, Vec3(0), Inertia(1)),
                            Vec3(0, 1, 0)};
};

/// A translating mass on a rod of length 1 about the origin.
struct Bob : World {
    explicit Bob(Real mass = 1)
        : body(matter.Ground(), MassProperties(mass, Vec3(0), Inertia(0))) {}

    State stateAt(const Vec3& position) const {
        State state = system.realizeTopology();
        body.setQ(state, position);
        return state;
    }

    MobilizedBody::Translation body;
    Constraint::Rod rod{matter.Ground(), body, 1};
};

inline Real q0(const State& state) { return state.getQ()[0]; }
inline Real u0(const State& state) { return state.getU()[0]; }

struct Method {
    std::string name;
    int order;
    std::function<std::unique_ptr<Integrator>(const System&)> make;

    /// What a figure is good to at accuracy 1e-8. A method of first order has a global error near
    /// the square root of its local one.
    Real tolerance() const { return order == 1 ? 5e-3 : 1e-5; }
    friend std::ostream& operator<<(std::ostream& out, const Method& method) {
        return out << method.name;
    }
};

template <class Type, class... Options>
Method method(const char* name, int order, const Options&... options) {
    return {name, order,
            [=](const System& system) { return std::make_unique<Type>(system, options...); }};
}

/// Those of one step, whose size the integrator chooses.
inline std::vector<Method> adaptiveOneStepMethods() {
    return {
        method<DormandPrinceIntegrator>("DormandPrince", 5),
        method<RungeKuttaFeldbergIntegrator>("Feldberg", 5),
        method<RungeKuttaMersonIntegrator>("Merson", 4),
        method<RungeKutta3Integrator>("RungeKutta3", 3),
        method<RungeKutta2Integrator>("RungeKutta2", 2),
        method<VerletIntegrator>("Verlet", 2),
        method<ExplicitEulerIntegrator>("ExplicitEuler", 1),
        method<SemiExplicitEuler2Integrator>("SemiExplicitEuler2", 1),
        method<ImplicitEulerIntegrator>("ImplicitEuler", 1),
        method<ImplicitEulerIntegrator>("LinearizedEuler", 1, ImplicitEulerIntegrator::Linearized)};
}

inline std::vector<Method> withMultistepMethods(std::vector<Method> methods) {
    methods.push_back(method<CPodesIntegrator>("BDF", 5));
    methods.push_back(method<CPodesIntegrator>("Adams", 12, CPodes::Adams));
    return methods;
}

inline std::vector<Method> errorControlledMethods() {
    return withMultistepMethods(adaptiveOneStepMethods());
}

inline std::vector<Method> oneStepMethods() {
    std::vector<Method> methods = adaptiveOneStepMethods();
    methods.push_back(method<SemiExplicitEulerIntegrator>("SemiExplicitEuler", 1, 1e-4));
    methods.push_back(method<SemiImplicitEulerIntegrator>("SemiImplicitEuler", 1, 1e-4));
    return methods;
}

inline std::vector<Method> allMethods() { return withMultistepMethods(oneStepMethods()); }

/// They take a MultibodySystem only.
inline std::vector<Method> daeMethods() {
    return {method<IdaIntegrator>("IdaIndex3", 5, DaeForm::Index3),
            method<IdaIntegrator>("IdaIndex2", 5, DaeForm::StabilizedIndex2),
            method<IdaIntegrator>("IdaIndex1", 5, DaeForm::StabilizedIndex1),
            method<Hem5Integrator>("Hem5", 5),
            method<PartitioningIntegrator>("PartitionedRungeKutta", 5),
            {"PartitionedBDF", 5,
             [](const System& system) {
                 return std::make_unique<PartitioningIntegrator>(system, makeBdfMethod());
             }},
            {"PartitionedAdams", 12, [](const System& system) {
                 return std::make_unique<PartitioningIntegrator>(system, makeAdamsMethod());
             }}};
}

inline std::vector<Method> withDaeMethods(std::vector<Method> methods) {
    std::ranges::copy(daeMethods(), std::back_inserter(methods));
    return methods;
}

/// A test that runs once for each method, at accuracy 1e-8.
class MethodTest : public testing::TestWithParam<Method> {
protected:
    Integrator& use(const System& system) {
        integrator = GetParam().make(system);
        integrator->setAccuracy(1e-8);
        stepper = std::make_unique<TimeStepper>(system, *integrator);
        return *integrator;
    }
    void start(const System& system, const State& state) {
        use(system);
        stepper->initialize(state);
    }
    const State& runTo(Real time) {
        stepper->stepTo(time);
        return stepper->getState();
    }
    static Real tolerance() { return GetParam().tolerance(); }

    std::unique_ptr<Integrator> integrator;
    std::unique_ptr<TimeStepper> stepper;
};

} // namespace carom::test

#define CAROM_TEST_WITH(Suite, methods)                                                            \
    INSTANTIATE_TEST_SUITE_P(Each, Suite, testing::ValuesIn(methods),                              \
                             testing::PrintToStringParamName())
