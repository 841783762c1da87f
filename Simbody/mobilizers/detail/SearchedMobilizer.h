// Fitting a pose, for mobilizers that have no formula for it.
#pragma once

#include "Simbody/mobilizers/detail/Mobilizer.h"

#include <functional>

namespace carom::detail {

/// Moves q from where it is to the nearest minimum of the distance between poseOf(q) and the
/// target, in radians and metres. It stays in the least-squares sense where the target cannot be
/// reached.
void searchForPose(const std::function<Transform(const Real*)>& poseOf, const Transform& target,
                   int nq, Real* q);

/// A mobilizer that can only fit a whole pose. To fit one part, it aims to keep the other.
class SearchedMobilizer : public Mobilizer {
public:
    using Mobilizer::Mobilizer;

    virtual Transform calcOwnPose(Coordinates q) const = 0;
    void fitOwnTransform(const Transform& X, WritableCoordinates q) const override = 0;
    void fitOwnRotation(const Rotation& R, WritableCoordinates q) const final {
        fitOwnTransform({R, calcOwnPose(q).p()}, q);
    }
    void fitOwnTranslation(const Vec3& p, WritableCoordinates q, bool) const final {
        fitOwnTransform({calcOwnPose(q).R(), p}, q);
    }
};

} // namespace carom::detail
