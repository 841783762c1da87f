#include "Simbody/cables/detail/Cable.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

struct LastRoute {
    std::vector<RouteStop> stops;
    long long serial = 0;
    Real time = NaN;
};

} // namespace

const SimbodyMatterSubsystem& Cable::matter() const {
    return MultibodySystem::downcast(owner_->getSystem()).getMatterSubsystem();
}

Cable::Fixture Cable::checked(const Fixture& fixture) const {
    requireIndex("A body of a cable", fixture.body, matter().getNumBodies());
    if (!fixture.X_BS.isFinite() || fixture.hint.isInf())
        failArgument(
            "A station, frame or hint of cable {} on body {} is not finite. Give finite numbers.",
            index_, int(fixture.body));
    if (!fixture.geometry.isEmptyHandle() && !hasGeodesics(fixture.geometry.shape()))
        failArgument("Cable {} cannot wrap over this ContactGeometry::{}. Use a Sphere, Ellipsoid, "
                     "endless Cylinder, Torus or SmoothHeightMap.",
                     index_, nameOf(fixture.geometry.shape().type));
    return fixture;
}

void Cable::allocate(State& state) const {
    CableRoute start;
    for (const Fixture& fixture : fixtures) start.stops.emplace_back().point = fixture.hint;
    variable_ = owner_->allocateAutoUpdateDiscreteVariable(
        state, Stage::Position, new Value<CableRoute>(start), Stage::Position);
    // At this stage, so that it goes with a copy of the State.
    last_ = owner_->allocateLazyCacheEntry(state, Stage::Topology, new Value<LastRoute>());
}

const CableRoute& Cable::route(const State& state) const {
    state.requireStage(Stage::Position, "CableSpan");
    auto& route = valueAs<CableRoute>(owner_->updDiscreteVarUpdateValue(state, variable_));
    if (owner_->isDiscreteVarUpdateValueRealized(state, variable_)) return route;

    // The trials of a step each start from the step's beginning. A sweep of poses goes from one to
    // the next.
    const auto& stepped = valueAs<CableRoute>(owner_->getDiscreteVariable(state, variable_));
    auto& last = valueAs<LastRoute>(owner_->updCacheEntry(state, last_));
    route.serial = stepped.serial + 1;
    route.stops =
        last.serial == route.serial && (stepped.serial == 0 || last.time == state.getTime())
            ? last.stops
            : stepped.stops;
    requireSize("The obstacles and points of a cable in this State", std::ssize(route.stops),
                std::ssize(fixtures));
    const SimbodyMatterSubsystem& bodies = matter();
    for (std::size_t i = 0; const Fixture& fixture : fixtures) {
        RouteStop& stop = route.stops[i++];
        stop.shape = fixture.geometry.isEmptyHandle() ? nullptr : &fixture.geometry.shape();
        stop.X_GS = bodies.getMobilizedBody(fixture.body).getBodyTransform(state) * fixture.X_BS;
    }
    if (const auto failure = route.follow(settings)) {
        const auto obstacle = std::ranges::find(obstacles, failure->first);
        fail("At t = {}, {}cable {} {}.", Shown{state.getTime()},
             obstacle == obstacles.end()
                 ? ""
                 : fmt::format("obstacle {} of ", obstacle - obstacles.begin()),
             index_, failure->second);
    }
    last.stops = route.stops;
    last.serial = route.serial;
    last.time = state.getTime();
    owner_->markDiscreteVarUpdateValueRealized(state, variable_);
    return route;
}

template <class Visit> void Cable::forEachPull(const State& state, Visit visit) const {
    const CableRoute& path = route(state);
    const SimbodyMatterSubsystem& bodies = matter();
    path.forEachLine([&](int i, int j) {
        const Vec3 &from = path.stops[i].arc.end.point, &to = path.stops[j].arc.start.point;
        if (from == to) {
            if (fixtures[i].body == fixtures[j].body) return;
            fail("At t = {}, two points of cable {} coincide, so it has no direction. Keep them "
                 "apart.",
                 Shown{state.getTime()}, index_);
        }
        const MobilizedBody &first = bodies.getMobilizedBody(fixtures[i].body),
                            &second = bodies.getMobilizedBody(fixtures[j].body);
        const Vec3 direction = (to - from).normalize();
        visit(first, from - first.getBodyOriginLocation(state), direction);
        visit(second, to - second.getBodyOriginLocation(state), -direction);
    });
}

// The path is stationary, so its sliding over the obstacles adds nothing to the rate.
Real Cable::calcLengthRate(const State& state) const {
    state.requireStage(Stage::Velocity, "CableSpan::calcLengthDot");
    Real rate = 0;
    forEachPull(state, [&](const MobilizedBody& body, const Vec3& offset, const Vec3& pull) {
        rate -= dot(pull, shiftVelocityBy(body.getBodyVelocity(state), offset)[1]);
    });
    return rate;
}

void Cable::applyTension(const State& state, Real tension, Vector_<SpatialVec>& bodyForces) const {
    requireSize("The body forces given to a cable", bodyForces.size(), matter().getNumBodies());
    if (requireFinite("A cable's tension", tension) <= 0) return;
    forEachPull(state, [&](const MobilizedBody& body, const Vec3& offset, const Vec3& pull) {
        bodyForces[body.getMobilizedBodyIndex()] += tension * SpatialVec(offset % pull, pull);
    });
}

void Cable::sampleArc(const RouteStop& stop, int count, const CableSpan::PointSink& sink) const {
    SurfaceFrame frame = findSurfaceFrame(*stop.shape, stop.point, stop.tangent);
    for (int i = 1; i < count; ++i) {
        sink(stop.X_GS * frame.point);
        frame = shootGeodesic(*stop.shape, frame, stop.length / (count - 1), settings.accuracy).end;
    }
    sink(stop.arc.end.point);
}

void Cable::tracePath(const State& state, const CableSpan::PointSink& sink) const {
    for (const RouteStop& stop : route(state).stops) {
        if (!stop.shape) sink(stop.arc.start.point);
        else if (stop.touches)
            sampleArc(stop, 2 + static_cast<int>(8 * stop.length / finestSizeOf(*stop.shape)),
                      sink);
    }
}

} // namespace carom::detail
