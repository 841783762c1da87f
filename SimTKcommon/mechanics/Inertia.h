// Rotational inertia about a point.
#pragma once

#include "SimTKcommon/mechanics/Rotation.h"

namespace SimTK::inline carom_abi {

/// Products are the entries of the matrix, in the order xy, xz, yz. Shapes have unit mass and are
/// given by half-lengths. Nothing is checked here: realizeTopology() names the body at fault.
class Inertia {
public:
    Inertia() : I_(NaN) {}
    explicit Inertia(Real moment) : I_(moment) {}
    Inertia(Real xx, Real yy, Real zz, Real xy = 0, Real xz = 0, Real yz = 0)
        : I_(xx, xy, yy, xz, yz, zz) {}
    explicit Inertia(const Vec3& moments, const Vec3& products = Vec3(0))
        : Inertia(moments[0], moments[1], moments[2], products[0], products[1], products[2]) {}
    Inertia(const Vec3& point, Real mass) : I_(mass * crossMatSq(point)) {}
    explicit Inertia(const SymMat33& I) : I_(I) {}
    explicit Inertia(const Mat33& I) : I_((I + ~I) / 2) {}

    Inertia& setInertia(Real xx, Real yy, Real zz, Real xy = 0, Real xz = 0, Real yz = 0) {
        return *this = Inertia(xx, yy, zz, xy, xz, yz);
    }
    Inertia& setInertia(const Vec3& moments, const Vec3& products = Vec3(0)) {
        return *this = Inertia(moments, products);
    }

    const SymMat33& asSymMat33() const { return I_; }
    operator const SymMat33&() const { return I_; }
    Mat33 toMat33() const { return I_.toMat(); }
    const Vec3& getMoments() const { return I_.getDiag(); }
    const Vec3& getProducts() const { return I_.getLower(); }
    Real trace() const { return I_.trace(); }

    Inertia& operator+=(const Inertia& other) {
        I_ += other.I_;
        return *this;
    }
    Inertia& operator-=(const Inertia& other) {
        I_ -= other.I_;
        return *this;
    }
    Inertia& operator*=(Real x) {
        I_ *= x;
        return *this;
    }
    Inertia& operator/=(Real x) {
        I_ /= x;
        return *this;
    }
    friend Inertia operator+(Inertia a, const Inertia& b) { return a += b; }
    friend Inertia operator-(Inertia a, const Inertia& b) { return a -= b; }
    friend Inertia operator*(Inertia a, Real x) { return a *= x; }
    friend Inertia operator*(Real x, Inertia a) { return a *= x; }
    friend Inertia operator/(Inertia a, Real x) { return a /= x; }
    friend Vec3 operator*(const Inertia& I, const Vec3& w) { return I.I_ * w; }
    bool operator==(const Inertia& other) const { return I_ == other.I_; }

    Inertia shiftFromMassCenter(const Vec3& p, Real mass) const { return *this + Inertia(p, mass); }
    Inertia shiftToMassCenter(const Vec3& com, Real mass) const {
        return *this - Inertia(com, mass);
    }
    Inertia& shiftFromMassCenterInPlace(const Vec3& p, Real mass) {
        return *this += Inertia(p, mass);
    }
    Inertia& shiftToMassCenterInPlace(const Vec3& com, Real mass) {
        return *this -= Inertia(com, mass);
    }
    /// From the axes of F to those of B.
    Inertia reexpress(const Rotation& R_FB) const { return Inertia((~R_FB).reexpressSymMat33(I_)); }
    Inertia& reexpressInPlace(const Rotation& R_FB) { return *this = reexpress(R_FB); }

    bool isNaN() const { return I_.isNaN(); }
    bool isFinite() const { return I_.isFinite(); }
    bool isNumericallyEqual(const Inertia& other, Real tolerance = SignificantReal) const {
        return I_.isNumericallyEqual(other.I_, tolerance);
    }
    /// Could a real body have this inertia? Round-off is measured against the trace, or `scale`.
    static bool isValidInertiaMatrix(const SymMat33& I, Real scale = 0);

