// The numbers that a State keeps for its ConstraintPlan.
#pragma once

#include "Simbody/constraints/detail/ConstraintPlan.h"
#include "Simmath/linear/detail/GramFactor.h"

namespace carom::detail {

/// The arguments of users' functions, which keep their capacity from one call to the next.
struct CallScratch {
    Array_<Transform, ConstrainedBodyIndex> poses;
    Array_<SpatialVec, ConstrainedBodyIndex> spatials;
    Array_<Real, ConstrainedQIndex> likeQ;
    Array_<Real, ConstrainedUIndex> likeU;
    Array_<Real> byEquation;
    std::vector<Real> arguments;

    Array_<int> derivatives;
};

struct ConstraintCache {
    /// Which equations a result is for, and the version of the stage that it depends on.
    struct Stamp {
        int rowCount = -1;
        StageVersion version = 0;

        bool operator==(const Stamp&) const = default;
    };

    std::shared_ptr<const ConstraintPlan> sizedFor;

    std::vector<Transform> X_AB;
    std::vector<SpatialVec> V_AB;
    std::vector<SpatialVec> bodyRows; ///< See ConstraintRows.
    std::vector<Vec6> speedRows;

    std::vector<Real> G; ///< Laid out by the plan's pattern.
    /// By equation: the squares of the torque and of the force that its entries are made from.
    std::vector<Vec2> rowScales;
    Stamp stampOfG;

    std::vector<Real> Y;   ///< G * inverse(~L), for M = L D ~L. Laid out as G.
    GramFactor massMetric; ///< Of G * inverse(M) * ~G = Y * inverse(D) * ~Y.
    Stamp stampOfMassMetric;
    GramFactor plainMetric; ///< Of G * diagonal * ~G.
    std::vector<Real> plainWeights;

    // Work space.
    std::vector<SpatialVec> A_AB;    ///< For one constraint.
    std::vector<Real> ownErrors;     ///< Likewise.
    std::vector<SpatialVec> carried; ///< Likewise: by step, then by row.
    std::vector<Real> rowSizes;      ///< By equation.
    std::vector<Real> byEquation;
    std::vector<Real> change;     ///< Laid out as u.
    std::vector<Real> drivenUDot; ///< Likewise.
    std::vector<SpatialVec> drivenA;
    std::vector<Real> changeOfQ;            ///< What `change` does to q.
    std::vector<SpatialVec> changeOfBodies; ///< What it does to the velocities of the bodies.
    std::vector<Real> original;             ///< The q or u that a projection started from.
    std::vector<Real> accepted;             ///< The best that it has found.
    CallScratch calls;

    void sizeFor(const std::shared_ptr<const ConstraintPlan>& plan, const Tree& tree);
};

} // namespace carom::detail
