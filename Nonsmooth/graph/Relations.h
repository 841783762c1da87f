// How an interaction's y follows from its dynamical systems, and how its lambda acts on them.
//
// With two systems, q and x are those of the first and then those of the second. Each function gets
// its results as zeros, already of the right size.
#pragma once

#include "Nonsmooth/graph/Algebra.h"
#include "SimTKcommon/mechanics/Transform.h"

#include <functional>

namespace carom {

class Relation {
public:
    virtual ~Relation() = default;

private:
    friend class LinearRelation;
    friend class KinematicRelation;
    friend class FirstOrderNonLinearR;
    Relation() = default;
};

/// What the two linear relations share.
class LinearRelation : public Relation {
public:
    const SP::SimpleMatrix& C() const { return C_; }
    const SP::SiconosVector& e() const { return e_; }
    void setCPtr(SP::SimpleMatrix C) { set(C_, std::move(C)); }
    void setEPtr(SP::SiconosVector e) { set(e_, std::move(e)); }
    void setePtr(SP::SiconosVector e) { set(e_, std::move(e)); }

protected:
    LinearRelation(SP::SimpleMatrix C, SP::SiconosVector e) : C_(std::move(C)), e_(std::move(e)) {}
    template <class Pointer> static void set(Pointer& member, Pointer value) {
        member = std::move(value);
        ++detail::modelEdits;
    }

private:
    SP::SimpleMatrix C_;
    SP::SiconosVector e_;
};

/// y = C q + e, and p = ~C lambda.
class LagrangianLinearTIR : public LinearRelation {
public:
    explicit LagrangianLinearTIR(SP::SimpleMatrix C = {}, SP::SiconosVector e = {})
        : LinearRelation(std::move(C), std::move(e)) {}
};

/// y = C x + D lambda + e, and r = B lambda.
class FirstOrderLinearTIR : public LinearRelation {
public:
    explicit FirstOrderLinearTIR(SP::SimpleMatrix C = {}, SP::SimpleMatrix B = {})
        : LinearRelation(std::move(C), {}), B_(std::move(B)) {}

    const SP::SimpleMatrix& B() const { return B_; }
    const SP::SimpleMatrix& D() const { return D_; }
    void setBPtr(SP::SimpleMatrix B) { set(B_, std::move(B)); }
    void setDPtr(SP::SimpleMatrix D) { set(D_, std::move(D)); }

private:
    SP::SimpleMatrix B_, D_;
};

/// y = h(t, x, lambda), and r = g(t, x, lambda). Their Jacobians are found by differences.
class FirstOrderNonLinearR : public Relation {
public:
    using Function =
        std::function<void(Real time, const Vector& x, const Vector& lambda, Vector& result)>;
    FirstOrderNonLinearR(Function h, Function g);

    const Function& h() const { return h_; }
    const Function& g() const { return g_; }

private:
    Function h_, g_;
};

/// Any relation on positions. Derive from it where the classes below do not fit.
class KinematicRelation : public Relation {
public:
    /// The rates of y are H v + hDot, and p = ~H lambda. A row of slip needs no y.
    virtual void evaluate(Real time, const Vector& q, Vector& y, Matrix& H, Vector& hDot) const = 0;

    enum class Joins { Lagrangian, NewtonEuler, Either };
    virtual Joins joins() const { return Joins::Either; }
    /// The number of its rows, or 0 if it takes that of its law.
    virtual int size() const { return 0; }
};

/// y = h(q).
class LagrangianScleronomousR : public KinematicRelation {
public:
    using Output = std::function<void(const Vector& q, Vector& y)>;
    using Jacobian = std::function<void(const Vector& q, Matrix& jachq)>;
    LagrangianScleronomousR(Output h, Jacobian jachq);

    void evaluate(Real time, const Vector& q, Vector& y, Matrix& H, Vector& hDot) const override;
    Joins joins() const override { return Joins::Lagrangian; }

private:
    Output h_;
    Jacobian jachq_;
};

/// y = h(t, q). hDot is its derivative by the time alone.
class LagrangianRheonomousR : public KinematicRelation {
public:
    using Output = std::function<void(Real time, const Vector& q, Vector& y)>;
    using Jacobian = std::function<void(Real time, const Vector& q, Matrix& jachq)>;
    LagrangianRheonomousR(Output h, Jacobian jachq, Output hDot);

    void evaluate(Real time, const Vector& q, Vector& y, Matrix& H, Vector& hDot) const override;
    Joins joins() const override { return Joins::Lagrangian; }

private:
    Output h_, hDot_;
    Jacobian jachq_;
};

/// y = h(q) for rigid bodies, with the Jacobian by their seven coordinates each.
class NewtonEulerR : public KinematicRelation {
public:
    /// y = jachq q + e, as these two give them.
    NewtonEulerR() = default;
    void setJachq(SP::SimpleMatrix jachq) { constantJachq_ = std::move(jachq); }
    void setE(SP::SiconosVector e) { e_ = std::move(e); }

    NewtonEulerR(LagrangianScleronomousR::Output h, LagrangianScleronomousR::Jacobian jachq);

    void evaluate(Real time, const Vector& q, Vector& y, Matrix& H, Vector& hDot) const override;
    Joins joins() const override { return Joins::NewtonEuler; }

private:
    LagrangianScleronomousR::Output h_;
    LagrangianScleronomousR::Jacobian jachq_;
    SP::SimpleMatrix constantJachq_;
    SP::SiconosVector e_;
};

/// Where a rigid body touches the second one, or Ground. All is in Ground.
struct ContactPoint {
    Real gap;
    Vec3 point;
    Vec3 normal; ///< Towards the first body.
};

/// One row: the gap of a contact between rigid bodies.
class NewtonEuler1DR : public KinematicRelation {
public:
    /// It gets the poses of the two bodies. Without a second, that is the identity.
    using Geometry = std::function<ContactPoint(const Transform& first, const Transform& second)>;
    explicit NewtonEuler1DR(Geometry geometry);

    void evaluate(Real time, const Vector& q, Vector& y, Matrix& H, Vector& hDot) const override;
    Joins joins() const override { return Joins::NewtonEuler; }
    int size() const override { return 1; }

private:
    Geometry geometry_;
};

/// Three rows: the gap, and two directions of slip.
class NewtonEuler3DR : public NewtonEuler1DR {
public:
    using NewtonEuler1DR::NewtonEuler1DR;
    int size() const override { return 3; }
};

} // namespace carom
