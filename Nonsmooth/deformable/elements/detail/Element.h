// The mechanics of one linear tetrahedron.
//
// A corotational one has the deformation gradient F = R S, the strain S - I, and the stress of
// Hooke's law for that strain. Over a step, the first Piola-Kirchhoff stress
//
//     P = mean(F) inverse(mean(S)) Hooke(mean(S) - I)
//
// does work that equals the change in energy, and has no moment. That is the idea of Simo and
// Tarnow (ZAMP 43, 1992), and keeps a stiff body that spins from gaining energy.
#pragma once

#include "Nonsmooth/deformable/elements/Elasticity.h"
#include "SimTKcommon/values/Mat.h"

#include <array>
#include <string>

namespace carom::detail {

inline Mat33 symmetricPart(const Mat33& m) { return (m + ~m) / 2; }

struct ElementShape {
    explicit ElementShape(const std::array<Vec3, 4>& corners) {
        const Vec3 a = corners[1] - corners[0], b = corners[2] - corners[0],
                   c = corners[3] - corners[0];
        volume = dot(a, b % c) / 6;
        const Real scale = 1 / (6 * volume);
        gradients = {Vec3(0), scale * (b % c), scale * (c % a), scale * (a % b)};
        gradients[0] = -(gradients[1] + gradients[2] + gradients[3]);
    }

    /// Of a field with these values at the corners. A common offset costs it no digits.
    Mat33 gradientOf(const std::array<Vec3, 4>& values) const {
        Mat33 gradient(0);
        CAROM_FOR_UNROLLED(k, 3) gradient += (values[k + 1] - values[0]) * ~gradients[k + 1];
        return gradient;
    }

    std::array<Vec3, 4> gradients; ///< Of the shape functions.
    Real volume;
};

struct Hooke {
    explicit Hooke(const ElasticMaterial& material)
        : shear(material.youngsModulus / (2 * (1 + material.poissonsRatio))),
          lame(2 * shear * material.poissonsRatio / (1 - 2 * material.poissonsRatio)) {}

    Mat33 stressOf(const Mat33& strain) const {
        return 2 * shear * strain + Mat33(lame * strain.trace());
    }
    Real energyDensityOf(const Mat33& strain) const {
        return shear * strain.normSqr() + lame / 2 * square(strain.trace());
    }

    Real shear, lame;
};

/// Throws for one that no solid is made of.
void requireSound(const ElasticMaterial& material, const std::string& owner);

/// S, for an F whose determinant is positive.
Mat33 findStretch(const Mat33& F);

/// The stiffness between the corners of an element.
class ElementStiffness {
public:
    /// For an element that has turned by R.
    ElementStiffness(const ElementShape& shape, const Hooke& hooke, const Mat33& R, Real weight);
    /// Adds the effect of the stress on turning, which makes it the exact derivative of the
    /// corotational forces. Compression may then make it indefinite.
    void addTwist(const Mat33& R, const Mat33& S);

    Mat33 between(int a, int b) const {
        const Mat33 outer = turned_[a] * ~turned_[b];
        const Mat33 block = hooke_.lame * outer + hooke_.shear * ~outer +
                            hooke_.shear * dot(gradients_[a], gradients_[b]) * metric_;
        return scale_ *
               (hasTwist_ ? block - crossMat(turned_[a]) * twist_ * crossMat(turned_[b]) : block);
    }

private:
    Hooke hooke_;
    Real scale_;
    std::array<Vec3, 4> gradients_, turned_;
    Mat33 metric_; // R ~R. The mean R of a step is not quite a rotation.
    Mat33 twist_{0};
    bool hasTwist_ = false;
};

} // namespace carom::detail
