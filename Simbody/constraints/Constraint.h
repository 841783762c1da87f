// The handle to a constraint of any kind.
#pragma once

#include "Simbody/system/SimbodyMatterSubsystem.h"

namespace carom {
class ConstraintElement;
} // namespace carom

namespace SimTK::inline carom_abi {

/// A handle to an element that the SimbodyMatterSubsystem owns.
///
/// The equations of motion are M udot + ~G lambda = f, so multipliers, and the forces made from
/// them, are the negative of what the constraint applies. Errors are expressed in the ancestor
/// frame A: that of the nearest body from which all the constrained bodies descend. A constraint's
/// equations come in the order position, velocity, acceleration.
class Constraint {
public:
    class Rod;
    class Ball;
    class Weld;
    class PointInPlane;
    class PointOnLine;
    class ConstantAngle;
    class ConstantOrientation;
    class NoSlip1D;
    class PointOnPlaneContact;
    class SphereOnPlaneContact;
    class SphereOnSphereContact;
    class LineOnLineContact;
    class ConstantCoordinate;
    class ConstantSpeed;
    class ConstantAcceleration;
    class CoordinateCoupler;
    class SpeedCoupler;
    class PrescribedMotion;
    class Custom;
    using ConstantDistance = Rod;
    using CoincidentPoints = Ball;
    using Spherical = Ball;
    using CoincidentFrames = Weld;

    Constraint() = default;
    /// Gives the element to its subsystem.
    explicit Constraint(std::unique_ptr<carom::ConstraintElement> element);

    // The model.

    bool isEmptyHandle() const { return element_ == nullptr; }
    bool isInSubsystem() const { return !isEmptyHandle(); }
    bool isInSameSubsystem(const MobilizedBody& body) const;
    ConstraintIndex getConstraintIndex() const;
    operator ConstraintIndex() const { return getConstraintIndex(); }
    const SimbodyMatterSubsystem& getMatterSubsystem() const;
    SimbodyMatterSubsystem& updMatterSubsystem() {
        return const_cast<SimbodyMatterSubsystem&>(getMatterSubsystem());
    }
    int getNumConstrainedBodies() const;
    int getNumConstrainedMobilizers() const;
    const MobilizedBody& getMobilizedBodyFromConstrainedBody(ConstrainedBodyIndex index) const;
    const MobilizedBody&
    getMobilizedBodyFromConstrainedMobilizer(ConstrainedMobilizerIndex index) const;
    const MobilizedBody& getAncestorMobilizedBody() const;

    // Enabling and disabling invalidate stage Instance. A disabled constraint has no equations.
    void disable(State& state) const;
    void enable(State& state) const;
    bool isDisabled(const State& state) const;
    void setDisabledByDefault(bool disabled);
    bool isDisabledByDefault() const;

    // The constrained q and u are those of the constrained mobilizers, one after another.
    int getNumConstrainedQ(const State& state) const;
    int getNumConstrainedU(const State& state) const;
    int getNumConstrainedQ(const State& state, ConstrainedMobilizerIndex index) const;
    int getNumConstrainedU(const State& state, ConstrainedMobilizerIndex index) const;
    ConstrainedQIndex getConstrainedQIndex(const State& state, ConstrainedMobilizerIndex index,
                                           MobilizerQIndex which) const;
    ConstrainedUIndex getConstrainedUIndex(const State& state, ConstrainedMobilizerIndex index,
                                           MobilizerUIndex which) const;
    QIndex getQIndexOfConstrainedQ(const State& state, ConstrainedQIndex index) const;
    UIndex getUIndexOfConstrainedU(const State& state, ConstrainedUIndex index) const;

    // Its place among all the equations, from stage Instance on.
    void getNumConstraintEquationsInUse(const State& state, int& position, int& velocity,
                                        int& acceleration) const;
    /// The first of each kind, or an invalid index where there is none.
    void getIndexOfMultipliersInUse(const State& state, MultiplierIndex& position,
                                    MultiplierIndex& velocity, MultiplierIndex& acceleration) const;
    void setMyPartInConstraintSpaceVector(const State& state, const Vector& myPart,
                                          Vector& all) const;
    void getMyPartFromConstraintSpaceVector(const State& state, const Vector& all,
                                            Vector& myPart) const;

