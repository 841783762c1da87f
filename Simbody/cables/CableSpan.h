// Frictionless cables that pass through points and wrap over obstacles. See docs/cables.md.
#pragma once

#include "Simbody/system/MultibodySystem.h"

#include <functional>

namespace carom {
CAROM_DEFINE_INDEX(ViaPointIndex);
namespace detail {
class Cable;
} // namespace detail
} // namespace carom

namespace SimTK::inline carom_abi {

SimTK_DEFINE_UNIQUE_INDEX_TYPE(CableSpanIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(CableSpanObstacleIndex);

enum class CableSpanAlgorithm {
    Scholz2015,   ///< The nearest path without kinks, even one that would slip off.
    MinimumLength ///< The nearest that is locally shortest. This is the default.
};

class CableSubsystem;

/// Geometry only: a CableSpring, or a force of your own, gives it tension. Copies refer to one
/// cable. It meets its obstacles and via points in the order in which they were added.
class CableSpan {
public:
    using ObstacleIndex = CableSpanObstacleIndex;
    using PointSink = std::function<void(Vec3 point_G)>;

    CableSpan() = default;
    CableSpan(CableSubsystem& cables, MobilizedBodyIndex originBody, const Vec3& originStation,
              MobilizedBodyIndex terminationBody, const Vec3& terminationStation);

    /// A Sphere, Ellipsoid, endless Cylinder, Torus or SmoothHeightMap. The hint, in the frame S,
    /// says on which side the cable starts. With none, it starts straight, or on the nearer side.
    ObstacleIndex addObstacle(MobilizedBodyIndex body, const Transform& X_BS,
                              const ContactGeometry& geometry, const Vec3& hint = Vec3(NaN));
    ObstacleIndex addObstacle(MobilizedBodyIndex body, const Transform& X_BS,
                              const std::shared_ptr<const ContactGeometry>& geometry,
                              const Vec3& hint = Vec3(NaN));
    int getNumObstacles() const;

    // Carom's own. The cable slides through a via point as through a small ring.
    carom::ViaPointIndex addViaPoint(MobilizedBodyIndex body, const Vec3& station);
    int getNumViaPoints() const;
    MobilizedBodyIndex getViaPointBodyIndex(carom::ViaPointIndex point) const;
    Vec3 getViaPointStation(carom::ViaPointIndex point) const;
    void setViaPointStation(carom::ViaPointIndex point, const Vec3& station);

    MobilizedBodyIndex getOriginBodyIndex() const;
    MobilizedBodyIndex getTerminationBodyIndex() const;
    Vec3 getOriginStation() const;
    Vec3 getTerminationStation() const;
    void setOriginBodyIndex(MobilizedBodyIndex body);
    void setTerminationBodyIndex(MobilizedBodyIndex body);
    void setOriginStation(const Vec3& station);
    void setTerminationStation(const Vec3& station);

    const MobilizedBodyIndex& getObstacleMobilizedBodyIndex(ObstacleIndex obstacle) const;
    const Transform& getObstacleTransformSurfaceToBody(ObstacleIndex obstacle) const;
    const ContactGeometry& getObstacleContactGeometry(ObstacleIndex obstacle) const;
    Vec3 getObstacleContactPointHint(ObstacleIndex obstacle) const;
    void setObstacleMobilizedBodyIndex(ObstacleIndex obstacle, MobilizedBodyIndex body);
    void setObstacleTransformSurfaceToBody(ObstacleIndex obstacle, const Transform& X_BS);
    void setObstacleContactGeometry(ObstacleIndex obstacle,
                                    const std::shared_ptr<const ContactGeometry>& geometry);
    void setObstacleContactPointHint(ObstacleIndex obstacle, const Vec3& hint);

    /// Of the geodesics that have no closed form. The default is 1e-9.
    Real getCurveSegmentAccuracy() const;
    void setCurveSegmentAccuracy(Real accuracy);
    /// The largest kink, in radians, that is not an error. The default is 1e-6, and the solver aims
    /// lower.
    Real getSmoothnessTolerance() const;
    void setSmoothnessTolerance(Real tolerance);
    int getSolverMaxIterations() const;
    void setSolverMaxIterations(int iterations);
    void setAlgorithm(CableSpanAlgorithm algorithm);

    // These need stage Position, and the rate and the power need Velocity.
    Real calcLength(const State& state) const;
    Real calcLengthDot(const State& state) const;
    /// A tension that is not positive does nothing.
    void applyBodyForces(const State& state, Real tension, Vector_<SpatialVec>& bodyForces) const;
    /// That which the tension gives to the bodies.
    Real calcCablePower(const State& state, Real tension) const;
    int getNumSolverIterations(const State& state) const;
    Real getSmoothness(const State& state) const;
    void calcDecorativePathPoints(const State& state, const PointSink& sink) const;

    bool isInContactWithObstacle(const State& state, ObstacleIndex obstacle) const;
    // As in Simbody, these three are NaN if it is not in contact. The frames have x along the
    // cable, and y along the normal.
    Real calcCurveSegmentArcLength(const State& state, ObstacleIndex obstacle) const;
    Transform calcCurveSegmentInitialFrenetFrame(const State& state, ObstacleIndex obstacle) const;
    Transform calcCurveSegmentFinalFrenetFrame(const State& state, ObstacleIndex obstacle) const;
    /// Evenly spaced, with both ends. It must be in contact.
    void calcCurveSegmentResampledPoints(const State& state, ObstacleIndex obstacle, int count,
                                         const PointSink& sink) const;

    const carom::detail::Cable& cable() const;

private:
    /// Invalidates the topology.
    carom::detail::Cable& updCable();

    carom::detail::Cable* cable_ = nullptr;
};

class CableSubsystem : public Subsystem {
public:
    CableSubsystem() = default;
    explicit CableSubsystem(MultibodySystem& system);
    CAROM_DOWNCASTS(CableSubsystem, Subsystem)

    const MultibodySystem& getMultibodySystem() const {
        return MultibodySystem::downcast(getSystem());
    }
    int getNumCables() const;
    const CableSpan& getCable(CableSpanIndex index) const;
    CableSpan& updCable(CableSpanIndex index) { return const_cast<CableSpan&>(getCable(index)); }
};

} // namespace SimTK::inline carom_abi
