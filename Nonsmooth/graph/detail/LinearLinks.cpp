#include "Nonsmooth/graph/detail/LinearLinks.h"

#include "Nonsmooth/graph/Relations.h"

namespace carom::detail {

void LinearLinks::catchUp(bool areSitesNew) {
    MatrixStamps stamps;
    offsets_.clear();
    for (const SP::Interaction& interaction : graph_.interactions()) {
        const auto* const relation =
            dynamic_cast<const LinearRelation*>(interaction->relation().get());
        offsets_.push_back(relation ? relation->e().get() : nullptr);
        if (relation) stamps.add(relation->C());
        if (const auto* const firstOrder = dynamic_cast<const FirstOrderLinearTIR*>(relation)) {
            stamps.add(firstOrder->B());
            stamps.add(firstOrder->D());
        }
    }
    if (!areSitesNew && stamps == stamps_) return;
    stamps_ = {};
    copyMatrices();
    stamps_ = std::move(stamps);
}

void LinearLinks::copyMatrices() {
    const std::array matrices{&byY_, &H_, &columnsOfB_, &D_};
    for (SparseRows* matrix : matrices) matrix->clear();
    factorStamp_ = 0;
    SparseRows C, B, columnsOfB, D;
    for (int s = 0; const SP::Interaction& interaction : graph_.interactions()) {
        const Site& site = sites_[s++];
        if (const auto* const relation =
                dynamic_cast<const LinearRelation*>(interaction->relation().get())) {
            requireFittingRelation(*interaction);
            const LinkEnds ends(*interaction, dynamics_);
            const auto* const firstOrder = dynamic_cast<const FirstOrderLinearTIR*>(relation);
            copyRows(relation->C(), site.size, ends.nv(), "relation's C", *interaction, C);
            copyRows(firstOrder ? firstOrder->B() : nullptr, ends.nv(), site.size, "relation's B",
                     *interaction, B);
            copyRows(firstOrder ? firstOrder->D() : nullptr, site.size, site.size, "relation's D",
                     *interaction, D);
            columnsOfB.transpose(B, site.size);
            for (int i = 0; i < site.size; ++i) {
                for (const auto [column, value] : C[i]) {
                    byY_.add(firstOrder ? nq_ + ends.indexOfV(column) : ends.indexOfQ(column),
                             value);
                    H_.add(ends.indexOfV(column), value);
                }
                for (const auto [column, value] : columnsOfB[i])
                    columnsOfB_.add(ends.indexOfV(column), value);
                D_.add(D[i]);
                for (SparseRows* matrix : matrices) matrix->endRow();
            }
        }
        for (SparseRows* matrix : matrices) matrix->padTo(site.row + site.size);
    }
    bias_.assign(H_.size(), 0);
}

RelationRows LinearLinks::rows(const GraphPoint& at, int site, Real duration, RowSum& sum) {
    const Site& own = sites_[site];
    if (const std::uint64_t stamp = dynamics_.factor(at); stamp != factorStamp_) {
        factorStamp_ = stamp;
        responses_.clear();
        firstResponses_.assign(sites_.size(), -1);
    }
    if (firstResponses_[site] < 0) {
        firstResponses_[site] = responses_.size();
        for (int i = 0; i < own.size; ++i) {
            dynamics_.addResponse(inputOf(own, i), sum);
            sum.moveTo(responses_);
        }
    }
    RelationRows rows{{&H_, own.row}, {&responses_, firstResponses_[site]}, &bias_[own.row]};
    if (!own.isFirstOrder) return rows;
    const Real* const e = offsetsOf(site);
    for (int i = 0; i < own.size; ++i) bias_[own.row + i] = e ? e[i] : 0;
    rows.D = {&D_, own.row};
    rows.scaleOfD = 1 / duration;
    return rows;
}

} // namespace carom::detail
