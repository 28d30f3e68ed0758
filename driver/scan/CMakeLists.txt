# Clang's own CMake package is not used: Debian's insists on tools that this does not need.
find_path(TILEC_CLANG_INCLUDE_DIR clang/Tooling/Tooling.h
  PATHS "${LLVM_INSTALL_PREFIX}/include" NO_DEFAULT_PATH)
find_library(TILEC_CLANG_LIBRARY clang-cpp PATHS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH)
if(NOT TILEC_CLANG_INCLUDE_DIR OR NOT TILEC_CLANG_LIBRARY)
  message(STATUS "Clang's development files were not found, so tilec-scan is left out")
  return()
endif()

# It links the shared LLVM, as Clang does, so it cannot link the components, which bring the static.
add_executable(tilec-scan
  main.cpp ../toolchain/interrupts.cpp ../toolchain/outputs.cpp ../toolchain/process.cpp)
target_include_directories(tilec-scan SYSTEM PRIVATE "${TILEC_CLANG_INCLUDE_DIR}")
target_link_libraries(tilec-scan PRIVATE tilec_options "${TILEC_CLANG_LIBRARY}" LLVM)
target_compile_definitions(tilec-scan PRIVATE
  TILEC_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
set_target_properties(tilec-scan PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin" INSTALL_RPATH "${LLVM_LIBRARY_DIR}"
  BUILD_WITH_INSTALL_RPATH ON)
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(tilec-scan PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
