nearmiss_test(nearmiss_motion_tests
  SOURCES continuous_oracle_test.cc
  LIBRARIES nearmiss::test_support nearmiss::exact)
