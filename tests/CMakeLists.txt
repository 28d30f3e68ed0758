find_package(Catch2 2.13 REQUIRED)

# tilec_unit_tests(NAME SOURCES file... USES library...): one Catch2 program.
function(tilec_unit_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  tilec_program(${name} SOURCES ${arg_SOURCES} USES ${arg_USES} Catch2::Catch2WithMain)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "TILEC_CACHE_DIR=${TILEC_CACHE_DIR}")
endfunction()

# tilec_lit_tests(): the current folder's files are lit tests; see lit.cfg.py.
function(tilec_lit_tests)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  add_test(NAME ${name} COMMAND /usr/bin/python3 "${LLVM_TOOLS_BINARY_DIR}/lit" --succinct --verbose
    "-Dbuild=${PROJECT_BINARY_DIR}" "-Dllvm_tools=${LLVM_TOOLS_BINARY_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

add_subdirectory(unit)
add_subdirectory(language)
add_subdirectory(semantics)
add_subdirectory(edit)
add_subdirectory(ir)
add_subdirectory(schedule)
add_subdirectory(cpu)
add_subdirectory(host)
add_subdirectory(ship)
add_subdirectory(gpu)
add_subdirectory(foreign)
add_subdirectory(host_functions)
add_subdirectory(safety)
add_subdirectory(ops)
add_subdirectory(run)
