tilec_component(tilec_abi SOURCES interface.cpp USES MLIRIR)
