# How Carom's own targets are compiled.

function(carom_configure_target target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic $<$<BOOL:${CAROM_WERROR}>:-Werror>)
  if(CAROM_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${CAROM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${CAROM_SANITIZE})
  endif()
endfunction()

# Makes libcarom_<name> from all the sources in a folder, EXCEPT for those in another.
function(carom_add_library name folder)
  cmake_parse_arguments(given "" EXCEPT "" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
  if(given_EXCEPT)
    list(FILTER sources EXCLUDE REGEX ^${given_EXCEPT}/)
  endif()
  add_library(carom_${name} ${sources})
  carom_configure_target(carom_${name})
  set_target_properties(carom_${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    INSTALL_RPATH $ORIGIN)
  target_compile_features(carom_${name} PUBLIC cxx_std_20)
  target_include_directories(carom_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/carom>)
  target_link_libraries(carom_${name} PRIVATE fmt::fmt $<BUILD_INTERFACE:Eigen3::Eigen>)
  # A project that fetches Carom and names no build type still gets a fast engine.
  target_compile_options(carom_${name} PRIVATE
    -fno-math-errno -fno-semantic-interposition $<$<CONFIG:>:-O2 -DNDEBUG>)
endfunction()

# Compiles the sources of each folder at once, which reads their headers once. Those of the
# inner loops stay apart: GCC inlines less in a large file, which costs them speed.
function(carom_compile_by_folder target)
  if(CMAKE_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    if(NOT source MATCHES "^Simbody/(tree|system|constraints/detail)/" AND source MATCHES "^[A-Za-z]+/([a-z]+)/")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
    endif()
  endforeach()
endfunction()

# A program in a folder named solvers links those alone.
function(carom_add_program target source)
  add_executable(${target} ${source})
  carom_configure_target(${target})
  if(source MATCHES solvers/[^/]*$)
    target_link_libraries(${target} PRIVATE Carom::Solvers)
  else()
    target_link_libraries(${target} PRIVATE Carom::Carom)
  endif()
endfunction()

# The linter spends most of its time on headers, so scripts/lint has it read many programs as one.
function(carom_lint_as_one target)
  add_library(${target} OBJECT ${ARGN})
  carom_configure_target(${target})
  target_link_libraries(${target} PRIVATE Carom::Carom Carom::Solvers)
  target_compile_options(${target} PRIVATE -Wno-return-type)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_UNIQUE_ID main)
endfunction()
