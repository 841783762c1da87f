# Finds what the solvers link, both for Carom's build and for its users. Each library that is found
# becomes the target Carom::<name>. Their own CMake packages are absent from Debian, or need a C compiler.

function(carom_find_library name header folders)
  if(TARGET Carom::${name})
    return()
  endif()
  find_path(CAROM_${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${folders})
  set(files "")
  foreach(library ${ARGN})
    find_library(CAROM_${library}_LIBRARY NAMES ${library}_serial ${library})
    list(APPEND files ${CAROM_${library}_LIBRARY})
  endforeach()
  if(CAROM_${name}_INCLUDE_DIR AND NOT files MATCHES NOTFOUND)
    add_library(Carom::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(Carom::${name} INTERFACE ${CAROM_${name}_INCLUDE_DIR})
    target_link_libraries(Carom::${name} INTERFACE ${files})
  endif()
endfunction()

carom_find_library(Klu klu.h suitesparse klu amd)
if(NOT TARGET Carom::Klu)
  message(FATAL_ERROR "Carom needs SuiteSparse's KLU and AMD. Install libsuitesparse-dev, or add its "
                      "prefix to CMAKE_PREFIX_PATH.")
endif()
carom_find_library(Hdf5 hdf5.h hdf5/serial hdf5)
carom_find_library(Clp ClpSimplex.hpp "coin;coin-or" Clp CoinUtils)
carom_find_library(Ipopt IpTNLP.hpp "coin;coin-or" ipopt)
carom_find_library(Nlopt nlopt.h "" nlopt)
carom_find_library(Assimp assimp/Importer.hpp "" assimp)

# Back ends that a program links by itself.
carom_find_library(Umfpack umfpack.h suitesparse umfpack)
carom_find_library(SuperLu slu_util.h superlu superlu)

# The static CUDA runtime, with which a program also starts where there is no driver.
function(carom_find_cuda)
  file(GLOB toolkits ${CUDAToolkit_ROOT}/targets/* /usr/local/cuda/targets/*)
  list(APPEND CMAKE_PREFIX_PATH ${toolkits})
  carom_find_library(Cuda cuda_runtime.h "" cudart_static)
endfunction()
carom_find_cuda()
