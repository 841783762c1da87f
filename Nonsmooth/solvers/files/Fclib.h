// Friction problems in the HDF5 format of FCLIB (Acary, Brémond, Koziara and Pérignon, INRIA report
// RT-0444, 2014). HDF5 is optional: without it these functions throw an error that says so.
#pragma once

#include "Nonsmooth/solvers/friction/FrictionProblem.h"

#include <filesystem>
#include <variant>

namespace carom {

using FclibProblem = std::variant<FrictionProblem, GlobalFrictionProblem>;

/// An M of which only one triangle is stored is mirrored. Stored solutions and guesses are ignored,
/// and equality constraints are refused. The limits are MaxMatrixOrder and MaxMatrixEntries.
FclibProblem readFclib(const std::filesystem::path& path);

/// A file that exists is replaced only once the new one is whole.
void writeFclib(const std::filesystem::path& path, const FclibProblem& problem);

bool hasFclib();

} // namespace carom
