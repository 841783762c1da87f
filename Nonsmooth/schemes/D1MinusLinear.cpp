// Heun's method, with the forces of the contacts that last. If another has closed by the end of the
// step, or a slip has stopped, the speeds advance without those forces, and one impact at the end
// does the work of them all.
#include "Nonsmooth/schemes/detail/Scheme.h"

namespace carom {

namespace detail {
namespace {

using enum ContactStatus;

class D1MinusLinearScheme final : public Scheme {
public:
    D1MinusLinearScheme() : Scheme("D1MinusLinear", 1, 2) {}

    void restart(Ode& ode, const Step& step) override {
        Scheme::restart(ode, step);
        path().requirePlainContact(traits().name);
        results().scheme.clear();
        modes_ = results();
        followsForces_ = false;
    }

    void transfer(Archive& archive) override {
        Scheme::transfer(archive);
        archive(modes_, followsForces_);
    }

private:
    void advance(Ode& ode, Step& step) override {
        const Real h = step.size();
        const int ny = ode.ny();
        free0_ = ode.evaluate(step.t0, step.y0);
        slope0_ = free0_;
        bool isSmooth = findLastingContacts(ode.state());
        isSmooth = solveForces(path(), ode.state(), modes_, {}, slope0_.data() + nq()) && isSmooth;
        forces0_ = path().impulses;
        wasAtRest_.resize(forces0_.size());
        for (std::size_t row = 0; row < forces0_.size(); ++row)
            wasAtRest_[row] = char(modes_.statuses[row] != Open ||
                                   (path().gaps[row] <= margin() && path().rates[row] >= 0));

        addScaled(step.y1, step.y0, h, slope0_);
        qDot_.resize(nq());
        path().provider().calcQDot(ode, step.t1, step.y1, qDot_.data());
        for (int i = 0; i < nq(); ++i) step.y1[i] = step.y0[i] + h / 2 * (slope0_[i] + qDot_[i]);

        free1_ = ode.evaluate(step.t1, step.y1);
        slope1_ = free1_;
        path().measure(ode.state());
        followsForces_ = isSmooth && !hasContactChanged() &&
                         solveForces(path(), ode.state(), modes_, {}, slope1_.data() + nq());
        if (followsForces_) {
            for (int i = nq(); i < ny; ++i)
                step.y1[i] = step.y0[i] + h / 2 * (slope0_[i] + slope1_[i]);
            for (std::size_t row = 0; row < forces0_.size(); ++row)
                path().impulses[row] = h / 2 * (forces0_[row] + path().impulses[row]);
        } else {
            for (int i = nq(); i < ny; ++i)
                step.y1[i] = step.y0[i] + h / 2 * (free0_[i] + free1_[i]);
            strike(ode, step);
        }
        record(h);
        modes_.forces = results().forces;
    }

    /// Returns false if a joint has a rate, which only an impulse can remove.
    bool findLastingContacts(const State& state) {
        Assembler& path = this->path();
        path.measure(state);
        const Real rest =
            options().speeds.stiction + options().solver.tolerance * state.getU().normInf();
        // On a curved surface the gaps and rates drift, so one that forces have held is still held.
        const auto wasHeld = [&](int row, bool asSticking) {
            const ContactStatus status = results().statuses[row];
            return followsForces_ && (asSticking ? status == Sticking : status != Open);
        };
        for (int row = 0; row < std::ssize(path.gaps); ++row)
            path.isClosed[row] = char(wasHeld(row, false) || (path.gaps[row] <= margin() &&
                                                              std::abs(path.rates[row]) <= rest));
        path.pose(state, results(), 1, 1);

        bool isSmooth = true;
        std::ranges::fill(modes_.statuses, Open);
        for (const PosedRow& row : path.posed) {
            if (row.gap != Gap::None && !row.isOpen) modes_.statuses[row.row] = Closed;
            if (row.gap == Gap::Bilateral && !wasHeld(row.row, false) &&
                std::abs(path.rates[row.row]) > rest)
                isSmooth = false;
        }
        path.forEachSlipSet([&](const SlipSet& set) {
            const Vec2 slip = set.of(path.rates);
            const PosedRow& row = path.posed[set.first];
            if (wasHeld(set.row, true) || slip.norm() <= rest)
                return set.setStatus(modes_, Sticking);
            set.setSliding(modes_, slip);
            if (!set.law.hasFriction() && !isFinite(slip[0] > 0 ? row.lower : row.upper))
                isSmooth = false;
        });
        return isSmooth;
    }

    bool hasContactChanged() {
        Assembler& path = this->path();
        bool hasChanged = false;
        for (std::size_t row = 0; row < path.gaps.size(); ++row)
            if (path.kinds[row] == Gap::Unilateral && modes_.statuses[row] == Open &&
                path.gaps[row] <= margin())
                hasChanged = true;
        path.forEachSlipSet([&](const SlipSet& set) {
            const Vec2 slip = set.of(path.rates);
            if (modes_.statuses[set.row] != Sliding ||
                dot(slip, set.of(modes_.directions)) > slip.norm() / 2)
                return;
            hasChanged = true;
            set.setStatus(results(),
                          Sticking); // It passes through rest, and so meets static friction.
        });
        return hasChanged;
    }

    void strike(Ode& ode, Step& step) {
        Assembler& path = this->path();
        for (std::size_t row = 0; row < path.gaps.size(); ++row)
            path.isClosed[row] = char(path.gaps[row] <= margin() || modes_.statuses[row] != Open);
        pose(ode.state(), step.size(), 1);
        // A closed contact that did not approach at the start does so only because its force was
        // left out. If it rebounded from that, it would never rest, and would sink at each step.
        for (PosedRow& row : path.posed)
            if (path.kinds[row.row] == Gap::Unilateral && wasAtRest_[row.row] != 0 &&
                (modes_.statuses[row.row] != Open || path.rates[row.row] < 0))
                row.restitution = 0;
        before_.assign(step.y1.data() + nq(), step.y1.data() + ode.ny());
        path.provider().linearize(ode.state());
        solveForSpeeds(before_.data(), step.y1.data() + nq(), step.t1);
    }

    ContactMemory modes_;
    bool followsForces_ = false; // Did the last step do without an impact?
    std::vector<char> wasAtRest_;
    Vector free0_, free1_, slope0_, slope1_;
    std::vector<Real> forces0_, before_, qDot_;
};

} // namespace
} // namespace detail

D1MinusLinearIntegrator::D1MinusLinearIntegrator(const System& system, Real stepSize,
                                                 const SchemeOptions& options)
    : SchemeIntegrator(system, std::make_unique<detail::D1MinusLinearScheme>(), stepSize, options) {
}

} // namespace carom
