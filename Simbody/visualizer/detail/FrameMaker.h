// Turns States into frames.
#pragma once

#include "Simbody/visualizer/detail/ContactSource.h"
#include "Simbody/visualizer/detail/LayerMaker.h"
#include "Simbody/visualizer/detail/SurfaceSource.h"

namespace carom::detail {

class FrameMaker {
public:
    /// Of each of q, u and z, so that a large model's page is not all plots.
    static constexpr int MostPlottedVariables = 100;

    FrameMaker(const System& system, Recording& recording)
        : system_(system), recording_(recording), fixedLayers_(recording, lastId_),
          movingLayers_(recording, lastId_) {}

    void addPlot(Series series, std::function<Real(const State&)> value);
    /// Adds the System's own decorations to those given.
    Frame make(const State& state, Array_<DecorativeGeometry>& geometry);

private:
    struct Plot {
        Series series;
        std::function<Real(const State&)> value;
    };

    void recast(const State& state);
    void castVariables(const State& state, Cast& cast);
    void readPoses(const State& state, std::vector<float>& poses) const;
    void readValues(const State& state, std::vector<Real>& values);
    Real readPotentialEnergy(const State& state);

    const System& system_;
    Recording& recording_;
    PartId lastId_ = 0;
    LayerMaker fixedLayers_, movingLayers_;
    std::vector<Plot> plots_;

    // For the present topology and sizes.
    std::array<std::uint64_t, 3> castFor_{};
    std::shared_ptr<const Cast> cast_;
    std::shared_ptr<const Layer> fixed_;
    const SimbodyMatterSubsystem* matter_ = nullptr;
    std::vector<const ContactSource*> contactSources_;
    const SurfaceSource* surfaces_ = nullptr;
    std::vector<int> plotted_;            // Indices in y.
    Stage energyStage_ = Stage::Velocity; // Infinity if the model cannot give its energy.
    std::vector<ShownContact> contacts_;
};

} // namespace carom::detail
