// One dynamical system, as the steps of one State use it.
#pragma once

#include "Nonsmooth/graph/detail/BlockFactor.h"
#include "Nonsmooth/graph/detail/Graph.h"
#include "Nonsmooth/graph/detail/MatrixCopy.h"

namespace carom::detail {

/// The variables of the whole System, at which a graph is evaluated.
struct GraphPoint {
    Real time = NaN;
    const Real* q = nullptr;
    const Real* v = nullptr;
    Real weight = 0;          ///< A = M + weight C + weight^2 K.
    std::uint64_t serial = 0; ///< No two points have the same.
};

class SystemBlock {
public:
    SystemBlock(const DynamicalSystem& system, Place given)
        : place(given), nq(system.coordinateCount()), nv(system.dimension()), system_(&system) {}

    bool isLinear() const;
    bool isRigid() const { return nq > nv; }

    // The arrays are this block's own parts.
    void calcForce(const GraphPoint& at, Real* force);
    /// sum += factor M x.
    void addMassTimes(const GraphPoint& at, Real factor, const Real* x, Real* sum);
    const BlockFactor& factor(const GraphPoint& at);
    /// Is new whenever factor() has returned another matrix than before.
    std::uint64_t factorStamp() const { return stamp_; }

    Place place;
    int nq, nv;

private:
    /// What few systems need.
    struct Extras {
        Vector result;
        Matrix mass;
        std::uint64_t massSerial = 0;
        BlockFactor stepFactor;
        Real stepWeight = NaN;
    };

    Extras& extras() { return *(extras_ ? extras_ : extras_ = std::make_unique<Extras>()); }
    void catchUp() {
        const Equation& equation = system_->equation();
        if (!(isCopied_ && mass_.isCurrent(equation.mass) &&
              stiffness_.isCurrent(equation.stiffness) && damping_.isCurrent(equation.damping)))
            copyMatrices();
    }
    void copyMatrices();
    SparseRows combine(Real weight) const;
    void realizeVaryingMass(const GraphPoint& at);
    template <class Call>
    void addResultOf(const char* what, Real time, int size, Real factor, Real* sum, Call call);
    void addFunctions(const GraphPoint& at, Real* force);
    void addMoments(const GraphPoint& at, Real* moment);

    const DynamicalSystem* system_;
    bool isCopied_ = false;
    const BlockFactor* lastFactor_ = nullptr;
    std::uint64_t stamp_ = 0;
    MatrixCopy mass_, stiffness_, damping_;
    BlockFactor massFactor_;
    std::unique_ptr<Extras> extras_;
};

} // namespace carom::detail
