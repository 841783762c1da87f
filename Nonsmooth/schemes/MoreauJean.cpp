// With x_theta = (1 - theta) x_k + theta x_k+1, and impulses P:
//
//     M (v_k+1 - v_k) = h F + ~H P,    q_k+1 = q_k + h N v_theta,
//
// where M, F, H and N are taken at theta. One H then serves for the rates before and after an
// impact, so that the impact cannot add energy.
#include "Nonsmooth/schemes/detail/Scheme.h"
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/linear/Factorizations.h"

namespace carom {

namespace detail {
namespace {

class ThetaScheme final : public Scheme {
public:
    explicit ThetaScheme(const char* name) : Scheme(name, 1, 2) {}

    void start(Ode& ode) override {
        inverseJacobian_.clear();
        reaches_.clear();
        Scheme::start(ode);
    }

    void restart(Ode& ode, const Step& step) override {
        Scheme::restart(ode, step);
        within_.resize(ode.ny());
        if (std::exchange(signature_, results().signature) != results().signature) reaches_.clear();
        results().scheme.clear();
        for (std::vector<Real>* speeds : {&v_, &next_, &free_}) speeds->resize(speedCount());
        for (std::vector<Real>* rates : {&qDot_, &nextQDot_}) rates->resize(nq());
        if (inverseJacobian_.nrow() != speedCount()) inverseJacobian_.clear();
    }

    void transfer(Archive& archive) override {
        Scheme::transfer(archive);
        archive(signature_, reaches_, inverseJacobian_);
        archive.require(inverseJacobian_.nrow() == inverseJacobian_.ncol());
    }

private:
    /// The most speeds for which a dense Jacobian is formed.
    static constexpr int LargestJacobian = 2000;

    void advance(Ode& ode, Step& step) override {
        // The rounding of the times must not look like a new step size to the provider's factors.
        nominal_ = ode.settings().maximumStep;
        h_ = std::abs(step.size() - nominal_) <= 4 * Eps * std::abs(step.t1) ? nominal_
                                                                             : step.size();
        State& state = ode.state();
        path().measure(state);
        start_ = step.y0.data() + nq();
        if (options().sequentialImpacts > 0) passImpactsAlong(ode);
        poseStep(state);
        if (options().hasExplicitForces || path().provider().isLinear()) iterateOnce(ode, step);
        else converge(ode, step);

        const Real* const q0 = step.y0.data();
        Real* const y1 = step.y1.data();
        for (int i = 0; i < nq(); ++i) y1[i] = q0[i] + h_ * qDot_[i];
        if (!results().laws.empty()) path().remember(state, results(), y1 + nq());
        path().correction = nullptr;
        if (options().sequentialImpacts > 0)
            for (std::size_t row = 0; row < earlier_.size(); ++row)
                path().impulses[row] += earlier_[row];
        record(h_);
        if (followsCurves_) noteReaches();
    }

    /// Writes the speeds at the end of the step, and qDot_.
    void iterateOnce(Ode& ode, Step& step) {
        ++ode.statistics().iterations;
        Real* const v = step.y1.data() + nq();
        linearize(ode, step, start_, ode.state().getQDot().data(), v);
        for (int i = 0; i < speedCount(); ++i) v[i] += start_[i];
        solveForSpeeds(start_, v, step.t0);
        calcQDot(ode, step, v, qDot_.data());
    }

    void passImpactsAlong(Ode& ode) {
        State& state = ode.state();
        Assembler& path = this->path();
        earlier_.assign(path.gaps.size(), 0);
        for (int round = 0; round < options().sequentialImpacts; ++round) {
            for (std::size_t row = 0; row < path.gaps.size(); ++row)
                path.isClosed[row] = char(path.gaps[row] <= margin() &&
                                          path.rates[row] < -options().speeds.stiction);
            pose(state, 0, 1);
            const auto isStruck = [&](const PosedRow& row) {
                return path.kinds[row.row] == Gap::Unilateral && !row.isOpen;
            };
            if (std::ranges::none_of(path.posed, isStruck)) return;
            std::copy_n(start_, speedCount(), v_.begin());
            path.provider().linearize(state);
            solveForSpeeds(start_, v_.data(), state.getTime());
            afterImpacts_ = v_;
            start_ = afterImpacts_.data();
            for (std::size_t row = 0; row < earlier_.size(); ++row)
                earlier_[row] += path.impulses[row];
            std::copy_n(v_.begin(), ode.nu(), state.updU().data());
            ode.system().realize(state, Stage::Velocity);
            path.measure(state);
        }
    }

