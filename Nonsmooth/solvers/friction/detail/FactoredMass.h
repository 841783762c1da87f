// A global problem with its M factored, as far as the contacts can feel it.
#pragma once

#include "Nonsmooth/solvers/factorization/detail/SupernodalLu.h"
#include "Nonsmooth/solvers/friction/FrictionProblem.h"

#include <optional>

namespace carom::detail {

class FactoredMass {
public:
    explicit FactoredMass(
        const GlobalFrictionProblem& problem, int threads = 1,
        const std::function<bool()>& interrupted = [] { return false; });
    FactoredMass(const FactoredMass&) = delete;
    FactoredMass& operator=(const FactoredMass&) = delete;

    /// inv(M) force.
    static DenseVector solveAll(const CsrMatrix& M, const DenseVector& force);
    /// False if the factorization was interrupted. It can then do nothing.
    bool isWhole() const { return isWhole_; }
    const DenseVector& q() const { return q_; }
    /// u, without forming W.
    DenseVector contactVelocities(const DenseVector& r) const;
    Real error(const DenseVector& r) const;
    /// Nothing if it was interrupted.
    std::optional<FrictionProblem> reduce(const std::function<bool()>& interrupted) const;

private:
    /// The problem without the bodies that nothing touches.
    struct Touched {
        CsrMatrix M;
        CscMatrix H;
        DenseVector f;
    };
    static std::optional<Touched> dropUntouched(const GlobalFrictionProblem& problem);

    const GlobalFrictionProblem& problem_;
    std::optional<Touched> touched_; // Nothing if few would be dropped.
    const CsrMatrix& M_;
    const CscMatrix& H_;
    SupernodalLu lu_;
    bool isWhole_;
    DenseVector q_;
};

} // namespace carom::detail
