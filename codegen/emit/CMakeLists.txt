tilec_component(tilec_emit
  SOURCES builtins.cpp combiners.cpp emit.cpp foreign.cpp host_calls.cpp interface.cpp
          operators.cpp pointers.cpp targets.cpp variants.cpp views.cpp
  USES tilec_abi tilec_dialect tilec_sema
  PRECOMPILE emitter.h)
