#include "Simmath/dae/detail/DaeResidual.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <algorithm>

namespace carom::detail {

DaeResidual::DaeResidual(Ode& ode, DaeForm form, const char* caller)
    : ode_(&ode), equations_(ode.system(), ode.state(), caller), nq_(ode.nq()), nu_(ode.nu()),
      ny_(ode.ny()), stabilizers_(form == DaeForm::Index3 ? 0 : equations_.structure.positionRows),
      jacobian_(findPattern()), multipliers_(rows()), udot_(nu_), speeds_(nu_), qDot_(nq_),
      increments_(size()), moved_(size()), movedRate_(size()), change_(size()) {}

// The equation of a q depends on the other q through mu, but mu is nearly zero.
std::vector<std::vector<int>> DaeResidual::findPattern() const {
    const DaeStructure& structure = equations_.structure;
    std::vector<int> groups(nq_, -1), groupOfQ(nq_, -1);
    for (const auto* more : {&structure.groupOfSpeed, &structure.groupOfZ, &structure.groupOfRow})
        groups.insert(groups.end(), more->begin(), more->end());
    groups.insert(groups.end(), structure.groupOfRow.begin(),
                  structure.groupOfRow.begin() + stabilizers_);
    const auto rowsNear = gatherNeighbors(structure.neighbors, groups);

    std::vector<std::vector<int>> pattern(size());
    for (const DaeStructure::Joint& joint : structure.joints) {
        if (joint.nu == 0) continue;
        const int group = structure.groupOfSpeed[joint.u];
        std::vector<int> own = rowsNear[group];
        for (int i = joint.q; i < joint.q + joint.nq; ++i) {
            own.push_back(i);
            groupOfQ[i] = group;
        }
        std::fill_n(pattern.begin() + joint.q, joint.nq, own);
        std::fill_n(pattern.begin() + nq_ + joint.u, joint.nu, own);
    }
    const auto coordinatesNear = gatherNeighbors(structure.neighbors, groupOfQ);
    for (int j = nq_ + nu_; j < size(); ++j) {
        const bool isStabilizer = j >= ny_ + rows();
        pattern[j] = (isStabilizer ? coordinatesNear : rowsNear)[groups[j]];
        if (j < ny_) continue;
        std::erase_if(pattern[j], [this](int row) { return row >= ny_; });
        pattern[j].push_back(j);
    }
    return pattern;
}

void DaeResidual::start(Vector& x, Vector& xDot) const {
    x.setToZero();
    xDot.setToZero();
    partOf(x, 0, ny_) = ode_->state().getY();
    partOf(xDot, 0, ny_) = ode_->state().getYDot();
    if (rows() > 0) partOf(hasImpulses_ ? xDot : x, ny_, rows()) = ode_->state().getMultipliers();
}

void DaeResidual::load(Real t, const Vector& x) {
    State& state = ode_->state();
    if (state.getTime() != t || !std::equal(x.data(), x.data() + ny_, state.getY().data()))
        ode_->load(t, partOf(x, 0, ny_));
    if (state.getSystemStage() >= Stage::Dynamics) return;
    ++ode_->statistics().realizations;
    equations_.system.prescribe(state);
}

void DaeResidual::takeMultipliers(const Vector& source, int first, int count) {
    for (int r = 0; r < rows(); ++r)
        multipliers_[r] = r < count && equations_.isIndependent[r] != 0 ? source[first + r] : 0;
}

void DaeResidual::evaluate(Real t, const Vector& x, const Vector& xDot, Vector& residual) {
    const DaeModel& model = equations_.model;
    const std::vector<char>& isFree = equations_.structure.isFree;
    const State& state = ode_->state();
    const Vector& source = hasImpulses_ ? xDot : x;
    load(t, x);
    const Vector& zDot = equations_.realizeForces(state);

    qDot_ = state.getQDot();
    if (isStabilized_) {
        takeMultipliers(source, ny_ + rows(), stabilizers_);
        speeds_.setToZero();
        model.addRowForces(state, Stage::Acceleration, multipliers_, speeds_);
        for (int i = 0; i < nu_; ++i)
            speeds_[i] = state.getU()[i] - (isFree[i] != 0 ? speeds_[i] : 0);
        equations_.system.multiplyByN(state, speeds_, qDot_);
    }
    for (int i = 0; i < nq_; ++i) residual[i] = xDot[i] - qDot_[i];

    Vector forces = partOf(residual, nq_, nu_);
    udot_ = partOf(xDot, nq_, nu_);
    model.prescribeUDot(state, udot_);
    model.calcUnbalancedForces(state, udot_, forces);
    if (rows() > 0) {
        takeMultipliers(source, ny_, rows());
        model.addRowForces(state, Stage::Acceleration, multipliers_, forces);
        evaluateConstraints(source, residual);
    }
    for (int i = 0; i < nu_; ++i)
        if (isFree[i] == 0) forces[i] = xDot[nq_ + i] - udot_[i];
    for (int i = nq_ + nu_; i < ny_; ++i) residual[i] = xDot[i] - zDot[i - nq_ - nu_];

    if (residual.isFinite()) return;
    ode_->realizeDerivatives(); // It knows which element to blame.
    fail("The residual of the equations overflows at t = {}. Look for a force that does.",
         Shown{t});
}

bool DaeResidual::isInUse(int equation) const {
    return equation < ny_ || ((isStabilized_ || equation < ny_ + rows()) &&
                              equations_.isIndependent[(equation - ny_) % rows()] != 0);
}

/// A row that is not in use says instead that its multiplier is zero.
void DaeResidual::evaluateConstraints(const Vector& source, Vector& residual) {
    const DaeStructure& structure = equations_.structure;
    const State& state = ode_->state();
    Vector errors = partOf(residual, ny_, rows());
    if (rows() > structure.velocityRows) equations_.model.calcUDotErrors(state, udot_, errors);
    partOf(errors, 0, structure.velocityRows) = state.getUErr();
    partOf(residual, isStabilized_ ? ny_ + rows() : ny_, structure.positionRows) =
        partOf(state.getQErr(), 0, structure.positionRows);
    for (int i = ny_; i < size(); ++i)
        if (!isInUse(i)) residual[i] = source[i];
}

const std::vector<SparseEntry>& DaeResidual::differentiate(Real t, Real alpha, const Vector& x,
                                                           const Vector& xDot,
                                                           const Vector& residual) {
    for (int j = 0; j < ny_; ++j) {
        const Real scale = std::max(
            {std::min(1.0, 1 / ode_->weights()[j]), std::abs(x[j]), std::abs(xDot[j]) / alpha});
        increments_[j] = (x[j] + SqrtEps * scale) - x[j];
    }
    // F is linear in the multipliers, so a long way is the most exact.
    for (int j = ny_; j < size(); ++j)
        increments_[j] =
            std::max(1.0, std::abs((hasImpulses_ ? xDot : x)[j])) / (hasImpulses_ ? alpha : 1);

    return jacobian_.evaluate(increments_, [&](const Vector& shift) -> const Vector& {
        addScaled(moved_, x, 1, shift);
        addScaled(movedRate_, xDot, alpha, shift);
        evaluate(t, moved_, movedRate_, change_);
        addScaled(change_, change_, -1, residual);
        return change_;
    });
}

std::string DaeResidual::describeWorst(const Vector& residual) const {
    std::vector<Real> slopes(size(), TinyReal);
    for (const auto& [row, column, value] : jacobian_.entries())
        if (column < ny_)
            slopes[row] = std::max(slopes[row], std::abs(value) / ode_->weights()[column]);
    int worst = 0;
    Real largest = 0;
    for (int i = 0; i < size(); ++i) {
        if (!isInUse(i) || std::abs(residual[i]) <= largest * slopes[i]) continue;
        largest = std::abs(residual[i]) / slopes[i];
        worst = i;
    }
    const State& state = ode_->state();
    const bool isForce = worst >= nq_ && worst < nq_ + nu_;
    const std::string name =
        worst >= ny_ ? equations_.model.describeRow(state, (worst - ny_) % rows())
                     : (isForce ? "the balance of forces on " : "that for the rate of ") +
                           equations_.system.describeVariable(state, worst);
    return fmt::format("{}, whose residual is {}", name, Shown{residual[worst]});
}

} // namespace carom::detail
