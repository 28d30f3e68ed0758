# A tile library of our own, and kernels that call it. They join the GPU suite.
set(library "${CMAKE_CURRENT_BINARY_DIR}/library.tilelib")
find_program(TILEC_TEST_TILEIRAS tileiras HINTS "${PROJECT_BINARY_DIR}/bin" REQUIRED)
file(REAL_PATH "${TILEC_TEST_TILEIRAS}" tileiras)
cmake_path(REPLACE_FILENAME tileiras nvcc OUTPUT_VARIABLE nvcc)
# Link-time code for the oldest architecture serves the later ones too.
add_custom_command(OUTPUT "${library}"
  COMMAND /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/describe_library.py"
    interface.tilebc implementations.tilebc
  COMMAND "${nvcc}" -rdc=true -fatbin -gencode arch=compute_80,code=lto_80
    "${CMAKE_CURRENT_SOURCE_DIR}/library.cu" -o library.fatbin
  COMMAND "${CMAKE_COMMAND}" -E env --unset=CUDA_HOME --unset=CUDA_PATH
    "${tileiras}" --preview-create-tile-lib --preview-interface=interface.tilebc
    --preview-implementation=implementations.tilebc --preview-implementation=library.fatbin
    -o "${library}"
  DEPENDS describe_library.py library.cu VERBATIM)
add_custom_target(test_tile_library DEPENDS "${library}")

tilec_add_library(foreign_kernels
  SOURCES kernels.tile ARCHITECTURES ${TILEC_SAMPLE_ARCHITECTURES} OPTIONS -l "${library}")
add_dependencies(foreign_kernels_tilec test_tile_library)
target_sources(gpu_tests PRIVATE calls_test.cpp)
target_link_libraries(gpu_tests PRIVATE foreign_kernels)

tilec_lit_tests()
