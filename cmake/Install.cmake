# The install tree, its CMake and pkg-config packages, and the Debian package.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Carom)

install(TARGETS Carom carom_common carom_math carom_simbody EXPORT CaromTargets)
install(DIRECTORY include/ SimTKcommon Simmath Simbody
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/carom FILES_MATCHING PATTERN "*.h")
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/carom)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/carom)

install(EXPORT CaromTargets NAMESPACE Carom:: DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/CaromConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES cmake/CaromConfig.cmake cmake/CaromSundials.cmake
              ${PROJECT_BINARY_DIR}/CaromConfigVersion.cmake DESTINATION ${package_dir})

# CMake does not search this folder, so a real Simbody is never displaced unasked.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/SimbodyConfigVersion.cmake
                                 VERSION 3.8.0 COMPATIBILITY SameMajorVersion)
install(FILES cmake/SimbodyConfig.cmake ${PROJECT_BINARY_DIR}/SimbodyConfigVersion.cmake
        DESTINATION ${package_dir}/as-simbody)

file(RELATIVE_PATH pc_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN CAROM_SUNDIALS_LIBRARIES " " pc_sundials)
configure_file(cmake/carom.pc.in ${PROJECT_BINARY_DIR}/carom.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/carom.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME libcarom-dev)
  set(CPACK_PACKAGE_CONTACT "The Carom project")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libfmt-dev (>= 9), libsundials-dev (>= 6.4)")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libeigen3-dev)
  include(CPack)
endif()
