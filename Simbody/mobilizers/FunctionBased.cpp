#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/mobilizers/CustomMobilizers.h"
#include "Simbody/mobilizers/detail/SearchedMobilizer.h"

#include <algorithm>

namespace carom::detail {

namespace {

/// One turn or shift, as a Function of some of the joint's coordinates.
class AxisFunction {
public:
    static constexpr int MostArguments = 6;

    AxisFunction(const Function& function, const Array_<int>& arguments)
        : function_(&function), arguments_(arguments.begin(), arguments.end()) {
        for (int i = 0; i < count(); ++i) {
            firstDerivatives_.push_back({i});
            for (int j = 0; j <= i; ++j) secondDerivatives_.push_back({i, j});
        }
    }

    Real value(Coordinates q) const {
        return withArgument(q, [&](const Vector& x) { return function_->calcValue(x); });
    }
    /// By each of the joint's coordinates.
    Vec6 gradient(Coordinates q) const {
        return withArgument(q, [&](const Vector& x) {
            Vec6 slopes(0);
            for (int i = 0; i < count(); ++i)
                slopes[arguments_[i]] += function_->calcDerivative(firstDerivatives_[i], x);
            return slopes;
        });
    }
    /// Its second derivative in time when the speeds do not change.
    Real bias(Coordinates q, const Real* u) const {
        return withArgument(q, [&](const Vector& x) {
            Real sum = 0;
            for (const Array_<int>& by : secondDerivatives_)
                sum += (by[0] == by[1] ? 1 : 2) * function_->calcDerivative(by, x) *
                       u[arguments_[by[0]]] * u[arguments_[by[1]]];
            return sum;
        });
    }

private:
    int count() const { return static_cast<int>(arguments_.size()); }
    template <class Use>
    std::invoke_result_t<Use, const Vector&> withArgument(Coordinates q, Use use) const {
        std::array<Real, MostArguments> values{};
        for (int i = 0; i < count(); ++i) values[i] = q[arguments_[i]];
        return use(Vector(count(), values.data(), true));
    }

    const Function* function_;
    std::vector<int> arguments_;
    std::vector<Array_<int>> firstDerivatives_;
    std::vector<Array_<int>> secondDerivatives_;
};

void requireAxisFunction(int axis, const Function* function, const Array_<int>& arguments,
                         int mobilityCount) {
    if (!function)
        failArgument("Function {} of a FunctionBased mobilizer is null. Give a Function::Constant "
                     "for no motion.",
                     axis);
    if (arguments.size() > AxisFunction::MostArguments)
        failArgument(
            "Function {} of a FunctionBased mobilizer is given {} coordinates. Give it {} at most.",
            axis, arguments.size(), AxisFunction::MostArguments);
    if (function->getArgumentSize() != static_cast<int>(arguments.size()))
        failArgument("Function {} of a FunctionBased mobilizer has an argument of size {}, and is "
                     "given {} coordinates. Make the two agree.",
                     axis, function->getArgumentSize(), arguments.size());
    if (!arguments.empty() && function->getMaxDerivativeOrder() < 2)
        failArgument(
            "Function {} of a FunctionBased mobilizer has derivatives only to order {}. Give it 2.",
            axis, function->getMaxDerivativeOrder());
    for (const int coordinate : arguments)
        requireIndex("A coordinate of a FunctionBased mobilizer", coordinate, mobilityCount);
}

class FunctionBasedJoint final : public SearchedMobilizer {
public:
    FunctionBasedJoint(int mobilityCount, const Array_<const Function*>& functions,
                       const Array_<Array_<int>>& arguments, const Array_<Vec3>& axes)
        : SearchedMobilizer({MobilizerType::FunctionBased, "FunctionBased", mobilityCount}) {
        for (const Function* function : functions) // One may serve several axes.
            if (std::ranges::find(owned_, function, &Owned::get) == owned_.end())
                owned_.emplace_back(function);
        if (mobilityCount < 0 || mobilityCount > 6)
            failArgument("A FunctionBased mobilizer cannot have {} mobilities. Give it up to 6.",
                         mobilityCount);
        requireSize("The functions of a FunctionBased mobilizer", functions.size(), 6);
        requireSize("The lists of coordinates of a FunctionBased mobilizer", arguments.size(), 6);
        requireSize("The axes of a FunctionBased mobilizer", axes.size(), 6);
        for (int k = 0; k < 6; ++k) {
            requireAxisFunction(k, functions[k], arguments[k], mobilityCount);
            functions_.emplace_back(*functions[k], arguments[k]);
            axes_[k] = UnitVec3(axes[k]);
            if (!axes_[k].isFinite())
                failArgument("Axis {} of a FunctionBased mobilizer is ({}, {}, {}). Give a finite "
                             "direction.",
                             k, Shown{axes[k][0]}, Shown{axes[k][1]}, Shown{axes[k][2]});
        }
    }

