# Defines Carom::Qhull, the reentrant library. Qhull's own CMake package would demand its programs too.
if(TARGET Carom::Qhull)
  return()
endif()

find_path(CAROM_QHULL_INCLUDE_DIR libqhull_r/libqhull_r.h)
find_library(CAROM_QHULL_LIBRARY qhull_r)
if(NOT CAROM_QHULL_INCLUDE_DIR OR NOT CAROM_QHULL_LIBRARY)
  message(FATAL_ERROR "Carom needs Qhull 8 or later. Install libqhull-dev, or add its prefix to "
                      "CMAKE_PREFIX_PATH.")
endif()

add_library(Carom::Qhull INTERFACE IMPORTED GLOBAL)
target_include_directories(Carom::Qhull INTERFACE ${CAROM_QHULL_INCLUDE_DIR})
target_link_libraries(Carom::Qhull INTERFACE ${CAROM_QHULL_LIBRARY})
