// Generalized coordinate partitioning (Wehage and Haug, 1982): each independent constraint row
// decides one speed, and a position row also the coordinates that this speed moves.
#pragma once

#include "Simmath/dae/detail/DaeEquations.h"

namespace carom::detail {

class Partition {
public:
    explicit Partition(const DaeEquations& equations, SparseLuStatistics* statistics = nullptr)
        : equations_(&equations), positionLu_(statistics), speedLu_(statistics) {}

    /// Chooses the speeds that the rows decide best, and returns whether they have changed. This
    /// and the next need stage Velocity.
    bool choose(const State& state);
    /// Do the dependent speeds follow the others much more steeply than when they were chosen?
    bool hasDegraded(const State& state);
    /// At stage Position: do constraints decide how far it has moved? At Velocity: how fast?
    bool isDependent(int speed, Stage stage) const {
        return rowOfSpeed_[speed] >= 0 && rowOfSpeed_[speed] < rowCount(stage);
    }

    /// Finds the dependent coordinates and speeds by Newton's method, to the tolerance or to
    /// round-off; to polish is to take one more iteration. Returns the largest ratio of the errors
    /// in the positions to those before them.
    Real solve(State& state, Real tolerance, bool polishes = false);

private:
    int rowCount(Stage stage) const {
        const DaeStructure& structure = equations_->structure;
        return stage == Stage::Position ? structure.positionRows : structure.velocityRows;
    }
    SparseLu& lu(Stage stage) { return stage == Stage::Position ? positionLu_ : speedLu_; }
    bool factor(const State& state, Stage stage);
    Real iterate(State& state, Stage stage, Real tolerance, bool polishes);
    Real measureSteepness(const State& state);

    const DaeEquations* equations_;
    std::vector<int> speedOfRow_; // Or -1.
    std::vector<int> rowOfSpeed_; // Or -1.
    Real steepnessWhenChosen_ = 1;
    SparseLu positionLu_;
    SparseLu speedLu_;
    std::vector<SparseEntry> rows_;
    std::vector<SparseEntry> entries_;
    Vector byRow_;
    Vector bySpeed_;
    Vector byCoordinate_;
};

} // namespace carom::detail
