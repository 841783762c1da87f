# Carom::Httplib, if it is installed. The live view needs it.
find_library(CAROM_HTTPLIB_LIBRARY cpp-httplib)
if(CAROM_HTTPLIB_LIBRARY AND NOT TARGET Carom::Httplib)
  add_library(Carom::Httplib INTERFACE IMPORTED GLOBAL)
  target_link_libraries(Carom::Httplib INTERFACE ${CAROM_HTTPLIB_LIBRARY})
endif()
