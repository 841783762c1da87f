#include "Simbody/cosimulation/detail/Wire.h"

#include <fmt/format.h>

#include <charconv>

namespace carom::detail::wire {

namespace {

constexpr std::size_t NumbersInMotion = 24, NumbersInLoad = 6;

void append(std::string& line, const Vec3& v) {
    line += fmt::format(" {} {} {}", v[0], v[1], v[2]);
}

/// The numbers after the keyword.
std::optional<std::vector<Real>> readNumbers(std::string_view line, std::string_view keyword) {
    constexpr std::string_view Spaces = " \t\r\n";
    std::vector<Real> numbers;
    bool hasKeyword = false;
    for (std::size_t at = 0; (at = line.find_first_not_of(Spaces, at)) != line.npos;) {
        const std::string_view word = line.substr(at, line.find_first_of(Spaces, at) - at);
        at += word.size();
        if (!std::exchange(hasKeyword, true)) {
            if (word != keyword) return {};
            continue;
        }
        const char* const last = word.data() + word.size();
        const auto [end, error] = std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0),
                                                  last, numbers.emplace_back());
        if (error != std::errc() || end != last) return {};
    }
    return hasKeyword ? std::optional(numbers) : std::nullopt;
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
