#include "Simbody/visualizer/DecorationSubsystem.h"

namespace SimTK::inline carom_abi {

namespace {

class DecorationSet final : public Subsystem::Guts {
public:
    DecorationSet() : Guts("DecorationSubsystem", "1") {}

    static DecorationSet& of(DecorationSubsystem& handle) {
        return static_cast<DecorationSet&>(handle.updSubsystemGuts());
    }

    Array_<DecorativeGeometry> fixed;
    std::vector<carom::detail::RubberBand> rubberBands;
    std::vector<std::pair<Stage, std::unique_ptr<DecorationGenerator>>> generators;

private:
    bool isIdleAtImpl(Stage) const override { return true; }
    int calcDecorativeGeometryAndAppendImpl(const State& state, Stage stage,
                                            Array_<DecorativeGeometry>& geometry) const override {
        if (stage == Stage::Topology) geometry.insert(geometry.end(), fixed.begin(), fixed.end());
        if (stage == Stage::Position)
            for (const auto& band : rubberBands)
                geometry.push_back(band.inGround(
                    MultibodySystem::downcast(getSystem()).getMatterSubsystem(), state));
        for (const auto& [ownStage, generator] : generators)
            if (ownStage == stage) generator->generateDecorations(state, geometry);
        return 0;
    }
};

} // namespace

DecorationSubsystem::DecorationSubsystem(MultibodySystem& system) {
    adoptSubsystemGuts(std::make_unique<DecorationSet>());
    system.adoptSubsystem(*this);
}

bool DecorationSubsystem::isInstanceOf(const Subsystem& handle) {
    return handle.hasGuts() &&
           dynamic_cast<const DecorationSet*>(&handle.getSubsystemGuts()) != nullptr;
}

void DecorationSubsystem::addBodyFixedDecoration(MobilizedBodyIndex body, const Transform& X_BD,
                                                 const DecorativeGeometry& geometry) {
    DecorationSet::of(*this).fixed.push_back(geometry.placedOn(body, X_BD));
}

void DecorationSubsystem::addRubberBandLine(MobilizedBodyIndex body1, const Vec3& station1,
                                            MobilizedBodyIndex body2, const Vec3& station2,
                                            const DecorativeLine& line) {
    DecorationSet::of(*this).rubberBands.push_back({body1, station1, body2, station2, line});
}

void DecorationSubsystem::addDecorationGenerator(Stage stage, DecorationGenerator* generator) {
    if (!generator) carom::detail::failEmptyHandle("DecorationGenerator");
    DecorationSet::of(*this).generators.emplace_back(stage, generator);
}

} // namespace SimTK::inline carom_abi
