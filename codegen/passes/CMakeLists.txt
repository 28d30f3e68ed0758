tilec_component(tilec_passes
  SOURCES checks.cpp clean_up.cpp dead_code.cpp facts.cpp folds.cpp guards.cpp linear.cpp passes.cpp
    prover.cpp structure.cpp tokens.cpp
  USES tilec_abi tilec_dialect)
target_precompile_headers(tilec_passes REUSE_FROM tilec_dialect)
