// What the multistep methods of SUNDIALS share.
#pragma once

#include "Simmath/integrators/IntegrationMethod.h"
#include "Simmath/integrators/detail/Sundials.h"

#include <exception>

namespace carom::detail {

/// The solver's vector starts with y, and may go on with other unknowns.
class SundialsMethod : public IntegrationMethod {
public:
    void setOrderLimit(int order);
    void transfer(Archive& archive) override;
    void interpolate(const Step& step, Real t, Vector& y) const override;

protected:
    struct Counts {
        long errorTestFailures = 0;
        long convergenceFailures = 0;
        long iterations = 0;
    };
    using Solve = int (*)(SUNLinearSolver, SUNMatrix, N_Vector x, N_Vector b, Real);

    SundialsMethod(const char* name, int maxOrder)
        : IntegrationMethod(
              {.name = name, .order = 1, .control = Control::OwnSteps, .maxOrder = maxOrder}),
          orderLimit_(maxOrder) {}

    virtual int lastOrder() const = 0;
    /// Puts a derivative of the last step's polynomial in scratch_.
    virtual void findDerivative(Real t, int order) const = 0;

    void makeVectors(int size);
    /// A direct solver of Carom's own. SUNDIALS must be given a matrix with it, but never reads it.
    void makeLinearSolver(void* self, Solve solve);
    void forgetHistory();
    /// Counts what the solver has done, and throws what a callback threw.
    void finishCall(Step& step, const Counts& totals, bool wantedTooMuch);
    /// Takes the solver's result as that of the step.
    void takeResult(Step& step, Real reached);
    Vector yPartOf(N_Vector vector) const { return {ode_->ny(), NV_DATA_S(vector), true}; }
    /// SUNDIALS takes one norm over its whole vector. These weights make it bound that of each of
    /// q, u and z.
    void weighVariables(N_Vector weights) const;

    /// Runs a callback. An exception cannot pass through C, so it waits for the solver to return.
    template <class Callback> int guarded(Real t, Callback callback) noexcept {
        try {
            callback(*ode_);
            return 0;
        } catch (...) {
            thrown_ = std::current_exception();
            thrownAt_ = t;
            return -1;
        }
    }

    Ode* ode_ = nullptr;
    int orderLimit_;
    bool hasStepped_ = false;
    bool isRestored_ = false;
    SundialsPointer<SUNContext> context_ = makeSundialsContext();
    SundialsPointer<N_Vector> solution_;
    SundialsPointer<N_Vector> scratch_;
    SundialsPointer<SUNMatrix> placeholder_;
    SundialsPointer<SUNLinearSolver> linearSolver_;
    SundialsPointer<SUNNonlinearSolver> iteration_;

private:
    std::exception_ptr thrown_;
    Real thrownAt_ = NaN;
    Counts counted_;
    Real endOfStep_ = NaN;
    std::vector<Vector> derivatives_; // Of y at the end of the step, from the zeroth on.
};

} // namespace carom::detail
