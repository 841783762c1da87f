#include "Simmath/integrators/detail/NewtonMatrix.h"

#include "SimTKcommon/utilities/detail/Vectorized.h"
#include "Simmath/dae/DaeModel.h"

#include <algorithm>

namespace carom::detail {

namespace {

constexpr Real NegligibleInIteration = 0.02;

/// The size below which a variable's own value says nothing about its scale.
Real typicalSize(const Ode& ode, int j) { return std::min(1.0, 1 / ode.weights()[j]); }

/// Adds a multiple of the rows of one column from `first` on.
void addColumn(Real* __restrict sum, Real factor, const Matrix& m, int first, int column) {
    const Real* const entries = m.data() + column * m.window().columnStep + first;
    for (int i = 0, n = m.nrow() - first; i < n; ++i) sum[i] += factor * entries[i];
}

} // namespace

void NewtonMatrix::Equations::takeMemory(int size) {
    if (matrix.nrow() == size) return;
    matrix.resize(size, size);
    matrix = 1;
    lu.factor(matrix);
    b.resize(size);
    x.resize(size);
}

void NewtonMatrix::begin(Ode& ode, const Vector& y) {
    // N has up to four entries in a column. A projection before each evaluation fills them all.
    entriesOfB_.reserve(std::size_t(ode.nq()) *
                        (ode.state().getNUErr() > 0 ? std::max(4, ode.nu()) : 4));
    jacobian_.resize(ode.ny(), ode.ny());
    point_ = y;
    factoredStep_ = NaN;
}

bool NewtonMatrix::takeFromModel(Ode& ode, Real t, const Vector& y, int first) {
    const auto* const model = dynamic_cast<const DaeModel*>(&ode.system().getSystemGuts());
    const int n = ode.nq();
    if (!model || ode.ny() != 2 * n || ode.state().getNUDotErr() > 0) return false;
    ode.returnTo(t, y);
    if (!model->findAccelerationSlopes(ode.state(), byQ_, byU_)) return false;
    jacobian_.setToZero();
    for (int j = 0; j < n; ++j) {
        jacobian_(j, n + j) = first == 0 ? 1 : 0;
        for (int i = 0; i < n; ++i) {
            jacobian_(n + i, j) = first == 0 ? byQ_(i, j) : 0;
            jacobian_(n + i, n + j) = byU_(i, j);
        }
    }
    return true;
}

void NewtonMatrix::differentiateExactly(Ode& ode, Real t, const Vector& y, int first) {
    constexpr Real cubeRootOfEps = 6e-6;
    begin(ode, y);
    if (takeFromModel(ode, t, y, first)) return analyse(ode.nq(), 0);
    jacobian_.setToZero();
    for (int j = first; j < y.size(); ++j) {
        const Real delta = cubeRootOfEps * std::max(typicalSize(ode, j), 1e-2 * std::abs(y[j]));
        const Real above = y[j] + delta, below = y[j] - delta;
        point_[j] = above;
        slope_ = ode.evaluate(t, point_);
        point_[j] = below;
        slope_ -= ode.evaluate(t, point_);
        point_[j] = y[j];
        for (int i = first; i < y.size(); ++i) jacobian_(i, j) = slope_[i] / (above - below);
    }
    analyse(ode.nq(), 0);
}

void NewtonMatrix::differentiateRoughly(Ode& ode, Real t, const Vector& y, const Vector& yDot) {
    begin(ode, y);
    slope_ = yDot;
    if (takeFromModel(ode, t, point_, 0)) return analyse(ode.nq(), NegligibleInIteration);
    for (int j = 0; j < y.size(); ++j) {
        point_[j] += SqrtEps * std::max(typicalSize(ode, j), std::abs(y[j]));
        const Real scale = 1 / (point_[j] - y[j]);
        const bool hasSameQ = j > ode.nq() && j < ode.nq() + ode.nu(); // A z may act at any stage.
        const Real* const moved =
            (hasSameQ ? ode.reevaluate(point_) : ode.evaluate(t, point_)).data();
        const Real* const base = slope_.data();
        Real* const column = &jacobian_(0, j);
        for (int i = 0; i < y.size(); ++i) column[i] = (moved[i] - base[i]) * scale;
        point_[j] = y[j];
    }
    analyse(ode.nq(), NegligibleInIteration);
}

void NewtonMatrix::transfer(Archive& archive) {
    archive(jacobian_, nq_, factoredStep_);
    if (!archive.isRestoring()) return;
    archive.require(jacobian_.nrow() == jacobian_.ncol() && nq_ >= 0 && nq_ <= jacobian_.nrow());
    analyse(nq_, NegligibleInIteration);
    if (!isNaN(factoredStep_)) factor(std::exchange(factoredStep_, NaN));
}

/// A is left out while the norm of h A is at most `negligible`.
void NewtonMatrix::analyse(int nq, Real negligible) {
    nq_ = nq;
    Real normOfA = 0;
    for (int j = 0; j < nq; ++j) {
        Real sum = 0;
        for (int i = 0; i < nq; ++i) sum += std::abs(jacobian_(i, j));
        normOfA = std::max(normOfA, sum);
    }
    longestStepWithoutA_ = normOfA == 0 ? Infinity : negligible / normOfA;
    if (nq > 0 && longestStepWithoutA_ > 0) withoutQ_.takeMemory(jacobian_.nrow() - nq);
    if (nq == 0 || normOfA > 0) whole_.takeMemory(jacobian_.nrow());

    entriesOfB_.clear();

    for (int j = nq; j < jacobian_.ncol(); ++j)
        for (int i = 0; i < nq; ++i)
            if (jacobian_(i, j) != 0) entriesOfB_.push_back({i, j - nq, jacobian_(i, j)});
}

bool NewtonMatrix::factor(Real h) {
    if (std::abs(h - factoredStep_) <= SignificantReal * h) return !inUse().lu.isSingular();
    eliminated_ = h <= longestStepWithoutA_ ? nq_ : 0;
    const int n = jacobian_.nrow() - eliminated_;
    Matrix& matrix = inUse().matrix;
    matrix.resize(n, n);
    matrix.setToZero();
    for (int j = 0; j < n; ++j) {
        matrix(j, j) = 1;
        addColumn(&matrix(0, j), -h, jacobian_, eliminated_, eliminated_ + j);
    }
    if (eliminated_ > 0)
        for (const Entry& b : entriesOfB_)
            addColumn(&matrix(0, b.column), -h * h * b.value, jacobian_, nq_, b.row);
    inUse().lu.factor(matrix);
    factoredStep_ = h;
    return !inUse().lu.isSingular();
}

void NewtonMatrix::solve(const Vector& b, Vector& x) {
    const int n = b.size() - eliminated_;
    Equations& equations = inUse();
    equations.b.resize(n);
    std::copy_n(b.data() + eliminated_, n, equations.b.data());
    vectorized([&] {
        for (int j = 0; j < eliminated_; ++j)
            addColumn(equations.b.data(), factoredStep_ * b[j], jacobian_, nq_, j);
    });
    equations.lu.solve(equations.b, equations.x);

    x = b;
    std::copy_n(equations.x.data(), n, x.data() + eliminated_);
    if (eliminated_ > 0)
        for (const Entry& entry : entriesOfB_)
            x[entry.row] += factoredStep_ * entry.value * equations.x[entry.column];
}

} // namespace carom::detail
