// The algebra of the passes over one state, in which three numbers share a vector register.
//
// A matrix is kept by its wrapped diagonals, not by columns. A symmetric one then takes two
// registers and cannot lose its symmetry, and every product needs only the two cyclic shifts that a
// cross product needs. Use these types within `vectorized`.
#pragma once

#include "SimTKcommon/mechanics/MassProperties.h"
#include "SimTKcommon/utilities/detail/Vectorized.h"

namespace carom::detail {

/// The fourth lane repeats the third, so it is never a stray NaN or a slow subnormal.
class alignas(sizeof(Quad)) Packed3 {
public:
    Packed3() = default;
    ~Packed3() = default;
    // NOLINTBEGIN(modernize-use-equals-default): a plain copy moves halves, which stalls the next
    // load.
    CAROM_INLINE Packed3(const Packed3& other) : lanes_(other.lanes_) {}
    CAROM_INLINE Packed3& operator=(const Packed3& other) {
        lanes_ = other.lanes_;
        return *this;
    }
    // NOLINTEND(modernize-use-equals-default)
    CAROM_INLINE explicit Packed3(Real all) : Packed3(Pair{all, all}, all) {}
    CAROM_INLINE Packed3(const Vec3& v) : Packed3(Pair{v[0], v[1]}, v[2]) {}
    CAROM_INLINE void storeIn(Vec3& v) const {
        const Pair xy = __builtin_shufflevector(lanes_, lanes_, 0, 1);
        std::memcpy(&v[0], &xy, sizeof xy);
        v[2] = lanes_[2];
    }

    CAROM_INLINE Real operator[](int i) const { return lanes_[i]; }
    CAROM_INLINE Real sum() const { return lanes_[0] + lanes_[1] + lanes_[2]; }
    template <int X, int Y, int Z> CAROM_INLINE Packed3 pick() const {
        return Packed3(__builtin_shufflevector(lanes_, lanes_, X, Y, Z, Z));
    }
    /// Element i of these is element i + 1, or i - 1, taken cyclically.
    CAROM_INLINE Packed3 next() const { return pick<1, 2, 0>(); }
    CAROM_INLINE Packed3 previous() const { return pick<2, 0, 1>(); }

    CAROM_INLINE friend Packed3 operator+(const Packed3& a, const Packed3& b) {
        return Packed3(a.lanes_ + b.lanes_);
    }
    CAROM_INLINE friend Packed3 operator-(const Packed3& a, const Packed3& b) {
        return Packed3(a.lanes_ - b.lanes_);
    }
    CAROM_INLINE Packed3 operator-() const { return Packed3(-lanes_); }
    /// Element by element.
    CAROM_INLINE friend Packed3 operator*(const Packed3& a, const Packed3& b) {
        return Packed3(a.lanes_ * b.lanes_);
    }
    CAROM_INLINE friend Packed3 operator*(Real s, const Packed3& v) {
        return Packed3(s * v.lanes_);
    }
    CAROM_INLINE friend Packed3 operator%(const Packed3& a, const Packed3& b) {
        return (a * b.next() - a.next() * b).next();
    }
    CAROM_INLINE friend Real dot(const Packed3& a, const Packed3& b) { return (a * b).sum(); }
    CAROM_INLINE void operator+=(const Packed3& other) { lanes_ += other.lanes_; }
    CAROM_INLINE void operator-=(const Packed3& other) { lanes_ -= other.lanes_; }

private:
    using Pair [[gnu::vector_size(2 * sizeof(Real))]] = Real;
    CAROM_INLINE explicit Packed3(const Quad& lanes) : lanes_(lanes) {}
    // GCC would write a list of four through memory, before it sees that the caller has AVX.
    CAROM_INLINE Packed3(const Pair& xy, Real z)
        : lanes_(__builtin_shufflevector(xy, Pair{z, z}, 0, 1, 2, 3)) {}

    Quad lanes_;
};

/// A velocity, an acceleration or a force.
struct PackedSpatial {
    PackedSpatial() = default;
    CAROM_INLINE PackedSpatial(const Packed3& first, const Packed3& second)
        : angular(first), linear(second) {}
    CAROM_INLINE PackedSpatial(const SpatialVec& V) : angular(V[0]), linear(V[1]) {}
    CAROM_INLINE static PackedSpatial zero() { return {Packed3(0), Packed3(0)}; }
    CAROM_INLINE void storeIn(SpatialVec& V) const {
        angular.storeIn(V[0]);
        linear.storeIn(V[1]);
    }
    CAROM_INLINE SpatialVec unpack() const {
        SpatialVec V;
        storeIn(V);
        return V;
    }

    /// The same motion at a point that lies r beyond this one's.
    CAROM_INLINE PackedSpatial motionBeyond(const Packed3& r) const {
        return {angular, linear + angular % r};
    }
    /// The same force about a point that this one's lies r beyond.
    CAROM_INLINE PackedSpatial forceBefore(const Packed3& r) const {
        return {angular + r % linear, linear};
    }

