// The matrices behind a static solve, for other solvers and for benchmarks. This header needs
// Eigen.
#pragma once

#include "Nonsmooth/deformable/DeformableSubsystem.h"
#include "Nonsmooth/solvers/elastic/ElasticContact.h"

namespace carom {

/// That for the move from the State to rest, with a row for each contact whose gap is within the
/// reach. Its unknowns are those nodes, body by body, that the supports leave some freedom.
ElasticContactProblem makeStaticProblem(const DeformableSubsystem& deformables, const State& state,
                                        Real reach);

} // namespace carom
