// An Assembler's data, and the same as a problem for an optimizer.
#pragma once

#include "Simbody/assembly/Assembler.h"
#include "Simmath/optimizers/detail/FeasibleNewton.h"

#include <map>
#include <set>

namespace carom::detail {

struct AssemblerData {
    struct Weighted {
        std::unique_ptr<AssemblyCondition> condition;
        Real weight;

        bool isError() const { return weight == Infinity; }
        bool isGoal() const { return weight > 0 && weight < Infinity; }
    };
    struct Counts {
        int goals = 0;
        int errors = 0;
        int gradients = 0;
        int jacobians = 0;
        int steps = 0;
        int initializations = 0;
    };
    using Coordinate = std::pair<int, int>; ///< A body, and one of its q.

    const MultibodySystem* system = nullptr;
    State state;
    Real accuracy = 0;
    Real tolerance = 0;
    bool usesRmsNorm = false;
    bool differencesGoals = false;
    bool differencesErrors = false;
    std::vector<Weighted> conditions; ///< The first is the System's constraints.
    std::vector<const EventReporter*> reporters;
    std::set<int> lockedBodies;
    std::set<Coordinate> lockedCoordinates;
    std::map<Coordinate, Vec2> ranges;
    Counts counts;

    // Set by initialize().
    bool isInitialized = false;
    /// A free joint has more q than u, so derivatives that go through the speeds miss a direction.
    bool hasHiddenCoordinates = false;
    std::vector<QIndex> qOfFree;
    std::vector<Assembler::FreeQIndex> freeOfQ;
    Bounds bounds;
};

class AssemblyProblem final : public EquationsAndGoal {
public:
    explicit AssemblyProblem(AssemblerData& data) : data_(&data) {}

    Vector position() const;
    void moveTo(const Vector& x) override;
    Vector calcErrors() override;
    Matrix calcErrorJacobian() override;
    Real calcGoal() override;
    void addGoalDerivatives(Vector& gradient, Matrix& curvature) override;
    void noteStep() override;

    Real calcErrorNorm();
    void report() const;
    /// Names the conditions that have errors beyond the tolerance, with their residuals.
    std::string describeConflict(Real tolerance) const;

private:
    Vector errorsOf(const AssemblyCondition& condition) const;
    Matrix jacobianOf(const AssemblyCondition& condition, int count, bool mustDifference);
    Real goalOf(const AssemblyCondition& condition) const;
    /// The derivatives of a function of the State, by central differences that stay within the
    /// bounds.
    template <class Evaluate> Matrix differentiate(int size, Evaluate evaluate);

    AssemblerData* data_;
};

} // namespace carom::detail
