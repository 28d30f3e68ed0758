# Users link these objects with a plain `cc`, so they may need nothing but libc.
tilec_component(tilec_runtime
  SOURCES arguments.cpp cuda_driver.cpp failure.cpp host_function.cpp launch.cpp
  overlap.cpp tvm_ffi.cpp)
target_compile_options(tilec_runtime PRIVATE -O2 -fno-exceptions -fno-rtti -fno-lto -fno-sanitize=all)
set_target_properties(tilec_runtime PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  # A generator expression keeps multi-configuration generators from adding a folder.
  ARCHIVE_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>")
add_subdirectory(cpu)
