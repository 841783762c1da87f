#include "Simbody/cables/CableSpan.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/cables/detail/Cable.h"

namespace SimTK::inline carom_abi {

using namespace carom::detail;
using carom::ViaPointIndex;

namespace {

int placeOfObstacle(const Cable& cable, CableSpanObstacleIndex obstacle) {
    requireIndex("An obstacle of a cable", obstacle, std::ssize(cable.obstacles));
    return cable.obstacles[obstacle];
}
int placeOfVia(const Cable& cable, ViaPointIndex point) {
    requireIndex("A via point of a cable", point, std::ssize(cable.vias));
    return cable.vias[point];
}
int placeOfTermination(const Cable& cable) { return static_cast<int>(cable.fixtures.size()) - 1; }

/// Returns its index in the list of its kind.
int insertFixture(Cable& cable, std::vector<int>& list, const Cable::Fixture& fixture) {
    const Cable::Fixture checked = cable.checked(fixture);
    list.push_back(placeOfTermination(cable));
    cable.fixtures.push_back(std::exchange(cable.fixtures.back(), checked));
    return static_cast<int>(list.size()) - 1;
}

template <class Value>
void changeFixture(Cable& cable, int place, Value Cable::Fixture::* member,
                   const std::type_identity_t<Value>& value) {
    Cable::Fixture changed = cable.fixtures[place];
    changed.*member = value;
    cable.fixtures[place] = cable.checked(changed);
}

const ContactGeometry& requireObstacle(const ContactGeometry* geometry) {
    if (!geometry || geometry->isEmptyHandle()) failEmptyHandle("ContactGeometry");
    return *geometry;
}

const RouteStop& stopAt(const Cable& cable, const State& state, CableSpanObstacleIndex obstacle) {
    return cable.route(state).stops[placeOfObstacle(cable, obstacle)];
}

Transform frenetFrame(const RouteStop& stop, const SurfaceFrame& frame) {
    if (!stop.touches) return Transform().setToNaN();
    return {Rotation(UnitVec3(frame.tangent), XAxis, frame.normal, YAxis), frame.point};
}

} // namespace

CableSpan::CableSpan(CableSubsystem& cables, MobilizedBodyIndex originBody,
                     const Vec3& originStation, MobilizedBodyIndex terminationBody,
                     const Vec3& terminationStation) {
    const Cable draft(cables.getSubsystemGuts(), cables.getNumCables());
    const Cable::Fixture origin = draft.checked({originBody, originStation}),
                         termination = draft.checked({terminationBody, terminationStation});
    cable_ = &addCable(cables);
    cable_->fixtures = {origin, termination};
    cable_->handle = *this;
}

const Cable& CableSpan::cable() const {
    if (!cable_) failEmptyHandle("CableSpan");
    return *cable_;
}
Cable& CableSpan::updCable() {
    cable().owner().invalidateSubsystemTopologyCache();
    return *cable_;
}

CableSpanObstacleIndex CableSpan::addObstacle(MobilizedBodyIndex body, const Transform& X_BS,
                                              const ContactGeometry& geometry, const Vec3& hint) {
    return ObstacleIndex(insertFixture(updCable(), updCable().obstacles,
                                       {body, X_BS, requireObstacle(&geometry), hint}));
}
CableSpanObstacleIndex
CableSpan::addObstacle(MobilizedBodyIndex body, const Transform& X_BS,
                       const std::shared_ptr<const ContactGeometry>& geometry, const Vec3& hint) {
    return addObstacle(body, X_BS, requireObstacle(geometry.get()), hint);
}
int CableSpan::getNumObstacles() const { return static_cast<int>(cable().obstacles.size()); }

ViaPointIndex CableSpan::addViaPoint(MobilizedBodyIndex body, const Vec3& station) {
    return ViaPointIndex(insertFixture(updCable(), updCable().vias, {body, station}));
}
int CableSpan::getNumViaPoints() const { return static_cast<int>(cable().vias.size()); }
MobilizedBodyIndex CableSpan::getViaPointBodyIndex(ViaPointIndex point) const {
    return cable().fixtures[placeOfVia(cable(), point)].body;
}
Vec3 CableSpan::getViaPointStation(ViaPointIndex point) const {
    return cable().fixtures[placeOfVia(cable(), point)].X_BS.p();
}
void CableSpan::setViaPointStation(ViaPointIndex point, const Vec3& station) {
    changeFixture(updCable(), placeOfVia(cable(), point), &Cable::Fixture::X_BS, station);
}

MobilizedBodyIndex CableSpan::getOriginBodyIndex() const { return cable().fixtures.front().body; }
MobilizedBodyIndex CableSpan::getTerminationBodyIndex() const {
    return cable().fixtures.back().body;
}
Vec3 CableSpan::getOriginStation() const { return cable().fixtures.front().X_BS.p(); }
Vec3 CableSpan::getTerminationStation() const { return cable().fixtures.back().X_BS.p(); }
void CableSpan::setOriginBodyIndex(MobilizedBodyIndex body) {
    changeFixture(updCable(), 0, &Cable::Fixture::body, body);
}
void CableSpan::setOriginStation(const Vec3& station) {
    changeFixture(updCable(), 0, &Cable::Fixture::X_BS, station);
}
void CableSpan::setTerminationBodyIndex(MobilizedBodyIndex body) {
    changeFixture(updCable(), placeOfTermination(cable()), &Cable::Fixture::body, body);
}
void CableSpan::setTerminationStation(const Vec3& station) {
    changeFixture(updCable(), placeOfTermination(cable()), &Cable::Fixture::X_BS, station);
}

const MobilizedBodyIndex& CableSpan::getObstacleMobilizedBodyIndex(ObstacleIndex obstacle) const {
    return cable().fixtures[placeOfObstacle(cable(), obstacle)].body;
}
const Transform& CableSpan::getObstacleTransformSurfaceToBody(ObstacleIndex obstacle) const {
    return cable().fixtures[placeOfObstacle(cable(), obstacle)].X_BS;
}
const ContactGeometry& CableSpan::getObstacleContactGeometry(ObstacleIndex obstacle) const {
    return cable().fixtures[placeOfObstacle(cable(), obstacle)].geometry;
}
Vec3 CableSpan::getObstacleContactPointHint(ObstacleIndex obstacle) const {
    return cable().fixtures[placeOfObstacle(cable(), obstacle)].hint;
}
void CableSpan::setObstacleMobilizedBodyIndex(ObstacleIndex obstacle, MobilizedBodyIndex body) {
    changeFixture(updCable(), placeOfObstacle(cable(), obstacle), &Cable::Fixture::body, body);
}
void CableSpan::setObstacleTransformSurfaceToBody(ObstacleIndex obstacle, const Transform& X_BS) {
    changeFixture(updCable(), placeOfObstacle(cable(), obstacle), &Cable::Fixture::X_BS, X_BS);
}
void CableSpan::setObstacleContactGeometry(ObstacleIndex obstacle,
                                           const std::shared_ptr<const ContactGeometry>& geometry) {
    changeFixture(updCable(), placeOfObstacle(cable(), obstacle), &Cable::Fixture::geometry,
                  requireObstacle(geometry.get()));
}
void CableSpan::setObstacleContactPointHint(ObstacleIndex obstacle, const Vec3& hint) {
    changeFixture(updCable(), placeOfObstacle(cable(), obstacle), &Cable::Fixture::hint, hint);
}

Real CableSpan::getCurveSegmentAccuracy() const { return cable().settings.accuracy; }
Real CableSpan::getSmoothnessTolerance() const { return cable().settings.smoothness; }
int CableSpan::getSolverMaxIterations() const { return cable().settings.mostIterations; }
void CableSpan::setCurveSegmentAccuracy(Real accuracy) {
    updCable().settings.accuracy =
        std::clamp(requirePositive("A cable's accuracy", accuracy), Eps, 1e-4);
}
void CableSpan::setSmoothnessTolerance(Real tolerance) {
    updCable().settings.smoothness = requirePositive("A cable's smoothness tolerance", tolerance);
}
void CableSpan::setSolverMaxIterations(int iterations) {
    requireNonNegative("A cable's limit of iterations", iterations);
    updCable().settings.mostIterations = iterations;
}
void CableSpan::setAlgorithm(CableSpanAlgorithm algorithm) {
    updCable().settings.seeksMinimum = algorithm == CableSpanAlgorithm::MinimumLength;
}

Real CableSpan::calcLength(const State& state) const { return cable().route(state).length; }
Real CableSpan::calcLengthDot(const State& state) const { return cable().calcLengthRate(state); }
void CableSpan::applyBodyForces(const State& state, Real tension,
                                Vector_<SpatialVec>& bodyForces) const {
    cable().applyTension(state, tension, bodyForces);
}
Real CableSpan::calcCablePower(const State& state, Real tension) const {
    return -std::max(0.0, requireFinite("A cable's tension", tension)) * calcLengthDot(state);
}
int CableSpan::getNumSolverIterations(const State& state) const {
    return cable().route(state).iterations;
}
Real CableSpan::getSmoothness(const State& state) const { return cable().route(state).kink; }
void CableSpan::calcDecorativePathPoints(const State& state, const PointSink& sink) const {
    cable().tracePath(state, sink);
}

bool CableSpan::isInContactWithObstacle(const State& state, ObstacleIndex obstacle) const {
    return stopAt(cable(), state, obstacle).touches;
}

Real CableSpan::calcCurveSegmentArcLength(const State& state, ObstacleIndex obstacle) const {
    const RouteStop& stop = stopAt(cable(), state, obstacle);
    return stop.touches ? stop.length : NaN;
}
Transform CableSpan::calcCurveSegmentInitialFrenetFrame(const State& state,
                                                        ObstacleIndex obstacle) const {
    const RouteStop& stop = stopAt(cable(), state, obstacle);
    return frenetFrame(stop, stop.arc.start);
}
Transform CableSpan::calcCurveSegmentFinalFrenetFrame(const State& state,
                                                      ObstacleIndex obstacle) const {
    const RouteStop& stop = stopAt(cable(), state, obstacle);
    return frenetFrame(stop, stop.arc.end);
}

void CableSpan::calcCurveSegmentResampledPoints(const State& state, ObstacleIndex obstacle,
                                                int count, const PointSink& sink) const {
    if (!isInContactWithObstacle(state, obstacle))
        fail("The cable does not touch its obstacle {}, so it has no points there. Ask "
             "isInContactWithObstacle first.",
             int(obstacle));
    if (count < 2)
        failArgument("A cable was asked for {} points of an arc. Ask for 2 or more.", count);
    cable().sampleArc(stopAt(cable(), state, obstacle), count, sink);
}

} // namespace SimTK::inline carom_abi
