// Ipopt's interior-point method, with a dense Jacobian and a quasi-Newton Hessian.
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/optimizers/detail/Minimization.h"

#ifdef CAROM_HAS_IPOPT
#define HAVE_CSTDDEF // Which the headers of Ipopt 3.11 expect from their own configuration.
#include <IpIpoptApplication.hpp>
#include <IpTNLP.hpp>

#include <mutex>
#endif

namespace carom::detail {

#ifdef CAROM_HAS_IPOPT

namespace {

/// Ipopt's linear solver, MUMPS, keeps global data. This is held except in the user's functions.
std::mutex ipoptMutex;

class IpoptProblem final : public Ipopt::TNLP {
public:
    IpoptProblem(Minimization& run, Vector& x) : run_(run), x_(x) {}

    Real value = NaN;
    std::exception_ptr error;

private:
    bool get_nlp_info(int& n, int& m, int& jacobianSize, int& hessianSize,
                      IndexStyleEnum& style) override {
        n = x_.size();
        m = run_.system.getNumConstraints();
        jacobianSize = n * m;
        hessianSize = 0;
        style = C_STYLE;
        return true;
    }
    bool get_bounds_info(int, Real* lower, Real* upper, int m, Real* least, Real* most) override {
        std::ranges::copy(run_.bounds.lower, lower);
        std::ranges::copy(run_.bounds.upper, upper);
        for (int i = 0; i < m; ++i) {
            least[i] = 0;
            most[i] = i < run_.system.getNumEqualityConstraints() ? 0 : Infinity;
        }
        return true;
    }
    bool get_starting_point(int, bool, Real* x, bool, Real*, Real*, int, bool needsMultipliers,
                            Real*) override {
        std::ranges::copy(x_, x);
        return !needsMultipliers;
    }

    bool eval_f(int, const Real* x, bool, Real& objective) override {
        return evaluate(x, &objective,
                        [&](const Vector& at) { return Vector(1, run_.objective(at)); });
    }
    bool eval_grad_f(int, const Real* x, bool, Real* gradient) override {
        return evaluate(x, gradient, [&](const Vector& at) {
            return run_.gradient(at, run_.settings.gradient.isUsed ? run_.objective(at) : NaN);
        });
    }
    bool eval_g(int, const Real* x, bool, int, Real* constraints) override {
        return evaluate(x, constraints, [&](const Vector& at) { return run_.constraints(at); });
    }
    bool eval_jac_g(int, const Real* x, bool, int m, int size, int* rows, int* columns,
                    Real* entries) override {
        if (entries)
            return evaluate(x, entries, [&](const Vector& at) { return run_.jacobian(at); });
        for (int k = 0; k < size; ++k) {
            rows[k] = k % m;
            columns[k] = k / m;
        }
        return true;
    }

    bool intermediate_callback(Ipopt::AlgorithmMode, int, Real, Real, Real, Real, Real, Real, Real,
                               Real, int, const Ipopt::IpoptData*,
                               Ipopt::IpoptCalculatedQuantities*) override {
        return !error;
    }
    void finalize_solution(Ipopt::SolverReturn, int n, const Real* x, const Real*, const Real*, int,
                           const Real*, const Real*, Real objective, const Ipopt::IpoptData*,
                           Ipopt::IpoptCalculatedQuantities*) override {
        if (const Vector reached(n, x); reached.isFinite()) x_ = reached;
        value = objective;
    }

    /// False has Ipopt try a shorter step.
    template <class Function> bool evaluate(const Real* x, Real* results, Function function) {
        if (error) return false;
        bool isDefined = false;
        ipoptMutex.unlock();
        try {
            const auto found = function(run_.withinBounds(Vector(x_.size(), x)));
            std::copy_n(found.data(), found.nelt(), results);
            isDefined = found.isFinite();
        } catch (...) {
            error = std::current_exception();
        }
        ipoptMutex.lock();
        return isDefined;
    }

