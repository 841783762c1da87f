#include "Nonsmooth/solvers/complementarity/detail/BoxMethods.h"
#include "Nonsmooth/solvers/core/detail/AndersonMixing.h"

#include <algorithm>

namespace carom::detail {

void runPgs(const BoxProblem& problem, Monitor& monitor, const PgsSettings& settings) {
    const CsrMatrix& M = problem.M();
    const auto& [lower, upper] = problem.bounds();
    // Any positive step has the same fixed points, so a row without a positive diagonal gets one
    // too.
    DenseVector steps(problem.size());
    for (int i = 0; i < problem.size(); ++i) {
        const Real divisor = M.coeff(i, i) > 0 ? M.coeff(i, i) : M.row(i).cwiseAbs().sum();
        steps[i] = divisor > 0 ? settings.relaxation / divisor : 1;
    }

    AndersonMixing anderson;
    DenseVector z = monitor.best(), image = z;
    Real errorPerChange = 0;
    for (int done = 0; done < settings.sweeps && monitor.next(); ++done) {
        image = z;
        for (int i = 0; i < problem.size(); ++i) {
            Real w = problem.q()[i];
            for (CsrMatrix::InnerIterator entry(M, i); entry; ++entry)
                w += entry.value() * image[entry.index()];
            image[i] = std::clamp(image[i] - steps[i] * w, lower[i], upper[i]);
        }
        const Real change = (image - z).lpNorm<Eigen::Infinity>();
        if (change == 0 || !image.allFinite()) break;
        if (done % 16 == 0 || errorPerChange * change < 2 * monitor.options().tolerance)
            errorPerChange = monitor.offer(image) / change;
        if (settings.mixing) anderson.mix(z, image);
        else z = image;
    }
    monitor.offer(image);
}

} // namespace carom::detail