    void poseStep(const State& state) {
        Assembler& path = this->path();
        const Real theta = options().theta, ahead = options().gamma * h_;
        for (std::size_t row = 0; row < path.gaps.size(); ++row)
            path.isClosed[row] = char(path.gaps[row] + ahead * path.rates[row] <= margin());
        followsCurves_ =
            theta >= 0.5 && !options().hasExplicitForces && !path.provider().isLinear();
        if (options().correctsPositions) closeNarrowGaps();
        if (!followsCurves_) return poseClosed(state);

        reaches_.resize(path.gaps.size());
        statusesBefore_ = results().statuses;
        for (std::size_t row = 0; row < path.gaps.size(); ++row)
            if (reaches_[row] > 0 &&
                path.gaps[row] + h_ * std::abs(path.rates[row]) <= reaches_[row])
                path.isClosed[row] = 1;
        poseClosed(state);
        leadLastingRows((1 - theta) / theta);
    }

    // Corrected contacts have no overlap to spare, so in a stack each move opens some by a hair.
    // Those would let what they carry fall for a step, and the stack would never be still.
    void closeNarrowGaps() {
        Assembler& path = this->path();
        const Real narrow = 3 * square(nominal_) * path.closingAcceleration;
        isNarrow_.resize(path.gaps.size());
        for (std::size_t row = 0; row < path.gaps.size(); ++row) {
            isNarrow_[row] = char(path.isClosed[row] == 0 &&
                                  path.gaps[row] + nominal_ * std::abs(path.rates[row]) <= narrow);
            if (isNarrow_[row] != 0) path.isClosed[row] = 1;
        }
    }

    void poseClosed(const State& state) {
        Assembler& path = this->path();
        pose(state, h_, options().theta);
        if (!options().correctsPositions) return;
        for (PosedRow& row : path.posed)
            if (path.kinds[row.row] == Gap::Unilateral && isNarrow_[row.row] != 0) {
                row.restitution = 0;
                row.offset += std::max(path.gaps[row.row], 0.0) / nominal_; // It may just close.
            }
    }

    // The rate of a joint, or of a contact that lasts, is to be zero for the H at the end of the
    // step. How H v_k has changed on the way to theta shows how it goes on. That keeps them to
    // second order on a curve. Contacts do without it in a step that has an impact, where it could
    // add energy.
    void leadLastingRows(Real lead) {
        Assembler& path = this->path();
        const auto statusOf = [&](const PosedRow& row) { return results().statuses[row.row]; };
        const auto isContact = [&](const PosedRow& row) {
            return path.kinds[row.row] == Gap::Unilateral && !row.isOpen;
        };
        const bool hasImpact = std::ranges::any_of(path.posed, [&](const PosedRow& row) {
            return isContact(row) && h_ * std::abs(path.rates[row.row]) >
                                         reaches_[row.row] + h_ * options().speeds.stiction;
        });
        for (const PosedLaw& law : path.laws)
            for (PosedRow& row : std::span(path.posed).subspan(law.first, law.count)) {
                const bool sticks = law.hasFriction() && statusOf(row) == ContactStatus::Sticking;
                if (path.kinds[row.row] == Gap::Bilateral ||
                    (!hasImpact && (isContact(row) || sticks)))
                    row.lead = lead;
                // What has drifted open may close again.
                if (isContact(row) && reaches_[row.row] > 0)
                    row.offset +=
                        std::clamp(path.gaps[row.row] - margin(), 0.0, reaches_[row.row]) /
                        (8 * nominal_);
            }
    }

    /// A contact that rests and pushes stays closed while it drifts by less than it would fall in a
    /// step.
    void noteReaches() {
        const Assembler& path = this->path();
        const bool isWhole = h_ > 0.1 * nominal_; // A shorter step shows too little.
        for (std::size_t row = 0; row < reaches_.size(); ++row)
            if (isWhole || results().statuses[row] == ContactStatus::Open) reaches_[row] = 0;
        if (!isWhole) return;
        for (int i = 0; const PosedRow& row : path.posed) {
            const ImpulseRow& found = path.solved(i++);
            const Real stopped = found.mobility * found.impulse;
            const bool hasLasted = statusesBefore_[row.row] != ContactStatus::Open ||
                                   std::abs(path.rates[row.row]) <= 0.1 * stopped;
            if (path.kinds[row.row] == Gap::Unilateral && hasLasted &&
                std::abs(path.rates[row.row]) <= 0.6 * stopped)
                reaches_[row.row] = square(nominal_) / h_ * 0.6 * stopped;
        }
    }

