tilec_component(tilec_cpu
  SOURCES arithmetic.cpp checks.cpp combine.cpp control.cpp cpu.cpp formats.cpp host_call.cpp
    kernel.cpp math.cpp memory.cpp print.cpp shapes.cpp
  USES tilec_dialect tilec_host tilec_runtime LLVMScalarOpts
  PRECOMPILE kernel.h)
