// A random tree of every mobilizer, in both directions.
#pragma once

#include "tests/support/Models.h"

namespace carom::test {

/// A ball joint whose speeds are the angular velocity in M, so that it has an H and an N of its
/// own.
class BodyFixedBall : public MobilizedBody::Custom::Implementation {
public:
    explicit BodyFixedBall(SimbodyMatterSubsystem& matter) : Implementation(matter, 3, 4, 4) {}

    Transform calcMobilizerTransformFromQ(const State&, int nq, const Real* q) const override {
        if (nq == 4) return Rotation(Quaternion(Vec4::getAs(q)));
        return Rotation(BodyRotationSequence, q[0], XAxis, q[1], YAxis, q[2], ZAxis);
    }
    SpatialVec multiplyByHMatrix(const State& s, int, const Real* u) const override {
        return {getMobilizerTransform(s).R() * Vec3::getAs(u), Vec3(0)};
    }
    SpatialVec multiplyByHDotMatrix(const State& s, int nu, const Real* u) const override {
        return {getMobilizerVelocity(s)[0] % multiplyByHMatrix(s, nu, u)[0], Vec3(0)};
    }
    void multiplyByN(const State& s, bool transpose, int nIn, const Real* in, int,
                     Real* out) const override {
        const Vector q = getQ(s);
        apply(q.size() == 4 ? quaternionMap(q)
                            : toMatrix(Rotation::calcNForBodyXYZInBodyFrame(Vec3(q.data()))),
              transpose, nIn, in, out);
    }
    void multiplyByNInv(const State& s, bool transpose, int nIn, const Real* in, int,
                        Real* out) const override {
        const Vector q = getQ(s);
        apply(q.size() == 4 ? Matrix(4 / q.normSqr() * ~quaternionMap(q))
                            : toMatrix(Rotation::calcNInvForBodyXYZInBodyFrame(Vec3(q.data()))),
              transpose, nIn, in, out);
    }
    void multiplyByNDot(const State& s, bool transpose, int nIn, const Real* in, int,
                        Real* out) const override {
        const Vector q = getQ(s), qdot = getQDot(s);
        apply(q.size() == 4 ? quaternionMap(qdot)
                            : toMatrix(Rotation::calcNDotForBodyXYZInBodyFrame(Vec3(q.data()),
                                                                               Vec3(qdot.data()))),
              transpose, nIn, in, out);
    }

private:
    static Matrix toMatrix(const Mat33& m) { return Matrix(m); }
    static Matrix quaternionMap(const Vector& q) {
        return Matrix(
            Mat43(-q[1], -q[2], -q[3], q[0], -q[3], q[2], q[3], q[0], -q[1], -q[2], q[1], q[0]) /
            2);
    }
    static void apply(const Matrix& m, bool transpose, int nIn, const Real* in, Real* out) {
        const Vector product = (transpose ? Matrix(~m) : m) * Vector(nIn, in);
        std::copy(product.begin(), product.end(), out);
    }
};

/// x y + sin(x), with the two derivatives that couplers and joints need.
class Saddle : public Function {
public:
    explicit Saddle(Real offset = 0) : offset_(offset) {}