    /// Writes the change that the equations of motion ask of v, without impulses.
    void linearize(Ode& ode, const Step& step, const Real* v, const Real* qDot, Real* change) {
        const Real share = options().hasExplicitForces ? 0 : options().theta;
        const Real* const q0 = step.y0.data();
        Real* const within = within_.data();
        for (int i = 0; i < nq(); ++i) within[i] = q0[i] + share * h_ * qDot[i];
        setSpeedsWithin(v, share);
        path().provider().linearize(ode,
                                    {step.t0 + share * h_, within_, share * h_, h_, step.t1, start_,
                                     v, path().impulses.data()},
                                    change);
    }

    void setSpeedsWithin(const Real* v, Real share) {
        Real* const within = within_.data() + nq();
        for (int i = 0; i < speedCount(); ++i) within[i] = start_[i] + share * (v[i] - start_[i]);
    }

    void calcQDot(Ode& ode, const Step& step, const Real* v, Real* qDot) {
        setSpeedsWithin(v, options().theta);
        path().provider().calcQDot(ode, step.t0 + options().theta * h_, within_, qDot);
    }

    /// Leaves the new iterate in v_ and qDot_, and the last in next_ and nextQDot_.
    void iterate(Ode& ode, const Step& step) {
        ++ode.statistics().iterations;
        linearize(ode, step, v_.data(), qDot_.data(), next_.data());
        if (path().correction) multiplyByInverseJacobian(next_);
        largestChange_ = freeStride_ = 0;
        for (int i = 0; i < speedCount(); ++i) {
            largestChange_ = std::max(largestChange_, std::abs(next_[i]));
            next_[i] += v_[i];
            freeStride_ =
                std::max(freeStride_, std::abs(next_[i] - std::exchange(free_[i], next_[i])));
        }
        solveForSpeeds(start_, next_.data(), step.t0);
        calcQDot(ode, step, next_.data(), nextQDot_.data());
        v_.swap(next_);
        qDot_.swap(nextQDot_);
    }

    /// The size of the last iteration's change, where 1 is the tolerance.
    Real measureChange(const Step& step) const {
        Real change = 0, size = largestChange_, farthest = 0;
        const auto include = [&](Real now, Real before) {
            change = std::max(change, isFinite(now) ? std::abs(now - before) : Infinity);
            size = std::max(size, std::abs(before));
        };
        for (int i = 0; i < speedCount(); ++i) {
            include(v_[i], next_[i]);
            size = std::max(size, std::abs(start_[i]));
        }
        for (int i = 0; i < nq(); ++i) {
            include(qDot_[i], nextQDot_[i]);
            farthest = std::max(farthest, std::abs(step.y0[i]));
        }
        return change / (options().newtonTolerance * size + 4 * Eps * farthest / h_ + TinyReal);
    }

    /// A first-order relation may be nonlinear in its multipliers, and pin the state while they
    /// move.
    bool haveMultipliersSettled() const {
        const Assembler& path = this->path();
        for (const Site& site : path.provider().sites())
            for (int row = site.row; site.isFirstOrder && row < site.row + site.size; ++row)
                if (std::abs(path.impulses[row] - lastImpulses_[row]) >
                    1e-5 * (std::abs(path.impulses[row]) + std::abs(results().impulses[row])) +
                        1e-14 * h_)
                    return false;
        return true;
    }

