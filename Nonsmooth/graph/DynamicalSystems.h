// The nodes of a model graph.
//
// They share the vectors and matrices that they are given, so a later write to one takes effect.
// Each function gets its result as zeros, already of the right size.
#pragma once

#include "Nonsmooth/graph/Algebra.h"
#include "SimTKcommon/state/State.h"

#include <functional>

namespace carom {

using VectorOfTime = std::function<void(Real time, Vector& result)>;

namespace detail {

class Graph;

/// Every kind is M v' = force + forceOf(t) - K q - C v - internal(t, q, v) - gyroscopic(q, v) +
/// input. A first-order system has no q, and x for v. Its A and f take the places of -C and
/// -internal.
struct Equation {
    enum class Kind { Lagrangian, NewtonEuler, FirstOrder };

    Kind kind;
    SP::SimpleMatrix mass{}, stiffness{}, damping{};
    SP::SiconosVector force{}, moment{};
    VectorOfTime forceOf{}, momentOf{};
    std::function<void(const Vector&, Matrix&)> massOf{};
    std::function<void(Real, const Vector&, const Vector&, Vector&)> internal{};
    std::function<void(const Vector&, const Vector&, Vector&)> gyroscopic{};
    bool isMomentInGround = false;
};

} // namespace detail

class DynamicalSystem {
public:
    DynamicalSystem(const DynamicalSystem&) = delete;
    DynamicalSystem& operator=(const DynamicalSystem&) = delete;
    virtual ~DynamicalSystem() = default;

    /// The number of its speeds, or of its x.
    int dimension() const { return dimension_; }
    int coordinateCount() const { return coordinateCount_; }
    /// Its place in its NonSmoothDynamicalSystem, or -1.
    int number() const { return index_; }
    /// Such as "dynamical system 2 (LagrangianDS)", with any name that it has been given.
    std::string describe() const;

    /// An added force, or term of x', that the State holds until it is set again. This is how a
    /// handler acts as a sampled controller.
    void setInput(State& state, const Vector& input) const;
    Vector getInput(const State& state) const;

    const detail::Equation& equation() const { return equation_; }

protected:
    DynamicalSystem(const char* typeName, detail::Equation::Kind kind, const SP::SiconosVector& q0,
                    const SP::SiconosVector& v0);

    /// Tells the graph of the change.
    detail::Equation& updEquation();
    SP::SiconosVector checked(const char* what, SP::SiconosVector vector, int size) const;
    SP::SimpleMatrix checked(const char* what, SP::SimpleMatrix matrix, int size) const;
    void assign(const char* what, SiconosVector& to, const Vector& from) const;

    Vector readQ(const State& state) const;
    Vector readV(const State& state) const;
    void writeQ(State& state, const Vector& q) const;
    void writeV(State& state, const Vector& v) const;
    SP::SiconosVector watchReaction(int level);

    // The default State takes these values, and a Simulation then keeps them up to date.
    SP::SiconosVector q_, v_;

private:
    friend class detail::Graph;
    const detail::Graph& graph() const;

    detail::Equation equation_;
    const char* typeName_;
    int coordinateCount_, dimension_;
    std::string name_;
    detail::Graph* graph_ = nullptr;
    int index_ = -1;
    std::array<SP::SiconosVector, 2>
        reactions_; // The impulse and the force, once someone has asked.
};

/// What Lagrangian and Newton-Euler systems share.
class SecondOrderDS : public DynamicalSystem {
public:
    // In any State.
    Vector getQ(const State& state) const { return readQ(state); }
    Vector getVelocity(const State& state) const { return readV(state); }
    void setQ(State& state, const Vector& q) const { writeQ(state, q); }
    void setVelocity(State& state, const Vector& v) const { writeV(state, v); }

    // Under a Simulation these follow the motion, and what is written to them takes effect.
    const SP::SiconosVector& q() const { return q_; }
    const SP::SiconosVector& velocity() const { return v_; }
    void setQ(const Vector& q) { assign("position", *q_, q); }
    void setVelocity(const Vector& v) { assign("velocity", *v_, v); }
    /// What the interactions exert: the last impulse at level 1, and the force at level 2.
    SP::SiconosVector p(int level) { return watchReaction(level); }

    const SP::SimpleMatrix& mass() const { return equation().mass; }
    const SP::SiconosVector& fExt() const { return equation().force; }
    void setFExtPtr(const SP::SiconosVector& force);
    /// It adds to the constant force.
    void setComputeFExtFunction(VectorOfTime force) { updEquation().forceOf = std::move(force); }

protected:
    using DynamicalSystem::DynamicalSystem;
};

/// M(q) v' + fGyr(q, v) + fInt(t, q, v) = fExt(t) + p, and q' = v.
class LagrangianDS : public SecondOrderDS {
public:
    /// Without a mass, M is the identity.
    LagrangianDS(const SP::SiconosVector& q0, const SP::SiconosVector& v0,
                 const SP::SimpleMatrix& mass = {})
        : LagrangianDS("LagrangianDS", q0, v0, mass) {}

