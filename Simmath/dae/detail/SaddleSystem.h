// The linear system  [ M  ~G ] [ x      ]
//                    [ G   0 ] [ lambda ]  on the free speeds and the independent rows.
#pragma once

#include "Simmath/dae/detail/DaeEquations.h"

namespace carom::detail {

class SaddleSystem {
public:
    explicit SaddleSystem(const DaeEquations& equations, SparseLuStatistics* statistics = nullptr)
        : equations_(&equations), lu_(statistics) {}

    int order() const { return speedCount() + equations_->structure.rows; }
    /// Takes all three blocks from a State.
    void assemble(const State& state);
    /// Takes the lower G from another State, for the rows that have an error in the speeds.
    void moveRowsTo(const State& state);
    /// With a multiple of M, and with further entries, which may bring further unknowns.
    bool factor(Real massFactor = 1, std::span<const SparseEntry> added = {}, int addedOrder = 0);
    /// The unknowns that are left out come out as zero.
    void solve(Vector& b);
    void multiplyByMass(const Vector& speeds, Vector& momenta) const;

private:
    int speedCount() const { return static_cast<int>(equations_->structure.isFree.size()); }
    bool isLeftOut(int unknown) const;

    const DaeEquations* equations_;
    std::vector<SparseEntry> mass_;
    std::vector<SparseEntry> upperRows_;
    std::vector<SparseEntry> lowerRows_;
    std::vector<SparseEntry> entries_;
    SparseLu lu_;
};

} // namespace carom::detail
