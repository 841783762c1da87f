# The install tree, its CMake and pkg-config packages, and the Debian package.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Carom)

install(TARGETS Carom carom_common carom_math carom_solvers carom_simbody carom_nonsmooth EXPORT CaromTargets)
if(TARGET carom_program)
  install(TARGETS carom_program)
endif()
install(DIRECTORY include/ SimTKcommon Simmath Simbody Nonsmooth
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/carom FILES_MATCHING PATTERN "*.h" PATTERN "*.hpp"
        PATTERN page EXCLUDE)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/carom)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/carom)

install(EXPORT CaromTargets NAMESPACE Carom:: DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/CaromConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES cmake/CaromConfig.cmake cmake/CaromSundials.cmake cmake/CaromSolverLibraries.cmake
              cmake/CaromQhull.cmake cmake/CaromViewerLibraries.cmake
              ${PROJECT_BINARY_DIR}/CaromConfigVersion.cmake DESTINATION ${package_dir})

# CMake does not search this folder, so a real Simbody is never displaced unasked.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/SimbodyConfigVersion.cmake
                                 VERSION 3.8.0 COMPATIBILITY SameMajorVersion)
install(FILES cmake/SimbodyConfig.cmake ${PROJECT_BINARY_DIR}/SimbodyConfigVersion.cmake
        DESTINATION ${package_dir}/as-simbody)

file(RELATIVE_PATH pc_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN CAROM_SUNDIALS_LIBRARIES " " pc_sundials)
foreach(part math solvers nonsmooth)
  set(pc_${part} "")
  foreach(name ${carom_${part}_LIBRARIES})
    get_target_property(files Carom::${name} INTERFACE_LINK_LIBRARIES)
    list(APPEND pc_${part} ${files})
  endforeach()
  list(JOIN pc_${part} " " pc_${part})
endforeach()
configure_file(cmake/carom.pc.in ${PROJECT_BINARY_DIR}/carom.pc @ONLY)
configure_file(cmake/carom-solvers.pc.in ${PROJECT_BINARY_DIR}/carom-solvers.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/carom.pc ${PROJECT_BINARY_DIR}/carom-solvers.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME libcarom-dev)
  set(CPACK_PACKAGE_CONTACT "The Carom project")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  list(JOIN CAROM_SOLVER_PACKAGES ", " solver_packages)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
      "libfmt-dev (>= 9), libsundials-dev (>= 6.4), zlib1g-dev, libpugixml-dev, libqhull-dev, ${solver_packages}${CAROM_VIEWER_PACKAGES}")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libsuperlu-dev)
  include(CPack)
endif()
