tilec_component(tilec_host
  SOURCES header.cpp launcher.cpp manifest.cpp names.cpp object.cpp
  USES tilec_abi LLVMCore LLVMAnalysis LLVM${LLVM_NATIVE_ARCH}CodeGen)
tilec_embed(tilec_host runtimeHeader "${PROJECT_SOURCE_DIR}/runtime/tilec.h")
