#include "Simmath/integrators/detail/Sundials.h"

#include "Simmath/linear/Factorizations.h"

#include <sunmatrix/sunmatrix_dense.h>

namespace carom::detail {

namespace {

struct DenseSolver {
    static DenseSolver& of(SUNLinearSolver solver) { return *static_cast<DenseSolver*>(solver->content); }

    FactorLU lu;
    Vector solution;
};

// A positive status asks the integrator to try again with a shorter step.
int factorDense(SUNLinearSolver solver, SUNMatrix matrix) noexcept {
    const int n = static_cast<int>(SM_ROWS_D(matrix));
    try {
        FactorLU& lu = DenseSolver::of(solver).lu;
        lu.factor(Matrix(Window<Real>{SM_DATA_D(matrix), n, n, 1, n}));
        return lu.isSingular() ? 1 : 0;
    } catch (const std::exception&) {
        return 1;
    }
}

int solveDense(SUNLinearSolver solver, SUNMatrix, N_Vector x, N_Vector b, Real) noexcept {
    try {
        DenseSolver& dense = DenseSolver::of(solver);
        dense.lu.solve(windowOn(b), dense.solution);
        windowOn(x) = dense.solution;
        return 0;
    } catch (const std::exception&) {
        return 1;
    }
}

} // namespace

Owned<SUNLinearSolver> makeDenseSolver(SUNContext context) {
    Owned<SUNLinearSolver> solver = own(SUNLinSolNewEmpty(context));
    solver->ops->gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_DIRECT; };
    solver->ops->setup = factorDense;
    solver->ops->solve = solveDense;
    solver->ops->free = [](SUNLinearSolver freed) {
        delete static_cast<DenseSolver*>(freed->content);
        SUNLinSolFreeEmpty(freed);
        return 0;
    };
    solver->content = new DenseSolver;
    return solver;
}

} // namespace carom::detail
