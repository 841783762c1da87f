# Lets find_package(Simbody) find Carom. Set Simbody_DIR to this folder.
include(CMakeFindDependencyMacro)
find_dependency(Carom PATHS ${CMAKE_CURRENT_LIST_DIR}/.. NO_DEFAULT_PATH)

foreach(library SimTKcommon SimTKmath SimTKsimbody)
  if(NOT TARGET ${library})
    add_library(${library} INTERFACE IMPORTED)
    target_link_libraries(${library} INTERFACE Carom::Carom)
  endif()
endforeach()

get_target_property(Simbody_INCLUDE_DIR Carom::carom_common INTERFACE_INCLUDE_DIRECTORIES)
set(Simbody_INCLUDE_DIRS ${Simbody_INCLUDE_DIR})
get_filename_component(Simbody_LIB_DIR ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
set(Simbody_LIBRARIES SimTKsimbody SimTKmath SimTKcommon)
set(Simbody_STATIC_LIBRARIES ${Simbody_LIBRARIES})
