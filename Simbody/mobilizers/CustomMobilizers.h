// Joints of the user's own: from code, or from six Functions.
#pragma once

#include "SimTKcommon/utilities/Function.h"
#include "Simbody/mobilizers/MobilizedBody.h"

namespace carom::detail {
class CustomJoint;
} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// It adopts the Implementation, which the caller may go on using.
class MobilizedBody::Custom : public MobilizedBody {
public:
    class Implementation;

    Custom() = default;
    Custom(MobilizedBody& parent, Implementation* implementation, const Transform& X_PF,
           const Body& body, const Transform& X_BM, Direction direction = Forward);
    Custom(MobilizedBody& parent, Implementation* implementation, const Body& body,
           Direction direction = Forward)
        : Custom(parent, implementation, Transform(), body, Transform(), direction) {}
    Custom(MobilizedBody& parent, std::unique_ptr<Implementation> implementation,
           const Transform& X_PF, const Body& body, const Transform& X_BM,
           Direction direction = Forward);
    CAROM_DOWNCASTS(Custom, MobilizedBody)

    const Implementation& getImplementation() const;
    Implementation& updImplementation() { return const_cast<Implementation&>(getImplementation()); }

protected:
    using MobilizedBody::MobilizedBody;
};

/// Describes M in F, with vectors expressed in F, whether or not the mobilizer is reversed. The
/// velocity across the joint is H(q) u, and qdot = N(q) u.
class MobilizedBody::Custom::Implementation : public carom::StagedElement {
public:
    /// An angleCount of 4 says that q starts with a quaternion, or with three Euler angles if the
    /// State uses those. A joint with a quaternion, or with more q than u, must override the three
    /// N products.
    Implementation(SimbodyMatterSubsystem& matter, int nu, int nq, int angleCount = 0);
    virtual Implementation* clone() const;

    Vector getQ(const State& s) const { return body().getQAsVector(s); }
    Vector getU(const State& s) const { return body().getUAsVector(s); }
    Vector getQDot(const State& s) const;
    Vector getUDot(const State& s) const { return body().getUDotAsVector(s); }
    Vector getQDotDot(const State& s) const { return body().getQDotDotAsVector(s); }
    Transform getMobilizerTransform(const State& s) const;
    SpatialVec getMobilizerVelocity(const State& s) const;
    bool getUseEulerAngles(const State& s) const;
    void invalidateTopologyCache() const;

    /// Must take the coordinates from q, and not from the State.
    virtual Transform calcMobilizerTransformFromQ(const State& s, int nq, const Real* q) const = 0;
    virtual SpatialVec multiplyByHMatrix(const State& s, int nu, const Real* u) const = 0;
    virtual SpatialVec multiplyByHDotMatrix(const State& s, int nu, const Real* u) const = 0;
    // Carom does not call these two. They default to the transposes of those above.
    virtual void multiplyByHTranspose(const State& s, const SpatialVec& F, int nu, Real* f) const;
    virtual void multiplyByHDotTranspose(const State& s, const SpatialVec& F, int nu,
                                         Real* f) const;

    // These default to qdot = u.
    virtual void multiplyByN(const State& s, bool transpose, int nIn, const Real* in, int nOut,
                             Real* out) const;
    virtual void multiplyByNInv(const State& s, bool transpose, int nIn, const Real* in, int nOut,
                                Real* out) const;
    virtual void multiplyByNDot(const State& s, bool transpose, int nIn, const Real* in, int nOut,
                                Real* out) const;

    // These default to the nearest fit, searched for from the values that they are given.
    virtual void setQToFitTransform(const State& s, const Transform& X_FM, int nq, Real* q) const;
    virtual void setUToFitVelocity(const State& s, const SpatialVec& V_FM, int nu, Real* u) const;

private:
    friend class carom::detail::CustomJoint;
    const MobilizedBody& body() const;
    void requirePlainRates(const char* function) const;

    int nu_;
    int nq_;
    bool hasQuaternion_;
    const carom::detail::Mobilizer* joint_ = nullptr;
};

/// Three turns, each about an axis that those before it have moved, and three shifts along axes of
/// F. Each is a Function of the coordinates that it lists, and u is the derivative of q. The axes
/// default to x, y, z, x, y, z. It adopts the Functions.
class MobilizedBody::FunctionBased : public Custom {
public:
    using Functions = Array_<const Function*>;
    using Arguments = Array_<Array_<int>>;

    FunctionBased() = default;
    FunctionBased(MobilizedBody& parent, const Transform& X_PF, const Body& body,
                  const Transform& X_BM, int mobilityCount, const Functions& functions,
                  const Arguments& arguments, const Array_<Vec3>& axes,
                  Direction direction = Forward);
    FunctionBased(MobilizedBody& parent, const Transform& X_PF, const Body& body,
                  const Transform& X_BM, int mobilityCount, const Functions& functions,
                  const Arguments& arguments, Direction direction = Forward);
    FunctionBased(MobilizedBody& parent, const Body& body, int mobilityCount,
                  const Functions& functions, const Arguments& arguments, const Array_<Vec3>& axes,
                  Direction direction = Forward)
        : FunctionBased(parent, Transform(), body, Transform(), mobilityCount, functions, arguments,
                        axes, direction) {}
    FunctionBased(MobilizedBody& parent, const Body& body, int mobilityCount,
                  const Functions& functions, const Arguments& arguments,
                  Direction direction = Forward)
        : FunctionBased(parent, Transform(), body, Transform(), mobilityCount, functions, arguments,
                        direction) {}
    CAROM_DOWNCASTS(FunctionBased, MobilizedBody)
};

} // namespace SimTK::inline carom_abi
