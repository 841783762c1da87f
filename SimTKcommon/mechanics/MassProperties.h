// The mass, mass centre and inertia of a rigid body, and their six-dimensional forms.
#pragma once

#include "SimTKcommon/mechanics/Inertia.h"
#include "SimTKcommon/mechanics/SpatialAlgebra.h"

namespace SimTK::inline carom_abi {

/// The inertia is about the body's origin, not its mass centre.
class MassProperties {
public:
    MassProperties() : MassProperties(0, Vec3(0), Inertia(0)) {}
    MassProperties(Real mass, const Vec3& com, const Inertia& inertia)
        : mass_(mass), com_(com), inertia_(inertia),
          unitInertia_(mass != 0 ? inertia / mass : Inertia(0)) {}
    MassProperties(Real mass, const Vec3& com, const UnitInertia& unitInertia)
        : mass_(mass), com_(com), inertia_(mass * unitInertia), unitInertia_(unitInertia) {}

    template <class AnyInertia>
    MassProperties& setMassProperties(Real mass, const Vec3& com, const AnyInertia& inertia) {
        return *this = MassProperties(mass, com, inertia);
    }

    const Real& getMass() const { return mass_; }
    const Vec3& getMassCenter() const { return com_; }
    const UnitInertia& getUnitInertia() const { return unitInertia_; }
    const Inertia& getInertia() const { return inertia_; }
    Inertia calcInertia() const { return inertia_; }
    Inertia calcCentralInertia() const { return inertia_.shiftToMassCenter(com_, mass_); }
    Inertia calcShiftedInertia(const Vec3& newOrigin) const {
        return calcCentralInertia().shiftFromMassCenter(newOrigin - com_, mass_);
    }
    Inertia calcTransformedInertia(const Transform& X_BC) const {
        return calcShiftedInertia(X_BC.p()).reexpress(X_BC.R());
    }
    MassProperties calcShiftedMassProps(const Vec3& newOrigin) const {
        return {mass_, com_ - newOrigin, calcShiftedInertia(newOrigin)};
    }
    MassProperties calcTransformedMassProps(const Transform& X_BC) const {
        return {mass_, X_BC.shiftBaseStationToFrame(com_), calcTransformedInertia(X_BC)};
    }
    MassProperties reexpress(const Rotation& R_BC) const {
        return {mass_, ~R_BC * com_, inertia_.reexpress(R_BC)};
    }

    SpatialMat toSpatialMat() const {
        const Mat33 moment = crossMat(mass_ * com_);
        return {inertia_.toMat33(), moment, -moment, Mat33(mass_)};
    }
    Mat66 toMat66() const {
        const SpatialMat blocks = toSpatialMat();
        Mat66 m;
        for (int i = 0; i < 2; ++i)
            for (int j = 0; j < 2; ++j) m.updSubMat<3, 3>(3 * i, 3 * j) = blocks(i, j);
        return m;
    }

    bool isExactlyMassless() const { return mass_ == 0; }
    bool isNearlyMassless(Real tolerance = SignificantReal) const { return mass_ <= tolerance; }
    bool isNaN() const { return std::isnan(mass_) || com_.isNaN() || inertia_.isNaN(); }
    bool isFinite() const { return std::isfinite(mass_) && com_.isFinite() && inertia_.isFinite(); }
    /// Could a real body have these properties?
    bool isPlausible() const {
        return isFinite() && mass_ >= 0 &&
               Inertia::isValidInertiaMatrix(calcCentralInertia(), inertia_.trace());
    }
    void transfer(carom::Archive& archive) { archive(mass_, com_, inertia_, unitInertia_); }

private:
    Real mass_;
    Vec3 com_;
    Inertia inertia_; // Kept beside the unit inertia, which a massless rotor does not have.
    UnitInertia unitInertia_;
};

inline std::ostream& operator<<(std::ostream& out, const MassProperties& m) {
    return out << "{ mass=" << m.getMass() << "\n  com=" << m.getMassCenter()
               << "\n  Uxx,yy,zz=" << m.getUnitInertia().getMoments()
               << "\n  Uxy,xz,yz=" << m.getUnitInertia().getProducts() << "\n}\n";
}

/// Mass properties as the operator from spatial velocity to momentum.
class SpatialInertia {
public:
    SpatialInertia() = default;
    SpatialInertia(Real mass, const Vec3& com, const UnitInertia& unitInertia)
        : m_(mass, com, unitInertia) {}
    explicit SpatialInertia(const MassProperties& properties) : m_(properties) {}

