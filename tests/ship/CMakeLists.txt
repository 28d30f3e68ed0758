tilec_lit_tests()
