cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)
find_package(tilec REQUIRED)

tilec_add_library(kernels SOURCES first.tile "second file.tile" ARCHITECTURES sm_90 sm_100 cpu
  INSTANCES "fill<[128]>" "wide=pair<f32, 64>" "first.tile:fill<[32]>")

add_executable(app main.cpp)
target_link_libraries(app PRIVATE kernels)
