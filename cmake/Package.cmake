# Lets other projects use tilec: from this tree, or by find_package on the build tree or an install.
include(CMakePackageConfigHelpers)
include("${CMAKE_CURRENT_LIST_DIR}/TilecAddLibrary.cmake")

add_executable(tilec::tilec ALIAS tilec)
set(programs tilec)
if(TARGET tilec-scan)
  add_executable(tilec::tilec-scan ALIAS tilec-scan)
  list(APPEND programs tilec-scan)
endif()

configure_file("${CMAKE_CURRENT_LIST_DIR}/tilecConfig.cmake.in" tilecConfig.cmake @ONLY)
configure_file("${CMAKE_CURRENT_LIST_DIR}/TilecAddLibrary.cmake" TilecAddLibrary.cmake COPYONLY)
write_basic_package_version_file(tilecConfigVersion.cmake COMPATIBILITY SameMinorVersion)
export(TARGETS ${programs} NAMESPACE tilec:: FILE tilecTargets.cmake)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(GNUInstallDirs)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/tilec")
install(TARGETS ${programs} EXPORT tilecTargets)
install(EXPORT tilecTargets NAMESPACE tilec:: DESTINATION "${package_folder}")
install(
  FILES "${PROJECT_BINARY_DIR}/tilecConfig.cmake" "${PROJECT_BINARY_DIR}/tilecConfigVersion.cmake"
        "${PROJECT_BINARY_DIR}/TilecAddLibrary.cmake"
  DESTINATION "${package_folder}")
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN "*.md" PATTERN reference EXCLUDE)

# For scripts/package. The wheel requires the assembler that the tests use.
set(requirements "${PROJECT_SOURCE_DIR}/scripts/requirements.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${requirements}")
file(STRINGS "${requirements}" wheel_requirements
  REGEX "^nvidia-(cuda-tileiras|cuda-nvcc|nvvm|nvjitlink)==")
list(TRANSFORM wheel_requirements PREPEND "Requires-Dist: ")
list(JOIN wheel_requirements "\n" wheel_requirements)
configure_file("${CMAKE_CURRENT_LIST_DIR}/METADATA.in" METADATA @ONLY)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_SYSTEM_NAME "linux-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
