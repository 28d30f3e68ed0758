tilec_program(tilec-reference SOURCES main.cpp USES tilec_frontend)
