tilec_component(tilec_schedule
  SOURCES arithmetic.cpp entry.cpp hints.cpp model.cpp
  USES tilec_dialect)
target_precompile_headers(tilec_schedule REUSE_FROM tilec_dialect)
