// The linear algebra of the implicit methods.
#pragma once

#include "Simmath/integrators/Ode.h"
#include "Simmath/linear/Factorizations.h"

namespace carom::detail {

/// I - h J, factored, where J is the Jacobian of f: the model's own, or else by differences.
///
/// With v for u and z together, J = [A B; C D]. In mechanics A is zero or slight and B is sparse,
/// so q can be eliminated, which leaves I - h D - h^2 C B: half the size, and an eighth of the
/// work.
class NewtonMatrix {
public:
    /// Central differences, for the methods that pass the Jacobian's error on to y. The variables
    /// before `first` are held fixed.
    void differentiateExactly(Ode& ode, Real t, const Vector& y, int first);
    /// Forward differences from f(t, y), for an iteration, which an error merely slows.
    void differentiateRoughly(Ode& ode, Real t, const Vector& y, const Vector& yDot);
    /// Returns false if the matrix is singular.
    bool factor(Real h);
    /// x may not be b.
    void solve(const Vector& b, Vector& x);
    /// For one that has been differentiated roughly. The factors are made again.
    void transfer(Archive& archive);

private:
    struct Entry {
        int row;
        int column;
        Real value;
    };

    /// The equations for all of y, or for what is left without q. Each keeps its own memory.
    struct Equations {
        Matrix matrix;
        FactorLU lu;
        Vector b;
        Vector x;

        void takeMemory(int size);
    };

    Equations& inUse() { return eliminated_ > 0 ? withoutQ_ : whole_; }
    void begin(Ode& ode, const Vector& y);
    bool takeFromModel(Ode& ode, Real t, const Vector& y, int first);
    void analyse(int nq, Real negligible);

    Matrix jacobian_;
    Matrix byQ_, byU_; // Of udot, from the model.
    std::vector<Entry> entriesOfB_;
    int nq_ = 0;
    Real longestStepWithoutA_ = 0;
    int eliminated_ = 0; // nq_, or 0 if A cannot be left out.
    Real factoredStep_ = NaN;
    Equations whole_;
    Equations withoutQ_;
    Vector point_;
    Vector slope_;
};

} // namespace carom::detail