    // Results. The errors at each level include the derivatives of those before it.

    Vector getPositionErrorsAsVector(const State& state) const;
    Vector getVelocityErrorsAsVector(const State& state) const;
    Vector getAccelerationErrorsAsVector(const State& state) const;
    Vector getMultipliersAsVector(const State& state) const;
    /// One force for each constrained body, at its origin, and one for each constrained u.
    void calcConstraintForcesFromMultipliers(const State& state, const Vector& lambda,
                                             Vector_<SpatialVec>& bodyForcesInA,
                                             Vector& mobilityForces) const;
    void getConstraintForcesAsVectors(const State& state, Vector_<SpatialVec>& bodyForcesInG,
                                      Vector& mobilityForces) const;
    Vector_<SpatialVec> getConstrainedBodyForcesAsVector(const State& state) const;
    Vector getConstrainedMobilityForcesAsVector(const State& state) const;
    /// The rate at which it does work on the bodies.
    Real calcPower(const State& state) const;

    // Its rows of G, by kind.
    Matrix calcPositionConstraintMatrixP(const State& state) const;
    Matrix calcPositionConstraintMatrixPNInv(const State& state) const;
    Matrix calcVelocityConstraintMatrixV(const State& state) const;
    Matrix calcAccelerationConstraintMatrixA(const State& state) const;
    Matrix calcPositionConstraintMatrixPt(const State& state) const;
    Matrix calcVelocityConstraintMatrixVt(const State& state) const;
    Matrix calcAccelerationConstraintMatrixAt(const State& state) const;

    const carom::ConstraintElement& element() const {
        if (!element_) [[unlikely]]
            carom::detail::failEmptyHandle("Constraint");
        return *element_;
    }

protected:
    /// Invalidates the topology.
    carom::ConstraintElement& updElement();

    // For the built-in kinds. Each result is padded with zeros, and all zero if it is disabled.
    Vec6 positionErrors(const State& state) const;
    Vec6 velocityErrors(const State& state) const;
    Vec6 accelerationErrors(const State& state) const;
    Vec6 multipliers(const State& state) const;

private:
    friend class carom::detail::Matter;
    carom::ConstraintElement* element_ = nullptr;
};

} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// The base of a built-in kind of constraint, whose element holds these Parameters.
template <class Derived, class Parameters> class ConstraintWith : public Constraint {
public:
    ConstraintWith() = default;

    static bool isInstanceOf(const Constraint& handle);
    static const Derived& downcast(const Constraint& handle) {
        if (!isInstanceOf(handle)) failDowncast("constraint of that type");
        return static_cast<const Derived&>(handle);
    }
    static Derived& updDowncast(Constraint& handle) {
        return const_cast<Derived&>(downcast(handle));
    }

protected:
    explicit ConstraintWith(const Constraint& made) : Constraint(made) {}

    /// In the order in which the constructor takes them.
    const MobilizedBody& body(int which) const;
    const Parameters& defaults() const;
    const Parameters& in(const State& state) const;
    template <class T> Derived& setDefault(T Parameters::* field, const T& value);
    template <class T>
    const Derived& set(State& state, T Parameters::* field, const T& value) const;

private:
    void storeDefaults(const Parameters& parameters);
    void store(State& state, const Parameters& parameters) const;
};

template <class Derived, class Parameters>
template <class T>
Derived& ConstraintWith<Derived, Parameters>::setDefault(T Parameters::* field, const T& value) {
    Parameters changed = defaults();
    changed.*field = value;
    storeDefaults(changed);
    return static_cast<Derived&>(*this);
}

template <class Derived, class Parameters>
template <class T>
const Derived& ConstraintWith<Derived, Parameters>::set(State& state, T Parameters::* field,
                                                        const T& value) const {
    Parameters changed = in(state);
    changed.*field = value;
    store(state, changed);
    return static_cast<const Derived&>(*this);
}

} // namespace carom::detail
