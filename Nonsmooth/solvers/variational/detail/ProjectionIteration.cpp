#include "Nonsmooth/solvers/variational/detail/ProjectionIteration.h"

#include <algorithm>

namespace carom::detail {

void iterateProjections(const ProjectionCallbacks& problem, ProjectionRule rule, DenseVector x,
                        Monitor& monitor) {
    if (!monitor.running()) return;
    const DenseVector roots = problem.weights.cwiseSqrt();
    problem.project(x);
    DenseVector value = problem.function(x), trial, trialValue;
    problem.offer(x, value);
    Real step = 1;
    const auto moveAgainst = [&](const DenseVector& direction) {
        trial = x - step * problem.weights.cwiseProduct(direction);
        problem.project(trial);
        trialValue = problem.function(trial);
    };

    for (int refusals = 0; refusals < 100 && monitor.next();) {
        moveAgainst(value);
        const Real distance = (trial - x).cwiseQuotient(roots).norm();
        if (distance == 0) return;
        const Real contraction = step * (trialValue - value).cwiseProduct(roots).norm() / distance;
        if (!(contraction <= 0.9)) {
            step *= contraction < Unbounded ? 0.6 / contraction : 0.01;
            ++refusals;
            continue;
        }
        refusals = 0;
        if (rule == ProjectionRule::Extragradient) moveAgainst(trialValue);
        x.swap(trial);
        value.swap(trialValue);
        problem.offer(x, value);
        if (contraction < 0.3) step *= 1.5;
    }
}

} // namespace carom::detail
