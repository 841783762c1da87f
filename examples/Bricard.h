// The rectangular Bricard linkage of the IFToMM benchmarks: five rods and six pins on the edges of
// a cube. By count it is rigid, but one equation is redundant at every pose, so it swings.
#pragma once

#include "Carom.h"

#include <array>

namespace carom {

struct Bricard {
    static constexpr int RodCount = 5;
    // At the start, when every body's frame is parallel to Ground's.
    static inline const std::array<Vec3, 6> Pins{Vec3(0, 0, 0),  Vec3(1, 0, 0),  Vec3(1, -1, 0),
                                                 Vec3(1, -1, 1), Vec3(0, -1, 1), Vec3(0, 0, 1)};
    static Rotation pinFrame(int pin) { return {UnitVec3(CoordinateAxis((1 + pin) % 3)), ZAxis}; }

    /// A rod's origin is at its first pin. The inertias are central, and the mass is 1.
    static MassProperties rod(int i, Real across, Real along) {
        const Vec3 span = Pins[i + 1] - Pins[i];
        const Inertia central(Vec3(across) + (along - across) * span.abs());
        return {1, span / 2, central.shiftFromMassCenter(span / 2, 1)};
    }

    /// A pin, made of five equations.
    static void addPin(MobilizedBody& first, const Transform& X_1P, MobilizedBody& second,
                       const Transform& X_2P) {
        Constraint::Ball(first, X_1P.p(), second, X_2P.p());
        Constraint::ConstantAngle(first, X_1P.z(), second, X_2P.x());
        Constraint::ConstantAngle(first, X_1P.z(), second, X_2P.y());
    }

    explicit Bricard(Real across = 1.0 / 12, Real along = 0) {
        Force::Gravity(forces, matter, -YAxis, 9.81);
        MobilizedBody last = matter.Ground();
        for (int i = 0; i < RodCount; ++i) {
            const Transform onParent(pinFrame(i), Pins[i] - Pins[std::max(0, i - 1)]);
            last = rods[i] = MobilizedBody::Pin(last, onParent, rod(i, across, along), pinFrame(i));
        }
        addPin(last, {pinFrame(5), Pins[5] - Pins[4]}, matter.Ground(), {pinFrame(5), Pins[5]});
    }

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    std::array<MobilizedBody, RodCount> rods;
};

} // namespace carom
