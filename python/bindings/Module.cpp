// The module carom._core, and its exceptions.
#include "Bindings.h"

void carom::python::warn(const std::vector<std::string>& sentences) {
    for (const std::string& sentence : sentences)
        if (PyErr_WarnFormat(PyExc_UserWarning, 1, "%s", sentence.c_str()) != 0)
            throw py::error_already_set();
}

PYBIND11_MODULE(_core, module) {
    using namespace carom::python;
    module.attr("__version__") = CAROM_VERSION;
    py::register_exception<SimTK::Exception::Base>(module, "Error", PyExc_RuntimeError);
    py::register_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(std::move(thrown));
        } catch (const PythonFailure& failure) {
            std::rethrow_exception(failure.original);
        }
    });
    bindStates(module);
    bindStepping(module);
    bindMultibody(module);
    bindGraph(module);
    bindAnalyses(module);
    bindSolvers(module);
}
