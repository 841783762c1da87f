// CMA-ES, with the symbols and constants of Hansen, "The CMA evolution strategy: a tutorial", 2016.
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/utilities/Parallel.h"
#include "SimTKcommon/utilities/Random.h"
#include "Simmath/linear/Eigensystem.h"
#include "Simmath/optimizers/detail/Minimization.h"

#include <deque>

namespace carom::detail {

namespace {

struct Sample {
    Vector x;
    Real value = NaN;
};

/// A normal distribution, which moves towards the better of its samples.
class SearchDistribution {
public:
    SearchDistribution(const Vector& mean, const Vector& deviations, int population, int seed)
        : n_(mean.size()), mean_(mean), D_(deviations), pathC_(n_), pathSigma_(n_),
          weights_(population / 2), B_(n_, n_), C_(n_, n_) {
        normal_.setSeed(seed);
        B_ = 1;
        C_.updDiag() = D_.elementwiseMultiply(D_);
        for (int i = 0; i < weights_.size(); ++i)
            weights_[i] = std::log((population + 1) / 2.0 / (i + 1));
        weights_ /= weights_.sum();
        muEff_ = 1 / weights_.normSqr();
        cSigma_ = (muEff_ + 2) / (n_ + muEff_ + 5);
        dSigma_ = 1 + 2 * std::max(0.0, std::sqrt((muEff_ - 1) / (n_ + 1)) - 1) + cSigma_;
        cC_ = (4 + muEff_ / n_) / (n_ + 4 + 2 * muEff_ / n_);
        c1_ = 2 / (square(n_ + 1.3) + muEff_);
        cMu_ = std::min(1 - c1_, 2 * (muEff_ - 2 + 1 / muEff_) / (square(n_ + 2.0) + muEff_));
    }

    Vector draw() const {
        Vector z(n_);
        normal_.fillArray(z.data(), n_);
        return mean_ + sigma_ * (B_ * D_.elementwiseMultiply(z));
    }
    Vector deviations() const { return sigma_ * sqrt(C_.diag()); }

