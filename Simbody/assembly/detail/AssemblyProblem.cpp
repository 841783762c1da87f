#include "Simbody/assembly/detail/AssemblyProblem.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/events/EventHandler.h"
#include "Simbody/constraints/detail/Equations.h"

#include <Eigen/Core>

namespace carom::detail {

namespace {

/// Throws for a failure. Returns false if the condition does not offer the function.
bool isOffered(int status, const AssemblyCondition& condition, const char* function) {
    if (status != 0 && status != -1)
        fail("The assembly condition \"{}\" returned {} from {}. Return 0 for success.",
             condition.getName(), status, function);
    return status == 0;
}

void requireOffered(int status, const AssemblyCondition& condition, const char* function) {
    if (!isOffered(status, condition, function))
        fail<Exception::UnimplementedVirtualMethod>(
            "The assembly condition \"{}\" has no {}. Override it.", condition.getName(), function);
}

bool findJacobian(const AssemblyCondition& condition, const State& state, Matrix& J) {
    const int rows = J.nrow(), columns = J.ncol();
    if (!isOffered(condition.calcErrorJacobian(state, J), condition, "calcErrorJacobian"))
        return false;
    requireSize("The rows of an assembly condition's Jacobian", J.nrow(), rows);
    requireSize("The columns of an assembly condition's Jacobian", J.ncol(), columns);
    return true;
}

/// sum += factor * ~J * J. A column has entries only for the bodies beyond its joint, whose rows
/// mostly lie together.
void addSquares(const Matrix& J, Real factor, Matrix& sum) {
    std::vector<std::pair<int, int>> spans;
    for (int j = 0; j < J.ncol(); ++j) {
        int first = 0, end = J.nrow();
        while (first < end && J(first, j) == 0) ++first;
        while (first < end && J(end - 1, j) == 0) --end;
        spans.emplace_back(first, end);
        for (int i = 0; i <= j; ++i) {
            const int from = std::max(first, spans[i].first),
                      count = std::min(end, spans[i].second) - from;
            if (count <= 0) continue;
            sum(i, j) += factor * Eigen::VectorXd::Map(&J(from, i), count)
                                      .dot(Eigen::VectorXd::Map(&J(from, j), count));
            sum(j, i) = sum(i, j);
        }
    }
}

} // namespace

Vector AssemblyProblem::position() const {
    const Vector& q = data_->system->getMatterSubsystem().getQ(data_->state);
    Vector x(static_cast<int>(data_->qOfFree.size()));
    for (int i = 0; i < x.size(); ++i) x[i] = q[data_->qOfFree[i]];
    return x;
}

void AssemblyProblem::moveTo(const Vector& x) {
    Vector& q = data_->system->getMatterSubsystem().updQ(data_->state);
    for (int i = 0; i < x.size(); ++i) q[data_->qOfFree[i]] = x[i];
    data_->system->realize(data_->state, Stage::Position);
}

template <class Evaluate> Matrix AssemblyProblem::differentiate(int size, Evaluate evaluate) {
    constexpr Real Difference = 6e-6; // The cube root of Eps.
    const Vector x = position();
    Matrix slopes(size, x.size(), 0.0);
    for (int i = 0; i < x.size(); ++i) {
        const Real ahead = std::min(x[i] + Difference, data_->bounds.upper[i]),
                   behind = std::max(x[i] - Difference, data_->bounds.lower[i]);
        if (!(ahead > behind)) continue;
        const auto valueAt = [&](Real coordinate) {
            Vector moved = x;
            moved[i] = coordinate;
            moveTo(moved);
            return evaluate();
        };
        slopes(i) = (valueAt(ahead) - valueAt(behind)) / (ahead - behind);
    }
    moveTo(x);
    return slopes;
}

Vector AssemblyProblem::errorsOf(const AssemblyCondition& condition) const {
    Vector errors(condition.getNumErrors(data_->state));
    requireOffered(condition.calcErrors(data_->state, errors), condition, "calcErrors");
    return errors;
}

Real AssemblyProblem::goalOf(const AssemblyCondition& condition) const {
    Real goal = NaN;
    requireOffered(condition.calcGoal(data_->state, goal), condition, "calcGoal or calcErrors");
    return goal;
}

Matrix AssemblyProblem::jacobianOf(const AssemblyCondition& condition, int count,
                                   bool mustDifference) {
    Matrix J(count, static_cast<int>(data_->qOfFree.size()));
    if (!mustDifference && !data_->hasHiddenCoordinates && findJacobian(condition, data_->state, J))
        return J;
    return differentiate(count, [&] { return errorsOf(condition); });
}

Vector AssemblyProblem::calcErrors() {
    ++data_->counts.errors;
    std::vector<Real> all;
    for (const AssemblerData::Weighted& weighted : data_->conditions) {
        if (!weighted.isError()) continue;
        const Vector own = errorsOf(*weighted.condition);
        all.insert(all.end(), own.begin(), own.end());
    }
    return Vector(static_cast<int>(all.size()), all.data());
}

Real AssemblyProblem::calcErrorNorm() {
    return data_->usesRmsNorm ? calcErrors().normRMS() : calcErrors().normInf();
}

Matrix AssemblyProblem::calcErrorJacobian() {
    ++data_->counts.jacobians;
    const int n = static_cast<int>(data_->qOfFree.size());
    Matrix all(0, n);
    for (const AssemblerData::Weighted& weighted : data_->conditions) {
        if (!weighted.isError()) continue;
        const AssemblyCondition& condition = *weighted.condition;
        const int first = all.nrow(), count = condition.getNumErrors(data_->state);

        all.resizeKeep(first + count, n);
        all(first, 0, count, n) = jacobianOf(condition, count, data_->differencesErrors);
    }
    return all;
}

Real AssemblyProblem::calcGoal() {
    ++data_->counts.goals;
    Real goal = 0;
    for (const AssemblerData::Weighted& weighted : data_->conditions)
        if (weighted.isGoal()) goal += weighted.weight * goalOf(*weighted.condition);
    return goal;
}

void AssemblyProblem::addGoalDerivatives(Vector& gradient, Matrix& curvature) {
    ++data_->counts.gradients;
    const State& state = data_->state;
    for (const AssemblerData::Weighted& weighted : data_->conditions) {
        if (!weighted.isGoal()) continue;
        const AssemblyCondition& condition = *weighted.condition;
        Vector own(gradient.size());
        if (data_->differencesGoals || data_->hasHiddenCoordinates ||
            !isOffered(condition.calcGoalGradient(state, own), condition, "calcGoalGradient"))
            own = ~differentiate(1, [&] { return Vector(1, goalOf(condition)); })[0];
        if (!own.isFinite())
            fail("The gradient of the assembly condition \"{}\" is NaN or infinite at t = {}. Make "
                 "its goal smooth and finite.",
                 condition.getName(), Shown{state.getTime()});
        gradient += weighted.weight * own;

        // A goal that has errors is taken for a multiple of their squares. A wrong guess only costs
        // steps.
        Vector errors;
        if (condition.calcErrors(state, errors) != 0) continue;
        const Matrix J = jacobianOf(condition, errors.size(), data_->differencesGoals);
        const Real squares = errors.normSqr(),
                   multiple = squares > 0 ? std::abs(2 * goalOf(condition) / squares) : 1;
        addSquares(J, weighted.weight * multiple, curvature);
    }
}

void AssemblyProblem::noteStep() {
    ++data_->counts.steps;
    report();
}

void AssemblyProblem::report() const {
    for (const EventReporter* reporter : data_->reporters) reporter->handleEvent(data_->state);
}

std::string AssemblyProblem::describeConflict(Real tolerance) const {
    std::string text;
    for (const AssemblerData::Weighted& weighted : data_->conditions) {
        if (!weighted.isError()) continue;
        const AssemblyCondition& condition = *weighted.condition;
        const Vector errors = errorsOf(condition);
        if (errors.normInf() <= tolerance) continue;
        text += text.empty() ? "" : ", ";
        if (condition.getAssemblyConditionIndex() == 0)
            text += describeErrors({Matter::of(data_->system->getMatterSubsystem()), data_->state},
                                   Stage::Position, errors, Vector(),
                                   std::fmax(tolerance, errors.normInf() / 100));
        else
            text += fmt::format("assembly condition {} (\"{}\") has the residual {}",
                                int(condition.getAssemblyConditionIndex()), condition.getName(),
                                Shown{errors.norm()});
    }
    return text;
}

} // namespace carom::detail
