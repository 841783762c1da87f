// Models and runs that the tests of the nonsmooth path share.
#pragma once

#include "tests/support/Models.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace carom::test {

using enum ContactStatus;
using std::make_shared;

/// An integrator and its TimeStepper, started.
class Course {
public:
    Course(const System& system, std::unique_ptr<Integrator> made, const State& state)
        : integrator(std::move(made)), stepper(system, *integrator) {
        stepper.initialize(state);
    }
    const State& to(Real time) {
        stepper.stepTo(time);
        return stepper.getState();
    }
    /// Calls visit(state) after each of so many steps.
    template <class Visit> void each(int steps, Real h, Visit visit) {
        const Real start = stepper.getTime();
        for (int k = 1; k <= steps && !testing::Test::HasFatalFailure(); ++k)
            visit(to(start + k * h));
    }

    std::unique_ptr<Integrator> integrator;
    TimeStepper stepper;
};

template <class Scheme = MoreauJeanIntegrator>
Course stepping(const System& system, Real h, const SchemeOptions& options = {}) {
    return {system, std::make_unique<Scheme>(system, h, options), system.realizeTopology()};
}

/// The System must use event-driven contact.
template <class Smooth = DormandPrinceIntegrator>
Course locating(const System& system, Real accuracy = 1e-10) {
    auto integrator = std::make_unique<Smooth>(system);
    integrator->setAccuracy(accuracy);
    return {system, std::move(integrator), system.realizeTopology()};
}

/// A way to run a System that uses event-driven contact.
struct Approach {
    std::string name;
    std::function<Course(const System&, Real h)> start;
    bool isEventDriven = false;

    friend std::ostream& operator<<(std::ostream& out, const Approach& approach) {
        return out << approach.name;
    }
};

inline std::vector<Approach> schemes() {
    return {{"MoreauJean", [](const System& s, Real h) { return stepping(s, h); }},
            {"SchatzmanPaoli",
             [](const System& s, Real h) { return stepping<SchatzmanPaoliIntegrator>(s, h); }},
            {"D1MinusLinear",
             [](const System& s, Real h) { return stepping<D1MinusLinearIntegrator>(s, h); }}};
}

inline std::vector<Approach> approaches() {
    std::vector<Approach> all = schemes();
    all.push_back({"DormandPrince", [](const System& s, Real) { return locating(s); }, true});
    all.push_back(
        {"CVODE", [](const System& s, Real) { return locating<CPodesIntegrator>(s); }, true});
    return all;
}

class ApproachTest : public testing::TestWithParam<Approach> {
protected:
    static Course start(const System& system, Real h) { return GetParam().start(system, h); }
    /// The first for a scheme, the second where events are located.
    static Real within(Real stepped, Real located) {
        return GetParam().isEventDriven ? located : stepped;
    }
};

inline SP::Interaction linear(SP::NonSmoothLaw law, const SP::SimpleMatrix& H,
                              const SP::SiconosVector& e = {}) {
    return make_shared<Interaction>(std::move(law), make_shared<LagrangianLinearTIR>(H, e));
}

/// Masses on a line, as a graph.
struct Beads {
    Beads() { useEventDrivenContact(*system); }

    SP::LagrangianLinearTIDS add(Real q, Real v, Real weight = 0, Real mass = 1) {
        auto bead = make_shared<LagrangianLinearTIDS>(makeVector({q}), makeVector({v}),
                                                      makeMatrix({{mass}}));
        bead->setFExtPtr(makeVector({-weight}));
        system->insertDynamicalSystem(bead);
        return beads.emplace_back(bead);
    }
    /// Between bead i and the one before it, which for the first is a floor at zero.
    SP::Interaction join(int i, const SP::NonSmoothLaw& law) {
        contacts.push_back(linear(law, i == 0 ? makeMatrix({{1.0}}) : makeMatrix({{-1, 1}})));
        if (i == 0) system->link(contacts.back(), beads[0]);
        else system->link(contacts.back(), beads[i - 1], beads[i]);
        return contacts.back();
    }

    SP::NonSmoothDynamicalSystem system = make_shared<NonSmoothDynamicalSystem>();
    std::vector<SP::LagrangianLinearTIDS> beads;
    std::vector<SP::Interaction> contacts;
};

struct DroppedBall : Beads {
    explicit DroppedBall(Real e = 0.9) {
        add(1, 0, G);
        join(0, make_shared<NewtonImpactNSL>(e));
    }
};

/// The height of a ball that is dropped from 1.
inline Real exactHeight(Real time, Real e = 0.9) {
    Real speed = sqrt(2 * G);
    time += speed / G;
    for (; speed > 1e-12 && time > 2 * speed / G; speed *= e) time -= 2 * speed / G;
    return speed > 1e-12 ? speed * time - G * time * time / 2 : 0;
}

/// A World that uses event-driven contact, if its integrator needs that.
struct ContactWorld : World {
    explicit ContactWorld(const Vec3& g = Vec3(0, -G, 0)) : World(g) {
        useEventDrivenContact(system);
    }

    template <class Contact, class... Arguments> const Contact& add(Arguments&&... arguments) {
        auto* const contact = new Contact(std::forward<Arguments>(arguments)...);
        matter.adoptUnilateralContact(contact);
        return *contact;
    }
    /// With the plane y = 0.
    const UnilateralContact& addFoot(MobilizedBody& body, const Vec3& point, Real e, Real mu) {
        return add<PointPlaneContact>(matter.Ground(), YAxis, 0, body, point, e, mu, mu, 0);
    }
    /// The State that runs start from.
    State& initial() {
        system.realizeTopology();
        return system.updDefaultState();
    }
};

inline Vec3 gravityOnSlope(Real degrees) {
    return G * Vec3(sin(degrees * Pi / 180), -cos(degrees * Pi / 180), 0);
}

/// The rows of a file of reference trajectories, or none if those are not there.
inline std::vector<std::vector<Real>> readTrajectory(const std::string& name) {
    const char* const given = std::getenv("CAROM_TEST_DATA");
    std::ifstream file(std::string(given ? given : CAROM_DATA_DIR) + "/trajectories/" + name);
    std::vector<std::vector<Real>> rows;
    std::string line;
    std::getline(file, line);
    while (std::getline(file, line)) {
        std::istringstream cells(line);
        rows.emplace_back();
        for (std::string cell; std::getline(cells, cell, ',');)
            rows.back().push_back(std::stod(cell));
    }
    return rows;
}

} // namespace carom::test
