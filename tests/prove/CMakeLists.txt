nearmiss_test(nearmiss_prove_tests
  SOURCES ../oracles/fit/fit_test.cc
  LIBRARIES nearmiss::test_support nearmiss::campaign nearmiss::fit nearmiss::runtime)
