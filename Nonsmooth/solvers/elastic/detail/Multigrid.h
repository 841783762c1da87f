// The preconditioner. It approximates the inverse of K / stiffness + C'C, for the active rows C.
// Its transfers come from K alone, so a change of those rows costs only the coarsening of their own
// term.
#pragma once

#include "Nonsmooth/solvers/elastic/ElasticContact.h"
#include "Nonsmooth/solvers/elastic/detail/FloatBlocks.h"

namespace carom::detail {

class Multigrid {
public:
    /// Without levels it is block Jacobi.
    Multigrid(const ElasticContactProblem& problem, Real stiffness, bool hasLevels,
              Backend& backend, WorkerPool& pool);
    ~Multigrid();

    void setContactTerm(FloatBlocks<3, 3> term);
    /// z is a positive multiple of the inverse times r. The norm keeps r in the range of a float.
    void apply(const Real* r, Real norm, Real* z);

private:
    template <int N> class Level;

    Backend* backend_;
    bool hasLevels_;
    std::unique_ptr<Level<3>> finest_;
    std::vector<std::unique_ptr<Level<6>>> coarse_;
};

} // namespace carom::detail
