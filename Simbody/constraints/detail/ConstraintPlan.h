// All that follows from which constraints and drives are in force, and not from any value: the
// order of the equations, and the sparsity of G and of the factor. States that agree on those share
// it.
#pragma once

#include "Simbody/constraints/ConstraintElement.h"
#include "Simbody/motions/detail/Drives.h"
#include "Simmath/linear/detail/GramPattern.h"

namespace carom::detail {

struct ConstraintPlan {
    struct Choice {
        std::uint64_t topology = 0;
        std::vector<char> isConstraintDisabled;
        std::vector<Drive> drives; ///< Ascending by body.

        bool operator==(const Choice&) const = default;
    };

    /// A constraint that is enabled. Most fields say where its share of an array starts.
    struct Active {
        const ConstraintElement* element;
        EquationCounts counts;
        int rowCount;
        int ancestor;
        int bodyCount;
        int mobilizerCount;
        bool hasLateRows;
        int equations;  ///< In equations.
        int bodies;     ///< In bodies, and in the cache's X_AB and V_AB.
        int mobilizers; ///< In mobilizers.
        int bodyRows;   ///< In the cache's bodyRows.
        int speedRows;  ///< In the cache's speedRows.
        int steps = 0;  ///< In steps.
        int stepCount = 0;
    };

    /// A constrained body or mobilizer.
    struct Attachment {
        int body;
        int step = -1; ///< Counted within its constraint. The ancestor has none.
    };

    /// A joint on the way of a constraint's forces towards Ground. Children come before parents.
    struct Step {
        int body;
        int parent = 0; ///< Counted within the constraint. stepCount stands for none.
        /// Where G has the entry of the constraint's first row and the joint's first speed, or -1.
        std::ptrdiff_t entries = -1;
        int stride = 0;        ///< From there to the next speed.
        bool isInLoop = false; ///< It lies between a constrained body and the ancestor.
        bool isInG = false;    ///< That, or it is a constrained mobilizer. Others appear only in Y.
    };

    ConstraintPlan(const Tree& tree,
                   const std::vector<std::unique_ptr<ConstraintElement>>& elements, Choice chosen);

    std::span<const int> equationsOf(const Active& constraint) const {
        return {equations.data() + constraint.equations, std::size_t(constraint.rowCount)};
    }
    std::span<const Attachment> bodiesOf(const Active& constraint) const {
        return {bodies.data() + constraint.bodies, std::size_t(constraint.bodyCount)};
    }
    std::span<const Attachment> mobilizersOf(const Active& constraint) const {
        return {mobilizers.data() + constraint.mobilizers, std::size_t(constraint.mobilizerCount)};
    }
    std::span<const Step> stepsOf(const Active& constraint) const {
        return {steps.data() + constraint.steps, std::size_t(constraint.stepCount)};
    }
    /// Null if the constraint is disabled.
    const Active* find(ConstraintIndex index) const {
        return placeOf[index] < 0 ? nullptr : &active[placeOf[index]];
    }

    Choice choice;
    bool isFreeTree = true; ///< It has no constraints and no drives.
    bool hasLateRows = false;
    EquationCounts counts;
    std::vector<Freedom> freedoms; ///< By body.
    std::vector<Active> active;
    std::vector<int> placeOf;   ///< By ConstraintIndex: where it is in `active`, or -1.
    std::vector<int> equations; ///< The index of each row among all the multipliers.
    std::vector<Attachment> bodies;
    std::vector<Attachment> mobilizers;
    std::vector<Step> steps;
    GramPattern pattern; ///< Its rows are the equations, and its columns the speeds.

    // The sizes that a cache needs.
    int bodyRowCount = 0;
    int speedRowCount = 0;
    int mostRows = 0;
    int mostBodies = 0;
    std::size_t mostCarried = 0; ///< Of rows times steps, with one step to spare.

private:
    void addConstraint(const ConstraintElement& element, EquationCounts& next);
    void addSteps(const Tree& tree, const std::vector<char>& hasFreeAncestor, Active& constraint,
                  std::vector<int>& stepOfBody);
    void analyseSparsity(const Tree& tree, const std::vector<char>& hasFreeAncestor);
};

} // namespace carom::detail
