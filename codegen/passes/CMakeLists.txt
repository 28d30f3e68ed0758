tilec_component(tilec_passes
  SOURCES checks.cpp clean_up.cpp control_facts.cpp dead_code.cpp divisibility.cpp facts.cpp folds.cpp
    guards.cpp linear.cpp origins.cpp passes.cpp prover.cpp rewrites.cpp split_loops.cpp
    structure.cpp tokens.cpp
  USES tilec_abi tilec_dialect)
target_precompile_headers(tilec_passes REUSE_FROM tilec_dialect)
