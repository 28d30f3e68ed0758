cmake_minimum_required(VERSION 3.25)
project(tilec VERSION 0.1.0 LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
  # -O3 makes the build slower and the compiler no faster.
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_PCH_INSTANTIATE_TEMPLATES ON)

include(cmake/StaticLLVM.cmake)
include(cmake/Components.cmake)

add_subdirectory(frontend)
add_subdirectory(sema)
add_subdirectory(runtime)
add_subdirectory(codegen)
add_subdirectory(driver)
include(cmake/Package.cmake)

if(PROJECT_IS_TOP_LEVEL)
  # The samples and the tests stay out of the user's own cache.
  set(TILEC_CACHE_DIR "${PROJECT_BINARY_DIR}/cache")
  tilec_command(tilec_command)
  enable_testing()
  add_subdirectory(docs/reference)
  add_subdirectory(samples)
  add_subdirectory(tests)
endif()
