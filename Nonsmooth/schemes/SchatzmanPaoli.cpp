// M (q_k+1 - 2 q_k + q_k-1) = h^2 F_k + ~H P, where the gap at (q_k+1 + e q_k-1) / (1 + e) is not
// negative. It is written here in the speeds w = (q_k+1 - q_k) / h between the points of the grid.
// The State has their mean at those points, so the scheme is always one w ahead of it.
#include "Nonsmooth/schemes/detail/Scheme.h"
#include "SimTKcommon/errors/detail/Fail.h"

namespace carom {

namespace detail {
namespace {

class SchatzmanPaoliScheme final : public Scheme {
public:
    SchatzmanPaoliScheme() : Scheme("SchatzmanPaoli", 1, 2) {}

    void setOptions(const SchemeOptions& options) override {
        if (options.correctsPositions)
            failArgument(
                "SchatzmanPaoli cannot correct the positions, because its rebound comes from its "
                "overlap. Leave correctsPositions off, or use MoreauJeanIntegrator.");
        Scheme::setOptions(options);
    }

    void start(Ode& ode) override {
        ahead_ = {};
        fastest_ = 0;
        Scheme::start(ode);
        // A State that this scheme left, perhaps in the middle of a rebound, still has its w.
        const State& state = ode.state();
        const std::vector<Real>& saved = results().scheme;
        if (std::ssize(saved) != speedCount() + 2 ||
            results().run.fingerprint != fingerprintOf(state))
            return;
        ahead_ = {state.getTime(),
                  saved[0],
                  {saved.begin() + 2, saved.end()},
                  {state.getU().begin(), state.getU().end()}};
        fastest_ = saved[1];
    }

    void restart(Ode& ode, const Step& step) override {
        Scheme::restart(ode, step);
        path().requirePlainContact(traits().name);
    }

    void accept(Ode& ode, const Step& step) override {
        std::swap(ahead_, next_);
        results().scheme.assign({ahead_.stepSize, fastest_});
        results().scheme.insert(results().scheme.end(), ahead_.w.begin(), ahead_.w.end());
        Scheme::accept(ode, step);
    }

    void transfer(Archive& archive) override {
        Scheme::transfer(archive);
        archive(ahead_.time, ahead_.stepSize, ahead_.w, ahead_.reported, fastest_);
    }

private:
    struct Lookahead {
        Real time = NaN, stepSize = NaN;
        std::vector<Real> w;        ///< For z, which takes Euler's steps, its slope.
        std::vector<Real> reported; ///< The u that the State was given.
    };

    void advance(Ode& ode, Step& step) override {
        const Real h = ode.settings().maximumStep;
        const int nu = ode.nu();
        next_ = ahead_;
        if (next_.time != step.t0 || next_.stepSize != h || std::ssize(next_.w) != speedCount()) {
            const Vector& yDot = ode.evaluate(step.t0, step.y0);
            next_.w.resize(speedCount());
            for (int i = 0; i < nu; ++i) next_.w[i] = step.y0[nq() + i] - h / 2 * yDot[nq() + i];
            kick(ode, step.t0, step.y0, h);
        } else { // A handler or a projection may have changed u.
            for (int i = 0; i < nu; ++i) next_.w[i] += step.y0[nq() + i] - next_.reported[i];
        }

        Real* const y1 = step.y1.data();
        step.y1 = step.y0;
        std::copy_n(next_.w.begin(), nu, y1 + nq());
        qDot_.resize(nq());
        path().provider().calcQDot(ode, step.t0, step.y1, qDot_.data());
        for (int i = 0; i < nq(); ++i) y1[i] += step.size() * qDot_[i];
        for (int i = nu; i < speedCount(); ++i) y1[nq() + i] += step.size() * next_.w[i];
        if (step.endsOnGrid) {
            kick(ode, step.t1, step.y1, h);
            for (int i = 0; i < nu; ++i) y1[nq() + i] = (y1[nq() + i] + next_.w[i]) / 2;
        }
        next_.time = step.t1;
        next_.stepSize = h;
        next_.reported.assign(y1 + nq(), y1 + nq() + nu);
    }

    /// Takes w from the interval before a point of the grid to the one after it.
    void kick(Ode& ode, Real time, const Vector& y, Real h) {
        const int nu = ode.nu();
        at_ = y;
        std::copy_n(next_.w.begin(), nu, at_.data() + nq());
        const Real* const slope = ode.evaluate(time, at_).data() + nq();
        before_ = next_.w;
        for (int i = 0; i < nu; ++i) next_.w[i] += h * slope[i];
        std::copy(slope + nu, slope + speedCount(), next_.w.begin() + nu);

        Assembler& path = this->path();
        path.measure(ode.state());
        std::ranges::fill(path.isClosed, 1);
        pose(ode.state(), h, 1);
        for (const Real rate : path.rates) fastest_ = std::max(fastest_, std::abs(rate));
        for (const PosedLaw& law : path.laws) {
            if (law.isPoisson)
                fail("SchatzmanPaoli cannot follow the Poisson restitution of {}. Use "
                     "MoreauJeanIntegrator.",
                     path.provider().describe(law.site));
            for (PosedRow& row : std::span(path.posed).subspan(law.first, law.count))
                if (row.gap != Gap::None) poseOnPosition(row, law.site, h);
        }
        path.provider().linearize(ode.state());
        solveForSpeeds(before_.data(), next_.w.data(), time);
        record(h);
    }

    void poseOnPosition(PosedRow& row, int site, Real h) const {
        const Real gap = path().gaps[row.row],
                   overlap = row.gap == Gap::Bilateral ? std::abs(gap) : -gap;
        if (overlap > 4 * h * fastest_ + margin())
            fail("The gap of {} is {}. SchatzmanPaoli would remove that within one step, at a "
                 "great speed. "
                 "Start without overlap, or use MoreauJeanIntegrator.",
                 path().provider().describe(site), Shown{gap});
        row.offset += (1 + row.restitution) * gap / h;
        row.restitution = -row.restitution;
    }

    Lookahead ahead_, next_;
    Real fastest_ =
        0; // Of the rates so far, which bounds the overlap that the scheme itself leaves.
    Vector at_;
    std::vector<Real> before_, qDot_;
};

} // namespace
} // namespace detail

SchatzmanPaoliIntegrator::SchatzmanPaoliIntegrator(const System& system, Real stepSize,
                                                   const SchemeOptions& options)
    : SchemeIntegrator(system, std::make_unique<detail::SchatzmanPaoliScheme>(), stepSize,
                       options) {}

} // namespace carom
