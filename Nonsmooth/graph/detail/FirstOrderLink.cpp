// FirstOrderNonLinearR. It is linearized about the latest guess of x and lambda at the end of the
// step.
#include "Nonsmooth/graph/Relations.h"
#include "Nonsmooth/graph/detail/Link.h"

namespace carom::detail {

namespace {

class FirstOrderLink final : public Link {
public:
    FirstOrderLink(const SP::Interaction& interaction, GraphDynamics& dynamics)
        : Link(interaction, dynamics),
          relation_(static_cast<const FirstOrderNonLinearR&>(*interaction->relation())), x_(nv()),
          lambda_(size_), y_(size_), shiftedY_(size_), r_(nv()), shiftedR_(nv()), byX_(size_, nv()),
          byLambda_(size_, size_) {}

    void measure(const GraphPoint& at, const Real* lambda, Real* gaps, Real* rates) override {
        load(at.v, lambda, 1);
        call(relation_.h(), "h", at.time, y_);
        std::copy_n(y_.data(), size_, gaps);
        if (rates) std::copy_n(y_.data(), size_, rates);
    }

    void linearizeInput(const Iterate& iterate, const Real* ownImpulses, Real* impulses) override {
        const Real time = iterate.endTime, h = iterate.duration;
        load(iterate.end, ownImpulses, 1 / h);
        call(relation_.h(), "h", time, y_);
        call(relation_.g(), "g", time, r_);
        for (int j = 0; j < nv(); ++j) impulses[indexOfV(j)] += h * r_[j];

        for (int j = 0; j < nv(); ++j)
            withShifted(x_[j], [&](Real shift) {
                call(relation_.h(), "h", time, shiftedY_);
                for (int i = 0; i < size_; ++i) byX_(i, j) = (shiftedY_[i] - y_[i]) / shift;
            });
        inputs_.clear();
        for (int k = 0; k < size_; ++k) {
            withShifted(lambda_[k], [&](Real shift) {
                call(relation_.h(), "h", time, shiftedY_);
                call(relation_.g(), "g", time, shiftedR_);
                for (int i = 0; i < size_; ++i) byLambda_(i, k) = (shiftedY_[i] - y_[i]) / shift;
                for (int j = 0; j < nv(); ++j)
                    inputs_.add(indexOfV(j), (shiftedR_[j] - r_[j]) / shift);
            });
            inputs_.endRow();
            addRow(-ownImpulses[k], inputs_[k], impulses);
        }

        rows_.H.clear();
        rows_.D.clear();
        for (int i = 0; i < size_; ++i) {
            for (int j = 0; j < nv(); ++j) rows_.H.add(indexOfV(j), byX_(i, j));
            for (int k = 0; k < size_; ++k) rows_.D.add(k, byLambda_(i, k) / h);
            rows_.H.endRow();
            rows_.D.endRow();
            rows_.bias[i] =
                y_[i] - dotRow(rows_.H[i], iterate.end) - dotRow(rows_.D[i], ownImpulses);
        }
    }

    RelationRows rows(const GraphPoint& at, RowSum& sum) override {
        // Before the first step it has no rows, and none of its impulses is sought.
        inputs_.padTo(size_);
        rows_.H.padTo(size_);
        return respond(at, inputs_, sum);
    }

    void addForces(const GraphPoint& at, const Real* lambda, Real* forces) override {
        load(at.v, lambda, 1);
        call(relation_.g(), "g", at.time, r_);
        for (int j = 0; j < nv(); ++j) forces[indexOfV(j)] += r_[j];
    }

private:
    void load(const Real* v, const Real* lambda, Real factor) {
        for (int j = 0; j < nv(); ++j) x_[j] = v[indexOfV(j)];
        for (int i = 0; i < size_; ++i) lambda_[i] = lambda ? factor * lambda[i] : 0;
    }

    template <class Use> static void withShifted(Real& variable, Use use) {
        const Real original = variable;
        variable += SqrtEps * std::max(std::abs(original), 1.0);
        use(variable - original);
        variable = original;
    }

    void call(const FirstOrderNonLinearR::Function& function, const char* name, Real time,
              Vector& result) {
        result.setToZero();
        Vector window(result.size(), result.data(), true); // It cannot be resized.
        function(time, x_, lambda_, window);
        if (!result.isFinite())
            fail("The function {} of {} gives NaN or infinity at t = {}. Make it finite for every "
                 "x and lambda.",
                 name, describe(), Shown{time});
    }

    const FirstOrderNonLinearR& relation_;
    Vector x_, lambda_, y_, shiftedY_, r_, shiftedR_;
    Matrix byX_, byLambda_;
    SparseRows inputs_;
};

} // namespace

std::unique_ptr<Link> makeFirstOrderLink(const SP::Interaction& interaction,
                                         GraphDynamics& dynamics) {
    return std::make_unique<FirstOrderLink>(interaction, dynamics);
}

} // namespace carom::detail
