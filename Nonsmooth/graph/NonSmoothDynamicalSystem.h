// A System that is written the way of Siconos: dynamical systems, joined by interactions.
#pragma once

#include "Nonsmooth/graph/DynamicalSystems.h"
#include "Nonsmooth/graph/Interaction.h"
#include "Nonsmooth/graph/Relations.h"
#include "SimTKcommon/system/System.h"

namespace carom {

/// Its q and u are those of the second-order systems, and its z the x of the first-order ones, each
/// in the order of insertion.
class NonSmoothDynamicalSystem : public System {
public:
    /// The default State is at the time t0. Only a Simulation heeds the final time.
    explicit NonSmoothDynamicalSystem(Real t0 = 0, Real finalT = Infinity);

    Real t0() const;
    Real finalT() const { return finalT_; }
    void setT(Real finalT);

    // These change the topology.
    void insertDynamicalSystem(const SP::DynamicalSystem& system);
    /// Its interactions go with it.
    void removeDynamicalSystem(const SP::DynamicalSystem& system);

    // These do not. They may be called between steps, or by a handler, while one thread runs the
    // System.
    void link(const SP::Interaction& interaction, const SP::DynamicalSystem& first,
              const SP::DynamicalSystem& second = {});
    void removeInteraction(const SP::Interaction& interaction);

    int getNumberOfDS() const;
    int getNumberOfInteractions() const;
    /// For error messages.
    void setName(const SP::DynamicalSystem& system, const std::string& name);
    void setName(const SP::Interaction& interaction, const std::string& name);

    Real calcKineticEnergy(const State& state) const;

    detail::Graph& graph() const { return *graph_; }

private:
    detail::Graph* graph_;
    Real finalT_ = Infinity;
};

} // namespace carom
