#include "Nonsmooth/deformable/elements/detail/Element.h"

#include "SimTKcommon/errors/detail/Parameters.h"

namespace carom::detail {

void requireSound(const ElasticMaterial& material, const std::string& owner) {
    requireAboveZero("Young's modulus", owner.c_str(), material.youngsModulus);
    if (!(material.poissonsRatio > -1 && material.poissonsRatio < 0.5))
        failArgument("The Poisson's ratio of {} is {}. Give a number above -1 and below 0.5.",
                     owner, Shown{material.poissonsRatio});
    requireMagnitude("density", owner.c_str(), material.density);
    requireMagnitude("damping", owner.c_str(), material.damping);
}

// Newton's method for the polar decomposition (Higham, SIAM J. Sci. Stat. Comput. 7, 1986), on the
// columns of R. Each change is about half the square of the last.
Mat33 findStretch(const Mat33& F) {
    std::array<Vec3, 3> R{F.col(0), F.col(1), F.col(2)};
    for (int iteration = 0; iteration < 100; ++iteration) {
        const std::array<Vec3, 3> cofactors{R[1] % R[2], R[2] % R[0], R[0] % R[1]};
        const Real scale = 0.5 / dot(R[0], cofactors[0]);
        Real squares = 0;
        CAROM_FOR_UNROLLED(k, 3) {
            const Vec3 change = scale * cofactors[k] - 0.5 * R[k];
            R[k] += change;
            squares += change.normSqr();
        }
        if (squares < Eps) break;
    }
    return symmetricPart(~Mat33(R[0], R[1], R[2]) * F);
}

ElementStiffness::ElementStiffness(const ElementShape& shape, const Hooke& hooke, const Mat33& R,
                                   Real weight)
    : hooke_(hooke), scale_(weight * shape.volume), gradients_(shape.gradients), metric_(R * ~R) {
    CAROM_FOR_UNROLLED(k, 4) turned_[k] = R * gradients_[k];
}

// A change dF turns R by inverse(trace(S) I - S) times the axial vector of ~R dF - ~dF R.
void ElementStiffness::addTwist(const Mat33& R, const Mat33& S) {
    const Real factor = hooke_.lame * (S.trace() - 3) - 2 * hooke_.shear;
    twist_ =
        symmetricPart(R * (factor * (Mat33(S.trace()) - S).invert() + Mat33(hooke_.shear)) * ~R);
    hasTwist_ = true;
}

} // namespace carom::detail
