# libcarom_solvers, with the optional libraries that are present.
include(${CMAKE_CURRENT_LIST_DIR}/CaromSolverLibraries.cmake)
find_package(Threads REQUIRED)

carom_add_library(solvers Nonsmooth/solvers)
add_library(Carom::Solvers ALIAS carom_solvers)
set_target_properties(carom_solvers PROPERTIES EXPORT_NAME Solvers)
target_link_libraries(carom_solvers PUBLIC carom_common Eigen3::Eigen PRIVATE Carom::Klu Threads::Threads)
target_compile_options(carom_solvers PRIVATE -ffp-contract=fast)
# Eigen would otherwise handle three numbers as two and one, which stalls the loads that follow.
target_compile_definitions(carom_solvers PRIVATE EIGEN_UNALIGNED_VECTORIZE=0)
if(CAROM_SANITIZE) # Optimizing Eigen with their checks takes ten minutes, which the tests do not win back.
  target_compile_options(carom_solvers PRIVATE -O0)
endif()
# Most of a file's time goes to Eigen's templates, which a batch instantiates once.
set_target_properties(carom_solvers PROPERTIES UNITY_BUILD ON)
# These stay apart, so that a program loads Clp, with its BLAS, and HDF5 only if it uses them.
set_source_files_properties(Nonsmooth/solvers/optimization/Simplex.cpp Nonsmooth/solvers/files/Fclib.cpp
                            Nonsmooth/solvers/files/detail/Hdf5File.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set(CAROM_SOLVER_LIBRARIES Klu)
set(CAROM_SOLVER_PACKAGES libeigen3-dev libsuitesparse-dev)
macro(carom_use_optional name package feature)
  string(TOUPPER ${name} upper)
  option(CAROM_WITH_${upper} "Use ${package} for ${feature}, if it is installed" ON)
  if(CAROM_WITH_${upper} AND TARGET Carom::${name})
    target_link_libraries(carom_solvers PRIVATE Carom::${name})
    target_compile_definitions(carom_solvers PRIVATE CAROM_HAS_${upper})
    list(APPEND CAROM_SOLVER_LIBRARIES ${name})
    list(APPEND CAROM_SOLVER_PACKAGES ${package})
  elseif(CAROM_WITH_${upper})
    message(NOTICE "Carom is built without ${feature}. To have it, install ${package}.")
  endif()
endmacro()
carom_use_optional(Hdf5 libhdf5-dev "FCLIB support")
carom_use_optional(Clp coinor-libclp-dev "the simplex method")