    CAROM_INLINE friend PackedSpatial operator+(const PackedSpatial& a, const PackedSpatial& b) {
        return {a.angular + b.angular, a.linear + b.linear};
    }
    CAROM_INLINE friend PackedSpatial operator-(const PackedSpatial& a, const PackedSpatial& b) {
        return {a.angular - b.angular, a.linear - b.linear};
    }
    CAROM_INLINE friend PackedSpatial operator*(Real s, const PackedSpatial& V) {
        return {s * V.angular, s * V.linear};
    }
    CAROM_INLINE friend Real dot(const PackedSpatial& a, const PackedSpatial& b) {
        return (a.angular * b.angular + a.linear * b.linear).sum();
    }
    CAROM_INLINE void operator+=(const PackedSpatial& other) { *this = *this + other; }

    Packed3 angular, linear;
};

/// Element i of each is the entry at (i, i), (i, i + 1) and (i, i - 1).
struct PackedMatrix {
    CAROM_INLINE static PackedMatrix outer(const Packed3& a, const Packed3& b) {
        return {a * b, a * b.next(), a * b.previous()};
    }
    CAROM_INLINE Packed3 operator*(const Packed3& v) const {
        return diagonal * v + above * v.next() + below * v.previous();
    }
    CAROM_INLINE PackedMatrix operator~() const {
        return {diagonal, below.next(), above.previous()};
    }
    CAROM_INLINE PackedMatrix operator*(const PackedMatrix& m) const {
        return {diagonal * m.diagonal + above * m.below.next() + below * m.above.previous(),
                diagonal * m.above + above * m.diagonal.next() + below * m.below.previous(),
                diagonal * m.below + above * m.above.next() + below * m.diagonal.previous()};
    }
    CAROM_INLINE friend PackedMatrix operator+(const PackedMatrix& a, const PackedMatrix& b) {
        return {a.diagonal + b.diagonal, a.above + b.above, a.below + b.below};
    }
    CAROM_INLINE friend PackedMatrix operator-(const PackedMatrix& a, const PackedMatrix& b) {
        return {a.diagonal - b.diagonal, a.above - b.above, a.below - b.below};
    }
    Mat33 unpack() const {
        return {diagonal[0], above[0],    below[0], //
                below[1],    diagonal[1], above[1], //
                above[2],    below[2],    diagonal[2]};
    }

    Packed3 diagonal, above, below;
};

struct PackedSymmetric {
    PackedSymmetric() = default;
    CAROM_INLINE PackedSymmetric(const Packed3& main, const Packed3& upper)
        : diagonal(main), above(upper) {}
    /// For a matrix that is symmetric but for round-off.
    CAROM_INLINE explicit PackedSymmetric(const PackedMatrix& m)
        : diagonal(m.diagonal), above(m.above) {}
    CAROM_INLINE PackedSymmetric(const SymMat33& S)
        : diagonal(S.getDiag()), above(Packed3(S.getLower()).pick<0, 2, 1>()) {}
    CAROM_INLINE void storeIn(SymMat33& S) const {
        diagonal.storeIn(S.updDiag());
        above.pick<0, 2, 1>().storeIn(S.updLower());
    }

    CAROM_INLINE PackedMatrix full() const { return {diagonal, above, above.previous()}; }
    CAROM_INLINE Real trace() const { return diagonal.sum(); }
    CAROM_INLINE Packed3 operator*(const Packed3& v) const { return full() * v; }
    CAROM_INLINE PackedSymmetric cofactors() const {
        return {diagonal.next() * diagonal.previous() - above.next() * above.next(),
                above.next() * above.previous() - above * diagonal.previous()};
    }
    CAROM_INLINE friend PackedSymmetric operator+(const PackedSymmetric& a,
                                                  const PackedSymmetric& b) {
        return {a.diagonal + b.diagonal, a.above + b.above};
    }
    CAROM_INLINE friend PackedSymmetric operator-(const PackedSymmetric& a,
                                                  const PackedSymmetric& b) {
        return {a.diagonal - b.diagonal, a.above - b.above};
    }

    Packed3 diagonal, above;
};

/// The columns of a rotation.
struct PackedAxes {
    CAROM_INLINE PackedAxes(const Packed3& first, const Packed3& second, const Packed3& third)
        : x(first), y(second), z(third) {}
    CAROM_INLINE PackedAxes(const Mat33& R) : x(R.col(0)), y(R.col(1)), z(R.col(2)) {}
    CAROM_INLINE void storeIn(Mat33& R) const {
        x.storeIn(R.col(0));
        y.storeIn(R.col(1));
        z.storeIn(R.col(2));
    }

    CAROM_INLINE Packed3 operator*(const Vec3& v) const { return v[0] * x + v[1] * y + v[2] * z; }
    CAROM_INLINE PackedAxes operator*(const Mat33& R) const {
        return {*this * R.col(0), *this * R.col(1), *this * R.col(2)};
    }
    CAROM_INLINE Vec3 componentsOf(const Packed3& v) const {
        return {dot(x, v), dot(y, v), dot(z, v)};
    }
    /// R * S * ~R.
    CAROM_INLINE PackedSymmetric reexpress(const SymMat33& S) const {
        const PackedAxes RS = *this * S.toMat();
        return PackedSymmetric(PackedMatrix::outer(RS.x, x) + PackedMatrix::outer(RS.y, y) +
                               PackedMatrix::outer(RS.z, z));
    }

    Packed3 x, y, z;
};

} // namespace carom::detail
