# The component "core": the library, its headers, and what find_package(dynaclust) reads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/dynaclust)
configure_file(cmake/dynaclustConfig.cmake.in dynaclustConfig.cmake @ONLY)
write_basic_package_version_file(dynaclustConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS dynaclust EXPORT dynaclustTargets
  ARCHIVE COMPONENT core
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/ TYPE INCLUDE COMPONENT core)
install(EXPORT dynaclustTargets NAMESPACE dynaclust:: DESTINATION ${package_folder} COMPONENT core)
install(
  FILES ${PROJECT_BINARY_DIR}/dynaclustConfig.cmake ${PROJECT_BINARY_DIR}/dynaclustConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT core)
