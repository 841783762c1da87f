// The algebra of BatchDynamics, in which each number is one for each of four states.
#pragma once

#include "SimTKcommon/utilities/detail/Vectorized.h"
#include "SimTKcommon/values/Vec.h"

#include <array>

namespace carom::detail::lanes {

inline constexpr int Count = 4;
using Pair [[gnu::vector_size(2 * sizeof(Real))]] = Real;

/// Aligned as the widest instructions expect, whatever the file is compiled for.
struct alignas(sizeof(Quad)) Lane {
    Lane() = default;
    ~Lane() = default;
    // As for a Packed3, GCC would take a list of four, or a plain copy, through memory.
    CAROM_INLINE Lane(Real a, Real b, Real c, Real d)
        : each(__builtin_shufflevector(Pair{a, b}, Pair{c, d}, 0, 1, 2, 3)) {}
    CAROM_INLINE Lane(Real all) : Lane(all, all, all, all) {}
    CAROM_INLINE Lane(const Lane& other) : each(other.each) {}
    CAROM_INLINE Lane& operator=(const Lane& other) {
        each = other.each;
        return *this;
    }
    CAROM_INLINE explicit Lane(const Quad& given) : each(given) {}

    CAROM_INLINE friend Lane operator+(const Lane& a, const Lane& b) {
        return Lane(a.each + b.each);
    }
    CAROM_INLINE friend Lane operator-(const Lane& a, const Lane& b) {
        return Lane(a.each - b.each);
    }
    CAROM_INLINE friend Lane operator*(const Lane& a, const Lane& b) {
        return Lane(a.each * b.each);
    }
    CAROM_INLINE friend Lane operator*(Real s, const Lane& a) { return Lane(s * a.each); }
    CAROM_INLINE friend Lane operator/(const Lane& a, const Lane& b) {
        return Lane(a.each / b.each);
    }

    Quad each;
};

/// It is NaN where the value is lost in the noise.
CAROM_INLINE Lane invertAbove(const Lane& value, const Lane& noise) {
    return Lane(value.each * value.each > noise.each * noise.each ? 1 / value.each
                                                                  : Lane(NaN).each);
}

struct Triple {
    Triple() = default;
    CAROM_INLINE Triple(const Lane& a, const Lane& b, const Lane& c) : x(a), y(b), z(c) {}
    CAROM_INLINE Triple(const Vec3& all) : x(all[0]), y(all[1]), z(all[2]) {}

    CAROM_INLINE const Lane& operator[](int i) const { return i == 0 ? x : i == 1 ? y : z; }
    CAROM_INLINE friend Triple operator+(const Triple& a, const Triple& b) {
        return {a.x + b.x, a.y + b.y, a.z + b.z};
    }
    CAROM_INLINE friend Triple operator-(const Triple& a, const Triple& b) {
        return {a.x - b.x, a.y - b.y, a.z - b.z};
    }
    CAROM_INLINE friend Triple operator*(const Lane& s, const Triple& v) {
        return {s * v.x, s * v.y, s * v.z};
    }
    CAROM_INLINE friend Triple operator%(const Triple& a, const Triple& b) {
        return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    }
    CAROM_INLINE friend Lane dot(const Triple& a, const Triple& b) {
        return a.x * b.x + a.y * b.y + a.z * b.z;
    }

    Lane x, y, z;
};

/// The columns of a rotation.
using Axes = std::array<Triple, 3>;
CAROM_INLINE Triple along(const Axes& axes, const Triple& v) {
    return v.x * axes[0] + v.y * axes[1] + v.z * axes[2];
}
CAROM_INLINE Triple along(const Axes& axes, const Vec3& v) {
    const auto sum = [&](int i) {
        return v[0] * axes[0][i] + v[1] * axes[1][i] + v[2] * axes[2][i];
    };
    return {sum(0), sum(1), sum(2)};
}

/// A spatial vector.
struct Screw {
    CAROM_INLINE const Lane& operator[](int i) const { return i < 3 ? angular[i] : linear[i - 3]; }
    CAROM_INLINE friend Screw operator+(const Screw& a, const Screw& b) {
        return {a.angular + b.angular, a.linear + b.linear};
    }
    CAROM_INLINE friend Screw operator*(const Lane& s, const Screw& v) {
        return {s * v.angular, s * v.linear};
    }
    CAROM_INLINE friend Lane dot(const Screw& a, const Screw& b) {
        return dot(a.angular, b.angular) + dot(a.linear, b.linear);
    }

    Triple angular, linear;
};

/// A symmetric matrix of six rows, by its lower triangle.
struct ScrewMap {
    static constexpr int at(int i, int j) {
        return i >= j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
    }

    CAROM_INLINE Screw operator*(const Screw& v) const {
        std::array<Lane, 6> rows;
        CAROM_FOR_UNROLLED(i, 6) {
            rows[i] = entries[at(i, 0)] * v[0];
            CAROM_FOR_UNROLLED(j, 5) rows[i] = rows[i] + entries[at(i, j + 1)] * v[j + 1];
        }
        return {{rows[0], rows[1], rows[2]}, {rows[3], rows[4], rows[5]}};
    }

    std::array<Lane, 21> entries;
};

} // namespace carom::detail::lanes
