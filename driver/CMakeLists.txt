add_subdirectory(toolchain)

tilec_component(tilec_driver
  SOURCES assembly.cpp build.cpp calls.cpp check.cpp compilation.cpp cubin.cpp explain.cpp
          remarks.cpp session.cpp tile_libraries.cpp
  USES tilec_bytecode tilec_cpu tilec_emit tilec_host tilec_passes tilec_schedule tilec_toolchain)
tilec_embed(tilec_driver explanations "${PROJECT_SOURCE_DIR}/docs/errors.md")

add_subdirectory(lsp)
add_subdirectory(run)
add_subdirectory(scan)

tilec_program(tilec SOURCES main.cpp USES tilec_driver tilec_lsp tilec_run)
target_compile_definitions(tilec PRIVATE TILEC_VERSION="${PROJECT_VERSION}")
