tilec_component(tilec_bytecode SOURCES debug_info.cpp tables.cpp writer.cpp USES tilec_dialect)
target_precompile_headers(tilec_bytecode REUSE_FROM tilec_dialect)