    /// The best sample comes first.
    void adapt(const std::vector<Sample>& ranked) {
        Matrix steps(n_, weights_.size());
        for (int i = 0; i < steps.ncol(); ++i) steps(i) = (ranked[i].x - mean_) / sigma_;
        const Vector step = steps * weights_;
        mean_ += sigma_ * step;

        const Real expected = std::sqrt(n_) * (1 - 1 / (4.0 * n_) + 1 / (21.0 * n_ * n_));
        pathSigma_ = (1 - cSigma_) * pathSigma_ + std::sqrt(cSigma_ * (2 - cSigma_) * muEff_) *
                                                      (B_ * (~B_ * step).elementwiseDivide(D_));
        const bool stalls =
            pathSigma_.norm() / std::sqrt(1 - std::pow(1 - cSigma_, 2.0 * ++generations_)) >=
            (1.4 + 2.0 / (n_ + 1)) * expected;
        pathC_ = (1 - cC_) * pathC_ + (stalls ? 0 : std::sqrt(cC_ * (2 - cC_) * muEff_)) * step;
        C_ = (1 - c1_ - cMu_ + (stalls ? c1_ * cC_ * (2 - cC_) : 0)) * C_ + c1_ * pathC_ * ~pathC_ +
             cMu_ * steps.colScale(weights_) * ~steps;
        sigma_ *= std::exp(std::min(1.0, cSigma_ / dSigma_ * (pathSigma_.norm() / expected - 1)));

        if (generations_ % std::max(1, static_cast<int>(0.1 / (n_ * (c1_ + cMu_)))) != 0) return;
        Eigensystem((C_ + ~C_) / 2).getAllEigenValuesAndVectors(D_, B_);
        D_ = D_.map([floor = square(Eps) * max(D_)](Real variance) {
            return std::sqrt(std::max(std::abs(variance), floor));
        });
    }

private:
    int n_, generations_ = 0;
    Vector mean_, D_, pathC_, pathSigma_, weights_;
    Matrix B_, C_;
    Real sigma_ = 1, muEff_, cSigma_, dSigma_, cC_, c1_, cMu_;
    Random::Gaussian normal_;
};

class Evaluation final : public ParallelExecutor::Task {
public:
    Evaluation(const OptimizerSystem& system, std::vector<Sample>& samples)
        : system_(system), samples_(samples) {}
    void execute(int index) override {
        auto& [x, value] = samples_[index];
        if (system_.objectiveFunc(x, true, value) != 0 || !isFinite(value)) value = Infinity;
    }

private:
    const OptimizerSystem& system_;
    std::vector<Sample>& samples_;
};

Real readOption(const OptimizerSettings& settings, const char* name, Real otherwise, Real least = 0,
                Real most = Infinity) {
    const auto found = settings.numbers.find(name);
    if (found == settings.numbers.end()) return otherwise;
    const Real value = found->second.size() == 1 ? found->second[0] : NaN;
    if (!(value >= least && value <= most))
        failArgument("The option {} of CMAES is {}. Give one number from {} to {}.", name,
                     Shown{value}, least, most);
    return value;
}

Vector readDeviations(const OptimizerSettings& settings, int n) {
    const auto found = settings.numbers.find("init_stepsize");
    const Vector given = found == settings.numbers.end() ? Vector(1, 0.3) : found->second;
    if (given.size() != 1) requireSize("The option init_stepsize of CMAES", given.size(), n);
    for (const Real size : given)
        requirePositive("The option init_stepsize of CMAES",
                        requireFinite("The option init_stepsize of CMAES", size));
    return given.size() == 1 ? Vector(n, given[0]) : given;
}

int readThreads(const OptimizerSettings& settings) {
    const auto found = settings.words.find("parallel");
    if (found == settings.words.end()) return 1;
    if (found->second != "multithreading")
        failArgument(
            "The option parallel of CMAES is \"{}\". Give \"multithreading\", or leave it out.",
            found->second);
    return static_cast<int>(
        readOption(settings, "nthreads", ParallelExecutor::getNumProcessors(), 1, 4096));
}

/// Draws again what falls outside the bounds. In a corner that could take for ever, so in the end
/// it is moved inside.
Vector drawWithin(const SearchDistribution& distribution, const Minimization& run) {
    for (int attempt = 0;; ++attempt) {
        const Vector x = distribution.draw();
        Vector inside = run.withinBounds(x);
        if (attempt == 100 || std::ranges::equal(x, inside)) return inside;
    }
}

} // namespace

Real minimizeByEvolution(Minimization& run, Vector& x) {
    const OptimizerSettings& settings = run.settings;
    const int n = x.size(),
              population =
                  static_cast<int>(readOption(settings, "popsize", 4 + 3 * std::log(n), 2, 1e6));
    const Vector initial = readDeviations(settings, n);
    const Real budget = readOption(settings, "stopMaxFunEvals", Infinity),
               goal = readOption(settings, "stopFitness", -Infinity, -Infinity),
               leastChange = readOption(settings, "stopTolFunHist", 0),
               leastStep = readOption(settings, "stopTolX", 0),
               mostGrowth = readOption(settings, "stopTolUpXFactor", 1e20);
    const int limit = settings.mostIterations.value_or(100'000);
    const ParallelExecutor executor(readThreads(settings));

    x = run.withinBounds(x);
    SearchDistribution distribution(
        x, initial, population,
        static_cast<int>(readOption(settings, "seed", 1, 0, std::numeric_limits<int>::max())));
    Real lowest = std::fmin(run.objective(x), Infinity);
    std::vector<Sample> samples(population);
    Evaluation evaluation(run.system, samples);
    std::deque<Real> recent; // The best of each generation.
    for (int generation = 0;
         generation < limit && Real(generation) * population < budget && lowest > goal;
         ++generation) {
        for (Sample& sample : samples) sample = {drawWithin(distribution, run)};
        executor.execute(evaluation, population);
        std::ranges::sort(samples, {}, &Sample::value);
        if (samples[0].value < lowest) {
            x = samples[0].x;
            lowest = samples[0].value;
        }
        run.reportProgress(generation, lowest);
        distribution.adapt(samples);

        const Vector deviations = distribution.deviations();
        if (!(max(deviations.elementwiseDivide(initial)) <= mostGrowth))
            fail<Exception::OptimizerFailed>(
                "The steps of CMAES have grown {}-fold, at the objective {}, which seems to have "
                "no minimum. Limit the parameters.",
                mostGrowth, Shown{lowest});
        recent.push_back(samples[0].value);
        const bool hasHistory = std::ssize(recent) > 10 + 30 * n / population;
        if (hasHistory) recent.pop_front();
        const auto [least, most] = std::ranges::minmax(recent);
        if (max(deviations - Eps * x.abs()) <= leastStep ||
            (hasHistory && (lowest == Infinity ||
                            std::max(most, samples.back().value) - least <= settings.tolerance ||
                            most - least <= leastChange)))
            break;
        if (generation + 1 == limit && !settings.mostIterations)
            Minimization::failIterations(limit, lowest);
    }
    if (lowest == Infinity)
        fail<Exception::OptimizerFailed>(
            "The objective is undefined wherever CMAES has tried it. Start elsewhere.");
    return lowest;
}

} // namespace carom::detail
