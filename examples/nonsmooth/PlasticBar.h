// A steel bar of length 1 strikes a wall at 15 m/s, and yields. Each node is a mass, and each
// element an interaction with a law of plasticity.
#pragma once

#include "Carom.h"

struct PlasticBar {
    static constexpr double Section = 3.14e-4, E = 210e9, Density = 7800, YieldStress = 4e8,
                            PlasticModulus = E / 8;

    explicit PlasticBar(int elementCount) : length(1.0 / elementCount) {
        using namespace carom;
        const auto steel = std::make_shared<PlasticityNSL>(
            E * Section / length, YieldStress * Section, PlasticModulus * Section / length);
        const auto extension = std::make_shared<LagrangianLinearTIR>(makeMatrix({{-1, 1}}));
        for (int i = 0; i <= elementCount; ++i) {
            const Real mass = Density * Section * length * (i == 0 || i == elementCount ? 0.5 : 1);
            nodes.push_back(std::make_shared<LagrangianLinearTIDS>(
                makeVector({0.0}), makeVector({-15.0}), makeMatrix({{mass}})));
            system.insertDynamicalSystem(nodes[i]);
            if (i == 0) system.link(wall, nodes[0]);
            else
                system.link(elements.emplace_back(std::make_shared<Interaction>(steel, extension)),
                            nodes[i - 1], nodes[i]);
        }
    }

    /// Half the time that a wave takes to cross an element.
    double stepSize() const { return 0.5 * length / std::sqrt(E / Density); }
    double getPlasticStrain(const carom::State& state, int element) const {
        return elements[element]->getLawMemory(state)[carom::PlasticityNSL::PlasticExtension] /
               length;
    }

    double length; ///< Of an element.
    carom::NonSmoothDynamicalSystem system;
    std::vector<carom::SP::LagrangianLinearTIDS> nodes;
    std::vector<carom::SP::Interaction> elements;
    carom::SP::Interaction wall = std::make_shared<carom::Interaction>(
        std::make_shared<carom::NewtonImpactNSL>(0),
        std::make_shared<carom::LagrangianLinearTIR>(carom::makeMatrix({{1.0}})));
};
