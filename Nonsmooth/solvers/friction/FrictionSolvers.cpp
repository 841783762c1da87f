// The solvers by name.
#include "Nonsmooth/solvers/friction/FrictionSolvers.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"

namespace carom {
namespace {

template <LocalSolver local, int relaxationPercent = 100, bool mixing = false>
SolveReport sweepWith(const FrictionProblem& problem, const SolveOptions& options) {
    return solveNsgs(problem, options, {local, relaxationPercent / 100.0, mixing});
}

template <ContactFunction function, bool proximal>
SolveReport newtonOn(const FrictionProblem& problem, const SolveOptions& options) {
    return proximal ? solveProximalNewton(problem, options, function)
                    : solveNewton(problem, options, function);
}

constexpr NamedSolver<FrictionProblem> namedFrictionSolvers[] = {
    {"default", "Gauss-Seidel, Newton and interior points, each where it helps", solveFriction},
    {"nsgs", "Block Gauss-Seidel, with each contact solved exactly", sweepWith<LocalSolver::Exact>},
    {"nsgs-anderson", "The same, with Anderson's acceleration",
     sweepWith<LocalSolver::Exact, 100, true>},
    {"nsgs-newton", "Block Gauss-Seidel, with Newton's method for each contact",
     sweepWith<LocalSolver::Newton>},
    {"nsgs-iterated", "Block Gauss-Seidel, with iterated projections",
     sweepWith<LocalSolver::IteratedProjection>},
    {"nsgs-projection", "Block Gauss-Seidel, with one projection",
     sweepWith<LocalSolver::Projection>},
    {"psor", "Projected over-relaxation by 1.3", sweepWith<LocalSolver::Exact, 130>},
    {"newton-ac", "Semismooth Newton on Alart and Curnier's function",
     newtonOn<ContactFunction::AlartCurnier, false>},
    {"newton-fb", "Semismooth Newton on the Fischer-Burmeister function",
     newtonOn<ContactFunction::FischerBurmeister, false>},
    {"newton-natural", "Semismooth Newton on the natural map",
     newtonOn<ContactFunction::NaturalMap, false>},
    {"proximal-ac", "Proximal Newton on Alart and Curnier's function",
     newtonOn<ContactFunction::AlartCurnier, true>},
    {"proximal-fb", "Proximal Newton on the Fischer-Burmeister function",
     newtonOn<ContactFunction::FischerBurmeister, true>},
    {"proximal-natural", "Proximal Newton on the smoothed natural map",
     newtonOn<ContactFunction::NaturalMap, true>},
    {"panagiotopoulos", "Normal and tangential problems in turn", solvePanagiotopoulos},
    {"tresca", "Fixed point over given friction thresholds", solveTresca},
    {"cone-fixed-point", "Fixed point over second-order-cone QPs", solveConeFixedPoint},
    {"admm", "Alternating direction method of multipliers", solveAdmm},
    {"interior-point", "Predictor-corrector interior-point method", solveInteriorPoint},
    {"fixed-point", "De Saxcé's projection, with an adaptive step", solveFixedPoint},
    {"extragradient", "Two projections, with an adaptive step", solveExtragradient},
    {"uzawa", "Projection with an adaptive step, scaled for each contact", solveUzawa},
};

} // namespace

std::span<const NamedSolver<FrictionProblem>> frictionSolvers() { return namedFrictionSolvers; }

const NamedSolver<FrictionProblem>& findFrictionSolver(std::string_view name) {
    return detail::findByName(frictionSolvers(), name);
}

} // namespace carom
