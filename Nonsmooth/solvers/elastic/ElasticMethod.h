// How a problem of elastic contact is solved. This header needs no Eigen.
#pragma once

namespace carom {

struct ElasticMethod {
    enum class Form {
        Mpcg,        ///< Filters every iteration (Baraff and Witkin, 1998).
        Prefiltered, ///< Filters the system (Tamstorf, Jones and McCormick, 2015).
    };
    enum class Preconditioner { Multigrid, BlockJacobi };
    enum class Device { Cpu, Cuda };

    Form form = Form::Mpcg;
    Preconditioner preconditioner = Preconditioner::Multigrid;
    Device device = Device::Cpu;
};

/// Was Carom built with CUDA, and is there a GPU?
bool hasCudaDevice();

} // namespace carom
