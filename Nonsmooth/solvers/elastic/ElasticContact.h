// Frictionless contact of elastic bodies: minimize u'K u / 2 - f'u, subject to C u >= g.
#pragma once

#include "Nonsmooth/solvers/core/SolveOptions.h"
#include "Nonsmooth/solvers/elastic/ElasticMethod.h"
#include "Nonsmooth/solvers/storage/AnyMatrix.h"
#include "SimTKcommon/errors/Exception.h"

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

/// The loads move a body without end.
class UnheldBody : public Exception::ErrorCheck {
public:
    UnheldBody(int givenNode, int givenAxis);

    int node, axis; ///< Of the fastest motion.
};

/// No displacement meets all the rows.
class ContradictoryRows : public Exception::ErrorCheck {
public:
    explicit ContradictoryRows(std::vector<int> givenRows);

    std::vector<int> rows; ///< Those that are at odds.
};

/// An active set around conjugate gradients, from any start. The multipliers are the contact
/// forces, and the iterations are those of conjugate gradients. It throws those two errors, and
/// another if it finds that K is indefinite.
SolveReport solveElasticContact(const ElasticContactProblem& problem,
                                const SolveOptions& options = {}, const ElasticMethod& method = {});

} // namespace carom
