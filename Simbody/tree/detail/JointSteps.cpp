#include "Simbody/tree/detail/JointSteps.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <map>

namespace carom::detail {

namespace {

const std::map<MobilizerType, std::vector<JointStep>>& stepsByType() {
    constexpr auto Turn = JointStep::Kind::Turn, Slide = JointStep::Kind::Slide,
                   Ball = JointStep::Kind::Ball;
    static const std::map<MobilizerType, std::vector<JointStep>> table{
        {MobilizerType::Weld, {}},
        {MobilizerType::Pin, {{Turn, 2, 0, 0}}},
        {MobilizerType::Slider, {{Slide, 0, 0, 0}}},
        {MobilizerType::Universal, {{Turn, 0, 0, 0}, {Turn, 1, 1, 1}}},
        {MobilizerType::Cylinder, {{Turn, 2, 0, 0}, {Slide, 2, 1, 1}}},
        {MobilizerType::BendStretch, {{Turn, 2, 0, 0}, {Slide, 0, 1, 1}}},
        {MobilizerType::Planar, {{Slide, 0, 1, 1}, {Slide, 1, 2, 2}, {Turn, 2, 0, 0}}},
        {MobilizerType::Gimbal, {{Turn, 0, 0, 0}, {Turn, 1, 1, 1}, {Turn, 2, 2, 2}}},
        {MobilizerType::Translation, {{Slide, 0, 0, 0}, {Slide, 1, 1, 1}, {Slide, 2, 2, 2}}},
        {MobilizerType::Bushing,
         {{Slide, 0, 3, 3},
          {Slide, 1, 4, 4},
          {Slide, 2, 5, 5},
          {Turn, 0, 0, 0},
          {Turn, 1, 1, 1},
          {Turn, 2, 2, 2}}},
        {MobilizerType::Ball, {{Ball, 0, 0, 0}}},
        {MobilizerType::Free,
         {{Slide, 0, 3, 4}, {Slide, 1, 4, 5}, {Slide, 2, 5, 6}, {Ball, 0, 0, 0}}}};
    return table;
}

} // namespace

bool hasSteps(const Joint& joint) {
    return !joint.mobilizer->isReversed && stepsByType().contains(joint.mobilizer->traits().type);
}

std::vector<std::vector<JointStep>> listSteps(const Tree& tree, const char* caller) {
    std::vector<std::vector<JointStep>> steps(tree.size());
    for (int b = 1; b < tree.size(); ++b) {
        const Joint& joint = tree.joints[b];
        if (!hasSteps(joint))
            failArgument("{} cannot take {}. Use joints that are not reversed, and of these kinds: "
                         "Weld, Pin, Slider, "
                         "Universal, Cylinder, BendStretch, Planar, Gimbal, Translation, Bushing, "
                         "Ball and Free.",
                         caller, joint.mobilizer->describe());
        for (const auto [kind, axis, u, q] : stepsByType().at(joint.mobilizer->traits().type))
            steps[b].push_back({kind, axis, joint.u + u, joint.q + q});
    }
    return steps;
}

} // namespace carom::detail
