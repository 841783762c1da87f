// Goals for inverse kinematics: points or frames on the bodies that are to follow what was
// measured.
#pragma once

#include "SimTKcommon/utilities/detail/Owned.h"
#include "Simbody/assembly/Assembler.h"

namespace carom::detail {

CAROM_DEFINE_INDEX(MarkerIndex);
CAROM_DEFINE_INDEX(SensorIndex);
CAROM_DEFINE_INDEX(ObservationIndex);

/// Items on bodies, each a Vec3 or a Rotation, and their observations in Ground. The goal is half
/// the weighted mean of the squared distances, or angles. An observation that is not finite is left
/// out.
template <class Place, class Index> class ObservedCondition : public AssemblyCondition {
public:
    using ObservationIx = ObservationIndex;
    ~ObservedCondition() override;

    /// Says which item each observation is of. An invalid index or an unknown name marks one that
    /// is not used. Until then, and after an item is added, they are in the order of the items.
    void defineObservationOrder(const Array_<Index>& order);
    void defineObservationOrder(const Array_<String>& names);
    void defineObservationOrder(int count, const char* const* names);
    int getNumObservations() const;
    void moveOneObservation(ObservationIx index, const Place& observed);
    void moveAllObservations(const Array_<Place>& observed);
    const Place& getObservation(ObservationIx index) const;
    const Array_<Place, ObservationIx>& getAllObservations() const;
    bool hasObservation(Index item) const { return observationOf(item).isValid(); }

    int initializeCondition() const override;
    int getNumErrors(const State& state) const override;
    int calcErrors(const State& state, Vector& errors) const override;
    int calcErrorJacobian(const State& state, Matrix& J) const override;
    int calcGoal(const State& state, Real& goal) const override;
    int calcGoalGradient(const State& state, Vector& gradient) const override;

protected:
    struct Item {
        String name;
        MobilizedBodyIndex body;
        Place onBody;
        Real weight;
        ObservationIx observation;
    };

    explicit ObservedCondition(const char* name);
    Index add(const String& name, MobilizedBodyIndex body, const Place& onBody, Real weight);
    int count() const;
    const Item& item(Index index) const;
    Index find(const String& name) const;
    Array_<Index> findOnBody(MobilizedBodyIndex body) const;
    void changeWeight(Index index, Real weight);
    ObservationIx observationOf(Index index) const { return item(index).observation; }
    Index itemOf(ObservationIx index) const;
    // For the Assembler's own State. The error is zero for an item that is not observed.
    Place findCurrent(Index index) const;
    Real findCurrentError(Index index) const;

private:
    struct Data;
    template <class Visit> void forEachObserved(const State& state, Visit visit) const;

    carom::detail::Owned<Data> data_;
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

class Markers : public carom::detail::ObservedCondition<Vec3, carom::detail::MarkerIndex> {
public:
    using MarkerIx = carom::detail::MarkerIndex;

    Markers() : ObservedCondition("Markers") {}

    MarkerIx addMarker(const String& name, MobilizedBodyIndex body, const Vec3& station,
                       Real weight = 1) {
        return add(name, body, station, weight);
    }
    MarkerIx addMarker(MobilizedBodyIndex body, const Vec3& station, Real weight = 1) {
        return add("", body, station, weight);
    }
    int getNumMarkers() const { return count(); }
    /// An invalid index if there is none of that name.
    MarkerIx getMarkerIx(const String& name) const { return find(name); }
    const String& getMarkerName(MarkerIx marker) const { return item(marker).name; }
    MobilizedBodyIndex getMarkerBody(MarkerIx marker) const { return item(marker).body; }
    const Vec3& getMarkerStation(MarkerIx marker) const { return item(marker).onBody; }
    Real getMarkerWeight(MarkerIx marker) const { return item(marker).weight; }
    void changeMarkerWeight(MarkerIx marker, Real weight) { changeWeight(marker, weight); }
    Array_<MarkerIx> getMarkersOnBody(MobilizedBodyIndex body) const;

    ObservationIx getObservationIxForMarker(MarkerIx marker) const { return observationOf(marker); }
    MarkerIx getMarkerIxForObservation(ObservationIx index) const { return itemOf(index); }
    bool hasMarker(ObservationIx index) const { return itemOf(index).isValid(); }
    Vec3 findCurrentMarkerLocation(MarkerIx marker) const { return findCurrent(marker); }
    Real findCurrentMarkerError(MarkerIx marker) const { return findCurrentError(marker); }
    Real findCurrentMarkerErrorSquared(MarkerIx marker) const {
        return square(findCurrentError(marker));
    }
};

class OrientationSensors
    : public carom::detail::ObservedCondition<Rotation, carom::detail::SensorIndex> {
public:
    using OSensorIx = carom::detail::SensorIndex;

    OrientationSensors() : ObservedCondition("OrientationSensors") {}

    OSensorIx addOSensor(const String& name, MobilizedBodyIndex body, const Rotation& R_BS,
                         Real weight = 1) {
        return add(name, body, R_BS, weight);
    }
    OSensorIx addOSensor(MobilizedBodyIndex body, const Rotation& R_BS, Real weight = 1) {
        return add("", body, R_BS, weight);
    }
    int getNumOSensors() const { return count(); }
    /// An invalid index if there is none of that name.
    OSensorIx getOSensorIx(const String& name) const { return find(name); }
    const String& getOSensorName(OSensorIx sensor) const { return item(sensor).name; }
    MobilizedBodyIndex getOSensorBody(OSensorIx sensor) const { return item(sensor).body; }
    const Rotation& getOSensorStation(OSensorIx sensor) const { return item(sensor).onBody; }
    Real getOSensorWeight(OSensorIx sensor) const { return item(sensor).weight; }
    void changeOSensorWeight(OSensorIx sensor, Real weight) { changeWeight(sensor, weight); }
    Array_<OSensorIx> getOSensorsOnBody(MobilizedBodyIndex body) const;

    ObservationIx getObservationIxForOSensor(OSensorIx sensor) const {
        return observationOf(sensor);
    }
    OSensorIx getOSensorIxForObservation(ObservationIx index) const { return itemOf(index); }
    bool hasOSensor(ObservationIx index) const { return itemOf(index).isValid(); }
    Rotation findCurrentOSensorOrientation(OSensorIx sensor) const { return findCurrent(sensor); }
    /// In radians.
    Real findCurrentOSensorError(OSensorIx sensor) const { return findCurrentError(sensor); }
};

} // namespace SimTK::inline carom_abi
