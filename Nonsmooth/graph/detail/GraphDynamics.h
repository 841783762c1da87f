// The equations of all the dynamical systems of a graph, as the steps of one State use them.
//
// Their constant matrices are copied into a few arrays, so that a step streams through memory
// however many systems there are. Every array here is laid out as the speeds of the whole System.
#pragma once

#include "Nonsmooth/graph/detail/BlockFactor.h"
#include "Nonsmooth/graph/detail/Graph.h"
#include "Nonsmooth/graph/detail/Operands.h"

namespace carom::detail {

struct SystemBlock {
    const DynamicalSystem* system;
    Place place;
    int nq, nv;

    bool isRigid() const { return nq > nv; }
};

/// Adds the forces of a system that come from its functions, or from being a rigid body.
void addNonlinearForces(const SystemBlock& block, const GraphPoint& at, Vector& scratch,
                        Real* forces);

class GraphDynamics {
public:
    GraphDynamics(const Graph& graph, const State& state);

    /// With whatever has changed in the systems.
    void catchUp();
    const std::vector<SystemBlock>& blocks() const { return blocks_; }
    bool isLinear() const { return isLinear_; }

    void calcForces(const GraphPoint& at, Real* forces);
    /// sum += factor M x.
    void addMassTimes(const GraphPoint& at, Real factor, const Real* x, Real* sum);

    /// Readies the A of a point for the two functions below. Returns a number that changes with A.
    std::uint64_t factor(const GraphPoint& at) {
        const Factor& wanted = at.weight == 0 || forceRows_.entries().empty() ? mass_ : step_;
        if (&wanted == &step_ && step_.weight != at.weight) makeFactor(at.weight, step_);
        current_ = &wanted;
        if (varying_.empty()) return wanted.stamp;
        realizeVaryingMasses(at);
        return ~at.serial;
    }
    /// x = inverse(A) b. It leaves the entries of other subsystems.
    void solve(const Real* b, Real* x) const;
    void addResponse(SparseRow b, RowSum& sum) const;

private:
    struct ConstantForce {
        const Vector* values;
        int start, size, block;
    };
    struct Unfolded { // A block that has no rows in the inverse.
        int block;
        BlockFactor factor;
    };
    struct Factor {
        Real weight = NaN;
        std::uint64_t stamp = 0;
        SparseRows inverse, columns;
        std::vector<Unfolded> large;
    };

    void solveUnfolded(const Real* b, Real* x) const;
    void listFunctions();
    void copyMatrices();
    void makeFactor(Real weight, Factor& factor);
    void realizeVaryingMasses(const GraphPoint& at);

    int nq_, speedCount_;
    std::vector<SystemBlock> blocks_;
    std::vector<int> bySpeed_;                  // The blocks, in the order of their speeds.
    std::array<std::pair<int, int>, 2> ranges_; // Of the graph's u, and of its z.
    MatrixStamps stamps_;
    SparseRows massRows_, forceRows_; // The forces -K q - C v are the second times y.
    std::vector<ConstantForce> constantForces_;
    std::vector<int> withFunctions_;
    bool isLinear_ = true;

    Factor mass_, step_;
    const Factor* current_ = nullptr;
    std::uint64_t lastStamp_ = 0;
    std::vector<Unfolded> varying_;
    std::vector<Matrix> varyingMasses_;
    std::uint64_t varyingSerial_ = 0;
    Vector scratch_;
};

} // namespace carom::detail
