// The SuperLU back end. Only a program that asks for it links it.
#pragma once

#if !__has_include(<slu_util.h>)
#error "SuperLU is missing. Install libsuperlu-dev, and link Carom::SuperLu."
#endif

#include "Nonsmooth/solvers/factorization/SparseFactorization.h"

#include <Eigen/SuperLUSupport>

namespace carom {

inline std::unique_ptr<SparseFactorization> makeSuperLu() {
    return std::make_unique<EigenFactorization<Eigen::SuperLU<CscMatrix>>>();
}

} // namespace carom