    Real calcValue(const Vector& x) const override {
        return x[0] * x[1] + std::sin(x[0]) - offset_;
    }
    Real calcDerivative(const Array_<int>& by, const Vector& x) const override {
        if (by.size() == 1) return by[0] == 0 ? x[1] + std::cos(x[0]) : x[0];
        return by[0] != by[1] ? 1 : by[0] == 0 ? -std::sin(x[0]) : 0;
    }
    int getArgumentSize() const override { return 2; }
    int getMaxDerivativeOrder() const override { return 2; }

private:
    Real offset_;
};

using AddBody = std::function<MobilizedBody(MobilizedBody&, const Transform&, const Body&,
                                            const Transform&, MobilizedBody::Direction)>;

template <class Type, class... Parameters> AddBody adding(const Parameters&... parameters) {
    return [=](MobilizedBody& parent, const Transform& X_PF, const Body& body,
               const Transform& X_BM, MobilizedBody::Direction direction) {
        return Type(parent, X_PF, body, X_BM, parameters..., direction);
    };
}

inline MobilizedBody addCustom(MobilizedBody& parent, const Transform& X_PF, const Body& body,
                               const Transform& X_BM, MobilizedBody::Direction direction) {
    return Mobod::Custom(parent, new BodyFixedBall(parent.updMatterSubsystem()), X_PF, body, X_BM,
                         direction);
}

inline MobilizedBody addFunctionBased(MobilizedBody& parent, const Transform& X_PF,
                                      const Body& body, const Transform& X_BM,
                                      MobilizedBody::Direction direction) {
    const auto slope = [](Real k) { return new Function::Linear(Vector(Vec2(k, 0))); };
    const std::vector<const Function*> functions{slope(0.4),  new Function::Sinusoid(0.2, 0.5, 0.1),
                                                 slope(-0.3), slope(3),
                                                 new Saddle,  slope(4)};
    const std::vector<std::vector<int>> arguments{{0}, {1}, {1}, {0}, {1, 0}, {1}};
    const std::vector<Vec3> axes{{1, 1, 0}, {0, 1, 0}, {0, 1, 2}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    return Mobod::FunctionBased(parent, X_PF, body, X_BM, 2, functions, arguments, axes, direction);
}

inline std::vector<AddBody> everyMobilizer() {
    return {adding<Mobod::Weld>(),
            adding<Mobod::Pin>(),
            adding<Mobod::Slider>(),
            adding<Mobod::Screw>(0.3),
            adding<Mobod::Universal>(),
            adding<Mobod::Cylinder>(),
            adding<Mobod::BendStretch>(),
            adding<Mobod::Planar>(),
            adding<Mobod::Gimbal>(),
            adding<Mobod::Bushing>(),
            adding<Mobod::Translation>(),
            adding<Mobod::SphericalCoords>(0.2, true, 1.5, false, XAxis, true),
            adding<Mobod::Ball>(),
            adding<Mobod::Ellipsoid>(Vec3(0.3, 0.2, 0.5)),
            adding<Mobod::Free>(),
            adding<Mobod::LineOrientation>(),
            adding<Mobod::FreeLine>(),
            addCustom,
            addFunctionBased};
}

/// The parameter is the seed. Odd seeds use Euler angles.
class RandomModelTest : public testing::TestWithParam<int>, protected World {
protected:
    RandomModelTest() : World(Vec3(1, -9, 2)) {
        for (const AddBody& add : everyMobilizer())
            for (const auto direction : {MobilizedBody::Forward, MobilizedBody::Reverse})
                bodies.push_back(add(anyBody(), draw.transform(),
                                     Body::Rigid(draw.massProperties()), draw.transform(),
                                     direction));
    }

    /// It may be Ground.
    MobilizedBody& anyBody() {
        return matter.updMobilizedBody(MobilizedBodyIndex(draw.below(matter.getNumBodies())));
    }

    void makeState() {
        state = system.realizeTopology();
        matter.setUseEulerAngles(state, GetParam() % 2 == 1);
        system.realizeModel(state);
    }
    void drawState() {
        makeState();
        state.setQ(draw.vector(state.getNQ()));
        state.setU(draw.vector(state.getNU()));
    }

    /// The derivative when time and y move at the rates given, by central differences.
    template <class Quantity>
    auto rateOf(Quantity quantity, const Vector& yRate, Real timeRate) const {
        const auto at = [&](Real h) {
            State moved = state;
            moved.updY() += h * yRate;
            moved.updTime() += h * timeRate;
            system.realize(moved, Stage::Velocity);
            return quantity(moved);
        };
        return (at(1e-6) - at(-1e-6)) / 2e-6;
    }
    /// The derivative along the motion.
    template <class Quantity> auto rateOf(Quantity quantity) const {
        return rateOf(quantity, state.getYDot(), 1);
    }

    Draw draw{GetParam()};
    std::vector<MobilizedBody> bodies;
    State state;
};

} // namespace carom::test
