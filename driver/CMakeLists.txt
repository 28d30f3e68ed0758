add_subdirectory(toolchain)

tilec_component(tilec_driver
  SOURCES build.cpp compilation.cpp session.cpp
  USES tilec_bytecode tilec_emit tilec_host tilec_passes tilec_toolchain)

tilec_program(tilec SOURCES main.cpp USES tilec_driver)
target_compile_definitions(tilec PRIVATE TILEC_VERSION="${PROJECT_VERSION}")
