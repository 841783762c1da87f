#include "Simbody/constraints/detail/ConstraintPlan.h"

#include <algorithm>

namespace carom::detail {

ConstraintPlan::ConstraintPlan(const Tree& tree,
                               const std::vector<std::unique_ptr<ConstraintElement>>& elements,
                               Choice chosen)
    : choice(std::move(chosen)), freedoms(tree.size(), Freedom::Full),
      placeOf(elements.size(), -1) {
    for (const Drive& drive : choice.drives) freedoms[drive.body] = drive.freedom();

    for (std::size_t c = 0; c < elements.size(); ++c) {
        if (choice.isConstraintDisabled[c] != 0) continue;
        const EquationCounts& own = elements[c]->structure().counts;
        counts = {counts.position + own.position, counts.velocity + own.velocity,
                  counts.acceleration + own.acceleration};
    }
    EquationCounts next{0, counts.position, counts.position + counts.velocity};
    for (std::size_t c = 0; c < elements.size(); ++c) {
        if (choice.isConstraintDisabled[c] != 0) continue;
        placeOf[c] = static_cast<int>(active.size());
        addConstraint(*elements[c], next);
    }
    isFreeTree = active.empty() && choice.drives.empty();
    if (active.empty()) return;

    // A force stops mattering once nothing between it and Ground can yield to it.
    std::vector<char> hasFreeAncestor(tree.size(), 0);
    for (int b = 1; b < tree.size(); ++b) {
        const int parent = tree.joints[b].parent;
        hasFreeAncestor[b] =
            char(hasFreeAncestor[parent] != 0 ||
                 (tree.joints[parent].nu > 0 && freedoms[parent] == Freedom::Full));
    }
    std::vector<int> stepOfBody(tree.size(), -1);
    for (Active& constraint : active) addSteps(tree, hasFreeAncestor, constraint, stepOfBody);
    analyseSparsity(tree, hasFreeAncestor);
}

/// `next` holds the index of the next equation of each kind.
void ConstraintPlan::addConstraint(const ConstraintElement& element, EquationCounts& next) {
    const ConstraintStructure& own = element.structure();
    const auto sizeOf = [](const auto& array) { return static_cast<int>(array.size()); };
    const Active& added = active.emplace_back(Active{
        .element = &element,
        .counts = own.counts,
        .rowCount = own.counts.total(),
        .ancestor = own.ancestor,
        .bodyCount = sizeOf(own.bodies),
        .mobilizerCount = sizeOf(own.mobilizers),
        .hasLateRows = element.hasLateRows(),
        .equations = sizeOf(equations),
        .bodies = sizeOf(bodies),
        .mobilizers = sizeOf(mobilizers),
        .bodyRows = bodyRowCount,
        .speedRows = speedRowCount,
    });
    for (int i = 0; i < own.counts.position; ++i) equations.push_back(next.position++);
    for (int i = 0; i < own.counts.velocity; ++i) equations.push_back(next.velocity++);
    for (int i = 0; i < own.counts.acceleration; ++i) equations.push_back(next.acceleration++);
    for (const int body : own.bodies) bodies.push_back({body});
    for (const int body : own.mobilizers) mobilizers.push_back({body});
    bodyRowCount += added.bodyCount * added.rowCount;
    speedRowCount += added.mobilizerCount * added.rowCount;
    mostRows = std::max(mostRows, added.rowCount);
    mostBodies = std::max(mostBodies, added.bodyCount);
    hasLateRows = hasLateRows || added.hasLateRows;
}

/// stepOfBody is all -1 on entry and on return.
void ConstraintPlan::addSteps(const Tree& tree, const std::vector<char>& hasFreeAncestor,
                              Active& constraint, std::vector<int>& stepOfBody) {
    std::vector<Step> own;
    const auto stepAt = [&](int body) -> Step& {
        if (stepOfBody[body] < 0) {
            stepOfBody[body] = static_cast<int>(own.size());
            own.push_back({body});
        }
        return own[stepOfBody[body]];
    };
    for (const Attachment& attached : bodiesOf(constraint))
        for (int b = attached.body; b != constraint.ancestor; b = tree.joints[b].parent)
            stepAt(b).isInLoop = stepAt(b).isInG = true;
    for (const Attachment& attached : mobilizersOf(constraint))
        if (attached.body != 0) stepAt(attached.body).isInG = true;
    for (std::size_t i = 0; i < own.size(); ++i) // NOLINT(modernize-loop-convert): it grows.
        if (hasFreeAncestor[own[i].body] != 0) stepAt(tree.joints[own[i].body].parent);

    std::ranges::sort(own, std::greater(), &Step::body);
    constraint.steps = static_cast<int>(steps.size());
    constraint.stepCount = static_cast<int>(own.size());
    for (int i = 0; i < constraint.stepCount; ++i) stepOfBody[own[i].body] = i;
    for (Step& step : own) {
        const int parent = stepOfBody[tree.joints[step.body].parent];
        step.parent = parent < 0 ? constraint.stepCount : parent;
    }
    for (Attachment& attached : std::span(bodies).subspan(constraint.bodies, constraint.bodyCount))
        if (attached.body != constraint.ancestor) attached.step = stepOfBody[attached.body];
    for (Attachment& attached :
         std::span(mobilizers).subspan(constraint.mobilizers, constraint.mobilizerCount))
        attached.step = stepOfBody[attached.body];

    for (const Step& step : own) stepOfBody[step.body] = -1;
    steps.insert(steps.end(), own.begin(), own.end());
    mostCarried = std::max(mostCarried, (own.size() + 1) * constraint.rowCount);
}

void ConstraintPlan::analyseSparsity(const Tree& tree, const std::vector<char>& hasFreeAncestor) {
    const auto hasEntries = [&](const Active& constraint, const Step& step) {
        return constraint.rowCount > 0 && tree.joints[step.body].nu > 0 &&
               (step.isInG || freedoms[step.body] == Freedom::Full);
    };
    std::vector<std::vector<int>> groups, groupsAtBody(tree.size());
    for (const Active& constraint : active) {
        for (const Step& step : stepsOf(constraint))
            if (hasEntries(constraint, step))
                groupsAtBody[step.body].push_back(static_cast<int>(groups.size()));
        groups.emplace_back(equationsOf(constraint).begin(), equationsOf(constraint).end());
    }

    std::vector<GramPattern::Bundle> bundles;
    std::vector<int> bundleOfBody(tree.size());
    for (int b = 1; b < tree.size(); ++b) {
        if (groupsAtBody[b].empty()) continue;
        const Joint& joint = tree.joints[b];
        GramPattern::Bundle own{joint.u, joint.nu, std::move(groupsAtBody[b]),
                                freedoms[b] != Freedom::None, hasFreeAncestor[b] != 0};
        // Wide bundles multiply faster.
        GramPattern::Bundle* const last = bundles.empty() ? nullptr : &bundles.back();
        if (last && last->firstColumn + last->width == joint.u &&
            last->hasWeight == own.hasWeight && last->groups == own.groups) {
            last->width += joint.nu;
            last->isCovered = last->isCovered && own.isCovered;
        } else {
            bundles.push_back(std::move(own));
        }
        bundleOfBody[b] = static_cast<int>(bundles.size()) - 1;
    }
    pattern = GramPattern(groups, bundles);

    for (const Active& constraint : active)
        for (Step& step : std::span(steps).subspan(constraint.steps, constraint.stepCount)) {
            if (!hasEntries(constraint, step)) continue;
            const int bundle = bundleOfBody[step.body];
            const GramPattern::Panel& panel = pattern.bundles()[bundle];
            step.stride = panel.height;
            step.entries =
                pattern.locate(bundle, equations[constraint.equations]) +
                std::ptrdiff_t(tree.joints[step.body].u - panel.firstColumn) * panel.height;
        }
}

} // namespace carom::detail