    void setMassPtr(const SP::SimpleMatrix& mass) {
        updEquation().mass = checked("mass", mass, dimension());
    }
    /// It replaces the constant mass.
    void setComputeMassFunction(std::function<void(const Vector& q, Matrix& mass)> mass);
    void setComputeFIntFunction(
        std::function<void(Real time, const Vector& q, const Vector& v, Vector& fInt)> force) {
        updEquation().internal = std::move(force);
    }
    void setComputeFGyrFunction(
        std::function<void(const Vector& q, const Vector& v, Vector& fGyr)> force) {
        updEquation().gyroscopic = std::move(force);
    }

protected:
    LagrangianDS(const char* typeName, const SP::SiconosVector& q0, const SP::SiconosVector& v0,
                 const SP::SimpleMatrix& mass);
};

/// M v' + C v + K q = fExt(t) + p. The matrices may be sparse.
class LagrangianLinearTIDS : public LagrangianDS {
public:
    LagrangianLinearTIDS(const SP::SiconosVector& q0, const SP::SiconosVector& v0,
                         const SP::SimpleMatrix& mass, const SP::SimpleMatrix& stiffness = {},
                         const SP::SimpleMatrix& damping = {});

    const SP::SimpleMatrix& K() const { return equation().stiffness; }
    const SP::SimpleMatrix& C() const { return equation().damping; }
    void setKPtr(const SP::SimpleMatrix& K) {
        updEquation().stiffness = checked("stiffness", K, dimension());
    }
    void setCPtr(const SP::SimpleMatrix& C) {
        updEquation().damping = checked("damping", C, dimension());
    }
};

/// A rigid body. q is the position of its mass centre and then a quaternion, scalar first. The
/// twist is the velocity of that centre in Ground, and then the angular velocity in the body.
class NewtonEulerDS : public SecondOrderDS {
public:
    /// The inertia is central, and in the body.
    NewtonEulerDS(const SP::SiconosVector& q0, const SP::SiconosVector& twist0, Real mass,
                  const SP::SimpleMatrix& inertia);

    const SP::SiconosVector& twist() const { return v_; }
    Real scalarMass() const { return mass()->getValue(0, 0); }
    /// Moments are in the body, unless this says otherwise. Forces are in Ground.
    void setIsMextExpressedInInertialFrame(bool is) { updEquation().isMomentInGround = is; }
    void setMExtPtr(const SP::SiconosVector& moment) {
        updEquation().moment = checked("moment", moment, 3);
    }
    void setComputeMExtFunction(VectorOfTime moment) { updEquation().momentOf = std::move(moment); }
    /// The force and then the moment in the body, both subtracted from the external ones.
    void setComputeWrenchIntFunction(
        std::function<void(Real time, const Vector& q, const Vector& twist, Vector& wrench)>
            wrench) {
        updEquation().internal = std::move(wrench);
    }
};

/// M x' = f(t, x) + r, where M is the identity unless it is given.
class FirstOrderNonLinearDS : public DynamicalSystem {
public:
    explicit FirstOrderNonLinearDS(const SP::SiconosVector& x0)
        : FirstOrderNonLinearDS("FirstOrderNonLinearDS", x0) {}

    Vector getX(const State& state) const { return readV(state); }
    void setX(State& state, const Vector& x) const { writeV(state, x); }
    // Under a Simulation these follow the motion, and what is written to x takes effect.
    const SP::SiconosVector& x() const { return v_; }
    void setX(const Vector& x) { assign("x", *v_, x); }
    SP::SiconosVector r() { return watchReaction(2); }

    void setMPtr(const SP::SimpleMatrix& M) { updEquation().mass = checked("M", M, dimension()); }
    void setComputeFFunction(std::function<void(Real time, const Vector& x, Vector& f)> f);

protected:
    FirstOrderNonLinearDS(const char* typeName, const SP::SiconosVector& x0)
        : DynamicalSystem(typeName, detail::Equation::Kind::FirstOrder, makeVector(SiconosVector()),
                          x0) {}
};

/// M x' = A x + b(t) + r.
class FirstOrderLinearDS : public FirstOrderNonLinearDS {
public:
    explicit FirstOrderLinearDS(const SP::SiconosVector& x0, const SP::SimpleMatrix& A = {},
                                const SP::SiconosVector& b = {});

    const SP::SimpleMatrix& A() const { return equation().damping; }
    const SP::SiconosVector& b() const { return equation().force; }
    void setAPtr(const SP::SimpleMatrix& A) {
        updEquation().damping = checked("A", A, dimension());
    }
    void setbPtr(const SP::SiconosVector& b) { updEquation().force = checked("b", b, dimension()); }
    /// It adds to the constant b.
    void setComputebFunction(VectorOfTime b) { updEquation().forceOf = std::move(b); }
};

class FirstOrderLinearTIDS : public FirstOrderLinearDS {
public:
    using FirstOrderLinearDS::FirstOrderLinearDS;
};

} // namespace carom
