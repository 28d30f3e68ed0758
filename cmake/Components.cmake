# How the compiler's own libraries and programs are built.
add_library(tilec_options INTERFACE)
target_compile_features(tilec_options INTERFACE cxx_std_20)
target_compile_options(tilec_options INTERFACE
  -Wall -Wextra -Werror -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
target_include_directories(tilec_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_include_directories(tilec_options SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS} "${PROJECT_BINARY_DIR}")

# tilec_component(NAME SOURCES file... [USES library...] [PRECOMPILE header...])
function(tilec_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRECOMPILE")
  add_library(${name} STATIC ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC tilec_options ${arg_USES})
  if(arg_PRECOMPILE)
    target_precompile_headers(${name} PRIVATE ${arg_PRECOMPILE})
  endif()
endfunction()

# tilec_program(NAME SOURCES file... USES library...): linked for the quickest start.
function(tilec_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE tilec_options ${arg_USES})
  target_link_options(${name} PRIVATE
    -no-pie -static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:--as-needed)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endfunction()

# tilec_embed(TARGET NAME file...): compiles the files' bytes into TARGET, which declares them with
# TILEC_EMBEDDED_FILES(NAME) from frontend/embedded.h.
function(tilec_embed target name)
  set(assembly "")
  set(symbols "")
  set(rows "")
  set(paths "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(GET file FILENAME leaf)
    string(MAKE_C_IDENTIFIER "tilec_${name}_${leaf}" symbol)
    string(APPEND assembly ".balign 8\n${symbol}: .incbin \"${file}\"\n${symbol}_end: .byte 0\n")
    string(APPEND symbols "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND rows "    {\"${leaf}\", {${symbol}, size_t(${symbol}_end - ${symbol})}},\n")
    list(APPEND paths "${file}")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded.cpp.in" "${source}" @ONLY)
  set_source_files_properties("${source}" PROPERTIES
    OBJECT_DEPENDS "${paths}" SKIP_PRECOMPILE_HEADERS ON)
  target_sources(${target} PRIVATE "${source}")
endfunction()
