set(CAROM_SIMBODY_PREFIX "" CACHE PATH "Where Simbody 3.8 is installed, to build the peer's benchmark")

carom_add_program(multibody_carom multibody/simtk_bench.cpp)

carom_add_program(scaling scaling.cpp)

set(simbody_headers ${CAROM_SIMBODY_PREFIX}/include/simbody)
if(CAROM_SIMBODY_PREFIX AND EXISTS ${simbody_headers}/Simbody.h)
  add_executable(multibody_simbody multibody/simtk_bench.cpp)
  target_compile_features(multibody_simbody PRIVATE cxx_std_20)
  
  target_include_directories(multibody_simbody SYSTEM PRIVATE ${simbody_headers})
  target_link_directories(multibody_simbody PRIVATE ${CAROM_SIMBODY_PREFIX}/lib)
  target_link_libraries(multibody_simbody PRIVATE SimTKsimbody SimTKmath SimTKcommon)
else()
  message(STATUS "Simbody's benchmark is left out. Set CAROM_SIMBODY_PREFIX to build it.")
endif()
