#include "Simbody/visualizer/detail/FrameMaker.h"

#include "Simbody/system/detail/Instant.h"

#include <fmt/format.h>

namespace carom::detail {

void FrameMaker::addPlot(Series series, std::function<Real(const State&)> value) {
    plots_.push_back({std::move(series), std::move(value)});
    castFor_ = {};
}

Frame FrameMaker::make(const State& state, Array_<DecorativeGeometry>& geometry) {
    system_.realize(state, plots_.empty() ? Stage::Velocity : Stage::Acceleration);
    const std::array<std::uint64_t, 3> shape{
        state.getTopologyTag().id, std::uint64_t(state.getNQ()), std::uint64_t(state.getNY())};
    if (shape != castFor_) recast(state);
    castFor_ = shape;
    const int bodyCount = static_cast<int>(cast_->bodies.size());

    Frame frame;
    frame.time = state.getTime();
    frame.cast = cast_;
    frame.fixed = fixed_;
    for (Stage stage = Stage::Model; stage <= state.getSystemStage(); ++stage)
        system_.calcDecorativeGeometryAndAppend(state, stage, geometry);
    frame.moving = movingLayers_.make(geometry, bodyCount);
    if (matter_) readPoses(state, frame.poses);
    readValues(state, frame.values);

    contacts_.clear();
    for (const ContactSource* source : contactSources_) source->appendContacts(state, contacts_);
    for (const auto& [point, force] : contacts_) {
        appendFloats(frame.contacts, point);
        appendFloats(frame.contacts, force);
    }
    for (const auto& [position, stress] :
         surfaces_ ? surfaces_->findVertices(state) : std::vector<ShownVertex>()) {
        appendFloats(frame.vertices, position);
        frame.vertices.push_back(float(stress));
    }
    return frame;
}

void FrameMaker::recast(const State& state) {
    const bool hasMatter = MultibodySystem::isInstanceOf(system_) &&
                           MultibodySystem::downcast(system_).hasMatterSubsystem();
    matter_ = hasMatter ? &MultibodySystem::downcast(system_).getMatterSubsystem() : nullptr;
    contactSources_.clear();
    for (SubsystemIndex i(0); i < system_.getNumSubsystems(); ++i)
        if (const auto* source =
                dynamic_cast<const ContactSource*>(&system_.getSubsystem(i).getSubsystemGuts()))
            contactSources_.push_back(source);

    Cast cast;
    cast.id = ++lastId_;
    cast.showsSkeleton = matter_ && matter_->getShowDefaultGeometry();
    cast.bodies.push_back({"Ground", 0, Vec3(0), Vec3(0), Vec3(0)});
    for (MobilizedBodyIndex b(1); matter_ && b < matter_->getNumBodies(); ++b) {
        const MobilizedBody& body = matter_->getMobilizedBody(b);
        cast.bodies.push_back(
            {body.getName().empty() ? fmt::format("body {}", int(b)) : body.getName(),
             body.getParentMobilizedBody().getMobilizedBodyIndex(),
             body.getDefaultInboardFrame().p(), body.getDefaultOutboardFrame().p(),
             body.getDefaultMassProperties().getMassCenter()});
    }
    surfaces_ = findGuts<SurfaceSource>(system_);
    if (surfaces_)
        for (const std::array<int, 3>& triangle : surfaces_->listTriangles())
            cast.corners.insert(cast.corners.end(), triangle.begin(), triangle.end());
    for (const Plot& plot : plots_) cast.series.push_back(plot.series);
    castVariables(state, cast);
    if (matter_)
        for (const char* name : {"total energy", "kinetic energy", "potential energy"})
            cast.series.push_back({"Energy", name});

    Array_<DecorativeGeometry> geometry;
    system_.calcDecorativeGeometryAndAppend(state, Stage::Topology, geometry);
    fixed_ = fixedLayers_.make(geometry, static_cast<int>(cast.bodies.size()));
    cast_ = std::make_shared<const Cast>(std::move(cast));
}

void FrameMaker::castVariables(const State& state, Cast& cast) {
    std::vector<std::string> names(state.getNY());
    for (MobilizedBodyIndex b(1); b < std::ssize(cast.bodies); ++b) {
        const MobilizedBody& body = matter_->getMobilizedBody(b);
        const int q = matter_->getQStart(state) + body.getFirstQIndex(state),
                  u = state.getUStart() + matter_->getUStart(state) + body.getFirstUIndex(state);
        for (int k = 0; k < body.getNumQ(state); ++k)
            names[q + k] = fmt::format("{} q{}", cast.bodies[b].name, k);
        for (int k = 0; k < body.getNumU(state); ++k)
            names[u + k] = fmt::format("{} u{}", cast.bodies[b].name, k);
    }

    plotted_.clear();
    const auto add = [&](const char* chart, int first, int count) {
        const std::string title =
            count <= MostPlottedVariables
                ? chart
                : fmt::format("{}: the first {} of {}", chart, MostPlottedVariables, count);
        for (int i = first; i < first + std::min(count, MostPlottedVariables); ++i) {
            plotted_.push_back(i);
            cast.series.push_back(
                {title, names[i].empty() ? system_.describeVariable(state, i) : names[i]});
        }
    };
    add("Coordinates", 0, state.getNQ());
    add("Speeds", state.getUStart(), state.getNU());
    // Those of a mesh are many, and the picture shows them better.
    if (!surfaces_) add("Variables", state.getZStart(), state.getNZ());
}

// A call of getBodyTransform would have the State keep those results up to date at every step.
void FrameMaker::readPoses(const State& state, std::vector<float>& poses) const {
    const Instant at(Matter::of(*matter_), state);
    poses.reserve(std::size_t(7) * (at.tree.size() - 1));
    for (int b = 1; b < at.tree.size(); ++b) appendPose(poses, calcBodyPose(at.tree, at.cache, b));
}

void FrameMaker::readValues(const State& state, std::vector<Real>& values) {
    values.reserve(cast_->series.size());
    for (const Plot& plot : plots_) values.push_back(plot.value(state));
    const Vector& y = state.getY();
    for (const int i : plotted_) values.push_back(y[i]);
    if (!matter_) return;
    const Real kinetic = MultibodySystem::downcast(system_).calcKineticEnergy(state),
               potential = readPotentialEnergy(state);
    values.insert(values.end(), {kinetic + potential, kinetic, potential});
}

// A program that never asks for the energy may have forces that cannot give it.
Real FrameMaker::readPotentialEnergy(const State& state) {
    while (energyStage_ < Stage::Infinity) {
        try {
            system_.realize(state, energyStage_);
            return MultibodySystem::downcast(system_).calcPotentialEnergy(state);
        } catch (const std::exception& error) {
            energyStage_ = energyStage_ == Stage::Velocity ? Stage::Dynamics : Stage::Infinity;
            if (energyStage_ == Stage::Infinity)
                recording_.addNote(
                    fmt::format("The potential energy is not plotted. {}", error.what()));
        }
    }
    return NaN;
}

} // namespace carom::detail