    Transform calcOwnPose(Coordinates q) const override { return place(q).X; }

    JointMotion calcOwnMotion(Coordinates q) const override {
        const Placement placed = place(q);
        JointMotion motion{placed.X, {}};
        motion.H.fill(SpatialVec(Vec3(0)));
        for (int k = 0; k < 6; ++k) {
            const Vec6 slopes = functions_[k].gradient(q);
            for (int i = 0; i < traits().nu; ++i) motion.H[i][k / 3] += slopes[i] * placed.axes[k];
        }
        return motion;
    }

    SpatialVec calcOwnBias(const JointMotion&, Coordinates q, const Real* u) const override {
        const Placement placed = place(q);
        SpatialVec bias(Vec3(0));
        for (int k = 0; k < 6; ++k) bias[k / 3] += functions_[k].bias(q, u) * placed.axes[k];
        Vec3 w(0); // Each turn carries the axes of those after it.
        for (int k = 0; k < 3; ++k) {
            const Vec6 slopes = functions_[k].gradient(q);
            Vec3 own(0);
            for (int i = 0; i < traits().nu; ++i) own += slopes[i] * u[i] * placed.axes[k];
            bias[0] += w % own;
            w += own;
        }
        return bias;
    }

    void fitOwnTransform(const Transform& X, WritableCoordinates q) const override {
        searchForPose([this](const Real* x) { return calcOwnPose({x, false}); }, X, traits().nq,
                      q.q);
    }

private:
    using Owned = std::unique_ptr<const Function>;
    struct Placement {
        Transform X;
        std::array<Vec3, 6> axes; ///< In F.
    };

    Placement place(Coordinates q) const {
        Placement placed;
        for (int k = 0; k < 6; ++k) {
            const Real amount = functions_[k].value(q);
            placed.axes[k] = k < 3 ? placed.X.R() * Vec3(axes_[k]) : Vec3(axes_[k]);
            if (k >= 3) placed.X.updP() += amount * axes_[k];
            else if (amount != 0) placed.X.updR() *= Rotation(amount, axes_[k]);
        }
        return placed;
    }

    std::vector<Owned> owned_;
    std::vector<AxisFunction> functions_;
    std::array<UnitVec3, 6> axes_;
};

} // namespace

} // namespace carom::detail

namespace SimTK::inline carom_abi {

MobilizedBody::FunctionBased::FunctionBased(MobilizedBody& parent, const Transform& X_PF,
                                            const Body& body, const Transform& X_BM,
                                            int mobilityCount, const Functions& functions,
                                            const Arguments& arguments, const Array_<Vec3>& axes,
                                            Direction direction)
    : Custom(std::make_unique<carom::detail::FunctionBasedJoint>(mobilityCount, functions,
                                                                 arguments, axes),
             parent, X_PF, body, X_BM, direction) {}

MobilizedBody::FunctionBased::FunctionBased(MobilizedBody& parent, const Transform& X_PF,
                                            const Body& body, const Transform& X_BM,
                                            int mobilityCount, const Functions& functions,
                                            const Arguments& arguments, Direction direction)
    : FunctionBased(parent, X_PF, body, X_BM, mobilityCount, functions, arguments,
                    {Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1), Vec3(1, 0, 0), Vec3(0, 1, 0),
                     Vec3(0, 0, 1)},
                    direction) {}

bool MobilizedBody::FunctionBased::isInstanceOf(const MobilizedBody& handle) {
    return hasType(handle, carom::detail::MobilizerType::FunctionBased);
}

} // namespace SimTK::inline carom_abi
