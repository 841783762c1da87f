#include "Nonsmooth/graph/Relations.h"

#include "Nonsmooth/graph/detail/RigidPose.h"
#include "SimTKcommon/errors/detail/Fail.h"

namespace carom {

namespace {

template <class Function> Function requireGiven(const char* what, Function function) {
    if (!function)
        detail::failArgument("The function {} of a relation is empty. Pass a function.", what);
    return function;
}

} // namespace

FirstOrderNonLinearR::FirstOrderNonLinearR(Function h, Function g)
    : h_(requireGiven("h", std::move(h))), g_(requireGiven("g", std::move(g))) {}

LagrangianScleronomousR::LagrangianScleronomousR(Output h, Jacobian jachq)
    : h_(requireGiven("h", std::move(h))), jachq_(requireGiven("jachq", std::move(jachq))) {}

void LagrangianScleronomousR::evaluate(Real, const Vector& q, Vector& y, Matrix& H, Vector&) const {
    h_(q, y);
    jachq_(q, H);
}

LagrangianRheonomousR::LagrangianRheonomousR(Output h, Jacobian jachq, Output hDot)
    : h_(requireGiven("h", std::move(h))), hDot_(requireGiven("hDot", std::move(hDot))),
      jachq_(requireGiven("jachq", std::move(jachq))) {}

void LagrangianRheonomousR::evaluate(Real time, const Vector& q, Vector& y, Matrix& H,
                                     Vector& hDot) const {
    h_(time, q, y);
    jachq_(time, q, H);
    hDot_(time, q, hDot);
}

NewtonEulerR::NewtonEulerR(LagrangianScleronomousR::Output h,
                           LagrangianScleronomousR::Jacobian jachq)
    : h_(requireGiven("h", std::move(h))), jachq_(requireGiven("jachq", std::move(jachq))) {}

void NewtonEulerR::evaluate(Real, const Vector& q, Vector& y, Matrix& H, Vector&) const {
    static thread_local Matrix byQ;
    byQ.resize(y.size(), q.size());
    byQ.setToZero();
    if (h_) {
        h_(q, y);
        jachq_(q, byQ);
    } else {
        if (!constantJachq_ || constantJachq_->nrow() != y.size() ||
            constantJachq_->ncol() != q.size() || (e_ && e_->size() != y.size()))
            detail::failArgument(
                "A NewtonEulerR lacks its jachq, or has one or an e of the wrong size. Give "
                "setJachq a matrix of {} by {}.",
                y.size(), q.size());
        if (e_) y = *e_;
        constantJachq_->forEachEntry([&](int i, int j, Real value) {
            byQ(i, j) = value;
            y[i] += value * q[j];
        });
    }
    detail::requireSize("The rows of a NewtonEulerR's jachq", byQ.nrow(), H.nrow());
    detail::requireSize("The columns of a NewtonEulerR's jachq", byQ.ncol(), q.size());
    for (int body = 0; body < q.size() / 7; ++body) {
        const Mat43 turning = detail::quaternionRateMap(Vec4::getAs(q.data() + 7 * body + 3));
        for (int i = 0; i < H.nrow(); ++i)
            for (int k = 0; k < 3; ++k) {
                H(i, 6 * body + k) = byQ(i, 7 * body + k);
                for (int j = 0; j < 4; ++j)
                    H(i, 6 * body + 3 + k) += byQ(i, 7 * body + 3 + j) * turning(j, k);
            }
    }
}

NewtonEuler1DR::NewtonEuler1DR(Geometry geometry)
    : geometry_(requireGiven("geometry", std::move(geometry))) {}

void NewtonEuler1DR::evaluate(Real, const Vector& q, Vector& y, Matrix& H, Vector&) const {
    const std::array poses{detail::poseOf(q.data()),
                           q.size() > 7 ? detail::poseOf(q.data() + 7) : Transform()};
    const ContactPoint contact = geometry_(poses[0], poses[1]);
    y[0] = contact.gap;
    const Rotation axes(UnitVec3(contact.normal), XAxis);
    for (int body = 0; body < q.size() / 7; ++body)
        for (int i = 0; i < H.nrow(); ++i) {
            const Vec3 force = (body == 0 ? 1 : -1) * axes.asMat33().col(i),
                       moment = ~poses[body].R() * ((contact.point - poses[body].p()) % force);
            for (int k = 0; k < 3; ++k) {
                H(i, 6 * body + k) = force[k];
                H(i, 6 * body + 3 + k) = moment[k];
            }
        }
}

} // namespace carom
