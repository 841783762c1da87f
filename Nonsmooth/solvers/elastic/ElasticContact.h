// Frictionless contact of elastic bodies: minimize u'K u / 2 - f'u, subject to C u >= g.
#pragma once

#include "Nonsmooth/solvers/core/SolveOptions.h"
#include "Nonsmooth/solvers/storage/AnyMatrix.h"

namespace carom {

/// u holds x, y and z for each node. K is symmetric and given in full. It may be singular, if
/// contact holds what the supports do not. The rows of C may share nodes, and depend on each other.
class ElasticContactProblem {
public:
    /// `nodes` has a row with the position of each. It only guides the multigrid, and may be empty.
    ElasticContactProblem(BlockSparseMatrix K, DenseVector f, const AnyMatrix& C, DenseVector g,
                          DenseMatrix nodes = {});

    int size() const { return K_.rows(); }
    int constraints() const { return static_cast<int>(C_.rows()); }
    const BlockSparseMatrix& K() const { return K_; }
    const DenseVector& f() const { return f_; }
    const CsrMatrix& C() const { return C_; }
    const DenseVector& g() const { return g_; }
    const DenseMatrix& nodes() const { return nodes_; }

private:
    BlockSparseMatrix K_;
    DenseVector f_;
    CsrMatrix C_;
    DenseVector g_;
    DenseMatrix nodes_;
};

/// The largest of four. |K u - f - C'lambda| counts beside |f|, or beside a thousandth of
/// |C'lambda| if that is more. Overlap, and the gap under load, count beside the largest
/// displacement. Pull counts beside the largest contact force.
Real optimalityError(const ElasticContactProblem& problem, const DenseVector& u,
                     const DenseVector& lambda);

struct ElasticMethod {
    enum class Form {
        Mpcg,        ///< Filters every iteration (Baraff and Witkin, 1998).
        Prefiltered, ///< Filters the system (Tamstorf, Jones and McCormick, 2015).
    };
    enum class Preconditioner { Multigrid, BlockJacobi };
    enum class Device { Cpu, Cuda };

    Form form = Form::Mpcg;
    Preconditioner preconditioner = Preconditioner::Multigrid;
    Device device = Device::Cpu;
};

/// An active set around conjugate gradients, from any start. The multipliers are the contact
/// forces, and the iterations are those of conjugate gradients. It throws if rows contradict each
/// other, if nothing holds a loaded body, or if it finds that K is indefinite.
SolveReport solveElasticContact(const ElasticContactProblem& problem,
                                const SolveOptions& options = {}, const ElasticMethod& method = {});

/// Was Carom built with CUDA, and is there a GPU?
bool hasCudaDevice();

} // namespace carom
