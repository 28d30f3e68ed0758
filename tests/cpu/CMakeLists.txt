tilec_component(cpu_test_program SOURCES program.cpp USES tilec_cpu MLIRParser LLVMOrcJIT)
tilec_program(tilec-cpu-run SOURCES cpu_run.cpp USES cpu_test_program)
tilec_unit_tests(cpu_tests SOURCES numbers.cpp pool.cpp USES cpu_test_program)
tilec_lit_tests()
