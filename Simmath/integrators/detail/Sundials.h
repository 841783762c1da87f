// Ownership of SUNDIALS objects, and the differences between its versions 6 and 7.
#pragma once

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/values/Vector.h"

#include <nvector/nvector_serial.h>
#include <sundials/sundials_context.h>
#include <sundials/sundials_linearsolver.h>
#include <sundials/sundials_nonlinearsolver.h>

#include <memory>

namespace carom::detail {

struct SundialsDeleter {
    void operator()(SUNContext context) const { SUNContext_Free(&context); }
    void operator()(N_Vector vector) const { N_VDestroy(vector); }
    void operator()(SUNMatrix matrix) const { SUNMatDestroy(matrix); }
    void operator()(SUNLinearSolver solver) const { SUNLinSolFreeEmpty(solver); }
    void operator()(SUNNonlinearSolver solver) const { SUNNonlinSolFree(solver); }
};
template <class Pointer>
using SundialsPointer = std::unique_ptr<std::remove_pointer_t<Pointer>, SundialsDeleter>;

template <class Pointer> SundialsPointer<Pointer> own(Pointer made) {
    if (!made) throw std::bad_alloc();
    return SundialsPointer<Pointer>(made);
}

inline void requireSuccess(int status, const char* call) {
    if (status < 0)
        fail("SUNDIALS refused {} with status {}. Please report this as a fault in Carom.", call,
             status);
}

/// A context that prints nothing. In version 6 each solver must be silenced too.
inline SundialsPointer<SUNContext> makeSundialsContext() {
    SUNContext context = nullptr;
#if SUNDIALS_VERSION_MAJOR >= 7
    requireSuccess(SUNContext_Create(SUN_COMM_NULL, &context), "SUNContext_Create");
    SUNContext_ClearErrHandlers(context);
#else
    requireSuccess(SUNContext_Create(nullptr, &context), "SUNContext_Create");
#endif
    return own(context);
}

inline Vector windowOn(N_Vector vector) {
    return {static_cast<int>(NV_LENGTH_S(vector)), NV_DATA_S(vector), true};
}

SundialsPointer<N_Vector> makeSundialsVector(int size, SUNContext context);

} // namespace carom::detail
