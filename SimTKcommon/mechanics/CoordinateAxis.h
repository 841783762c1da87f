// The three coordinate axes and their six directions.
#pragma once

#include "SimTKcommon/errors/Checks.h"

namespace SimTK::inline carom_abi {

class CoordinateAxis {
public:
    constexpr explicit CoordinateAxis(int index) : index_(index) {
        if (index < 0 || index > 2) carom::detail::failIndex("CoordinateAxis", index, 3);
    }
    static CoordinateAxis getCoordinateAxis(int index) { return CoordinateAxis(index); }
    constexpr operator int() const { return index_; }

    constexpr CoordinateAxis getNextAxis() const { return CoordinateAxis((index_ + 1) % 3); }
    constexpr CoordinateAxis getPreviousAxis() const { return CoordinateAxis((index_ + 2) % 3); }
    /// The axis that is neither this one nor the other, which must differ.
    constexpr CoordinateAxis getThirdAxis(CoordinateAxis other) const {
        return getNextAxis() == other ? getPreviousAxis() : getNextAxis();
    }
    constexpr bool isXAxis() const { return index_ == 0; }
    constexpr bool isYAxis() const { return index_ == 1; }
    constexpr bool isZAxis() const { return index_ == 2; }
    constexpr bool isSameAxis(CoordinateAxis other) const { return index_ == other.index_; }
    constexpr bool isDifferentAxis(CoordinateAxis other) const { return !isSameAxis(other); }
    constexpr bool isNextAxis(CoordinateAxis other) const { return getNextAxis() == other; }

private:
    int index_;
};

inline constexpr CoordinateAxis XAxis(0);
inline constexpr CoordinateAxis YAxis(1);
inline constexpr CoordinateAxis ZAxis(2);

class CoordinateDirection {
public:
    /// The sign of `direction` picks the way along the axis.
    constexpr CoordinateDirection(CoordinateAxis axis, int direction = 1)
        : axis_(axis), direction_(direction < 0 ? -1 : 1) {}

    constexpr CoordinateAxis getAxis() const { return axis_; }
    constexpr int getDirection() const { return direction_; }
    constexpr bool operator==(const CoordinateDirection& other) const {
        return axis_.isSameAxis(other.axis_) && direction_ == other.direction_;
    }
    constexpr CoordinateDirection operator-() const { return {axis_, -direction_}; }

private:
    CoordinateAxis axis_;
    int direction_;
};

constexpr CoordinateDirection operator-(CoordinateAxis axis) { return {axis, -1}; }
constexpr CoordinateDirection operator+(CoordinateAxis axis) { return axis; }

inline constexpr CoordinateDirection NegXAxis = -XAxis;
inline constexpr CoordinateDirection NegYAxis = -YAxis;
inline constexpr CoordinateDirection NegZAxis = -ZAxis;

} // namespace SimTK::inline carom_abi
