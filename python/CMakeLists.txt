# The Python package. It is laid out in this build folder as it is installed.
find_package(Python3 3.10 COMPONENTS Interpreter Development.Module)
if(Python3_FOUND)
  find_package(pybind11 2.10 CONFIG QUIET)
endif()
if(NOT pybind11_FOUND)
  message(FATAL_ERROR "CAROM_BUILD_PYTHON needs Python's headers and pybind11. Install python3-dev and pybind11-dev.")
endif()

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
pybind11_add_module(carom_python NO_EXTRAS ${sources})
carom_configure_target(carom_python)
set_target_properties(carom_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY carom UNITY_BUILD ON)
target_link_libraries(carom_python PRIVATE Carom::Carom Carom::Solvers)
target_compile_definitions(carom_python PRIVATE CAROM_VERSION="${PROJECT_VERSION}")
# Its time is spent in the libraries, and pybind11 is slow to optimize.
target_compile_options(carom_python PRIVATE $<IF:$<BOOL:${BUILD_TESTING}>,-O0,-O1>)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(carom_python PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
endif()

foreach(file __init__.py _core.pyi events.py py.typed)
  configure_file(carom/${file} carom/${file} COPYONLY)
endforeach()
