// The solvers, on dense or sparse arrays.
#include "Bindings.h"
#include "Nonsmooth/solvers/complementarity/ComplementaritySolvers.h"
#include "Nonsmooth/solvers/elastic/ElasticContact.h"
#include "Nonsmooth/solvers/friction/FrictionSolvers.h"
#include "Nonsmooth/solvers/optimization/QuadraticProgram.h"

namespace carom::python {

namespace {

using MaybeDense = const std::optional<DenseVector>&;
using Dense = const DenseVector&;
using Given = const py::object&;

/// Adds a solver with the options that all have. Ctrl-C cancels it, and is then raised.
template <class... Arguments, class Solve, class... Names>
void addSolver(py::module_& module, const char* name, Solve solve, const Names&... names) {
    module.def(
        name,
        [=](Arguments... arguments, Real tolerance, Real timeLimit, int threads, MaybeDense start,
            bool check) {
            SolveOptions options{.tolerance = tolerance,
                                 .timeLimit = timeLimit,
                                 .threads = threads,
                                 .start = start.value_or(DenseVector())};
            options.progress = [](const SolveProgress&) {
                return !PyErr_Occurred() && PyErr_CheckSignals() == 0;
            };
            SolveReport report = solve(arguments..., options);
            if (PyErr_Occurred()) throw py::error_already_set();
            if (check && !report.converged())
                throw Exception::ErrorCheck(
                    std::string(py::str("{} ended as \"{}\", with the error {:.3g}. Give "
                                        "check=False to get its best iterate.")
                                    .format(name, toString(report.status), report.error)));
            return report;
        },
        names..., py::kw_only(), "tolerance"_a = 1e-8, "timeLimit"_a = 60, "threads"_a = 1,
        "start"_a = py::none(), "check"_a = true);
}

Bounds between(MaybeDense lower, MaybeDense upper) {
    return {lower.value_or(DenseVector()), upper.value_or(DenseVector())};
}

} // namespace

void bindSolvers(py::module_& module) {
    using Name = const std::string&;
    using Options = const SolveOptions&;
    py::class_<SolveReport>(module, "SolveReport")
        .def_property_readonly("converged", &SolveReport::converged)
        .def_property_readonly("status",
                               [](const SolveReport& report) { return toString(report.status); })
        .def_readonly("error", &SolveReport::error)
        .def_readonly("iterations", &SolveReport::iterations)
        .def_readonly("seconds", &SolveReport::seconds)
        .def_readonly("solution", &SolveReport::solution)
        .def_readonly("multipliers", &SolveReport::multipliers);

    addSolver<Given, Dense, int, Name>(
        module, "solveLcp",
        [](Given M, Dense q, int free, Name solver, Options options) {
            return findLcpSolver(solver).solve(LcpProblem(toMatrix(M), q, free), options);
        },
        "M"_a, "q"_a, "free"_a = 0, "solver"_a = "default");
    addSolver<int, Given, Dense, Dense, Name>(
        module, "solveFriction",
        [](int dimension, Given W, Dense q, Dense mu, Name solver, Options options) {
            return findFrictionSolver(solver).solve({dimension, toMatrix(W), q, mu}, options);
        },
        "dimension"_a, "W"_a, "q"_a, "mu"_a, "solver"_a = "default");
    addSolver<int, Given, Given, Dense, Dense, Dense>(
        module, "solveGlobalFriction",
        [](int dimension, Given M, Given H, Dense f, Dense w, Dense mu, Options options) {
            return solveFriction(
                GlobalFrictionProblem(dimension, toMatrix(M), toMatrix(H), f, w, mu), options);
        },
        "dimension"_a, "M"_a, "H"_a, "f"_a, "w"_a, "mu"_a);
    addSolver<Given, Dense, MaybeDense, MaybeDense, Given, MaybeDense, MaybeDense>(
        module, "solveQp",
        [](Given Q, Dense c, MaybeDense lower, MaybeDense upper, Given A, MaybeDense rowLower,
           MaybeDense rowUpper, Options options) {
            return solveActiveSet(
                {toMatrix(Q), c, between(lower, upper),
                 A.is_none() ? AnyMatrix(TripletMatrix{0, int(c.size())}) : toMatrix(A),
                 between(rowLower, rowUpper)},
                options);
        },
        "Q"_a, "c"_a, "lower"_a = py::none(), "upper"_a = py::none(), "A"_a = py::none(),
        "rowLower"_a = py::none(), "rowUpper"_a = py::none());
    addSolver<Given, Dense, Given, Dense, Given>(
        module, "solveElasticContact",
        [](Given K, Dense f, Given C, Dense g, Given nodes, Options options) {
            return solveElasticContact({toMatrix(K).blocks(3), f, toMatrix(C), g,
                                        nodes.is_none() ? DenseMatrix() : toMatrix(nodes).dense()},
                                       options);
        },
        "K"_a, "f"_a, "C"_a, "g"_a, "nodes"_a = py::none());
}

} // namespace carom::python
