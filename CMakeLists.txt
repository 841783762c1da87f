cmake_minimum_required(VERSION 3.22)
project(Carom VERSION 1.0.0 LANGUAGES CXX
        DESCRIPTION "A multibody engine with the interface of Simbody")

include(GNUInstallDirs)
include(cmake/Libraries.cmake)

option(CAROM_BUILD_PROGRAM "Build the carom program" ${PROJECT_IS_TOP_LEVEL})
option(CAROM_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(CAROM_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(CAROM_BUILD_PYTHON "Build the Python package" OFF)
option(CAROM_INSTALL "Add the install and package rules" ${PROJECT_IS_TOP_LEVEL})
option(CAROM_WERROR "Treat warnings as errors" OFF)
set(CAROM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_CXX_EXTENSIONS OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
endif()

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt 9 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(pugixml REQUIRED)
include(cmake/CaromQhull.cmake)
include(cmake/CaromSundials.cmake)

# In link order. Each library uses only those before it.
carom_add_library(common SimTKcommon)
carom_add_library(math Simmath)
include(cmake/Solvers.cmake)
carom_add_library(simbody Simbody)
include(cmake/Viewer.cmake)
carom_add_library(nonsmooth Nonsmooth EXCEPT Nonsmooth/solvers)
target_link_libraries(carom_common PRIVATE ZLIB::ZLIB pugixml::pugixml Threads::Threads)
target_link_libraries(carom_math PUBLIC carom_common PRIVATE Carom::Klu Carom::Qhull Carom::Sundials)
# Qhull's headers define macros with plain names.
set_source_files_properties(Simmath/geometry/detail/HullPolygons.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
carom_use_optional(carom_math Ipopt coinor-libipopt-dev "the InteriorPoint optimizer")
carom_use_optional(carom_math Nlopt libnlopt-dev "the LBFGS optimizers")
target_link_libraries(carom_simbody PUBLIC carom_math PRIVATE pugixml::pugixml)
target_link_libraries(carom_nonsmooth PUBLIC carom_simbody carom_solvers PRIVATE pugixml::pugixml)
# Vector registers are passed only between inlined functions, so their calling convention is moot.
target_compile_options(carom_simbody PRIVATE -ffp-contract=fast -Wno-psabi)
if(NOT CMAKE_UNITY_BUILD)
  # These are vectorized by hand. GCC's own attempt trades free broadcast loads for shuffles.
  file(GLOB passes Simbody/tree/detail/*.cpp Simbody/tree/BatchDynamics.cpp)
  set_source_files_properties(${passes} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
endif()
foreach(target carom_common carom_math carom_simbody)
  carom_compile_by_folder(${target})
endforeach()
# Apart from the Optimizer, so that only a program with one loads those two libraries.
set_source_files_properties(Simmath/optimizers/Differentiator.cpp Simmath/optimizers/detail/Differences.cpp
                            Simmath/optimizers/detail/FeasibleNewton.cpp PROPERTIES UNITY_GROUP linear)
# Its files are short and share their headers, and a step passes through many of them.
set_target_properties(carom_nonsmooth PROPERTIES UNITY_BUILD ON)
if(NOT CMAKE_UNITY_BUILD)
  set_target_properties(carom_nonsmooth PROPERTIES UNITY_BUILD_BATCH_SIZE 20)
endif()
# These stay apart, so that only a program with a Robot loads Assimp.
set_source_files_properties(Nonsmooth/robots/Robot.cpp Nonsmooth/robots/detail/LinkShapes.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
carom_use_optional(carom_nonsmooth Assimp libassimp-dev "COLLADA meshes")
# Its loops are short or sparse, and would spend more on the set-up of -O3's vector code than they gain.
target_compile_options(carom_nonsmooth PRIVATE $<$<CONFIG:Release>:-O2>)

add_library(Carom INTERFACE)
add_library(Carom::Carom ALIAS Carom)
target_link_libraries(Carom INTERFACE carom_nonsmooth)

if(CAROM_BUILD_PROGRAM)
  add_subdirectory(cli)
endif()
if(CAROM_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(CAROM_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CAROM_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CAROM_INSTALL)
  include(cmake/Install.cmake)
endif()
