// Decorations that are part of a model.
#pragma once

#include "SimTKcommon/geometry/DecorativeShapes.h"
#include "Simbody/system/MultibodySystem.h"

namespace carom::detail {

/// A line between stations on two bodies.
struct RubberBand {
    MobilizedBodyIndex body1;
    Vec3 station1;
    MobilizedBodyIndex body2;
    Vec3 station2;
    DecorativeLine line;

    DecorativeLine inGround(const SimbodyMatterSubsystem& matter, const State& state) const {
        return DecorativeLine(line)
            .setBodyId(GroundIndex)
            .setEndpoints(
                matter.getMobilizedBody(body1).findStationLocationInGround(state, station1),
                matter.getMobilizedBody(body2).findStationLocationInGround(state, station2));
    }
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

class DecorationSubsystem : public Subsystem {
public:
    explicit DecorationSubsystem(MultibodySystem& system);
    CAROM_DOWNCASTS(DecorationSubsystem, Subsystem)

    void addBodyFixedDecoration(MobilizedBodyIndex body, const Transform& X_BD,
                                const DecorativeGeometry& geometry);
    void addRubberBandLine(MobilizedBodyIndex body1, const Vec3& station1, MobilizedBodyIndex body2,
                           const Vec3& station2, const DecorativeLine& line);
    /// Adopts the generator, and calls it for the geometry of the stage given.
    void addDecorationGenerator(Stage stage, DecorationGenerator* generator);
};

} // namespace SimTK::inline carom_abi
