find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)

# One program for each folder.
function(carom_add_tests folder)
  string(TOLOWER test_${folder} target)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  carom_add_program(${target} ${sources})
  target_link_libraries(${target} PRIVATE GTest::gmock_main Threads::Threads)
  # Optimizing the tests themselves would cost more time than it saves.
  target_compile_options(${target} PRIVATE -O0)
  list(LENGTH sources count)
  if(count GREATER 1)
    target_precompile_headers(${target} PRIVATE support/Expectations.h)
  endif()
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600)
endfunction()

carom_add_tests(SimTKcommon)
target_link_libraries(test_simtkcommon PRIVATE Eigen3::Eigen)
carom_add_tests(Simmath)
carom_add_tests(Simbody)
carom_add_tests(threads)
if(NOT CAROM_SANITIZE) # It replaces malloc, as the sanitizers do.
  carom_add_tests(allocation)
endif()
if(CAROM_BUILD_EXAMPLES)
  carom_add_tests(examples)
  target_compile_definitions(test_examples PRIVATE CAROM_EXAMPLES_DIR="${PROJECT_BINARY_DIR}/examples")
endif()

add_test(NAME Layers.UseOnlyThoseBelow
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckIncludes.cmake)

# Programs that must print what Simbody 3.8 prints. They are kept outside the project.
set(CAROM_CONFORMANCE_DIR ${PROJECT_SOURCE_DIR}/../shared/conformance CACHE PATH "The conformance suite")
if(NOT CAROM_SANITIZE)
  list(JOIN CAROM_SUNDIALS_LIBRARIES " " sundials)
  set(libraries "$<TARGET_FILE:carom_simbody> $<TARGET_FILE:carom_math> $<TARGET_FILE:carom_common>")
  add_test(NAME Conformance.PrintsWhatSimbodyPrints
           COMMAND sh -c "test -x \"$0\" || exit 77; exec \"$0\" \"$@\"" ${CAROM_CONFORMANCE_DIR}/check
                   --cxx ${CMAKE_CXX_COMPILER}
                   --cxxflags "-I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include"
                   --libs "${libraries} ${sundials} $<TARGET_FILE:fmt::fmt> -Wl,-rpath,${PROJECT_BINARY_DIR}"
                   core_ mechanism_)
  set_tests_properties(Conformance.PrintsWhatSimbodyPrints PROPERTIES SKIP_RETURN_CODE 77 COST 100)
endif()
