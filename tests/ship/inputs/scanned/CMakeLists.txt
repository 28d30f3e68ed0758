cmake_minimum_required(VERSION 3.25)
project(scanned CXX)
find_package(tilec REQUIRED)

add_executable(app main.cpp)
target_compile_definitions(app PRIVATE WIDTH=${WIDTH})
target_compile_options(app PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre> -Wall -Werror)
target_link_libraries(app PRIVATE kernels second plain)

tilec_add_library(kernels SOURCES math.tile ../project/scale.tile ARCHITECTURES sm_90 cpu SCAN main.cpp)
tilec_add_library(second SOURCES second.tile ARCHITECTURES cpu SCAN main.cpp)
tilec_add_library(plain SOURCES ../project/ones.tile ARCHITECTURES cpu)
