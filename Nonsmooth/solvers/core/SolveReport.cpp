#include "Nonsmooth/solvers/core/SolveReport.h"

namespace carom {

std::string_view toString(SolveStatus status) {
    switch (status) {
    case SolveStatus::Converged: return "converged";
    case SolveStatus::IterationLimit: return "iteration limit";
    case SolveStatus::TimeLimit: return "time limit";
    case SolveStatus::Canceled: return "canceled";
    case SolveStatus::Stalled: return "stalled";
    case SolveStatus::Infeasible: return "infeasible";
    case SolveStatus::Unbounded: return "unbounded";
    }
    return "unknown";
}

namespace detail {
template <int alignment> void buildCaromAndThisProgramWithTheSameMarchFlags() {}
template void buildCaromAndThisProgramWithTheSameMarchFlags<EIGEN_DEFAULT_ALIGN_BYTES>();
} // namespace detail

} // namespace carom
