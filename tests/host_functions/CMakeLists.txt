tilec_add_library(pipeline_kernels SOURCES inputs/pipeline.tile ARCHITECTURES ${TILEC_SAMPLE_ARCHITECTURES})
target_sources(gpu_tests PRIVATE calls_test.cpp)
target_link_libraries(gpu_tests PRIVATE pipeline_kernels)

tilec_lit_tests()
