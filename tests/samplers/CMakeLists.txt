nearmiss_test(nearmiss_sampler_tests
  SOURCES sampler_test.cc
  LIBRARIES nearmiss::test_support)
