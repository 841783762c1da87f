// The lines of text that pass between Carom and a partner in another process.
#pragma once

#include "Simbody/cosimulation/Partner.h"

#include <optional>

namespace carom::detail::wire {

inline constexpr std::string_view Accept = "accept\n";

struct StepRequest {
    Real t0, t1;
    std::vector<BodyMotion> motions;
};

std::string writeStep(const StepRequest& request);
std::string writeLoads(const std::vector<SpatialVec>& loads);
// These give nothing if the line is of another form.
std::optional<StepRequest> readStep(std::string_view line);
std::optional<std::vector<SpatialVec>> readLoads(std::string_view line);

} // namespace carom::detail::wire
