#pragma once

#include "Nonsmooth/solvers/core/EigenTypes.h"

#include <random>

namespace carom::detail {

/// Random numbers from -1 to 1, which are the same in every solve and on every machine.
class RestartPoints {
public:
    Real next() { return 2 * Real(engine_()) / std::minstd_rand::max() - 1; }
    DenseVector vector(int size) {
        DenseVector values(size);
        for (Real& value : values) value = next();
        return values;
    }

private:
    std::minstd_rand engine_;
};

} // namespace carom::detail
