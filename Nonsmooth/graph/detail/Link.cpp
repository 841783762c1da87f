#include "Nonsmooth/graph/detail/Link.h"

#include "Nonsmooth/graph/Relations.h"

namespace carom::detail {

void requireFittingRelation(const Interaction& interaction) {
    using Kind = Equation::Kind;
    using Joins = KinematicRelation::Joins;
    const Relation* const relation = interaction.relation().get();
    const auto* const linear = dynamic_cast<const LinearRelation*>(relation);
    const auto* const firstOrder = dynamic_cast<const FirstOrderLinearTIR*>(relation);
    const auto* const kinematic = dynamic_cast<const KinematicRelation*>(relation);
    const auto suits = [&](Kind kind) {
        if (!kinematic)
            return kind == (linear && !firstOrder ? Kind::Lagrangian : Kind::FirstOrder);
        return kind != Kind::FirstOrder &&
               kinematic->joins() !=
                   (kind == Kind::Lagrangian ? Joins::NewtonEuler : Joins::Lagrangian);
    };

    const int size = interaction.dimension();
    int columns = 0;
    for (const DynamicalSystem* end : Graph::endsOf(interaction)) {
        if (!end) continue;
        columns += end->dimension();
        if (!suits(end->equation().kind))
            failArgument("The relation of {} is a {}, which cannot join {}. Give a relation of the "
                         "same family.",
                         interaction.describe(), typeName(typeid(*relation)), end->describe());
    }
    if (kinematic && kinematic->size() > 0 && kinematic->size() != size)
        failArgument(
            "The relation of {} has {} rows, but its law has the size {}. Make them agree.",
            interaction.describe(), kinematic->size(), size);
    if (!linear) return;
    requireShape(linear->C().get(), size, columns, "relation's C", interaction);
    if (linear->e()) requireLength(*linear->e(), size, "relation's e", interaction);
    if (firstOrder) requireShape(firstOrder->B().get(), columns, size, "relation's B", interaction);
    if (firstOrder && firstOrder->D())
        requireShape(firstOrder->D().get(), size, size, "relation's D", interaction);
}

RelationRows Link::respond(const GraphPoint& at, const SparseRows& inputs, RowSum& sum) {
    dynamics_.factor(at);
    rows_.R.clear();
    for (int i = 0; i < size_; ++i) {
        dynamics_.addResponse(inputs[i], sum);
        sum.moveTo(rows_.R);
    }
    return rows_.view();
}

} // namespace carom::detail
