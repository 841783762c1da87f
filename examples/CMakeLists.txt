file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

# The linter spends most of its time on headers, so scripts/lint has it read all the examples at once.
if(CAROM_LINTS_EXAMPLES_AS_ONE)
  add_library(examples OBJECT ${sources})
  carom_configure_target(examples)
  target_link_libraries(examples PRIVATE Carom::Carom Carom::Solvers)
  target_compile_options(examples PRIVATE -Wno-return-type)
  set_target_properties(examples PROPERTIES UNITY_BUILD_UNIQUE_ID main)
  return()
endif()

foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  carom_add_program(example_${name} ${source})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
configure_file(analyses/governor.xml governor.xml COPYONLY)
