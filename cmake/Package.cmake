# Lets other projects use tilec: from this tree, or by find_package on the build tree or an install.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include("${CMAKE_CURRENT_LIST_DIR}/TilecAddLibrary.cmake")

add_executable(tilec::tilec ALIAS tilec)

configure_file("${CMAKE_CURRENT_LIST_DIR}/tilecConfig.cmake.in" tilecConfig.cmake @ONLY)
configure_file("${CMAKE_CURRENT_LIST_DIR}/TilecAddLibrary.cmake" TilecAddLibrary.cmake COPYONLY)
write_basic_package_version_file(tilecConfigVersion.cmake COMPATIBILITY SameMinorVersion)
export(TARGETS tilec NAMESPACE tilec:: FILE tilecTargets.cmake)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/tilec")
install(TARGETS tilec EXPORT tilecTargets)
install(EXPORT tilecTargets NAMESPACE tilec:: DESTINATION "${package_folder}")
install(
  FILES "${PROJECT_BINARY_DIR}/tilecConfig.cmake" "${PROJECT_BINARY_DIR}/tilecConfigVersion.cmake"
        "${PROJECT_BINARY_DIR}/TilecAddLibrary.cmake"
  DESTINATION "${package_folder}")
