#include "Simbody/assembly/Observations.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/system/detail/Instant.h"

#include <map>

namespace carom::detail {

/// An entry of the inverse of N: the speed that a unit rate of a free coordinate gives.
struct SpeedOfCoordinate {
    int speed;
    int freeQ;
    Real value;
};

namespace {

// What differs between a point and a frame.

Vec3 unobserved(const Vec3&) { return Vec3(NaN); }
Rotation unobserved(const Rotation&) { return {Mat33(1) * NaN, true}; }
Vec3 placeInGround(const Transform& X_GB, const Vec3& station) { return X_GB * station; }
Rotation placeInGround(const Transform& X_GB, const Rotation& R_BS) { return X_GB.R() * R_BS; }
Vec3 originOf(const Vec3& station) { return station; }
Vec3 originOf(const Rotation&) { return Vec3(0); }

/// The shift, or the turn, that takes what was observed to what the model has, in Ground.
Vec3 calcMiss(const Vec3& model, const Vec3& observed) { return model - observed; }
Vec3 calcMiss(const Rotation& model, const Rotation& observed) {
    const Vec4 turn = Rotation(model * ~observed).convertRotationToAngleAxis();
    return turn[0] * turn.getSubVec<3>(1);
}

/// The rate of the miss when the item has the velocity V.
Vec3 calcMissRate(const Vec3&, const Vec3&, const SpatialVec& V) { return V[1]; }
Vec3 calcMissRate(const Rotation&, const Vec3& miss, const SpatialVec& V) {
    const Real half = miss.norm() / 2,
               bend = half < 1e-3 ? 1.0 / 12 : (1 - half / std::tan(half)) / square(2 * half);
    return V[0] - miss % V[0] / 2 + bend * (miss % (miss % V[0]));
}

/// The gradient of half the square of the miss, as a force at the item.
SpatialVec pullOf(const Vec3&, const Vec3& miss) { return {Vec3(0), miss}; }
SpatialVec pullOf(const Rotation&, const Vec3& miss) { return {miss, Vec3(0)}; }

std::vector<SpeedOfCoordinate> listSpeedsOfCoordinates(const Assembler& assembler,
                                                       const State& state) {
    const auto at = Instant::of(assembler.getMatterSubsystem(), state, Stage::Position,
                                "An assembly condition's Jacobian");
    std::vector<SpeedOfCoordinate> entries;
    for (const Joint& joint : at.tree.joints)
        for (int i = 0; i < joint.nq; ++i) {
            const Assembler::FreeQIndex free = assembler.getFreeQIndexOfQ(QIndex(joint.q + i));
            if (!free.isValid()) continue;
            Vec7 rates(0);
            Vec6 speeds(0);
            rates[i] = 1;
            multiplyByRateMap(joint, at.q.from(joint.q), at.u + joint.u, {RateMap::NInv}, &rates[0],
                              &speeds[0]);
            for (int j = 0; j < joint.nu; ++j)
                if (speeds[j] != 0) entries.push_back({joint.u + j, free, speeds[j]});
        }
    return entries;
}

} // namespace

template <class Place, class Index> struct ObservedCondition<Place, Index>::Data {
    Array_<Item, Index> items;
    std::map<std::string, Index> byName;
    Array_<Index, ObservationIx> order;
    Array_<Place, ObservationIx> observations;
    bool isOrderDefined = false;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type.
#define CAROM_MEMBER(Result)                                                                       \
    template <class Place, class Index> Result ObservedCondition<Place, Index>

CAROM_MEMBER()::ObservedCondition(const char* name)
    : AssemblyCondition(name), data_(std::make_unique<Data>()) {}
CAROM_MEMBER()::~ObservedCondition() = default;

CAROM_MEMBER(Index)::add(const String& name, MobilizedBodyIndex body, const Place& onBody,
                         Real weight) {
    const Index index(count());
    const String own = String::trimWhiteSpace(name).empty()
                           ? String(fmt::format("_UNNAMED_{}", int(index)))
                           : String::trimWhiteSpace(name);
    requireNonNegative("The weight of a marker or sensor", weight);
    if (!onBody.isFinite())
        failArgument("The place of \"{}\" on its body holds NaN or infinity. Give finite numbers.",
                     own.c_str());
    if (!data_->byName.emplace(own, index).second)
        failArgument("The name \"{}\" is already that of a marker or sensor. Give each its own.",
                     own.c_str());
    uninitializeAssembler();
    data_->items.push_back({own, body, onBody, weight, {}});
    if (std::exchange(data_->isOrderDefined, false)) {
        data_->order.clear();
        data_->observations.clear();
    }
    for (Index next(getNumObservations()); next < count(); ++next) {
        data_->items[next].observation = ObservationIx(int(next));
        data_->order.push_back(next);
        data_->observations.push_back(unobserved(onBody));
    }
    return index;
}

CAROM_MEMBER(void)::defineObservationOrder(const Array_<Index>& order) {
    Array_<Index, ObservationIx> chosen = order;
    if (order.empty())
        for (Index index(0); index < count(); ++index) chosen.push_back(index);
    Array_<ObservationIx, Index> observationOf(count());
    for (ObservationIx o(0); o < chosen.size(); ++o) {
        if (!chosen[o].isValid()) continue;
        const Item& own = item(chosen[o]);
        if (std::exchange(observationOf[chosen[o]], o).isValid())
            failArgument("The order of the observations lists \"{}\" twice. List each marker or "
                         "sensor once.",
                         own.name.c_str());
    }
    uninitializeAssembler();
    for (Index index(0); index < count(); ++index)
        data_->items[index].observation = observationOf[index];
    data_->order = chosen;
    data_->observations.assign(chosen.size(), unobserved(Place()));
    data_->isOrderDefined = true;
}

CAROM_MEMBER(void)::defineObservationOrder(const Array_<String>& names) {
    Array_<Index> order;
    for (const String& name : names) order.push_back(find(name));
    defineObservationOrder(order);
}

CAROM_MEMBER(void)::defineObservationOrder(int count, const char* const* names) {
    if (count < 0) failNegativeSize("defineObservationOrder", count);
    defineObservationOrder(Array_<String>(names, names + count));
}

CAROM_MEMBER(int)::count() const { return data_->items.size(); }
CAROM_MEMBER(auto)::item(Index index) const -> const Item& {
    requireIndex("A marker or sensor", index, count());
    return data_->items[index];
}
CAROM_MEMBER(Index)::itemOf(ObservationIx index) const { return data_->order.at(index); }

CAROM_MEMBER(Index)::find(const String& name) const {
    const auto found = data_->byName.find(name);
    return found == data_->byName.end() ? Index() : found->second;
}

CAROM_MEMBER(Array_<Index>)::findOnBody(MobilizedBodyIndex body) const {
    Array_<Index> found;
    for (Index index(0); index < count(); ++index)
        if (item(index).body == body) found.push_back(index);
    return found;
}

CAROM_MEMBER(void)::changeWeight(Index index, Real weight) {
    requireIndex("A marker or sensor", index, count());
    data_->items[index].weight = requireNonNegative("The weight of a marker or sensor", weight);
}

CAROM_MEMBER(int)::getNumObservations() const { return data_->observations.size(); }
CAROM_MEMBER(auto)::getAllObservations() const -> const Array_<Place, ObservationIx>& {
    return data_->observations;
}
CAROM_MEMBER(const Place&)::getObservation(ObservationIx index) const {
    requireIndex("An observation", index, getNumObservations());
    return data_->observations[index];
}

CAROM_MEMBER(void)::moveOneObservation(ObservationIx index, const Place& observed) {
    requireIndex("An observation", index, getNumObservations());
    data_->observations[index] = observed;
}

CAROM_MEMBER(void)::moveAllObservations(const Array_<Place>& observed) {
    requireSize("moveAllObservations", observed.size(), getNumObservations());
    data_->observations.assign(observed.begin(), observed.end());
}

CAROM_MEMBER(Place)::findCurrent(Index index) const {
    initializeAssembler();
    return placeInGround(getMatterSubsystem()
                             .getMobilizedBody(item(index).body)
                             .getBodyTransform(getAssembler().getInternalState()),
                         item(index).onBody);
}

CAROM_MEMBER(Real)::findCurrentError(Index index) const {
    if (!hasObservation(index) || !getObservation(observationOf(index)).isFinite()) return 0;
    return calcMiss(findCurrent(index), getObservation(observationOf(index))).norm();
}

/// Calls visit(index, its share of the weight, its miss) for each item that counts.
template <class Place, class Index>
template <class Visit>
void ObservedCondition<Place, Index>::forEachObserved(const State& state, Visit visit) const {
    const auto counts = [this](const Item& own) {
        return own.weight > 0 && own.observation.isValid() &&
               data_->observations[own.observation].isFinite();
    };
    Real total = 0;
    for (const Item& own : data_->items) total += counts(own) ? own.weight : 0;
    const SimbodyMatterSubsystem& matter = getMatterSubsystem();
    MobilizedBodyIndex body; // The items of one body mostly come together.
    Transform X_GB;
    for (Index index(0); index < count(); ++index) {
        const Item& own = data_->items[index];
        if (!counts(own)) continue;
        if (std::exchange(body, own.body) != own.body)
            X_GB = matter.getMobilizedBody(body).getBodyTransform(state);
        visit(index, own.weight / total,
              calcMiss(placeInGround(X_GB, own.onBody), data_->observations[own.observation]));
    }
}

CAROM_MEMBER(int)::initializeCondition() const {
    for (const Item& own : data_->items)
        requireIndex("The body of a marker or sensor", own.body,
                     getMatterSubsystem().getNumBodies());
    return 0;
}

CAROM_MEMBER(int)::getNumErrors(const State&) const { return 3 * count(); }

CAROM_MEMBER(int)::calcErrors(const State& state, Vector& errors) const {
    errors = Vector(3 * count(), 0.0);
    forEachObserved(state, [&](Index index, Real share, const Vec3& miss) {
        for (int i = 0; i < 3; ++i) errors[3 * index + i] = std::sqrt(share) * miss[i];
    });
    return 0;
}

CAROM_MEMBER(int)::calcErrorJacobian(const State& state, Matrix& J) const {
    J.resize(3 * count(), getNumFreeQs());
    J.setToZero();
    const SimbodyMatterSubsystem& matter = getMatterSubsystem();
    const std::vector<SpeedOfCoordinate> entries = listSpeedsOfCoordinates(getAssembler(), state);
    MobilizedBodyIndex body;
    RowVector_<SpatialVec> bySpeed;
    std::vector<std::pair<int, SpatialVec>>
        moves; // Of the body's origin, by the coordinates that move it.
    forEachObserved(state, [&](Index index, Real share, const Vec3& miss) {
        const Item& own = item(index);
        if (std::exchange(body, own.body) != own.body) {
            matter.calcFrameJacobian(state, body, Vec3(0), bySpeed);
            moves.clear();
            for (const auto& [speed, freeQ, value] : entries)
                if (bySpeed[speed].normSqr() > 0) moves.emplace_back(freeQ, value * bySpeed[speed]);
        }
        const Vec3 offset =
            matter.getMobilizedBody(body).getBodyRotation(state) * originOf(own.onBody);
        const Real weight = std::sqrt(share);
        for (const auto& [freeQ, move] : moves) {
            const Vec3 rate =
                weight * calcMissRate(own.onBody, miss, shiftVelocityBy(move, offset));
            for (int i = 0; i < 3; ++i) J(3 * index + i, freeQ) += rate[i];
        }
    });
    return 0;
}

CAROM_MEMBER(int)::calcGoal(const State& state, Real& goal) const {
    goal = 0;
    forEachObserved(
        state, [&](Index, Real share, const Vec3& miss) { goal += share * miss.normSqr() / 2; });
    return 0;
}

CAROM_MEMBER(int)::calcGoalGradient(const State& state, Vector& gradient) const {
    Array_<MobilizedBodyIndex> bodies;
    Array_<Vec3> origins;
    std::vector<SpatialVec> pulls;
    forEachObserved(state, [&](Index index, Real share, const Vec3& miss) {
        const Item& own = item(index);
        bodies.push_back(own.body);
        origins.push_back(originOf(own.onBody));
        pulls.push_back(pullOf(own.onBody, share * miss));
    });
    Vector bySpeed;
    getMatterSubsystem().multiplyByFrameJacobianTranspose(
        state, bodies, origins, Vector_<SpatialVec>(static_cast<int>(pulls.size()), pulls.data()),
        bySpeed);
    gradient = convertToFreeQs(state, bySpeed);
    return 0;
}

#undef CAROM_MEMBER

template class ObservedCondition<Vec3, MarkerIndex>;
template class ObservedCondition<Rotation, SensorIndex>;

} // namespace carom::detail

namespace SimTK::inline carom_abi {

Array_<Markers::MarkerIx> Markers::getMarkersOnBody(MobilizedBodyIndex body) const {
    return findOnBody(body);
}
Array_<OrientationSensors::OSensorIx>
OrientationSensors::getOSensorsOnBody(MobilizedBodyIndex body) const {
    return findOnBody(body);
}

} // namespace SimTK::inline carom_abi
