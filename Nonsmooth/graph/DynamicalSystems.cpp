#include "Nonsmooth/graph/detail/Graph.h"
#include "SimTKcommon/errors/detail/Parameters.h"

namespace carom {

using detail::failArgument;
using Kind = detail::Equation::Kind;

DynamicalSystem::DynamicalSystem(const char* typeName, Kind kind, const SP::SiconosVector& q0,
                                 const SP::SiconosVector& v0)
    : equation_{kind}, typeName_(typeName), coordinateCount_(q0 ? q0->size() : 0),
      dimension_(v0 ? v0->size() : 0) {
    if (!q0 || dimension_ == 0)
        failArgument(
            "The initial values of a {} are null or empty. Give vectors of at least one number.",
            typeName);
    if (kind == Kind::Lagrangian) checked("initial velocity", v0, coordinateCount_);
    if (kind == Kind::NewtonEuler) {
        checked("initial position", q0, 7);
        checked("initial twist", v0, 6);
    }
    q_ = makeVector(*q0);
    v_ = makeVector(*v0);
}

std::string DynamicalSystem::describe() const {
    if (index_ < 0) return fmt::format("a {}", typeName_);
    return fmt::format("dynamical system {} ({}{}{})", index_, name_, name_.empty() ? "" : ", a ",
                       typeName_);
}

detail::Equation& DynamicalSystem::updEquation() {
    if (graph_) graph_->noteChange();
    return equation_;
}

SP::SiconosVector DynamicalSystem::checked(const char* what, SP::SiconosVector vector,
                                           int size) const {
    if (vector && vector->size() != size)
        failArgument("The {} of {} has the size {}. Give {} numbers.", what, describe(),
                     vector->size(), size);
    return vector;
}

SP::SimpleMatrix DynamicalSystem::checked(const char* what, SP::SimpleMatrix matrix,
                                          int size) const {
    if (matrix && (matrix->nrow() != size || matrix->ncol() != size))
        failArgument("The {} of {} has the size {} by {}. Give {} by {}.", what, describe(),
                     matrix->nrow(), matrix->ncol(), size, size);
    return matrix;
}

void DynamicalSystem::assign(const char* what, SiconosVector& to, const Vector& from) const {
    to = *checked(what, makeVector(from), to.size());
}

const detail::Graph& DynamicalSystem::graph() const {
    if (!graph_)
        detail::fail("A {} is in no NonSmoothDynamicalSystem. Call insertDynamicalSystem first.",
                     typeName_);
    return *graph_;
}

Vector DynamicalSystem::readQ(const State& state) const {
    return state.getY()(graph().placeOf(state, index_).q, coordinateCount_);
}

Vector DynamicalSystem::readV(const State& state) const {
    return state.getY()(state.getNQ() + graph().placeOf(state, index_).v, dimension_);
}

void DynamicalSystem::writeQ(State& state, const Vector& q) const {
    const int start = graph().placeOf(state, index_).q;
    if (q.size() != coordinateCount_) checked("position", makeVector(q), coordinateCount_);
    state.updQ()(start, coordinateCount_) = q;
}

void DynamicalSystem::writeV(State& state, const Vector& v) const {
    const int start = graph().placeOf(state, index_).v;
    if (v.size() != dimension_) checked("velocity or x", makeVector(v), dimension_);
    if (equation_.kind == Kind::FirstOrder) state.updZ()(start - state.getNU(), dimension_) = v;
    else state.updU()(start, dimension_) = v;
}

void DynamicalSystem::setInput(State& state, const Vector& input) const {
    const int start = graph().placeOf(state, index_).v;
    if (input.size() != dimension_) checked("input", makeVector(input), dimension_);
    if (!input.isFinite())
        failArgument("The input of {} holds NaN or infinity. Give finite numbers.", describe());
    std::copy(input.begin(), input.end(), graph().updInputs(state).begin() + start);
}

Vector DynamicalSystem::getInput(const State& state) const {
    const std::vector<Real>& inputs = graph().inputs(state);
    return inputs.empty() ? Vector(dimension_, 0.0)
                          : Vector(dimension_, &inputs[graph().placeOf(state, index_).v]);
}

SP::SiconosVector DynamicalSystem::watchReaction(int level) {
    if (level != 1 && level != 2)
        failArgument(
            "The reaction on {} has no level {}. Give 1 for the impulse, or 2 for the force.",
            describe(), level);
    SP::SiconosVector& reaction = reactions_[level - 1];
    if (!reaction) {
        reaction = std::make_shared<SiconosVector>(dimension_);
        if (graph_) graph_->noteWatcher();
    }
    return reaction;
}

void SecondOrderDS::setFExtPtr(const SP::SiconosVector& force) {
    updEquation().force =
        checked("external force", force, equation().kind == Kind::NewtonEuler ? 3 : dimension());
}

LagrangianDS::LagrangianDS(const char* typeName, const SP::SiconosVector& q0,
                           const SP::SiconosVector& v0, const SP::SimpleMatrix& mass)
    : SecondOrderDS(typeName, Kind::Lagrangian, q0, v0) {
    setMassPtr(mass);
}

void LagrangianDS::setComputeMassFunction(std::function<void(const Vector&, Matrix&)> mass) {
    updEquation().massOf = std::move(mass);
}

LagrangianLinearTIDS::LagrangianLinearTIDS(const SP::SiconosVector& q0, const SP::SiconosVector& v0,
                                           const SP::SimpleMatrix& mass,
                                           const SP::SimpleMatrix& stiffness,
                                           const SP::SimpleMatrix& damping)
    : LagrangianDS("LagrangianLinearTIDS", q0, v0, mass) {
    setKPtr(stiffness);
    setCPtr(damping);
}

NewtonEulerDS::NewtonEulerDS(const SP::SiconosVector& q0, const SP::SiconosVector& twist0,
                             Real mass, const SP::SimpleMatrix& inertia)
    : SecondOrderDS("NewtonEulerDS", Kind::NewtonEuler, q0, twist0) {
    detail::requireAboveZero("mass", "a NewtonEulerDS", mass);
    if (!inertia) failArgument("The inertia of a NewtonEulerDS is null. Give a matrix of 3 by 3.");
    checked("inertia", inertia, 3);
    SimpleMatrix M(6, 6);
    for (int i = 0; i < 3; ++i) M(i, i) = mass;
    inertia->forEachEntry([&](int i, int j, Real value) { M(3 + i, 3 + j) = value; });
    updEquation().mass = makeMatrix(std::move(M));
}

void FirstOrderNonLinearDS::setComputeFFunction(
    std::function<void(Real, const Vector&, Vector&)> f) {
    updEquation().internal = nullptr;
    if (f)
        updEquation().internal = [f = std::move(f)](Real time, const Vector&, const Vector& x,
                                                    Vector& result) { f(time, x, result); };
}

FirstOrderLinearDS::FirstOrderLinearDS(const SP::SiconosVector& x0, const SP::SimpleMatrix& A,
                                       const SP::SiconosVector& b)
    : FirstOrderNonLinearDS("FirstOrderLinearDS", x0) {
    setAPtr(A);
    setbPtr(b);
}

} // namespace carom
