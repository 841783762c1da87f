// LagrangianLinearTIR and FirstOrderLinearTIR. Their rows last until a matrix changes.
#include "Nonsmooth/graph/Relations.h"
#include "Nonsmooth/graph/detail/Link.h"

namespace carom::detail {

namespace {

class LinearLink final : public Link {
public:
    LinearLink(const SP::Interaction& interaction, const Ends& ends)
        : Link(interaction, ends),
          relation_(static_cast<const LinearRelation&>(*interaction->relation())),
          input_(isFirstOrder()
                     ? std::make_unique<Input>(static_cast<const FirstOrderLinearTIR&>(relation_))
                     : nullptr) {}

    bool isLinear() const override { return true; }

    void measure(const GraphPoint& at, const Real* lambda, Real* gaps, Real* rates) override {
        catchUp();
        for (int i = 0; i < size_; ++i) {
            Real rate = dotRow(rows_.H[i], at.v), gap = 0;
            if (!input_) {
                for (const auto [column, value] : C_.rows()[i])
                    gap += value * at.q[indexOfQ(column)];
                gap += offset(i);
            } else {
                if (lambda && !input_->D.rows().isEmpty())
                    rate += dotRow(input_->D.rows()[i], lambda);
                gap = rate += offset(i);
            }
            gaps[i] = gap;
            if (rates) rates[i] = rate;
        }
    }

    const RelationRows& rows(const GraphPoint& at, Real duration, RowSum& sum) override {
        catchUp();
        respond(at, inputs(), std::exchange(areInputsNew_, false), sum);
        if (!input_) return rows_;
        rows_.D.clear();
        for (int i = 0; i < size_; ++i) rows_.bias[i] = offset(i);
        for (int i = 0; i < input_->D.rows().size(); ++i) {
            rows_.D.add(input_->D.rows()[i], 1 / duration);
            rows_.D.endRow();
        }
        return rows_;
    }

    void addForces(const GraphPoint&, const Real* lambda, Real* forces) override {
        catchUp();
        for (int i = 0; i < size_; ++i) addRow(lambda[i], inputs()[i], forces);
    }

    void measureAccelerations(const GraphPoint&, const Real*, const Real* vDot,
                              Real* result) override {
        for (int i = 0; i < size_; ++i) result[i] = dotRow(rows_.H[i], vDot);
    }

private:
    /// What a first-order relation has besides.
    struct Input {
        const FirstOrderLinearTIR& relation;
        MatrixCopy B{}, D{};
        SparseRows columnsOfB{};
    };

    const SparseRows& inputs() const { return input_ ? input_->columnsOfB : rows_.H; }
    Real offset(int row) const { return relation_.e() ? (*relation_.e())[row] : 0; }

    void catchUp() {
        if (relation_.e()) requireLength(*relation_.e(), size_, "relation's e", *this);
        const bool isCurrent = !rows_.H.isEmpty() && C_.isCurrent(relation_.C()) &&
                               (!input_ || (input_->B.isCurrent(input_->relation.B()) &&
                                            input_->D.isCurrent(input_->relation.D())));
        if (!isCurrent) copyMatrices();
    }

    void copyMatrices() {
        rows_.H.clear();
        requireFittingRelation(interaction());
        C_.copy(relation_.C(), size_, nv_, "relation's C", *this);
        if (input_) {
            input_->B.copy(input_->relation.B(), nv_, size_, "relation's B", *this);
            input_->D.copy(input_->relation.D(), size_, size_, "relation's D", *this);
            SparseRows columns;
            columns.transpose(input_->B.rows(), size_);
            placeInSystem(columns, input_->columnsOfB);
        }
        placeInSystem(C_.rows(), rows_.H);
        areInputsNew_ = true;
    }

    void placeInSystem(const SparseRows& own, SparseRows& placed) const {
        placed.clear();
        for (int i = 0; i < size_; ++i) {
            for (const auto [column, value] : own[i]) placed.add(indexOfV(column), value);
            placed.endRow();
        }
    }

    const LinearRelation& relation_;
    std::unique_ptr<Input> input_;
    MatrixCopy C_;
    bool areInputsNew_ = true;
};

} // namespace

std::unique_ptr<Link> makeLinearLink(const SP::Interaction& interaction, const Link::Ends& ends) {
    return std::make_unique<LinearLink>(interaction, ends);
}

} // namespace carom::detail
