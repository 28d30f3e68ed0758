# The GPU suite is built everywhere, and is run by scripts/gpu-test where there is a GPU.
set(suite "${PROJECT_BINARY_DIR}/gpu")
list(GET TILEC_SAMPLE_ARCHITECTURES 0 architecture)
add_custom_command(OUTPUT "${suite}/saxpy.cubin"
  COMMAND ${tilec_command} "${PROJECT_SOURCE_DIR}/samples/saxpy.tile" --arch ${architecture} -o "${suite}/saxpy.cubin"
  DEPENDS tilec "${PROJECT_SOURCE_DIR}/samples/saxpy.tile" VERBATIM)
tilec_add_library(faulty_kernels SOURCES faults.tile ARCHITECTURES ${TILEC_SAMPLE_ARCHITECTURES} cpu OPTIONS --lineinfo)
tilec_component(test_device SOURCES device.cpp USES Catch2::Catch2WithMain)

tilec_program(gpu_tests
  SOURCES bare_cubin_test.cpp faults_test.cpp samples_test.cpp
  USES attention_kernel faulty_kernels sample_kernels test_device LLVMSupport)
set_target_properties(gpu_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${suite}")
add_custom_target(gpu_suite ALL DEPENDS gpu_tests "${suite}/saxpy.cubin")

add_test(NAME samples_on_cpu COMMAND gpu_tests "[any-device]")
set_tests_properties(samples_on_cpu PROPERTIES ENVIRONMENT TILEC_TEST_ON_CPU=1)

# Without a GPU, a launch must give a status.
add_test(NAME no_gpu COMMAND gpu_tests "[no-gpu]")
set_tests_properties(no_gpu PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=)
