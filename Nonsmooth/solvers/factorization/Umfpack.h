// The UMFPACK back end. It is under the GPL, so only a program that asks for it links it.
#pragma once

#if !__has_include(<umfpack.h>)
#error "UMFPACK is missing. Install libsuitesparse-dev, and link Carom::Umfpack."
#endif

#include "Nonsmooth/solvers/factorization/SparseFactorization.h"

#include <Eigen/UmfPackSupport>

namespace carom {

inline std::unique_ptr<SparseFactorization> makeUmfpack() {
    return std::make_unique<EigenFactorization<Eigen::UmfPackLU<CscMatrix>>>();
}

} // namespace carom
