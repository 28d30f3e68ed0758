cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(TILEC_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(tilec GIT_REPOSITORY "${TILEC_REPOSITORY}" GIT_TAG HEAD)
  FetchContent_MakeAvailable(tilec)
else()
  find_package(tilec REQUIRED)
endif()

tilec_add_library(kernels SOURCES scale.tile ones.tile ARCHITECTURES sm_90 cpu)
add_executable(app main.c)
target_link_libraries(app PRIVATE kernels)

add_custom_command(OUTPUT ones.cubin
  COMMAND tilec::tilec "${PROJECT_SOURCE_DIR}/ones.tile" --arch sm_90
  DEPENDS ones.tile
  VERBATIM)
add_custom_target(cubin ALL DEPENDS ones.cubin)
