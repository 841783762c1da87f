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

std::unique_ptr<Link> Link::make(const SP::Interaction& interaction, const Ends& ends) {
    const Relation* const relation = interaction->relation().get();
    if (dynamic_cast<const LinearRelation*>(relation)) return makeLinearLink(interaction, ends);
    if (dynamic_cast<const KinematicRelation*>(relation))
        return makeKinematicLink(interaction, ends);
    return makeFirstOrderLink(interaction, ends);
}

Link::Link(const SP::Interaction& interaction, const Ends& ends)
    : size_(interaction->dimension()), nq_(ends[0]->nq + (ends[1] ? ends[1]->nq : 0)),
      nv_(ends[0]->nv + (ends[1] ? ends[1]->nv : 0)), interaction_(interaction), ends_(ends) {
    rows_.bias.resize(size_);
}

void Link::respond(const GraphPoint& at, const SparseRows& inputs, bool areInputsNew, RowSum& sum) {
    std::array<const BlockFactor*, 2> factors{};
    std::array<std::uint64_t, 2> stamps{};
    for (int k = 0; k < 2 && ends_[k]; ++k) {
        factors[k] = &ends_[k]->factor(at);
        stamps[k] = ends_[k]->factorStamp();
    }
    if (std::exchange(stamps_, stamps) == stamps && !areInputsNew) return;
    rows_.R.clear();
    for (int i = 0; i < size_; ++i) {
        for (int k = 0; k < 2 && ends_[k]; ++k)
            factors[k]->addResponse(inputs[i], ends_[k]->place.v, ends_[k]->nv, sum);
        sum.moveTo(rows_.R);
    }
}

} // namespace carom::detail
