// A box problem as the dense LCP that pivoting methods need.
#pragma once

#include "Nonsmooth/solvers/complementarity/ComplementarityProblem.h"
#include "Nonsmooth/solvers/core/detail/Monitor.h"

namespace carom::detail {

/// A tableau's rows give some variables in terms of those of its columns. This swaps one of each.
void exchangeVariables(DenseMatrix& tableau, int row, int column);

/// x >= 0, M x + q >= 0, and their product is zero. The rows and columns are equilibrated. Free
/// unknowns are eliminated as far as their block has rank, and are otherwise split in two. An
/// unknown with two bounds gains a multiplier for the upper one.
class StandardLcp {
public:
    StandardLcp(const BoxProblem& problem, Monitor& monitor);
    /// The most rows that a dense matrix will have, unless free unknowns must be split.
    static int orderBound(const BoxProblem& problem);

    int size() const { return static_cast<int>(q_.size()); }
    const DenseMatrix& M() const { return M_; }
    const DenseVector& q() const { return q_; }

    /// Positive for each unknown that is off its bound, if z is near a solution.
    DenseVector basisOf(const DenseVector& z) const;
    /// Offers the z of x. If rounding spoiled what was a solution, Newton steps mend it.
    void offer(const DenseVector& x, bool isSolution, Monitor& monitor) const;

private:
    /// z[column] moves by `sign` times it, and it is complementary to `sign` times w[row].
    struct Unknown {
        int row, column;
        Real sign;
    };

    void equilibrate();
    void eliminateFree(std::vector<int>& rows, std::vector<int>& columns, Monitor& monitor);
    void assemble();

    const BoxProblem& problem_;
    DenseMatrix tableau_; // [M q], scaled, after the exchanges.
    DenseVector columnScale_, origin_;
    std::vector<Unknown> unknowns_, eliminated_;
    std::vector<int> capped_; // The unknowns with two bounds.
    DenseMatrix M_;
    DenseVector q_;
};

} // namespace carom::detail