    Real getMass() const { return m_.getMass(); }
    const Vec3& getMassCenter() const { return m_.getMassCenter(); }
    const UnitInertia& getUnitInertia() const { return m_.getUnitInertia(); }
    Vec3 calcMassMoment() const { return getMass() * getMassCenter(); }
    Inertia calcInertia() const { return m_.calcInertia(); }
    SpatialMat toSpatialMat() const { return m_.toSpatialMat(); }

    SpatialVec operator*(const SpatialVec& V) const {
        const Vec3 moment = calcMassMoment();
        return {calcInertia() * V[0] + moment % V[1], getMass() * V[1] - moment % V[0]};
    }
    SpatialInertia& operator+=(const SpatialInertia& other) { return add(other, 1); }
    SpatialInertia& operator-=(const SpatialInertia& other) { return add(other, -1); }
    friend SpatialInertia operator+(SpatialInertia a, const SpatialInertia& b) { return a += b; }
    friend SpatialInertia operator-(SpatialInertia a, const SpatialInertia& b) { return a -= b; }

    SpatialInertia reexpress(const Rotation& R_FB) const {
        return SpatialInertia(m_.reexpress(R_FB));
    }
    SpatialInertia shift(const Vec3& newOrigin) const {
        return SpatialInertia(m_.calcShiftedMassProps(newOrigin));
    }
    SpatialInertia transform(const Transform& X_FB) const {
        return SpatialInertia(m_.calcTransformedMassProps(X_FB));
    }
    SpatialInertia& reexpressInPlace(const Rotation& R_FB) { return *this = reexpress(R_FB); }
    SpatialInertia& shiftInPlace(const Vec3& newOrigin) { return *this = shift(newOrigin); }
    SpatialInertia& transformInPlace(const Transform& X_FB) { return *this = transform(X_FB); }

private:
    SpatialInertia& add(const SpatialInertia& other, Real factor) {
        const Real mass = getMass() + factor * other.getMass();
        const Vec3 moment = calcMassMoment() + factor * other.calcMassMoment();
        m_ = {mass, mass != 0 ? moment / mass : Vec3(0),
              calcInertia() + factor * other.calcInertia()};
        return *this;
    }

    MassProperties m_;
};

/// The inertia that a body presents with its descendants hanging from it: the symmetric matrix
/// [J F; ~F M].
class ArticulatedInertia {
public:
    ArticulatedInertia() = default;
    CAROM_INLINE ArticulatedInertia(const SymMat33& mass, const Mat33& massMoment,
                                    const SymMat33& inertia)
        : M_(mass), F_(massMoment), J_(inertia) {}
    explicit ArticulatedInertia(const SpatialInertia& rigid)
        : M_(rigid.getMass()), F_(crossMat(rigid.calcMassMoment())),
          J_(rigid.calcInertia().asSymMat33()) {}

    CAROM_INLINE const SymMat33& getMass() const { return M_; }
    CAROM_INLINE const Mat33& getMassMoment() const { return F_; }
    CAROM_INLINE const SymMat33& getInertia() const { return J_; }
    CAROM_INLINE SymMat33& updMass() { return M_; }
    CAROM_INLINE Mat33& updMassMoment() { return F_; }
    CAROM_INLINE SymMat33& updInertia() { return J_; }
    SpatialMat toSpatialMat() const { return {J_.toMat(), F_, ~F_, M_.toMat()}; }

    CAROM_INLINE SpatialVec operator*(const SpatialVec& A) const {
        return {J_ * A[0] + F_ * A[1], ~F_ * A[0] + M_ * A[1]};
    }
    CAROM_INLINE ArticulatedInertia& operator+=(const ArticulatedInertia& other) {
        M_ += other.M_;
        F_ += other.F_;
        J_ += other.J_;
        return *this;
    }
    CAROM_INLINE ArticulatedInertia& operator-=(const ArticulatedInertia& other) {
        M_ -= other.M_;
        F_ -= other.F_;
        J_ -= other.J_;
        return *this;
    }
    friend ArticulatedInertia operator+(ArticulatedInertia a, const ArticulatedInertia& b) {
        return a += b;
    }
    friend ArticulatedInertia operator-(ArticulatedInertia a, const ArticulatedInertia& b) {
        return a -= b;
    }

    /// The same inertia about a new point, where s runs from the new point to the present one.
    CAROM_INLINE ArticulatedInertia shift(const Vec3& s) const {
        const Mat33 F = F_ + s % M_.toMat();
        return {M_, F, J_ + SymMat33(s % ~F_ - F % s)};
    }
    ArticulatedInertia& shiftInPlace(const Vec3& s) { return *this = shift(s); }

private:
    SymMat33 M_;
    Mat33 F_;
    SymMat33 J_;
};

} // namespace SimTK::inline carom_abi
