tilec_lit_tests()

tilec_program(tilec-differential SOURCES differential.cpp generator.cpp USES tilec_run)
add_test(NAME differential COMMAND tilec-differential 0 40)

tilec_add_library(layout_kernels SOURCES inputs/layouts.tile ARCHITECTURES ${TILEC_SAMPLE_ARCHITECTURES})
tilec_program(gpu_safety_tests
  SOURCES layouts_test.cpp ../gpu/device.cpp
  USES layout_kernels Catch2::Catch2WithMain)
set_target_properties(gpu_safety_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/gpu")
add_dependencies(gpu_suite gpu_safety_tests)
