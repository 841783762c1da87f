// The vectors of an elastic solve, on the device, and conjugate gradients along the active rows.
#pragma once

#include "Nonsmooth/solvers/core/detail/Monitor.h"
#include "Nonsmooth/solvers/elastic/detail/ElasticRows.h"
#include "Nonsmooth/solvers/elastic/detail/Multigrid.h"

namespace carom::detail {

class FilteredCg {
public:
    enum class Name { Displacement, Residual, Step, Direction, Product, Preconditioned };
    struct Outcome {
        Real curvature = 0;  ///< step'K step / step'step, beside the mean diagonal of K.
        Real energy = 0;     ///< step'K step.
        bool isFlat = false; ///< It stopped at a Direction along which K has no stiffness.
    };

    FilteredCg(const ElasticContactProblem& problem, const ElasticMethod& method,
               const ElasticRows& rows, Backend& backend, WorkerPool& pool);

    void write(Name name, const Real* whole);
    void read(Name name, Real* whole);
    /// The part of a vector at the nodes of the rows.
    DenseVector gather(Name name);
    void scatter(Name name, const DenseVector& local);
    /// Displacement += factor * that vector.
    void advance(Real factor, Name name);

    /// f - K u at the nodes of the rows.
    DenseVector findLocalResidual();
    /// Sets the Residual to f - K u, and returns the square of its part at the other nodes.
    Real findResidual(DenseVector& local);
    void noteNewRows();
    /// Finds a Step for the Residual, which it shortens by the factor given, or to the floor.
    Outcome solve(Real reduction, Real floor, Monitor& monitor);

private:
    Real* operator[](Name name) { return vectors_[static_cast<int>(name)].get(); }
    int localSize() const { return 3 * static_cast<int>(rows_->nodes().size()); }
    kernels::BlockRows<Real, 3, 3> K() const {
        return {starts_.get(), columns_.get(), values_.get()};
    }
    DenseVector readLocal();
    void filter(Name name);
    Real dot(Name a, Name b) { return backend_->sum(size_, kernels::Dot{(*this)[a], (*this)[b]}); }
    /// y = a x + b y. Returns y'y.
    Real combine(Real a, Name x, Real b, Name y);
    /// Sets the Product to the system's matrix times the Direction, and returns their product.
    Real multiply();

    const ElasticRows* rows_;
    Backend* backend_;
    bool isPrefiltered_;
    int size_;
    Real stiffness_; // The mean diagonal of K.
    DeviceArray<const int> starts_, columns_, nodes_;
    DeviceArray<const Real> values_, f_;
    std::array<DeviceArray<Real>, 6> vectors_;
    DeviceArray<Real> local_;
    Multigrid preconditioner_;
};

} // namespace carom::detail
