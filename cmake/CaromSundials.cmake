# Defines Carom::Sundials. SUNDIALS' own CMake package would demand every library that it was built
# with, MPI and PETSc among them, where only CVODE and IDA are needed.
if(TARGET Carom::Sundials)
  return()
endif()

find_path(CAROM_SUNDIALS_INCLUDE_DIR cvode/cvode.h)
find_library(CAROM_SUNDIALS_CVODE sundials_cvode)
find_library(CAROM_SUNDIALS_IDA sundials_ida)
find_library(CAROM_SUNDIALS_CORE sundials_core) # From version 7 on.
if(NOT CAROM_SUNDIALS_INCLUDE_DIR OR NOT CAROM_SUNDIALS_CVODE OR NOT CAROM_SUNDIALS_IDA)
  message(FATAL_ERROR "Carom needs SUNDIALS 6.4 or later. Install libsundials-dev, or add its "
                      "prefix to CMAKE_PREFIX_PATH.")
endif()

set(CAROM_SUNDIALS_LIBRARIES ${CAROM_SUNDIALS_CVODE} ${CAROM_SUNDIALS_IDA})
if(CAROM_SUNDIALS_CORE)
  list(APPEND CAROM_SUNDIALS_LIBRARIES ${CAROM_SUNDIALS_CORE})
endif()
add_library(Carom::Sundials INTERFACE IMPORTED GLOBAL)
target_include_directories(Carom::Sundials INTERFACE ${CAROM_SUNDIALS_INCLUDE_DIR})
target_link_libraries(Carom::Sundials INTERFACE ${CAROM_SUNDIALS_LIBRARIES})
