#include "SimTKcommon/values/Matrix.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/values/EigenMaps.h"

#include <Eigen/LU>

#include <algorithm>

namespace carom::detail {

void failShape(const char* where, int nrow, int ncol, int otherRows, int otherColumns) {
    fail<Exception::SizeOutOfRange>(
        "{}: the sizes {} x {} and {} x {} differ. Give operands of the same size.", where, nrow,
        ncol, otherRows, otherColumns);
}

void failResizeWindow(int nrow, int ncol, int newRows, int newColumns) {
    fail<Exception::SizeOutOfRange>("A view, or a part of a State, has the fixed size {} x {} and "
                                    "cannot take the size {} x {}. "
                                    "Give it values of its own size.",
                                    nrow, ncol, newRows, newColumns);
}

void failSingularMatrix(int n) {
    fail("invert: the {0} x {0} matrix is singular. FactorQTZ gives a least-squares solution.", n);
}

Real determinant(const Real* matrix, int n) {
    return Eigen::PartialPivLU<Eigen::MatrixXd>(Eigen::MatrixXd::Map(matrix, n, n)).determinant();
}

void invertInPlace(Real* matrix, int n) {
    if (n == 0) return;
    auto map = Eigen::MatrixXd::Map(matrix, n, n);
    const Eigen::PartialPivLU<Eigen::MatrixXd> lu(map);
    if ((lu.matrixLU().diagonal().array() == 0).any()) failSingularMatrix(n);
    map = lu.inverse();
}

void multiply(const Window<Real>& a, const Window<Real>& b, Real* product) {
    using Columns = Eigen::Ref<const Eigen::MatrixXd>;
    // Eigen's fast kernels need unit steps down the columns; other layouts are copied to that.
    const auto byColumns = [](const Window<Real>& w, auto use) {
        using Packed = Eigen::Map<const Eigen::MatrixXd, Eigen::Unaligned, Eigen::OuterStride<>>;
        if (w.rowStep == 1 && w.columnStep >= w.nrow)
            use(Columns(Packed(w.data, w.nrow, w.ncol, Eigen::OuterStride<>(w.columnStep))));
        else use(Columns(asEigen(w)));
    };
    byColumns(a, [&](const Columns& left) {
        byColumns(b, [&](const Columns& right) {
            Eigen::MatrixXd::Map(product, a.nrow, b.ncol).noalias() = left * right;
        });
    });
}

void failStrided() {
    fail("The elements of this view are not contiguous. Copy it to a Vector or Matrix first.");
}

} // namespace carom::detail

namespace SimTK::inline carom_abi {

Vector sort(const VectorBase<Real>& values) {
    Vector sorted(values);
    std::sort(sorted.begin(), sorted.end(), carom::detail::sortsBefore);
    return sorted;
}

RowVector sort(const RowVectorBase<Real>& values) { return ~sort(~values); }

} // namespace SimTK::inline carom_abi
