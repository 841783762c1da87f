#include "Simbody/assembly/Assembler.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/assembly/detail/AssemblyProblem.h"
#include "Simbody/constraints/detail/Equations.h"

#include <algorithm>
#include <optional>

namespace SimTK::inline carom_abi {

using carom::detail::AssemblerData;
using carom::detail::AssemblyProblem;
using carom::detail::Matter;
using carom::detail::Shown;

namespace {

class SystemConstraints final : public AssemblyCondition {
public:
    SystemConstraints() : AssemblyCondition("System Constraints") {}

    int getNumErrors(const State& state) const override {
        return getMatterSubsystem().getNQErr(state);
    }
    int calcErrors(const State& state, Vector& errors) const override {
        errors = getMatterSubsystem().getQErr(state);
        return 0;
    }
    int calcErrorJacobian(const State& state, Matrix& J) const override {
        Matrix Pt;
        getMatterSubsystem().calcPt(state, Pt);
        J.resize(Pt.ncol(), getNumFreeQs());
        for (int i = 0; i < Pt.ncol(); ++i) J[i] = ~convertToFreeQs(state, Pt(i));
        return 0;
    }
    int calcGoal(const State& state, Real& goal) const override {
        goal = getMatterSubsystem().getQErr(state).normSqr() / 2;
        return 0;
    }
    int calcGoalGradient(const State& state, Vector& gradient) const override {
        Matrix J;
        calcErrorJacobian(state, J);
        gradient = ~J * getMatterSubsystem().getQErr(state);
        return 0;
    }
};

/// The speeds that must not move, if the locks can be said that way and only the System's
/// constraints are to be met. The sparse solver can then do the work, in linear time.
std::optional<std::vector<char>> findFrozenSpeeds(const AssemblerData& data) {
    const auto isOwnError = [](const AssemblerData::Weighted& weighted) {
        return weighted.isError();
    };
    if (!data.ranges.empty() || data.hasHiddenCoordinates || !data.conditions[0].isError() ||
        std::any_of(data.conditions.begin() + 1, data.conditions.end(), isOwnError))
        return std::nullopt;
    const Matter& matter = Matter::of(data.system->getMatterSubsystem());
    const carom::detail::Tree& tree = matter.tree(data.state);
    std::vector<char> isFrozen(tree.nu);
    for (const carom::detail::Joint& joint : tree.joints) {
        const auto isLocked = [&](int i) { return !data.freeOfQ[joint.q + i].isValid(); };
        for (int i = 0; i < joint.nqInUse(matter.coordinates(data.state)); ++i)
            if (joint.isMapped() && isLocked(i) != isLocked(0)) return std::nullopt;
        for (int i = 0; i < joint.nu; ++i) isFrozen[joint.u + i] = char(isLocked(i));
    }
    return isFrozen;
}

/// Brings the errors within the tolerance. Returns what is in conflict, or nothing for success.
std::optional<std::string> satisfyErrors(AssemblerData& data, Real tolerance) {
    AssemblyProblem problem(data);
    if (const auto isFrozen = findFrozenSpeeds(data)) {
        ProjectOptions options(tolerance);
        options.setOption(ProjectOptions::ForceProjection);
        if (!data.usesRmsNorm) options.setOption(ProjectOptions::UseInfinityNorm);
        ProjectResults results;
        Vector noEstimate;
        const Vector start = problem.position();
        try {
            projectPositions(Matter::of(data.system->getMatterSubsystem()), data.state, noEstimate,
                             options, results, *isFrozen);
            if (results.getExitStatus() != ProjectResults::Succeeded) return results.getConflict();
            return std::nullopt;
        } catch (const Exception::ErrorCheck&) {
            problem.moveTo(
                start); // Euler angles may be singular here, which the dense search does not mind.
        }
    }
    Vector x = problem.position();
    findFeasiblePoint(problem, data.bounds, x);
    if (problem.calcErrorNorm() <= tolerance) return std::nullopt;
    return problem.describeConflict(tolerance);
}

Vector placeWithinBounds(Vector x, const carom::detail::Bounds& bounds) {
    for (int i = 0; i < x.size(); ++i) x[i] = std::clamp(x[i], bounds.lower[i], bounds.upper[i]);
    return x;
}

/// A small move, with no symmetry, of the free coordinates that lie in a loop.
Vector makeNudge(const AssemblerData& data) {
    const carom::detail::Instant at(Matter::of(data.system->getMatterSubsystem()), data.state);
    Vector nudge(static_cast<int>(data.qOfFree.size()), 0.0);
    for (const carom::detail::ConstraintPlan::Step& step : at.plan.steps) {
        const carom::detail::Joint& joint = at.tree.joints[step.body];
        for (int q = joint.q; step.isInG && q < joint.q + joint.nq; ++q)
            if (data.freeOfQ[q].isValid()) nudge[data.freeOfQ[q]] = 0.1 * std::sin(1 + 2.4 * q);
    }
    return nudge;
}

/// Returns why it failed, or nothing for success.
std::optional<std::string> search(AssemblerData& data, Real accuracy, Real tolerance) {
    AssemblyProblem problem(data);
    const Vector start = problem.position();
    problem.moveTo(placeWithinBounds(start, data.bounds));

    // Links that start in a straight line have no slope to follow.
    const std::optional<std::string> conflict = satisfyErrors(data, tolerance);
    if (conflict) {
        problem.moveTo(placeWithinBounds(start + makeNudge(data), data.bounds));
        if (satisfyErrors(data, tolerance))
            return fmt::format(
                "the constraints cannot be satisfied to {}: {}. Correct or disable those that "
                "conflict, free more coordinates, or start nearer to a solution",
                Shown{tolerance}, *conflict);
    }
    problem.noteStep();

    const Real goal = problem.calcGoal();
    if (!isFinite(goal))
        return fmt::format("the goal is {}. Give the conditions finite values", Shown{goal});
    if (std::ranges::none_of(data.conditions, &AssemblerData::Weighted::isGoal))
        return std::nullopt;
    Vector x = problem.position();
    if (minimizeFeasibly(problem, data.bounds, accuracy,
                         std::max(tolerance, problem.calcErrors().normInf()), x))
        return std::nullopt;
    return fmt::format("the goal has come down to {} and is still falling. Give it a minimum, or "
                       "restrict the coordinates",
                       Shown{problem.calcGoal()});
}

template <class Failure> Real solve(const Assembler& assembler, AssemblerData& data) {
    AssemblyProblem problem(data);
    const Vector start = problem.position();
    problem.report();
    try {
        if (const auto reason =
                search(data, assembler.getAccuracyInUse(), assembler.getErrorToleranceInUse()))
            carom::detail::fail<Failure>("Assembly failed at t = {}, because {}.",
                                         Shown{data.state.getTime()}, *reason);
    } catch (...) {
        problem.moveTo(start);
        throw;
    }
    problem.report();
    return problem.calcGoal();
}

void requireWeight(Real weight) {
    if (!(weight >= 0))
        carom::detail::failArgument("The weight of an assembly condition is {}. Give zero or more, "
                                    "or Infinity for one that must hold.",
                                    Shown{weight});
}

/// Counts the q that the internal State has, which uses Euler angles.
AssemblerData::Coordinate checkCoordinate(const Assembler& assembler, MobilizedBodyIndex body,
                                          MobilizerQIndex which) {
    carom::detail::requireIndex("A coordinate given to an Assembler", which,
                                assembler.getMatterSubsystem().getMobilizedBody(body).getNumQ(
                                    assembler.getInternalState()));
    return {body, which};
}

} // namespace

Assembler::Assembler(const MultibodySystem& system) : data_(std::make_unique<AssemblerData>()) {
    data_->system = &system;
    setInternalState(system.realizeTopology());
    adoptAssemblyError(std::make_unique<SystemConstraints>());
}

Assembler::~Assembler() = default;

Assembler& Assembler::setAccuracy(Real accuracy) {
    if (!(accuracy >= 0 && accuracy < 1))
        carom::detail::failArgument("The accuracy of an Assembler is {}. Give one between 0 and 1.",
                                    Shown{accuracy});
    data_->accuracy = accuracy;
    return *this;
}

Assembler& Assembler::setErrorTolerance(Real tolerance) {
    data_->tolerance =
        carom::detail::requireNonNegative("The error tolerance of an Assembler", tolerance);
    return *this;
}

Real Assembler::getAccuracyInUse() const { return data_->accuracy > 0 ? data_->accuracy : 1e-3; }
Real Assembler::getErrorToleranceInUse() const {
    return data_->tolerance > 0 ? data_->tolerance : getAccuracyInUse() / 10;
}
void Assembler::setUseRMSErrorNorm(bool use) { data_->usesRmsNorm = use; }
bool Assembler::isUsingRMSErrorNorm() const { return data_->usesRmsNorm; }
void Assembler::setForceNumericalGradient(bool force) { data_->differencesGoals = force; }
void Assembler::setForceNumericalJacobian(bool force) { data_->differencesErrors = force; }

AssemblyConditionIndex Assembler::adoptAssemblyGoal(AssemblyCondition* condition, Real weight) {
    if (condition && condition->isInAssembler())
        carom::detail::failArgument(
            "The assembly condition \"{}\" already has an Assembler. Adopt it once.",
            condition->getName());
    return adoptAssemblyGoal(std::unique_ptr<AssemblyCondition>(condition), weight);
}

AssemblyConditionIndex Assembler::adoptAssemblyError(std::unique_ptr<AssemblyCondition> condition) {
    return adoptAssemblyGoal(std::move(condition), Infinity);
}

AssemblyConditionIndex Assembler::adoptAssemblyGoal(std::unique_ptr<AssemblyCondition> condition,
                                                    Real weight) {
    if (!condition)
        carom::detail::failArgument(
            "An Assembler was given a null condition. Pass one made with new.");
    requireWeight(weight);
    uninitialize();
    condition->assembler_ = this;
    condition->index_ = AssemblyConditionIndex(data_->conditions.size());
    data_->conditions.push_back({std::move(condition), weight});
    return data_->conditions.back().condition->index_;
}

Assembler& Assembler::setAssemblyConditionWeight(AssemblyConditionIndex condition, Real weight) {
    requireWeight(weight);
    if (getAssemblyConditionWeight(condition) == weight) return *this;
    uninitialize();
    data_->conditions[condition].weight = weight;
    return *this;
}

Real Assembler::getAssemblyConditionWeight(AssemblyConditionIndex condition) const {
    carom::detail::requireIndex("An assembly condition", condition, std::ssize(data_->conditions));
    return data_->conditions[condition].weight;
}

void Assembler::lockMobilizer(MobilizedBodyIndex body) {
    uninitialize();
    data_->lockedBodies.insert(getMatterSubsystem().getMobilizedBody(body).getMobilizedBodyIndex());
}

void Assembler::unlockMobilizer(MobilizedBodyIndex body) {
    uninitialize();
    data_->lockedBodies.erase(body);
}

void Assembler::lockQ(MobilizedBodyIndex body, MobilizerQIndex which) {
    uninitialize();
    data_->lockedCoordinates.insert(checkCoordinate(*this, body, which));
}

void Assembler::unlockQ(MobilizedBodyIndex body, MobilizerQIndex which) {
    uninitialize();
    data_->lockedCoordinates.erase({body, which});
}

void Assembler::restrictQ(MobilizedBodyIndex body, MobilizerQIndex which, Real lower, Real upper) {
    const AssemblerData::Coordinate coordinate = checkCoordinate(*this, body, which);
    if (!(lower <= upper && lower < Infinity && upper > -Infinity))
        carom::detail::failArgument(
            "The range of coordinate {} of body {} is from {} to {}. Give the lower bound first.",
            int(which), int(body), Shown{lower}, Shown{upper});
    uninitialize();
    if (lower == -Infinity && upper == Infinity) data_->ranges.erase(coordinate);
    else data_->ranges[coordinate] = Vec2(lower, upper);
}

void Assembler::addReporter(const EventReporter& reporter) {
    data_->reporters.push_back(&reporter);
}

Assembler& Assembler::setInternalState(const State& state) {
    uninitialize();
    if (getMatterSubsystem().getUseEulerAngles(state)) data_->state = state;
    else getMatterSubsystem().convertToEulerAngles(state, data_->state);
    data_->system->realizeModel(data_->state);
    return *this;
}

const State& Assembler::getInternalState() const { return data_->state; }

void Assembler::updateFromInternalState(State& state) const {
    const Matter& matter = Matter::of(getMatterSubsystem());
    data_->system->realizeModel(state);
    matter.convertCoordinates(matter.coordinates(data_->state),
                              {matter.updQ(state).data(), matter.usesEulerAngles(state)});
}

void Assembler::initialize() const {
    AssemblerData& data = *data_;
    if (data.isInitialized) return;
    ++data.counts.initializations;
    data.system->prescribeQ(data.state);
    data.system->realize(data.state, Stage::Position);

    const SimbodyMatterSubsystem& matter = getMatterSubsystem();
    data.hasHiddenCoordinates = false;
    data.qOfFree.clear();
    data.freeOfQ.assign(matter.getNQ(data.state), FreeQIndex());
    std::vector<Real> lower, upper;
    for (MobilizedBodyIndex b(1); b < matter.getNumBodies(); ++b) {
        const MobilizedBody& body = matter.getMobilizedBody(b);
        if (data.lockedBodies.contains(b) || body.getQMotionMethod(data.state) != Motion::Free)
            continue;
        if (body.getNumQ(data.state) > body.getNumU(data.state)) data.hasHiddenCoordinates = true;
        for (int i = 0; i < body.getNumQ(data.state); ++i) {
            if (data.lockedCoordinates.contains({b, i})) continue;
            const QIndex q(body.getFirstQIndex(data.state) + i);
            data.freeOfQ[q] = FreeQIndex(data.qOfFree.size());
            data.qOfFree.push_back(q);
            const auto range = data.ranges.find({b, i});
            lower.push_back(range == data.ranges.end() ? -Infinity : range->second[0]);
            upper.push_back(range == data.ranges.end() ? Infinity : range->second[1]);
        }
    }
    const int count = static_cast<int>(lower.size());
    data.bounds = {Vector(count, lower.data()), Vector(count, upper.data())};

    data.isInitialized = true; // The conditions may ask for the free coordinates.
    try {
        for (const auto& [condition, weight] : data.conditions)
            if (const int status = weight > 0 ? condition->initializeCondition() : 0; status != 0)
                carom::detail::fail("The assembly condition \"{}\" returned {} from "
                                    "initializeCondition. Return 0 for success.",
                                    condition->getName(), status);
    } catch (...) {
        data.isInitialized = false;
        throw;
    }
}

void Assembler::uninitialize() const {
    if (!std::exchange(data_->isInitialized, false)) return;
    for (const auto& [condition, weight] : data_->conditions)
        if (weight > 0) condition->uninitializeCondition();
}

bool Assembler::isInitialized() const { return data_->isInitialized; }

Real Assembler::assemble() {
    initialize();
    return solve<AssembleFailed>(*this, *data_);
}

Real Assembler::assemble(State& state) {
    const Real goal = setInternalState(state).assemble();
    updateFromInternalState(state);
    return goal;
}

Real Assembler::track(Real frameTime) {
    initialize();
    if (carom::detail::requireFinite("The time given to Assembler::track", frameTime) >= 0) {
        data_->state.setTime(frameTime);
        data_->system->prescribeQ(data_->state);
        data_->system->realize(data_->state, Stage::Position);
    }
    return solve<TrackFailed>(*this, *data_);
}

Real Assembler::calcCurrentGoal() const {
    initialize();
    return AssemblyProblem(*data_).calcGoal();
}

Real Assembler::calcCurrentErrorNorm() const {
    initialize();
    return AssemblyProblem(*data_).calcErrorNorm();
}

int Assembler::getNumFreeQs() const {
    initialize();
    return static_cast<int>(data_->qOfFree.size());
}

QIndex Assembler::getQIndexOfFreeQ(FreeQIndex index) const {
    carom::detail::requireIndex("A free coordinate of an Assembler", index, getNumFreeQs());
    return data_->qOfFree[index];
}

Assembler::FreeQIndex Assembler::getFreeQIndexOfQ(QIndex index) const {
    initialize();
    carom::detail::requireIndex("A coordinate of an Assembler", index, std::ssize(data_->freeOfQ));
    return data_->freeOfQ[index];
}

Vec2 Assembler::getFreeQBounds(FreeQIndex index) const {
    carom::detail::requireIndex("A free coordinate of an Assembler", index, getNumFreeQs());
    return {data_->bounds.lower[index], data_->bounds.upper[index]};
}

int Assembler::getNumGoalEvals() const { return data_->counts.goals; }
int Assembler::getNumErrorEvals() const { return data_->counts.errors; }
int Assembler::getNumGoalGradientEvals() const { return data_->counts.gradients; }
int Assembler::getNumErrorJacobianEvals() const { return data_->counts.jacobians; }
int Assembler::getNumAssemblySteps() const { return data_->counts.steps; }
int Assembler::getNumInitializations() const { return data_->counts.initializations; }
void Assembler::resetStats() const { data_->counts = {}; }
const MultibodySystem& Assembler::getMultibodySystem() const { return *data_->system; }

} // namespace SimTK::inline carom_abi
