#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/elastic/ElasticContact.h"
#include "Nonsmooth/solvers/elastic/detail/ElasticRows.h"

#include <Eigen/LU>
#include <fmt/ranges.h>

namespace carom {

namespace {

using StiffnessBlock = Eigen::Map<const Eigen::Matrix3d>;

void requireStiffness(const BlockSparseMatrix& K) {
    if (K.blockSize() != 3 || K.rows() != K.cols() || K.rows() == 0)
        detail::failArgument("K is {} by {}, in blocks of {}. Give a square one in blocks of 3.",
                             K.rows(), K.cols(), K.blockSize());
    const auto blockAt = [&](int number) -> Eigen::Matrix3d {
        if (number < 0) return Eigen::Matrix3d::Zero();
        return StiffnessBlock(K.values() + std::ptrdiff_t(9) * number);
    };
    for (int i = 0; i < K.blockRows(); ++i) {
        const Eigen::Matrix3d own = blockAt(K.find(i, i));
        const Eigen::Vector3d diagonal = own.diagonal();
        if (!(own.allFinite() && diagonal.minCoeff() > 0 &&
              own.determinant() > -1e-9 * diagonal.prod()))
            detail::failArgument(
                "The diagonal block of K at node {}, counted from 0, is not positive: its "
                "diagonal is ({}, {}, {}). Remove a node that no element uses, and mend "
                "an inverted element.",
                i, detail::Shown{diagonal[0]}, detail::Shown{diagonal[1]},
                detail::Shown{diagonal[2]});
        for (int k = K.rowStarts()[i]; k < K.rowStarts()[i + 1]; ++k) {
            const int j = K.columns()[k];
            if (!((blockAt(k) - blockAt(K.find(j, i)).transpose()).norm() <= 1e-9 * diagonal.sum()))
                detail::failArgument(
                    "K is not symmetric, or not finite, between nodes {} and {}, "
                    "counted from 0. Give both triangles, or mark the file symmetric.",
                    i, j);
        }
    }
}

std::string listRows(std::span<const int> rows) {
    constexpr std::size_t MostNamed = 8;
    return fmt::format("{}{}", fmt::join(rows.first(std::min(rows.size(), MostNamed)), ", "),
                       rows.size() > MostNamed ? " and others" : "");
}

} // namespace

UnheldBody::UnheldBody(int givenNode, int givenAxis)
    : ErrorCheck(fmt::format(
          "Nothing holds the body that has node {}, counted from 0: its loads move it along {} "
          "without end. Give it a support or a contact. Contact here has no friction.",
          givenNode, "xyz"[givenAxis])),
      node(givenNode), axis(givenAxis) {}

ContradictoryRows::ContradictoryRows(std::vector<int> givenRows)
    : ErrorCheck(fmt::format(
          "The constraints contradict each other: no displacement meets rows {} of C, counted from "
          "0. Check their signs and their g, or free a body that is squeezed between supports.",
          listRows(givenRows))),
      rows(std::move(givenRows)) {}

ElasticContactProblem::ElasticContactProblem(BlockSparseMatrix K, DenseVector f, const AnyMatrix& C,
                                             DenseVector g, DenseMatrix nodes)
    : K_(std::move(K)), f_(std::move(f)), C_(C.csr()), g_(std::move(g)), nodes_(std::move(nodes)) {
    requireStiffness(K_);
    detail::requireVector("f", f_, size());
    detail::requireMatrix("C", C_, C_.rows(), size());
    detail::requireVector("g", g_, C_.rows());
    if (nodes_.size() > 0 &&
        (nodes_.rows() != K_.blockRows() || nodes_.cols() != 3 || !nodes_.allFinite()))
        detail::failArgument("The nodes are {} by {}. Give {} by 3 finite numbers.", nodes_.rows(),
                             nodes_.cols(), K_.blockRows());
}

Real optimalityError(const ElasticContactProblem& problem, const DenseVector& u,
                     const DenseVector& lambda) {
    using detail::relativeError;
    detail::requireLength("u", u.size(), problem.size());
    detail::requireLength("lambda", lambda.size(), problem.constraints());
    const DenseVector reactions = problem.C().transpose() * lambda;
    DenseVector residual = -problem.f() - reactions;
    if (!u.isZero(0)) residual += problem.K() * u;
    const Real ofForces =
        relativeError(detail::safeNorm(residual), detail::forceScale(detail::safeNorm(problem.f()),
                                                                     detail::safeNorm(reactions)));

    const DenseVector gaps = problem.C() * u - problem.g();
    Real overlap = 0, loadedGap = 0, pull = 0, largestForce = 0;
    for (int i = 0; i < problem.constraints(); ++i) {
        const Real norm = problem.C().row(i).norm(), length = norm > 0 ? norm : 1;
        overlap = std::max(overlap, -gaps[i] / length);
        loadedGap = std::max(loadedGap, std::abs(gaps[i] * lambda[i]));
        pull = std::max(pull, -lambda[i] * length);
        largestForce = std::max(largestForce, std::abs(lambda[i]) * length);
    }
    const Real displacement = std::max(u.lpNorm<Eigen::Infinity>(), overlap);
    return std::max({ofForces, relativeError(overlap, displacement),
                     relativeError(loadedGap, displacement * largestForce),
                     relativeError(pull, largestForce)});
}

} // namespace carom
