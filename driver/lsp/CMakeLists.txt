tilec_component(tilec_lsp
  SOURCES complete.cpp describe.cpp navigate.cpp problems.cpp server.cpp workspace.cpp
  USES tilec_driver LLVMSupportLSP
  PRECOMPILE [["driver/lsp/features.h"]])
