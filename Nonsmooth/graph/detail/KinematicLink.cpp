// The nonlinear relations on positions.
#include "Nonsmooth/graph/Relations.h"
#include "Nonsmooth/graph/detail/Link.h"

namespace carom::detail {

namespace {

class KinematicLink final : public Link {
public:
    KinematicLink(const SP::Interaction& interaction, GraphDynamics& dynamics)
        : Link(interaction, dynamics),
          relation_(static_cast<const KinematicRelation&>(*interaction->relation())), q_(nq()) {}

    void measure(const GraphPoint& at, const Real*, Real* gaps, Real* rates) override {
        evaluate(at);
        for (int i = 0; i < size_; ++i) {
            gaps[i] = y_[i];
            if (rates) rates[i] = rowTimes(i, at.v) + hDot_[i];
        }
    }

    RelationRows rows(const GraphPoint& at, RowSum& sum) override {
        evaluate(at);
        rows_.H.clear();
        for (int i = 0; i < size_; ++i) {
            for (int j = 0; j < nv(); ++j) rows_.H.add(indexOfV(j), H_(i, j));
            rows_.H.endRow();
            rows_.bias[i] = hDot_[i];
        }
        return respond(at, rows_.H, sum);
    }

    void addForces(const GraphPoint& at, const Real* lambda, Real* forces) override {
        evaluate(at);
        for (int j = 0; j < nv(); ++j)
            for (int i = 0; i < size_; ++i) forces[indexOfV(j)] += H_(i, j) * lambda[i];
    }

    // The change of H along the motion is a central difference, good to about ten digits.
    void measureAccelerations(const GraphPoint& at, const Real* qDot, const Real* vDot,
                              Real* result) override {
        Real speed = 1;
        for (int j = 0; j < nq(); ++j) speed = std::max(speed, std::abs(qDot[indexOfQ(j)]));
        const Real interval = (at.time + 4e-6 / speed) - at.time;
        evaluate(at);
        for (int i = 0; i < size_; ++i) result[i] = rowTimes(i, vDot);
        for (const Real shift : {interval, -interval}) {
            evaluate(at, shift, qDot);
            for (int i = 0; i < size_; ++i)
                result[i] += (rowTimes(i, at.v) + hDot_[i]) / (2 * shift);
        }
    }

private:
    Real rowTimes(int row, const Real* speeds) const {
        Real sum = 0;
        for (int j = 0; j < nv(); ++j) sum += H_(row, j) * speeds[indexOfV(j)];
        return sum;
    }

    void evaluate(const GraphPoint& at, Real shift = 0, const Real* qDot = nullptr) {
        if (serial_ == at.serial && shift == 0) return;
        serial_ = 0;
        for (int j = 0; j < nq(); ++j)
            q_[j] = at.q[indexOfQ(j)] + (qDot ? shift * qDot[indexOfQ(j)] : 0);
        for (Vector* result : {&y_, &hDot_}) {
            result->resize(size_);
            result->setToZero();
        }
        H_.resize(size_, nv());
        H_.setToZero();
        try {
            relation_.evaluate(at.time + shift, q_, y_, H_, hDot_);
        } catch (const Exception::Base& error) {
            fail("In the relation of {} at t = {}: {}", describe(), Shown{at.time}, error.what());
        }
        if (y_.size() != size_ || hDot_.size() != size_ || H_.nrow() != size_ || H_.ncol() != nv())
            fail("The relation of {} gives a y of size {} and a Jacobian of {} by {}. Leave them "
                 "at {}, and {} by {}.",
                 describe(), y_.size(), H_.nrow(), H_.ncol(), size_, size_, nv());
        if (!(y_.isFinite() && hDot_.isFinite() && H_.isFinite()))
            fail("The relation of {} gives NaN or infinity at t = {}. Make it finite for every "
                 "State that the motion "
                 "can reach.",
                 describe(), Shown{at.time});
        if (shift == 0) serial_ = at.serial;
    }

    const KinematicRelation& relation_;
    Vector q_, y_, hDot_;
    Matrix H_;
    std::uint64_t serial_ = 0; // Of the point that those are for.
};

} // namespace

std::unique_ptr<Link> makeKinematicLink(const SP::Interaction& interaction,
                                        GraphDynamics& dynamics) {
    return std::make_unique<KinematicLink>(interaction, dynamics);
}

} // namespace carom::detail
