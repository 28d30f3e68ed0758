tilec_lit_tests()

tilec_program(tilec-differential SOURCES differential.cpp generator.cpp USES tilec_run)
add_test(NAME differential COMMAND tilec-differential 0 40)
