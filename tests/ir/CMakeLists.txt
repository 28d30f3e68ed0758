tilec_program(tilec-opt SOURCES tilec_opt.cpp USES tilec_bytecode tilec_passes MLIRParser)
target_precompile_headers(tilec-opt REUSE_FROM tilec_dialect)
tilec_lit_tests()
