tilec_unit_tests(front_end_tests SOURCES constant_test.cpp library_test.cpp parser_test.cpp USES tilec_sema)
