#include "Simbody/cosimulation/detail/Wire.h"

#include "SimTKcommon/files/detail/Words.h"

#include <fmt/format.h>

namespace carom::detail::wire {

namespace {

constexpr std::size_t NumbersInMotion = 24, NumbersInLoad = 6;

void append(std::string& line, const Vec3& v) {
    line += fmt::format(" {} {} {}", v[0], v[1], v[2]);
}

/// The numbers after the keyword.
std::optional<std::vector<Real>> readNumbers(std::string_view line, std::string_view keyword) {
    std::vector<Real> numbers;
    bool isFirst = true, isSound = false;
    forEachWord(line, " \t\r\n", [&](std::string_view word) {
        if (std::exchange(isFirst, false)) isSound = word == keyword;
        else isSound = isSound && convertWord(word, numbers.emplace_back()) == std::errc();
    });
    return isSound ? std::optional(numbers) : std::nullopt;
}

} // namespace

std::string writeStep(const StepRequest& request) {
    std::string line = fmt::format("step {} {}", request.t0, request.t1);
    for (const auto& [pose, velocity, acceleration] : request.motions)
        for (const Vec3& v : {pose.p(), Vec3(pose.x()), Vec3(pose.y()), Vec3(pose.z()), velocity[0],
                              velocity[1], acceleration[0], acceleration[1]})
            append(line, v);
    return line + '\n';
}

std::string writeLoads(const std::vector<SpatialVec>& loads) {
    std::string line = "loads";
    for (const SpatialVec& load : loads)
        for (const int half : {0, 1}) append(line, load[half]);
    return line + '\n';
}

std::optional<StepRequest> readStep(std::string_view line) {
    const auto numbers = readNumbers(line, "step");
    if (!numbers || numbers->size() % NumbersInMotion != 2) return {};
    StepRequest request{(*numbers)[0], (*numbers)[1], {}};
    for (std::size_t first = 2; first < numbers->size(); first += NumbersInMotion) {
        const auto at = [&](std::size_t k) { return Vec3(&(*numbers)[first + 3 * k]); };
        request.motions.push_back({Transform(Rotation(Mat33(at(1), at(2), at(3)), true), at(0)),
                                   {at(4), at(5)},
                                   {at(6), at(7)}});
    }
    return request;
}

std::optional<std::vector<SpatialVec>> readLoads(std::string_view line) {
    const auto numbers = readNumbers(line, "loads");
    if (!numbers || numbers->size() % NumbersInLoad != 0) return {};
    std::vector<SpatialVec> loads;
    for (std::size_t first = 0; first < numbers->size(); first += NumbersInLoad)
        loads.emplace_back(Vec3(&(*numbers)[first]), Vec3(&(*numbers)[first + 3]));
    return loads;
}

} // namespace carom::detail::wire
