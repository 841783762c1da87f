#include "Nonsmooth/solvers/complementarity/ComplementaritySolvers.h"
#include "Nonsmooth/solvers/complementarity/detail/BoxNewton.h"
#include "Nonsmooth/solvers/core/detail/BoxAlgebra.h"
#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "SimTKcommon/errors/Checks.h"

namespace carom {
namespace {

/// The user's problem, checked, with its defaults filled in.
class CheckedNcp {
public:
    explicit CheckedNcp(const NcpProblem& problem) : problem_(problem), bounds_(problem.bounds) {
        detail::requireMatrixSize("The NCP", problem.size, problem.size, 0);
        detail::requirePositive("NcpProblem::scale", problem.scale);
        if (!problem.function)
            detail::failArgument("NcpProblem::function is empty. Give a function.");
        if (bounds_.lower.size() + bounds_.upper.size() == 0) bounds_.lower.setZero(problem.size);
        bounds_ = detail::completeBounds("z", bounds_, problem.size);
    }

    const Bounds& bounds() const { return bounds_; }

    DenseVector value(const DenseVector& z) const {
        DenseVector w = problem_.function(z);
        detail::requireLength("The value of NcpProblem::function", w.size(), problem_.size);
        return w;
    }

    Real error(const DenseVector& z) const {
        detail::requireLength("z", z.size(), problem_.size);
        return detail::relativeError(detail::boxResidual(bounds_, z, value(z)), problem_.scale);
    }

    const CsrMatrix& jacobian(const DenseVector& z) {
        jacobian_ = (problem_.jacobian ? problem_.jacobian(z) : AnyMatrix(differences(z))).csr();
        if (jacobian_.rows() != z.size() || jacobian_.cols() != z.size())
            detail::requireMatrix("NcpProblem::jacobian", jacobian_, z.size(), z.size());
        return jacobian_;
    }

private:
    TripletMatrix differences(DenseVector z) const {
        const DenseVector w = value(z);
        TripletMatrix result{problem_.size, problem_.size};
        for (int j = 0; j < problem_.size; ++j) {
            const Real own = z[j], size = 1.5e-8 * std::max(std::abs(own), 1.0);
            z[j] += own + size <= bounds_.upper[j] ? size : -size;
            const DenseVector slopes = (value(z) - w) / (z[j] - own);
            z[j] = own;
            for (int i = 0; i < problem_.size; ++i)
                if (slopes[i] != 0) result.entries.emplace_back(i, j, slopes[i]);
        }
        return result;
    }

    const NcpProblem& problem_;
    Bounds bounds_;
    CsrMatrix jacobian_;
};

} // namespace

Real complementarityError(const NcpProblem& problem, const DenseVector& z) {
    return CheckedNcp(problem).error(z);
}

SolveReport solveNewton(const NcpProblem& problem, const SolveOptions& options) {
    CheckedNcp ncp(problem);
    detail::Monitor monitor(options, problem.size,
                            {[&](const DenseVector& z) { return ncp.error(z); },
                             [&](DenseVector& z) { z = detail::projectOnBox(ncp.bounds(), z); }});
    runNewton(detail::BoxFunction{
                  ncp.bounds(), [&](const DenseVector& z) { return ncp.value(z); },
                  [&](const DenseVector& z) -> const CsrMatrix& { return ncp.jacobian(z); }},
              monitor, monitor.best(), std::numeric_limits<int>::max());
    return monitor.finish();
}

} // namespace carom
