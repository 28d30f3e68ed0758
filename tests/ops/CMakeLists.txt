# One table of cases, for both targets. cases.h says how to add one.
tilec_component(ops_table SOURCES
  arithmetic_cases.cpp conversion_cases.cpp inputs.cpp kernels.cpp memory_cases.cpp numbers.cpp tile_cases.cpp)
# The references change the rounding mode, and optimising them would take longer than running them.
target_compile_options(ops_table PRIVATE -O0 -frounding-math)

tilec_unit_tests(ops_tests SOURCES cpu_test.cpp USES ops_table tilec_run)

tilec_program(gpu_ops_tests SOURCES gpu_test.cpp USES ops_table test_device)
set_target_properties(gpu_ops_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/gpu")

# Assembling the whole table takes minutes, so only scripts/gpu-build asks for it.
tilec_program(ops_source SOURCES write_source.cpp USES ops_table)
list(JOIN TILEC_SAMPLE_ARCHITECTURES "," architectures)
set(library "${PROJECT_BINARY_DIR}/gpu/libtable.so")
add_custom_command(OUTPUT "${library}"
  COMMAND ops_source > table.tile
  COMMAND ${tilec_command} table.tile --emit shared --arch ${architectures} -o "${library}"
  DEPENDS ops_source tilec
  COMMENT "Assembling the table of cases"
  VERBATIM)
add_custom_target(gpu_ops DEPENDS gpu_ops_tests "${library}")
