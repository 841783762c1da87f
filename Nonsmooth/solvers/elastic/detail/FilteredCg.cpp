#include "Nonsmooth/solvers/elastic/detail/FilteredCg.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

Real findMeanDiagonal(const BlockSparseMatrix& K) {
    Real sum = 0;
    for (int i = 0; i < K.blockRows(); ++i) sum += K.block(K.find(i, i)).trace();
    return sum / K.rows();
}

} // namespace

FilteredCg::FilteredCg(const ElasticContactProblem& problem, const ElasticMethod& method,
                       const ElasticRows& rows, Backend& backend, WorkerPool& pool)
    : rows_(&rows), backend_(&backend),
      isPrefiltered_(method.form == ElasticMethod::Form::Prefiltered), size_(problem.size()),
      stiffness_(findMeanDiagonal(problem.K())),
      starts_(backend.mirror(problem.K().rowStarts().data(), problem.K().rowStarts().size())),
      columns_(backend.mirror(problem.K().columns().data(), problem.K().columns().size())),
      nodes_(backend.mirror(rows.nodes().data(), rows.nodes().size())),
      values_(backend.mirror(problem.K().values(), 9 * problem.K().columns().size())),
      f_(backend.mirror(problem.f().data(), size_)), local_(backend.zeros<Real>(localSize())),
      preconditioner_(problem, stiffness_,
                      method.preconditioner == ElasticMethod::Preconditioner::Multigrid, backend,
                      pool) {
    for (DeviceArray<Real>& vector : vectors_) vector = backend.zeros<Real>(size_);
}

void FilteredCg::write(Name name, const Real* whole) {
    backend_->copy((*this)[name], whole, size_ * sizeof(Real));
}

void FilteredCg::read(Name name, Real* whole) {
    backend_->copy(whole, (*this)[name], size_ * sizeof(Real));
}

DenseVector FilteredCg::readLocal() {
    DenseVector local(localSize());
    backend_->copy(local.data(), local_.get(), localSize() * sizeof(Real));
    return local;
}

DenseVector FilteredCg::gather(Name name) {
    backend_->run(localSize(), kernels::Exchange{nodes_.get(), (*this)[name], local_.get(), true});
    return readLocal();
}

void FilteredCg::scatter(Name name, const DenseVector& local) {
    backend_->copy(local_.get(), local.data(), localSize() * sizeof(Real));
    backend_->run(localSize(), kernels::Exchange{nodes_.get(), (*this)[name], local_.get(), false});
}

void FilteredCg::filter(Name name) {
    if (rows_->active().empty()) return;
    DenseVector local = gather(name);
    rows_->filter(local);
    scatter(name, local);
}

Real FilteredCg::combine(Real a, Name x, Real b, Name y) {
    return backend_->sum(size_, kernels::Combine{a, (*this)[x], b, (*this)[y]});
}

void FilteredCg::advance(Real factor, Name name) { combine(factor, name, 1, Name::Displacement); }

DenseVector FilteredCg::findLocalResidual() {
    backend_->run(localSize() / 3, kernels::StiffnessProduct{K(), (*this)[Name::Displacement],
                                                             local_.get(), f_.get(), nodes_.get()});
    return readLocal();
}

// The contact forces may be far larger than the rest, so they are not subtracted from a total.
Real FilteredCg::findResidual(DenseVector& local) {
    using enum Name;
    backend_->run(size_ / 3, kernels::StiffnessProduct{K(), (*this)[Displacement],
                                                       (*this)[Residual], f_.get()});
    local = gather(Residual);
    scatter(Residual, DenseVector::Zero(localSize()));
    const Real elsewhere = dot(Residual, Residual);
    scatter(Residual, local);
    return elsewhere;
}

void FilteredCg::noteNewRows() {
    preconditioner_.setContactTerm(rows_->makeContactTerm(size_ / 3));
}

// MPCG has P K, on a direction that is filtered already. The other has P K P + stiffness (I - P).
Real FilteredCg::multiply() {
    using enum Name;
    const kernels::StiffnessProduct product{K(), (*this)[Direction], (*this)[Product]};
    if (!isPrefiltered_) {
        const Real curvature = backend_->sum(size_ / 3, product);
        filter(Product);
        return curvature;
    }
    const DenseVector whole = gather(Direction);
    DenseVector allowed = whole;
    rows_->filter(allowed);
    scatter(Direction, allowed);
    const Real curvature = backend_->sum(size_ / 3, product);
    scatter(Direction, whole);
    DenseVector local = gather(Product);
    rows_->filter(local);
    scatter(Product, local + stiffness_ * (whole - allowed));
    return curvature + stiffness_ * (whole - allowed).squaredNorm();
}

// Each direction is made conjugate to the last one explicitly (Notay, SIAM J. Sci. Comput. 22,
// 2000), which bears a preconditioner that rounds, and whose scale varies.
FilteredCg::Outcome FilteredCg::solve(Real reduction, Real floor, Monitor& monitor) {
    using enum Name;
    constexpr Real NoStiffness = 1e-14;
    constexpr int LongestRun = 5000;
    filter(Residual);
    combine(0, Residual, 0, Step);
    Real norm = std::sqrt(dot(Residual, Residual)), curvature = 0, energy = 0, squares = 0;
    const Real target = std::max(reduction * norm, floor);
    Outcome outcome;
    for (int count = 0; norm > target && count < LongestRun && monitor.next(); ++count) {
        preconditioner_.apply((*this)[Residual], norm, (*this)[Preconditioned]);
        if (!isPrefiltered_) filter(Preconditioned);
        const Real beta = count == 0 ? 0 : -dot(Preconditioned, Product) / curvature;
        const Real least = NoStiffness * stiffness_ * combine(1, Preconditioned, beta, Direction);
        curvature = multiply();
        if (curvature < -100 * least)
            fail(
                "K is not positive semidefinite: some motion releases energy. Look for an inverted "
                "element, or a negative modulus.");
        if (!(curvature > least)) {
            outcome.isFlat = least > 0;
            break;
        }
        const Real alpha = dot(Residual, Direction) / curvature;
        squares = combine(alpha, Direction, 1, Step);
        energy += alpha * alpha * curvature;
        norm = std::sqrt(combine(-alpha, Product, 1, Residual));
    }
    filter(Step);
    if (outcome.isFlat) filter(Direction);
    outcome.energy = energy;
    outcome.curvature = squares > 0 ? energy / (stiffness_ * squares) : 1;
    return outcome;
}

} // namespace carom::detail
