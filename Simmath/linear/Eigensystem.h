// Eigenvalues of real matrices, and roots of polynomials.
#pragma once

#include "SimTKcommon/values/Matrix.h"

#include <complex>

namespace SimTK::inline carom_abi {

using std::complex;
using Complex = std::complex<Real>;
using ComplexVector = Vector_<Complex>;
using ComplexMatrix = Matrix_<Complex>;

// Templates, so that a real factor does not convert.
template <std::same_as<Complex> T>
ComplexVector operator*(const VectorBase<T>& v, const T& factor) {
    return v.map([&](const T& z) { return z * factor; });
}
template <std::same_as<Complex> T>
ComplexVector operator*(const T& factor, const VectorBase<T>& v) {
    return v * factor;
}
template <std::same_as<Complex> T> Vector_<T>& operator*=(Vector_<T>& v, const T& factor) {
    return v = v * factor;
}
inline bool isNumericallyEqual(const Complex& a, const Complex& b,
                               Real tolerance = SignificantReal) {
    return isNumericallyEqual(a.real(), b.real(), tolerance) &&
           isNumericallyEqual(a.imag(), b.imag(), tolerance);
}

/// The coefficients start with that of the highest power. The roots come in no particular order.
class PolynomialRootFinder {
public:
    CAROM_DEFINE_EXCEPTION(ZeroLeadingCoefficient, Exception::Base);

    /// Roots that are not real come in exactly conjugate pairs.
    static void findRoots(const Vector& coefficients, ComplexVector& roots);
    static void findRoots(const ComplexVector& coefficients, ComplexVector& roots);
    template <int N, class T>
    static void findRoots(const Vec<N, T>& coefficients, Vec<N - 1, Complex>& roots) {
        ComplexVector window(N - 1, &roots[0], true);
        findRoots(Vector_<T>(coefficients), window);
    }
};

} // namespace SimTK::inline carom_abi

namespace carom {

/// Simbody calls this Eigen, which is also the name of a namespace; see simmath/Eigen.h. The
/// vectors are columns of unit length.
class Eigensystem {
public:
    Eigensystem() = default;
    Eigensystem(const Matrix& A) { factor(A); }
    void factor(const Matrix& A);

    void getAllEigenValues(ComplexVector& values) const;
    void getAllEigenValuesAndVectors(ComplexVector& values, ComplexMatrix& vectors) const;
    // These two need a symmetric matrix. The values ascend, and the vectors are orthogonal.
    void getAllEigenValues(Vector& values) const;
    void getAllEigenValuesAndVectors(Vector& values, Matrix& vectors) const;

private:
    Matrix A_;
};

} // namespace carom
