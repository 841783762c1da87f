// The interface of constraints: Carom's own, and users'.
#pragma once

#include "Simbody/constraints/Constraint.h"

namespace carom {

namespace detail {
struct Instant;
} // namespace detail

/// How many equations hold the positions, how many only the velocities, and how many only the
/// accelerations.
struct EquationCounts {
    int position = 0;
    int velocity = 0;
    int acceleration = 0;

    int total() const { return position + velocity + acceleration; }
    /// How many have an error at a stage.
    int at(Stage stage) const {
        return stage <= Stage::Position   ? position
               : stage == Stage::Velocity ? position + velocity
                                          : total();
    }
};

struct ConstraintStructure {
    EquationCounts counts;
    std::vector<int> bodies;     ///< By ConstrainedBodyIndex.
    std::vector<int> mobilizers; ///< By ConstrainedMobilizerIndex.
    int ancestor = 0;
    bool isDisabledByDefault = false;
};

/// The motion of a constraint's bodies in their ancestor frame A, by ConstrainedBodyIndex. Only
/// what the stage in hand has computed may be read.
struct ConstrainedMotion {
    const State& state;
    const Transform* X_AB;
    const SpatialVec* V_AB;
    const SpatialVec* A_AB;
    const Real* udot; ///< Laid out as the matter's u. Null stands for zeros.
    const detail::Instant& at;

    // For the accelerations in hand, which need not be the State's.
    Real getUDot(MobilizedBodyIndex body, int which) const;
    Real getQDotDot(MobilizedBodyIndex body, int which) const;
};

/// A constraint's rows of G. Each row is what a multiplier of one gives: a force at the origin of
/// each constrained body, expressed in A, and a force on each constrained mobilizer. They start at
/// zero.
class ConstraintRows {
public:
    ConstraintRows(const ConstraintElement& element, const detail::Instant& at,
                   SpatialVec* onBodies, Vec6* onSpeeds, int rowCount)
        : element_(&element), at_(&at), onBodies_(onBodies), onSpeeds_(onSpeeds),
          rowCount_(rowCount) {}

    SpatialVec& onBody(int row, ConstrainedBodyIndex body) {
        return onBodies_[body * rowCount_ + row];
    }
    Real& onSpeed(int row, ConstrainedMobilizerIndex mobilizer, int which) {
        return onSpeeds_[mobilizer * rowCount_ + row][which];
    }
    /// Adds the derivative of an error by a q, which is turned into those by the speeds.
    void addOnCoordinate(int row, ConstrainedMobilizerIndex mobilizer, int which, Real derivative);

private:
    const ConstraintElement* element_;
    const detail::Instant* at_;
    SpatialVec* onBodies_;
    Vec6* onSpeeds_;
    int rowCount_;
};

/// An element gives its errors and its rows. The velocity and acceleration errors are mostly
/// products with the rows, so the engine forms those, and the element only completes them. Give one
/// to Constraint's constructor.
class ConstraintElement : public StagedElement {
public:
    ConstraintElement(const SimbodyMatterSubsystem& matter, const EquationCounts& counts);

    /// Writes the position errors, and the rows unless they are late.
    virtual void calcPosition(const ConstrainedMotion& motion, Real* errors,
                              ConstraintRows& rows) const = 0;
    /// On entry the errors hold the products of the rows with the velocities of the bodies.
    virtual void completeVelocityErrors(const ConstrainedMotion&, Real* /*errors*/) const {}
    /// On entry the errors hold the products of the rows with the accelerations of the bodies.
    virtual void completeAccelerationErrors(const ConstrainedMotion& motion,
                                            Real* errors) const = 0;

    /// True if the rows need more than the positions. They are then asked for only when they are
    /// needed, and the functions above must overwrite their errors.
    virtual bool hasLateRows() const { return false; }
    /// Writes the rows of the equations that have an error at the stage.
    virtual void calcLateRows(const ConstrainedMotion&, Stage, ConstraintRows&) const {}

    // A body or mobilizer that is added again keeps its index.
    ConstrainedBodyIndex addConstrainedBody(const MobilizedBody& body);
    ConstrainedMobilizerIndex addConstrainedMobilizer(const MobilizedBody& body);
    MobilizedBodyIndex getMobilizedBodyIndexOfConstrainedBody(ConstrainedBodyIndex index) const;
    MobilizedBodyIndex
    getMobilizedBodyIndexOfConstrainedMobilizer(ConstrainedMobilizerIndex index) const;
    const SimbodyMatterSubsystem& getMatterSubsystem() const;
    /// Throws until the element has been given to a Constraint.
    const Constraint& getConstraint() const;
    void invalidateTopologyCache() const;

    /// Such as "constraint 2 (Rod, on bodies 0 and 3)".
    std::string describe() const;
    const ConstraintStructure& structure() const { return structure_; }

protected:
    // These invalidate the topology.
    void setEquationCounts(const EquationCounts& counts);
    ConstraintStructure& updStructure();

private:
    friend class SimTK::Constraint;
    friend class detail::Matter;
    int addTo(std::vector<int>& bodies, const MobilizedBody& body);

    detail::Matter* matter_;
    ConstraintStructure structure_;
    ConstraintIndex index_;
    Constraint handle_;
};

} // namespace carom
