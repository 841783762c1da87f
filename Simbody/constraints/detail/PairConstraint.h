// Constraints between two bodies, F and B, whose multipliers are a force or a torque on B and its
// opposite on F.
#pragma once

#include "Simbody/constraints/detail/BuiltInConstraint.h"

namespace carom::detail {

/// A vector and its rate of change. Sums and products carry the rate along.
struct Moving {
    Vec3 value{0};
    Vec3 rate{0};

    CAROM_INLINE friend Moving operator+(const Moving& a, const Moving& b) {
        return {a.value + b.value, a.rate + b.rate};
    }
    CAROM_INLINE friend Moving operator-(const Moving& a, const Moving& b) {
        return {a.value - b.value, a.rate - b.rate};
    }
    CAROM_INLINE friend Moving operator*(Real s, const Moving& a) {
        return {s * a.value, s * a.rate};
    }
    CAROM_INLINE friend Moving operator%(const Moving& a, const Moving& b) {
        return {a.value % b.value, a.rate % b.value + a.value % b.rate};
    }

    /// Its direction, or the one given if it has none.
    CAROM_INLINE Moving directionOr(const Moving& fallback) const {
        const Real length = value.norm();
        if (length < TinyReal) return fallback;
        const Vec3 unit = value / length;
        return {unit, (rate - dot(unit, rate) * unit) / length};
    }
};

/// A body in the frame in which a constraint is evaluated.
struct MovingBody {
    Transform X;
    SpatialVec V{Vec3(0)};

    CAROM_INLINE Vec3 velocityAt(const Vec3& point) const { return V[1] + V[0] % (point - X.p()); }
    CAROM_INLINE Moving vector(const Vec3& fixed) const {
        const Vec3 turned = X.R() * fixed;
        return {turned, V[0] % turned};
    }
    CAROM_INLINE Moving point(const Vec3& station) const {
        return Moving{X.p(), V[1]} + vector(station);
    }
};

template <class Parameters> class PairConstraint : public ConstraintWithParameters<Parameters> {
protected:
    /// A carrier is a third body, which takes no force, and is listed first.
    PairConstraint(const char* name, const EquationCounts& counts, const MobilizedBody& F,
                   const MobilizedBody& B, const MobilizedBody* carrier = nullptr)
        : ConstraintWithParameters<Parameters>(name, F.getMatterSubsystem(), counts) {
        if (carrier) this->takeBody(*carrier);
        F_ = this->takeBody(F);
        B_ = this->takeBody(B);
    }

    std::pair<MovingBody, MovingBody> atRest(const ConstrainedMotion& motion) const {
        return {{motion.X_AB[F_]}, {motion.X_AB[B_]}};
    }
    std::pair<MovingBody, MovingBody> inMotion(const ConstrainedMotion& motion) const {
        return {{motion.X_AB[F_], motion.V_AB[F_]}, {motion.X_AB[B_], motion.V_AB[B_]}};
    }

    /// Makes a row the slip of B over F at a point, in a direction.
    CAROM_INLINE void setSlipRow(const ConstrainedMotion& motion, ConstraintRows& rows, int row,
                                 const Vec3& point, const Vec3& direction) const {
        rows.onBody(row, B_) += SpatialVec((point - motion.X_AB[B_].p()) % direction, direction);
        rows.onBody(row, F_) -= SpatialVec((point - motion.X_AB[F_].p()) % direction, direction);
    }
    /// Makes a row the turning of B against F about an axis.
    CAROM_INLINE void setTurnRow(ConstraintRows& rows, int row, const Vec3& axis) const {
        rows.onBody(row, B_)[0] += axis;
        rows.onBody(row, F_)[0] -= axis;
    }

private:
    ConstrainedBodyIndex F_;
    ConstrainedBodyIndex B_;
};

/// The rate of change of the slip at a point that moves over both bodies, when neither accelerates.
CAROM_INLINE Real calcSlipBias(const MovingBody& F, const MovingBody& B, const Moving& point,
                               const Moving& direction) {
    const Vec3 slip = B.velocityAt(point.value) - F.velocityAt(point.value),
               slipRate = B.V[0] % (point.rate - B.V[1]) - F.V[0] % (point.rate - F.V[1]);
    return dot(slipRate, direction.value) + dot(slip, direction.rate);
}

/// Where two bodies meet, and the directions in which they may not slip: one for each equation.
struct Meeting {
    Moving point;
    std::array<Moving, 3> directions;
    Vec2 gaps; ///< The position errors.
};

/// A constraint that is described by the function `meet`, from its parameters and its two bodies.
template <class Parameters,
          Meeting (*meet)(const Parameters&, const MovingBody&, const MovingBody&)>
class SlipConstraint : public PairConstraint<Parameters> {
public:
    void calcPosition(const ConstrainedMotion& motion, Real* errors,
                      ConstraintRows& rows) const final {
        const auto [F, B] = this->atRest(motion);
        const Meeting meeting = meet(this->get(motion.state), F, B);
        const EquationCounts& counts = this->structure().counts;
        for (int i = 0; i < counts.position; ++i) errors[i] = meeting.gaps[i];
        for (int i = 0; i < counts.total(); ++i)
            this->setSlipRow(motion, rows, i, meeting.point.value, meeting.directions[i].value);
    }
    void completeAccelerationErrors(const ConstrainedMotion& motion, Real* errors) const final {
        const auto [F, B] = this->inMotion(motion);
        const Meeting meeting = meet(this->get(motion.state), F, B);
        for (int i = 0; i < this->structure().counts.total(); ++i)
            errors[i] += calcSlipBias(F, B, meeting.point, meeting.directions[i]);
    }

    /// The meeting in Ground, whether or not the constraint is enabled.
    static Meeting meetInGround(const Constraint& handle, const State& state) {
        const auto& element = elementWith<Parameters>(handle);
        return meet(element.get(state), {element.given(0).getBodyTransform(state)},
                    {element.given(1).getBodyTransform(state)});
    }

protected:
    using PairConstraint<Parameters>::PairConstraint;
};

} // namespace carom::detail