    // The providers know the mass, and the stiffness only of linear systems. That is enough unless
    // the other forces are stiff. The iteration is then slow, and gets the rest from differences.
    void converge(Ode& ode, Step& step) {
        constexpr int MostJacobians = 4;
        std::copy_n(ode.state().getQDot().data(), nq(), qDot_.begin());
        startQDot_ = qDot_;
        for (std::size_t row = 0; row < path().impulses.size(); ++row)
            path().impulses[row] = h_ * results().forces[row];
        std::copy_n(start_, speedCount(), v_.begin());
        if (inverseJacobian_.nrow() > 0) path().correction = &inverseJacobian_;
        Real change = Infinity, lastStride = Infinity;
        for (int count = 0, jacobians = 0, sinceJacobian = 0; count < options().maxNewtonIterations;
             ++count) {
            lastImpulses_ = path().impulses;
            iterate(ode, step);
            std::ranges::copy(v_, step.y1.data() + nq());
            change = measureChange(step);
            if (change <= 1 && haveMultipliersSettled()) return;

            Real stride = 0;
            for (int i = 0; i < speedCount(); ++i)
                stride = std::max(stride, std::abs(v_[i] - next_[i]));
            const bool diverges = !(stride <= 2 * lastStride),
                       isSlow = ++sinceJacobian > 2 && stride > 0.4 * lastStride;
            lastStride = stride;
            // Redundant friction has many solutions, among which the iterates may wander. Each
            // solves the step's equations as nearly as its free speeds have settled.
            const Real share = change * options().newtonTolerance;
            if ((diverges || isSlow) && share <= 1e-3 &&
                share * freeStride_ <= 100 * options().solver.tolerance * stride &&
                !path().laws.empty() && haveMultipliersSettled())
                return;
            if (!(diverges || isSlow) || change <= 1 || jacobians == MostJacobians ||
                speedCount() > LargestJacobian)
                continue;
            if (diverges && jacobians == 0) {
                std::copy_n(start_, speedCount(), v_.begin());
                qDot_ = startQDot_;
            }
            formInverseJacobian(ode, step);
            ++jacobians;
            sinceJacobian = 0;
            lastStride = Infinity;
        }
        fail("The Newton iteration of {} did not converge: after {} iterations its change is "
             "{:.3g} times the "
             "tolerance. Shorten the step of {}, and model a jump in a force by a RelayNSL.",
             traits().name, options().maxNewtonIterations, change, Shown{h_});
    }

    void formInverseJacobian(Ode& ode, const Step& step) {
        const int n = speedCount();
        std::vector<Real> v = v_, base(n), changed(n), qDot(nq()), baseQDot(nq());
        linearize(ode, step, v.data(), qDot_.data(), base.data());
        const Vector within = within_;
        calcQDot(ode, step, v.data(), baseQDot.data());
        Matrix jacobian(n, n);
        for (int j = 0; j < n; ++j) {
            // It must be large enough to show in the positions.
            const Real shift = SqrtEps * std::max(std::abs(v[j]), j < ode.nu() ? 0.01 / h_ : 1);
            v[j] += shift;
            within_ = within;
            calcQDot(ode, step, v.data(), qDot.data());
            for (int i = 0; i < nq(); ++i) qDot[i] += qDot_[i] - baseQDot[i];
            linearize(ode, step, v.data(), qDot.data(), changed.data());
            for (int i = 0; i < n; ++i) jacobian(i, j) = (base[i] - changed[i]) / shift;
            v[j] = v_[j];
        }
        FactorLU(jacobian).inverse(inverseJacobian_);
        path().correction = &inverseJacobian_;
    }

    void multiplyByInverseJacobian(std::vector<Real>& x) {
        product_.assign(x.size(), 0);
        for (int j = 0; j < speedCount(); ++j)
            for (int i = 0; i < speedCount(); ++i) product_[i] += inverseJacobian_(i, j) * x[j];
        x.swap(product_);
    }

    Real h_ = NaN, nominal_ = NaN;
    bool followsCurves_ = false;
    std::uint64_t signature_ = 0; // Of the rows that the reaches are for.
    std::vector<ContactStatus> statusesBefore_;
    std::vector<char> isNarrow_;
    std::vector<Real> reaches_; // By row.
    Real largestChange_ = 0;
    std::vector<Real> free_; // The last iterate without its impulses.
    Real freeStride_ = 0;    // How far that has moved.
    Vector within_;
    const Real* start_ = nullptr; // The speeds at the start of the step.
    std::vector<Real> afterImpacts_, v_, next_, product_;
    std::vector<Real> startQDot_, qDot_, nextQDot_;
    std::vector<Real> earlier_, lastImpulses_;
    Matrix inverseJacobian_; // Of the iteration. It is kept from step to step.
};

} // namespace
} // namespace detail

MoreauJeanIntegrator::MoreauJeanIntegrator(const System& system, Real stepSize,
                                           const SchemeOptions& options)
    : SchemeIntegrator(system, std::make_unique<detail::ThetaScheme>("MoreauJean"), stepSize,
                       options) {}

EulerMoreauIntegrator::EulerMoreauIntegrator(const System& system, Real stepSize,
                                             const SchemeOptions& options)
    : SchemeIntegrator(system, std::make_unique<detail::ThetaScheme>("EulerMoreau"), stepSize,
                       options) {}

} // namespace carom
