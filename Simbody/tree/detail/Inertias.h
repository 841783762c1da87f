// The inertias of bodies as the passes keep them: about a point, in Ground's axes.
#pragma once

#include "Simbody/tree/detail/Packed.h"

namespace carom::detail {

/// A rigid body's inertia about a point.
struct RigidInertia {
    Real mass = 0;
    Vec3 moment{0}; ///< The mass times the position of its centre.
    SymMat33 inertia{0.0};

    CAROM_INLINE SpatialVec operator*(const SpatialVec& V) const {
        return {inertia * V[0] + moment % V[1], mass * V[1] - moment % V[0]};
    }
    /// Adds the inertia of a body about a point that lies r beyond this one's.
    CAROM_INLINE void addShifted(const RigidInertia& body, const Vec3& r) {
        const Vec3 shifted = body.moment + body.mass * r;
        const SymMat33 cross(outer(r, shifted) + outer(body.moment, r));
        inertia += body.inertia - cross + SymMat33(cross.trace());
        moment += shifted;
        mass += body.mass;
    }
    /// The force that gives the body the acceleration A while it turns at w.
    CAROM_INLINE PackedSpatial forceFor(const PackedSpatial& A, const Packed3& w) const {
        const PackedSymmetric I(inertia);
        const Packed3 m(moment);
        return {I * A.angular + m % A.linear + w % (I * w),
                mass * A.linear + A.angular % m + w % (w % m)};
    }
};

/// An articulated body's inertia. The force for an acceleration (b, a) is
/// (inertia * b + ~coupling * a, coupling * b + mass * a).
struct PackedInertia {
    PackedInertia() = default;
    CAROM_INLINE PackedInertia(const PackedSymmetric& J, const PackedMatrix& K,
                               const PackedSymmetric& M)
        : inertia(J), coupling(K), mass(M) {}
    CAROM_INLINE explicit PackedInertia(const RigidInertia& body)
        : inertia(body.inertia),
          coupling{Packed3(0), Packed3(body.moment).previous(), -Packed3(body.moment).next()},
          mass(Packed3(body.mass), Packed3(0)) {}
    CAROM_INLINE static PackedInertia zero() { return PackedInertia(RigidInertia()); }
    ArticulatedInertia unpack() const {
        return {SymMat33(mass.full().unpack()), (~coupling).unpack(),
                SymMat33(inertia.full().unpack())};
    }

    CAROM_INLINE PackedSpatial operator*(const PackedSpatial& A) const {
        return {inertia * A.angular + ~coupling * A.linear, coupling * A.angular + mass * A.linear};
    }
    CAROM_INLINE void operator+=(const PackedInertia& other) {
        *this = {inertia + other.inertia, coupling + other.coupling, mass + other.mass};
    }
    /// Subtracts G * ~U, for two parallel vectors.
    CAROM_INLINE void subtractOuter(const PackedSpatial& G, const PackedSpatial& U) {
        inertia = inertia - PackedSymmetric(PackedMatrix::outer(G.angular, U.angular));
        coupling = coupling - PackedMatrix::outer(G.linear, U.angular);
        mass = mass - PackedSymmetric(PackedMatrix::outer(G.linear, U.linear));
    }

    /// The same inertia about a point that this one's lies r beyond. With S = crossMat(r), the
    /// coupling K becomes K + mass * ~S, and the inertia gains S * K + ~(S * the new K).
    CAROM_INLINE PackedInertia before(const Packed3& r) const {
        const PackedMatrix moved = coupling + timesCross(mass.full(), r);
        return {inertia + PackedSymmetric(crossTimes(r, coupling) + ~crossTimes(r, moved)), moved,
                mass};
    }
    /// The same, for an inertia that has only its mass block.
    CAROM_INLINE static PackedInertia ofMassAt(const PackedSymmetric& mass, const Packed3& r) {
        const PackedMatrix moved = timesCross(mass.full(), r);
        return {PackedSymmetric(crossTimes(r, moved)), moved, mass};
    }

    PackedSymmetric inertia;
    PackedMatrix coupling;
    PackedSymmetric mass;

private:
    /// m * ~crossMat(r)
    CAROM_INLINE static PackedMatrix timesCross(const PackedMatrix& m, const Packed3& r) {
        return {m.below * r.next() - m.above * r.previous(),
                m.diagonal * r.previous() - m.below * r, m.above * r - m.diagonal * r.next()};
    }
    /// crossMat(r) * m
    CAROM_INLINE static PackedMatrix crossTimes(const Packed3& r, const PackedMatrix& m) {
        return {r.next() * m.above.previous() - r.previous() * m.below.next(),
                r.next() * m.below.previous() - r.previous() * m.diagonal.next(),
                r.next() * m.diagonal.previous() - r.previous() * m.above.next()};
    }
};

} // namespace carom::detail
