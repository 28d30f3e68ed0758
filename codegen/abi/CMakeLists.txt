tilec_component(tilec_abi SOURCES interface.cpp printing.cpp USES MLIRIR)
