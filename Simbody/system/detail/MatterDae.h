// The equations of a MultibodySystem, as DAE methods and analyses take them.
#pragma once

#include "Simbody/forces/ForceSubsystem.h"
#include "Simmath/dae/DaeModel.h"

namespace carom::detail {

class Matter;

class MatterDae : public DaeModel {
public:
    DaeStructure findStructure(const State& state) const final;
    void findIndependentRows(const State& state, std::vector<char>& marks) const final;
    std::string describeRow(const State& state, int row) const final;
    void prescribeUDot(const State& state, Vector& udot) const final;
    void calcUnbalancedForces(const State& state, const Vector& udot, Vector& result) const final;
    void addRowForces(const State& state, Stage stage, const Vector& multipliers,
                      Vector& sum) const final;
    void calcUDotErrors(const State& state, const Vector& udot, Vector& errors) const final;
    void listMassEntries(const State& state, std::vector<SparseEntry>& entries) const final;
    void listRowEntries(const State& state, Stage stage,
                        std::vector<SparseEntry>& entries) const final;
    bool findAccelerationSlopes(const State& state, Matrix& byQ, Matrix& byU) const final;

    const Matter* matter = nullptr;
    std::vector<const ForceSubsystem::Guts*> forces;

protected:
    ~MatterDae() = default;
};

} // namespace carom::detail
