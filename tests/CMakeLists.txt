find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)

# One program for each folder, which links the libraries given.
function(carom_add_tests folder)
  get_filename_component(name ${folder} NAME)
  string(TOLOWER test_${name} target)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${target} ${sources})
  carom_configure_target(${target})
  target_link_libraries(${target} PRIVATE ${ARGN} GTest::gmock_main Threads::Threads)
  # Optimizing the tests themselves would cost more time than it saves.
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # Under a sanitizer, starting a process takes longer than most tests. The Visualizer's need their own.
  if(CAROM_SANITIZE AND NOT name STREQUAL viewing)
    foreach(shard 0 1 2)
      add_test(NAME ${name}.${shard} COMMAND ${target} --gtest_brief=1)
      set_tests_properties(${name}.${shard} PROPERTIES
                           ENVIRONMENT "GTEST_TOTAL_SHARDS=3;GTEST_SHARD_INDEX=${shard}" TIMEOUT 1500)
    endforeach()
    return()
  endif()
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600)
endfunction()

carom_add_tests(SimTKcommon Carom::Carom Eigen3::Eigen)
carom_add_tests(Simmath Carom::Carom)
carom_add_tests(Simbody Carom::Carom)

set(CAROM_DATA_DIR ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Public problems for the solvers")
carom_add_tests(Nonsmooth/solvers Carom::Solvers)
target_compile_definitions(test_solvers PRIVATE CAROM_DATA_DIR="${CAROM_DATA_DIR}")
foreach(name Umfpack SuperLu Hdf5)
  string(TOUPPER ${name} upper)
  if(TARGET Carom::${name} AND NOT (DEFINED CAROM_WITH_${upper} AND NOT CAROM_WITH_${upper}))
    target_link_libraries(test_solvers PRIVATE Carom::${name})
    target_compile_definitions(test_solvers PRIVATE CAROM_TEST_${upper})
  endif()
endforeach()
carom_add_tests(Nonsmooth/stepping Carom::Carom)
target_compile_definitions(test_stepping PRIVATE CAROM_DATA_DIR="${CAROM_DATA_DIR}")
carom_add_tests(Nonsmooth/deformable Carom::Carom Carom::Solvers)
target_compile_definitions(test_deformable PRIVATE CAROM_MESH_DIR="${CMAKE_CURRENT_SOURCE_DIR}/Nonsmooth/deformable/meshes")
carom_add_tests(Nonsmooth/robots Carom::Carom)
if(TARGET carom_program)
  carom_add_tests(cli Carom::Solvers)
  target_compile_definitions(test_cli PRIVATE CAROM_PROGRAM="$<TARGET_FILE:carom_program>" CAROM_DATA_DIR="${CAROM_DATA_DIR}")
  add_dependencies(test_cli carom_program)
endif()

carom_add_tests(Simbody/analyses Carom::Carom)

carom_add_tests(toolbox Carom::Carom)
target_compile_definitions(test_toolbox PRIVATE CAROM_STORED_DIR="${CMAKE_CURRENT_SOURCE_DIR}/toolbox/stored")

carom_add_tests(viewing Carom::Carom)

carom_add_tests(threads Carom::Carom Carom::Solvers)
if(NOT CAROM_SANITIZE) # It replaces malloc, as the sanitizers do.
  carom_add_tests(allocation Carom::Carom)
endif()
if(CAROM_BUILD_EXAMPLES)
  carom_add_tests(examples Carom::Carom)
  target_compile_definitions(test_examples PRIVATE CAROM_EXAMPLES_DIR="${PROJECT_BINARY_DIR}/examples")

  carom_add_program(scenes browser/scenes.cpp)
  target_compile_options(scenes PRIVATE -O0)
  add_test(NAME Page.WorksInChromium COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/browser/page.test.js)
  set_tests_properties(Page.WorksInChromium PROPERTIES ENVIRONMENT CAROM_BUILD_DIR=${PROJECT_BINARY_DIR} COST 90)
endif()

include(manual/Snippets.cmake)
if(NOT CAROM_SANITIZE)
  carom_add_tests(manual Carom::Carom Carom::Solvers)
  target_include_directories(test_manual PRIVATE ${CAROM_SNIPPETS})
  target_compile_definitions(test_manual PRIVATE CAROM_SNIPPETS="${CAROM_SNIPPETS}" CAROM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endif()

if(TARGET carom_python)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME Python.PassesItsTests COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(Python.PassesItsTests PROPERTIES TIMEOUT 600 ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;CAROM_VIEW=replay")
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND AND NOT CAROM_SANITIZE)
  carom_add_program(mpi_team mpi/team.cpp)
  target_compile_options(mpi_team PRIVATE -O0)
  target_include_directories(mpi_team PRIVATE ${CAROM_SNIPPETS})
  target_link_libraries(mpi_team PRIVATE MPI::MPI_CXX)
  add_test(NAME Ensemble.UnderMpirunGivesWhatOneProcessDoes
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:mpi_team>)
  # Open MPI asks for these in a container.
  set_tests_properties(Ensemble.UnderMpirunGivesWhatOneProcessDoes PROPERTIES TIMEOUT 120 ENVIRONMENT
    "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1;OMPI_MCA_btl=self,vader")
elseif(NOT CAROM_SANITIZE)
  message(STATUS "The test of MPI is left out. Install libmpich-dev to have it.")
endif()

if(CAROM_SANITIZE MATCHES fuzzer)
  carom_add_program(fuzz_readers fuzz/Readers.cpp)
  target_link_libraries(fuzz_readers PRIVATE Carom::Solvers)
  target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
elseif(CAROM_LINTS_PROGRAMS_AS_ONE)
  carom_lint_as_one(fuzz_readers fuzz/Readers.cpp)
endif()

add_test(NAME Layers.UseOnlyThoseBelow
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckIncludes.cmake)

# Programs that must print what Simbody 3.8 prints. They are kept outside the project.
set(CAROM_CONFORMANCE_DIR ${PROJECT_SOURCE_DIR}/../shared/conformance CACHE PATH "The conformance suite")
if(NOT CAROM_SANITIZE)
  list(JOIN CAROM_SUNDIALS_LIBRARIES " " sundials)
  cmake_path(GET CAROM_SUNDIALS_IDA PARENT_PATH sundials_folder)
  get_target_property(klu Carom::Klu INTERFACE_LINK_LIBRARIES)
  list(JOIN klu " " klu)
  set(libraries "$<TARGET_FILE:carom_nonsmooth> $<TARGET_FILE:carom_solvers> $<TARGET_FILE:carom_simbody> $<TARGET_FILE:carom_math> $<TARGET_FILE:carom_common>")
  add_test(NAME Conformance.PrintsWhatSimbodyPrints
           COMMAND sh -c "test -x \"$0\" || exit 77; exec \"$0\" \"$@\"" ${CAROM_CONFORMANCE_DIR}/check
                   --cxx ${CMAKE_CXX_COMPILER}
                   --cxxflags "-pthread -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include"
                   --libs "${libraries} ${sundials} ${klu} ${CAROM_VIEWER_LIBRARIES} $<TARGET_FILE:fmt::fmt> -lz -lpugixml ${CAROM_QHULL_LIBRARY} -pthread -Wl,-rpath,${PROJECT_BINARY_DIR}:${sundials_folder}:$<TARGET_FILE_DIR:fmt::fmt>"
                   core_ mechanism_ contact_)
  set_tests_properties(Conformance.PrintsWhatSimbodyPrints PROPERTIES SKIP_RETURN_CODE 77 COST 100)
endif()
