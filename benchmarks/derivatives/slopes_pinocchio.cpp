// The same on Pinocchio 3.
#include <pinocchio/algorithm/aba-derivatives.hpp>
#include <pinocchio/algorithm/rnea-derivatives.hpp>

#include "cases.h"

namespace {

/// Only the joints that occur, which shortens the build and the dispatch.
template <class Scalar, int Options>
struct TwoJoints : pinocchio::JointCollectionDefaultTpl<Scalar, Options> {
    using JointModelVariant =
        boost::variant<pinocchio::JointModelRZ, pinocchio::JointModelFreeFlyer>;
    using JointDataVariant = boost::variant<pinocchio::JointDataRZ, pinocchio::JointDataFreeFlyer>;
};
using Model = pinocchio::ModelTpl<double, 0, TwoJoints>;

Eigen::Vector3d vectorOf(const bench::V3& v) { return Eigen::Vector3d(v.data()); }
Eigen::Quaterniond turnOf(const bench::Pose& pose) {
    const auto& [w, x, y, z] = pose.rotation;
    return {w, x, y, z};
}
pinocchio::SE3 frameOf(const bench::Pose& pose) { return {turnOf(pose), vectorOf(pose.origin)}; }

Model build(const bench::Tree& tree) {
    Model model;
    for (int count = 0; const bench::Link& link : bench::inJointFrames(tree.links)) {
        using Joint = Model::JointModel;
        const Joint joint = link.joint == bench::Joint::Pin
                                ? Joint(pinocchio::JointModelRZ())
                                : Joint(pinocchio::JointModelFreeFlyer());
        const pinocchio::Inertia central(link.mass, Eigen::Vector3d::Zero(),
                                         Eigen::Matrix3d(vectorOf(link.moments).asDiagonal()));
        model.appendBodyToJoint(
            model.addJoint(link.parent + 1, joint, frameOf(link.inboard), std::to_string(++count)),
            central, frameOf(link.principal));
    }
    return model;
}

} // namespace

int main() {
    for (const bench::Tree& tree : bench::derivativeTrees()) {
        const Model model = build(tree);
        Model::Data data(model);
        std::vector<Eigen::VectorXd> qs, vs;
        for (const std::vector<bench::JointState>& joints : tree.samples) {
            Eigen::VectorXd &q = qs.emplace_back(model.nq), &v = vs.emplace_back(model.nv);
            for (int j = 1; const bench::JointState& joint : joints) {
                if (model.nvs[j] == 1) {
                    q[model.idx_qs[j]] = joint.angle;
                    v[model.idx_vs[j]] = joint.w[2];
                } else {
                    const Eigen::Quaterniond turn = turnOf(joint.pose);
                    q.segment<7>(model.idx_qs[j]) << vectorOf(joint.pose.origin), turn.coeffs();
                    v.segment<6>(model.idx_vs[j]) << turn.inverse() * vectorOf(joint.v),
                        turn.inverse() * vectorOf(joint.w);
                }
                ++j;
            }
        }
        const Eigen::VectorXd input = Eigen::VectorXd::Ones(model.nv);
        const auto normOfUpper = [](const auto& half) {
            return Eigen::MatrixXd(half.template selfadjointView<Eigen::Upper>()).norm();
        };
        bench::print(
            "fd_" + tree.name,
            bench::overSamples(
                [&](int k) { pinocchio::computeABADerivatives(model, data, qs[k], vs[k], input); },
                [&](int) {
                    return sumOfNorms(tree, data.ddq_dq.norm(), data.ddq_dv.norm(),
                                      normOfUpper(data.Minv));
                }));
        bench::print(
            "id_" + tree.name,
            bench::overSamples(
                [&](int k) { pinocchio::computeRNEADerivatives(model, data, qs[k], vs[k], input); },
                [&](int) {
                    return sumOfNorms(tree, data.dtau_dq.norm(), data.dtau_dv.norm(),
                                      normOfUpper(data.M));
                }));
    }
}