    Minimization& run_;
    Vector& x_;
};

void setIpoptOptions(Ipopt::IpoptApplication& ipopt, const OptimizerSettings& settings) {
    std::map<std::string, std::string> words{{"hessian_approximation", "limited-memory"},
                                             {"mu_strategy", "adaptive"},
                                             {"honor_original_bounds", "yes"},
                                             {"sb", "yes"}};
    std::map<std::string, Real> numbers{{"max_iter", settings.mostIterations.value_or(1000)},
                                        {"limited_memory_max_history", settings.history},
                                        {"print_level", std::clamp(settings.diagnostics, 0, 12)},
                                        {"bound_relax_factor", 0}};
    for (const std::string prefix : {"", "acceptable_"}) {
        for (const char* name : {"tol", "dual_inf_tol", "compl_inf_tol"})
            numbers[prefix + name] = settings.tolerance;
        numbers[prefix + "constr_viol_tol"] = settings.constraintTolerance;
    }
    for (const auto& [name, word] : settings.words) words[name] = word;
    for (const auto& [name, given] : settings.numbers)
        numbers[name] = given.size() == 1 ? given[0] : NaN;

    // As in Simbody, an option of another algorithm is passed over.
    const auto find = [&](const std::string& name) {
        return Ipopt::GetRawPtr(ipopt.RegOptions()->GetOption(name));
    };
    const auto refuse = [](const std::string& name, const auto& value) {
        failArgument("Ipopt does not take \"{}\" for its option {}. See its manual for the values.",
                     value, name);
    };
    for (const auto& [name, word] : words)
        if (find(name) && !ipopt.Options()->SetStringValue(name, word)) refuse(name, word);
    for (const auto& [name, number] : numbers) {
        if (!find(name)) continue;
        const bool isWhole =
            number == std::floor(number) && std::abs(number) <= std::numeric_limits<int>::max();
        if (find(name)->Type() == Ipopt::OT_Integer
                ? !isWhole || !ipopt.Options()->SetIntegerValue(name, static_cast<int>(number))
                : isNaN(number) || !ipopt.Options()->SetNumericValue(name, number))
            refuse(name, Shown{number});
    }
}

/// The constraint that is violated most, and by how much.
std::pair<int, Real> findWorstConstraint(Minimization& run, const Vector& x) {
    Vector violations = run.constraints(x);
    for (int i = run.system.getNumEqualityConstraints(); i < violations.size(); ++i)
        violations[i] = std::min(violations[i], 0.0);
    int worst = -1;
    const Real size = violations.normInf(&worst);
    return {worst, size};
}

const char* explain(Ipopt::ApplicationReturnStatus status) {
    switch (status) {
    case Ipopt::Diverging_Iterates:
        return "the objective seems to have no minimum. Limit the parameters";
    case Ipopt::Invalid_Number_Detected:
        return "a function is undefined at the start, or a derivative on the way. Start elsewhere";
    case Ipopt::Not_Enough_Degrees_Of_Freedom:
        return "there are more equalities than free parameters, so the problem is infeasible or "
               "they repeat each other. Remove some";
    case Ipopt::Invalid_Option: return "an advanced option cannot be used. Remove it";
    default:
        return "it can make no progress. Check the derivatives and the scaling, or loosen the "
               "tolerances";
    }
}

} // namespace

Real minimizeByInteriorPoint(Minimization& run, Vector& x) {
    std::unique_lock lock(ipoptMutex);
    auto* const problem = new IpoptProblem(run, x);
    const Ipopt::SmartPtr<Ipopt::TNLP> owner = problem;
    Ipopt::ApplicationReturnStatus status = Ipopt::Invalid_Option;
    {
        const Ipopt::SmartPtr<Ipopt::IpoptApplication> ipopt =
            new Ipopt::IpoptApplication(run.settings.diagnostics > 0);
        setIpoptOptions(*ipopt, run.settings);
        if (ipopt->Initialize(std::string()) == Ipopt::Solve_Succeeded)
            status = ipopt->OptimizeTNLP(owner); // With no file of options.
    }
    lock.unlock();
    if (problem->error) std::rethrow_exception(problem->error);

    const bool hasConverged = status == Ipopt::Solve_Succeeded ||
                              status == Ipopt::Solved_To_Acceptable_Level ||
                              status == Ipopt::Feasible_Point_Found;
    const auto given = run.settings.numbers.find("constr_viol_tol");
    const Real tolerance =
        given == run.settings.numbers.end() ? run.settings.constraintTolerance : given->second[0];
    const auto [worst, violation] = findWorstConstraint(run, x);
    if (hasConverged && violation <= tolerance) return problem->value;
    if (violation > tolerance && (hasConverged || status == Ipopt::Infeasible_Problem_Detected ||
                                  status == Ipopt::Restoration_Failed))
        fail<InfeasibleProblem>("The problem is infeasible, at least near this start: constraint "
                                "{} stays violated by {}. "
                                "Check the constraints and limits, or start elsewhere.",
                                worst, Shown{violation});
    const std::string remark =
        violation > tolerance
            ? fmt::format(" Constraint {} is violated by {}, so the problem may be infeasible.",
                          worst, Shown{violation})
            : "";
    fail<Exception::OptimizerFailed>("The Optimizer has failed at the objective {}: {}.{}",
                                     Shown{problem->value},
                                     status == Ipopt::Maximum_Iterations_Exceeded
                                         ? "it has used all its iterations. Raise setMaxIterations"
                                         : explain(status),
                                     remark);
}

#else

Real minimizeByInteriorPoint(Minimization&, Vector&) {
    fail<Exception::OptimizerFailed>(
        "InteriorPoint needs Ipopt. Install coinor-libipopt-dev, and build Carom again.");
}

#endif

} // namespace carom::detail
