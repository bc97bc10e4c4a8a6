# What `cmake --install` gives C users: libraries, the header, a CMake package and a pkg-config file.
include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/skerry)

install(TARGETS skerry skerry_static EXPORT skerry COMPONENT library
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE COMPONENT library)
install(EXPORT skerry NAMESPACE skerry:: FILE skerry-targets.cmake DESTINATION ${package}
  COMPONENT library)
write_basic_package_version_file(skerry-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/skerry-config.cmake ${PROJECT_BINARY_DIR}/skerry-config-version.cmake
  DESTINATION ${package} COMPONENT library)

# Its paths are relative to the file, because --prefix is not known until it is installed.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/skerry.pc.in skerry.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/skerry.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
  COMPONENT library)
