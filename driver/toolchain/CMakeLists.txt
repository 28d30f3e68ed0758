tilec_component(tilec_toolchain
  SOURCES architectures.cpp assembler.cpp cache.cpp doctor.cpp interrupts.cpp linker.cpp outputs.cpp
  process.cpp
  USES tilec_runtime LLVMObject LLVMSupport)
tilec_embed(tilec_toolchain runtimeArchive "${PROJECT_BINARY_DIR}/runtime/libtilec_runtime.a")
