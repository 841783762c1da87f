#include "Simmath/linear/Eigensystem.h"

#include "SimTKcommon/values/EigenMaps.h"
#include "Simmath/linear/detail/DenseOperands.h"

#include <Eigen/Eigenvalues>

namespace carom {

namespace {

void requireConverged(Eigen::ComputationInfo info) {
    if (info != Eigen::Success)
        detail::fail("Eigensystem: the QR iteration did not converge. Scale the matrix's rows and "
                     "columns alike.");
}

/// Scales the variables by powers of two, so that each row of A is about as large as its column
/// (Parlett and Reinsch, 1969). Otherwise a stiff part would drown the soft modes. Returns the
/// scales.
Vector balance(Matrix& A) {
    Vector scales(A.nrow(), 1.0);
    for (bool hasChanged = true; std::exchange(hasChanged, false);)
        for (int i = 0; i < A.nrow(); ++i) {
            const Real diagonal = std::exchange(A(i, i), 0), column = A(i).norm(),
                       row = A[i].norm();
            const Real factor = std::exp2(std::round(std::log2(row / column) / 2));
            if (column > 0 && row > 0 && column * factor + row / factor < 0.95 * (column + row)) {
                A(i) *= factor;
                A[i] /= factor;
                scales[i] *= factor;
                hasChanged = true;
            }
            A(i, i) = diagonal;
        }
    return scales;
}

void solveGeneral(const Matrix& given, ComplexVector& values, ComplexMatrix* vectors) {
    const int n = given.nrow();
    values.resize(n);
    if (vectors) vectors->resize(n, n);
    if (n == 0) return;
    Matrix A = given;
    const Vector scales = balance(A);
    const Eigen::EigenSolver<Eigen::MatrixXd> solver(Eigen::MatrixXd(asEigen(A)),
                                                     vectors != nullptr);
    requireConverged(solver.info());
    for (int j = 0; j < n; ++j) values[j] = solver.eigenvalues()[j];
    for (int j = 0; vectors && j < n; ++j) {
        // A conjugate pair shares two columns: the real part, then the imaginary.
        const int sense = sign(values[j].imag()), first = sense < 0 ? j - 1 : j;
        const Eigen::MatrixXd& parts = solver.pseudoEigenvectors();
        for (int i = 0; i < n; ++i)
            (*vectors)(i, j) =
                scales[i] * Complex(parts(i, first), sense * parts(i, first + std::abs(sense)));
        vectors->updCol(j) /= vectors->col(j).norm();
    }
}

void solveSymmetric(const Matrix& A, Vector& values, Matrix* vectors) {
    if (const Real skew = (A - ~A).norm(); skew > A.nrow() * SignificantReal * A.norm())
        detail::failArgument("Eigensystem: the matrix differs from its transpose by {}, so its "
                             "eigenvalues may be complex. "
                             "Give a Vector_<Complex> for them.",
                             detail::Shown{skew});
    values.resize(A.nrow());
    if (vectors) vectors->resize(A.nrow(), A.nrow());
    if (A.nrow() == 0) return;
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
        Eigen::MatrixXd(asEigen(A)), vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
    requireConverged(solver.info());
    asEigen(values) = solver.eigenvalues();
    if (vectors) asEigen(*vectors) = solver.eigenvectors();
}

} // namespace

void Eigensystem::factor(const Matrix& A) {
    detail::requireSize("The columns of the matrix given to Eigensystem", A.ncol(), A.nrow());
    detail::requireFiniteMatrix("Eigensystem", A);
    A_ = A;
}

void Eigensystem::getAllEigenValues(ComplexVector& values) const {
    solveGeneral(A_, values, nullptr);
}
void Eigensystem::getAllEigenValuesAndVectors(ComplexVector& values, ComplexMatrix& vectors) const {
    solveGeneral(A_, values, &vectors);
}
void Eigensystem::getAllEigenValues(Vector& values) const { solveSymmetric(A_, values, nullptr); }
void Eigensystem::getAllEigenValuesAndVectors(Vector& values, Matrix& vectors) const {
    solveSymmetric(A_, values, &vectors);
}

} // namespace carom
