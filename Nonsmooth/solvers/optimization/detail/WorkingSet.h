// The factors of a dual active-set method (Goldfarb and Idnani, Math. Program. 27, 1983).
#pragma once

#include "Nonsmooth/solvers/core/EigenTypes.h"

#include <functional>

namespace carom::detail {

/// For a positive definite H and independent normals N, it keeps J and a triangular R such that
/// J J' = inv(H) and J'N = [R; 0]. So the last columns of J span the motions that N allows.
class WorkingSet {
public:
    /// Starts without normals. False if it is interrupted, or a pivot of H is not above
    /// `leastPivot`.
    bool factor(const DenseMatrix& H, Real leastPivot, const std::function<bool()>& interrupted);

    /// The dx and dy of H dx - N dy = force, N'dx = shortfall.
    struct Response {
        DenseVector dx, dy;
        bool moves; ///< False if the force is a combination of the normals.
    };
    Response respond(const DenseVector& force, const DenseVector& shortfall) const;

    void add(const DenseVector& normal);
    void remove(int index);

private:
    DenseMatrix J_, R_;
    int count_ = 0;
};

} // namespace carom::detail
