# find_package(Carom) gives the targets Carom::Carom and Carom::Solvers.
include(CMakeFindDependencyMacro)
find_dependency(fmt 9)
find_dependency(Eigen3 NO_MODULE)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/CaromSolverLibraries.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/CaromSundials.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/CaromTargets.cmake)
