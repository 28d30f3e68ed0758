tilec_component(tilec_emit
  SOURCES builtins.cpp emit.cpp interface.cpp memory.cpp operators.cpp
  USES tilec_abi tilec_dialect tilec_sema
  PRECOMPILE emitter.h)
