// The iteration of Aberth and Ehrlich (Bini, Numerical Algorithms 13, 1996). Unlike the eigenvalues
// of a companion matrix, it gives small roots their full precision beside large ones.
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/linear/Eigensystem.h"

namespace SimTK::inline carom_abi {

namespace {

struct RootTrial {
    Complex newtonStep;
    bool isRoot; ///< The value is within the rounding of its own evaluation.
};

/// Outside the unit circle it evaluates the reversed polynomial at 1 / z, which cannot overflow.
RootTrial tryRoot(const ComplexVector& c, Complex z) {
    const int n = c.size() - 1;
    const bool isOutside = std::abs(z) > 1;
    const Complex x = isOutside ? 1.0 / z : z;
    Complex value = 0, slope = 0;
    Real bound = 0;
    for (int k = 0; k <= n; ++k) {
        slope = slope * x + value;
        value = value * x + c[isOutside ? n - k : k];
        bound = bound * std::abs(x) + std::abs(value);
    }
    return {isOutside ? z * value / (Real(n) * value - x * slope) : value / slope,
            std::abs(value) <= 4 * Eps * bound};
}

/// On circles whose radii come from the upper convex hull of the coefficients' logarithms.
void guessRoots(const ComplexVector& c, ComplexVector& roots) {
    for (int first = 0, last = 0; first < roots.size(); first = last) {
        Real steepest = -Infinity;
        for (int k = first + 1; k < c.size(); ++k)
            if (const Real slope =
                    (std::log(std::abs(c[k])) - std::log(std::abs(c[first]))) / (k - first);
                slope >= steepest) {
                steepest = slope;
                last = k;
            }
        for (int k = first; k < last; ++k) // The offset avoids every symmetry of the roots.
            roots[k] =
                std::polar(std::exp(steepest), 2 * Pi * (k - first) / (last - first) + 0.7 + first);
    }
}

void refineRoots(const ComplexVector& c, ComplexVector& roots) {
    std::vector<char> isDone(roots.size());
    for (int sweep = 0, left = roots.size(); left > 0; ++sweep) {
        if (sweep > 1000)
            carom::detail::fail("PolynomialRootFinder: {} of {} roots are beyond the range of "
                                "numbers. Scale the variable.",
                                left, roots.size());
        for (int i = 0; i < roots.size(); ++i) {
            if (isDone[i] != 0) continue;
            const auto [newtonStep, isRoot] = tryRoot(c, roots[i]);
            Complex repulsion = 0;
            for (int j = 0; j < roots.size(); ++j)
                if (j != i) repulsion += 1.0 / (roots[i] - roots[j]);
            const Complex next = roots[i] - 1.0 / (1.0 / newtonStep - repulsion);
            if (!isRoot || tryRoot(c, next).isRoot) roots[i] = next;
            isDone[i] = isRoot ? 1 : 0;
            left -= isDone[i];
        }
    }
}

/// Each root is real, or the mirror image of whichever later one is nearest to that.
void pairConjugates(ComplexVector& roots) {
    for (int i = 0; i < roots.size(); ++i) {
        const Complex image = std::conj(roots[i]);
        const auto nearest = std::ranges::min_element(
            roots.begin() + i, roots.end(), {}, [&](Complex z) { return std::abs(z - image); });
        if (nearest == roots.begin() + i || std::abs(*nearest - image) > std::abs(image.imag())) {
            roots[i] = image.real();
        } else {
            *nearest = roots[i + 1];
            roots[++i] = image;
        }
    }
}

} // namespace

void PolynomialRootFinder::findRoots(const ComplexVector& coefficients, ComplexVector& roots) {
    if (coefficients.size() < 2 || !coefficients.isFinite())
        carom::detail::failArgument(
            "PolynomialRootFinder was given {} coefficients{}. Give two or more finite ones.",
            coefficients.size(), coefficients.isFinite() ? "" : " with NaN or infinity");
    if (coefficients[0] == 0.0)
        carom::detail::fail<ZeroLeadingCoefficient>(
            "PolynomialRootFinder: the first coefficient is 0. Leave it out.");
    int degree = coefficients.size() - 1;
    while (coefficients[degree] == 0.0) --degree; // These give roots at zero.
    const ComplexVector rest = coefficients(0, degree + 1);
    ComplexVector found(degree);
    guessRoots(rest, found);
    refineRoots(rest, found);
    found.resizeKeep(coefficients.size() - 1);
    roots = found;
}

void PolynomialRootFinder::findRoots(const Vector& coefficients, ComplexVector& roots) {
    ComplexVector widened(coefficients.size());
    std::ranges::copy(coefficients, widened.begin());
    findRoots(widened, roots);
    pairConjugates(roots);
}

} // namespace SimTK::inline carom_abi
