# Launchers made from hand-written interfaces run against a stand-in for NVIDIA's driver.
add_library(mock_cuda SHARED mock_cuda.cpp)
target_link_libraries(mock_cuda PRIVATE tilec_options)
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY mock)

tilec_program(host_fixtures SOURCES fixtures.cpp USES tilec_host tilec_toolchain)
set(fixtures "${CMAKE_CURRENT_BINARY_DIR}/fixtures")
add_custom_command(
  OUTPUT "${fixtures}/libdemo.a" "${fixtures}/demo.tile.h"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${fixtures}"
  COMMAND host_fixtures "${fixtures}"
  DEPENDS host_fixtures
  VERBATIM)

tilec_unit_tests(launcher_tests
  SOURCES launcher_test.cpp "${fixtures}/demo.tile.h"
  USES "${fixtures}/libdemo.a" mock_cuda)
target_include_directories(launcher_tests SYSTEM PRIVATE "${fixtures}")

tilec_unit_tests(toolchain_tests
  SOURCES storage_types_test.cpp toolchain_test.cpp
  USES tilec_host tilec_toolchain)

tilec_lit_tests()
