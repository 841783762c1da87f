# find_package(Carom) gives the target Carom::Carom.
include(CMakeFindDependencyMacro)
find_dependency(fmt 9)
include(${CMAKE_CURRENT_LIST_DIR}/CaromSundials.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/CaromTargets.cmake)
