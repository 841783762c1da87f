// The two namespaces of Carom, and its scalar type.
#pragma once

#if __cplusplus < 202002L
#error "Carom needs C++20. Compile with -std=c++20."
#endif

// Simbody's names. The inline namespace keeps their symbols apart from those of a real Simbody
// that is loaded into the same process.
namespace SimTK::inline carom_abi {
using Real = double;
} // namespace SimTK::inline carom_abi

// Everything that Simbody does not have. It is written in Simbody's vocabulary.
namespace carom {
using namespace SimTK;
namespace detail {}
} // namespace carom