    static Inertia pointMassAtOrigin() { return Inertia(0); }
    static Inertia pointMassAt(const Vec3& p, Real mass = 1) { return {p, mass}; }
    static Inertia sphere(Real r) { return Inertia(0.4 * r * r); }
    static Inertia brick(const Vec3& half) { return fromSecondMoments(half, 1.0 / 3); }
    static Inertia brick(Real hx, Real hy, Real hz) { return brick(Vec3(hx, hy, hz)); }
    static Inertia ellipsoid(const Vec3& half) { return fromSecondMoments(half, 0.2); }
    static Inertia ellipsoid(Real hx, Real hy, Real hz) { return ellipsoid(Vec3(hx, hy, hz)); }
    static Inertia cylinderAlongX(Real r, Real half) { return cylinder(XAxis, r, half); }
    static Inertia cylinderAlongY(Real r, Real half) { return cylinder(YAxis, r, half); }
    static Inertia cylinderAlongZ(Real r, Real half) { return cylinder(ZAxis, r, half); }

    void transfer(carom::Archive& archive) { archive(I_); }

private:
    static Inertia fromSecondMoments(const Vec3& half, Real factor) {
        const Vec3 s = factor * half.elementwiseMultiply(half);
        return {s[1] + s[2], s[0] + s[2], s[0] + s[1]};
    }
    static Inertia cylinder(CoordinateAxis axis, Real r, Real half) {
        Vec3 moments(r * r / 4 + half * half / 3);
        moments[axis] = r * r / 2;
        return Inertia(moments);
    }

    SymMat33 I_;
};

/// Inertia per unit mass.
class UnitInertia : public Inertia {
public:
    using Inertia::Inertia;
    UnitInertia() = default;
    explicit UnitInertia(const Inertia& perUnitMass) : Inertia(perUnitMass) {}

    const Inertia& asUnitInertia() const { return *this; }
    UnitInertia shiftFromCentroid(const Vec3& p) const {
        return UnitInertia(shiftFromMassCenter(p, 1));
    }
    UnitInertia shiftToCentroid(const Vec3& com) const {
        return UnitInertia(shiftToMassCenter(com, 1));
    }
    UnitInertia& shiftFromCentroidInPlace(const Vec3& p) { return *this = shiftFromCentroid(p); }
    UnitInertia& shiftToCentroidInPlace(const Vec3& com) { return *this = shiftToCentroid(com); }
    UnitInertia reexpress(const Rotation& R_FB) const {
        return UnitInertia(Inertia::reexpress(R_FB));
    }
    UnitInertia& reexpressInPlace(const Rotation& R_FB) { return *this = reexpress(R_FB); }

    static UnitInertia pointMassAtOrigin() { return UnitInertia(0); }
    static UnitInertia pointMassAt(const Vec3& p) { return UnitInertia(crossMatSq(p)); }
    static UnitInertia sphere(Real r) { return UnitInertia(Inertia::sphere(r)); }
    static UnitInertia brick(const Vec3& half) { return UnitInertia(Inertia::brick(half)); }
    static UnitInertia brick(Real hx, Real hy, Real hz) { return brick(Vec3(hx, hy, hz)); }
    static UnitInertia ellipsoid(const Vec3& half) { return UnitInertia(Inertia::ellipsoid(half)); }
    static UnitInertia ellipsoid(Real hx, Real hy, Real hz) { return ellipsoid(Vec3(hx, hy, hz)); }
    static UnitInertia cylinderAlongX(Real r, Real half) {
        return UnitInertia(Inertia::cylinderAlongX(r, half));
    }
    static UnitInertia cylinderAlongY(Real r, Real half) {
        return UnitInertia(Inertia::cylinderAlongY(r, half));
    }
    static UnitInertia cylinderAlongZ(Real r, Real half) {
        return UnitInertia(Inertia::cylinderAlongZ(r, half));
    }
};

using Gyration = UnitInertia;

inline std::ostream& operator<<(std::ostream& out, const Inertia& I) { return out << I.toMat33(); }

// A distribution of mass has a positive semidefinite matrix of second moments, which is
// trace(I) / 2 - I. That one test covers the signs and the triangle inequality.
inline bool Inertia::isValidInertiaMatrix(const SymMat33& I, Real scale) {
    const Real slack = 1e-10 * std::fmax(scale, std::abs(I.trace()));
    if (slack == 0) return I == SymMat33(0);
    const SymMat33 S = SymMat33(I.trace() / 2 + slack) - I;
    if (!(S(0, 0) > 0)) return false;
    const Real a = S(1, 1) - square(S(1, 0)) / S(0, 0), c = S(2, 2) - square(S(2, 0)) / S(0, 0);
    return a > 0 && a * c > square(S(2, 1) - S(2, 0) * S(1, 0) / S(0, 0));
}

} // namespace SimTK::inline carom_abi
